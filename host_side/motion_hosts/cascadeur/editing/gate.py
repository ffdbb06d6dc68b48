"""The recovery gate: a scene whose rollback could not be verified takes no further edits."""

import os
from contextlib import suppress
from pathlib import Path

from ..context import TabContext
from ..failures import Failure, Refusal
from ..recording.layouts import find_subjects
from ..recording.recovery import Gate, gate_file, load_gate, store_gate
from ..registry import write_guard
from .rollback import is_as_captured

TAKES_EDITS = ("NO_PERSISTENT_RECOVERY_LOCK", "VERIFIED_CHECKPOINT_READY")
"""The values of `status` under which a write may go ahead."""


def close_gate(context: TabContext, gate: Gate) -> Gate:
    """An earlier gate stays, since it holds the last state that was known to be good."""
    context.tab.gate = kept = context.tab.gate or gate
    persist_gate(context)
    return kept


def persist_gate(context: TabContext) -> None:
    """Store the tab's gate, if any, under its present path. Call it again after a save-as."""
    gate = context.tab.gate
    if gate is not None and (file := _file(context)) and file not in gate.files:
        with suppress(OSError):  # The gate still holds for this launch, and `status` tries again.
            store_gate(gate, file)


def gate_of(context: TabContext) -> Gate | None:
    """The tab's gate, which may have been closed in an earlier launch."""
    if context.tab.gate is None and (file := _file(context)) and os.path.exists(file):
        context.tab.gate = load_gate(file)
    persist_gate(context)
    return context.tab.gate


def status(context: TabContext) -> str:
    if (gate := gate_of(context)) is None:
        return "NO_PERSISTENT_RECOVERY_LOCK"
    if gate.snapshot_id is None:
        return "INVALID_RECOVERY_RECORD"
    try:
        subjects = find_subjects(context.tab.rigs, gate.before)
        targets = list(zip(subjects, gate.before, strict=True))
        is_back = is_as_captured(context.tab.scene, targets, gate.count)
    except Failure:
        return "CHECKPOINT_MISMATCH"
    except RuntimeError:
        return "CHECKPOINT_VERIFICATION_UNAVAILABLE"
    return "VERIFIED_CHECKPOINT_READY" if is_back else "RECOVERY_REQUIRED"


def lift_gate(context: TabContext) -> None:
    if (gate := gate_of(context)) is None:
        return
    for file in gate.files:
        try:
            file.unlink(missing_ok=True)
        except OSError as error:
            message = f"Cannot remove the recovery record: {error}. Delete it, then call again."
            raise Refusal("RECOVERY_ACK_FAILED", message) from error
    context.tab.gate = None


def refuse_if_gated(context: TabContext) -> None:
    if status(context) not in TAKES_EDITS and (gate := context.tab.gate):
        raise Refusal(
            "RECOVERY_REQUIRED",
            f"An earlier edit of {context.tab.name} failed and could not be undone, so it takes no "
            f"more edits. {gate.way_out()}",
            recovery_snapshot_id=gate.snapshot_id,
        )


@write_guard(
    *("stop_animation", "save_scene_copy", "cascadeur_save_scene", "open_scene"),
    *("restore_pose_snapshot", "accept_scene_state"),
)
def pass_gate(context: TabContext) -> None:
    """A scene that is back in its earlier state lifts its own gate."""
    if gate_of(context) is not None:
        refuse_if_gated(context)
        lift_gate(context)


def _file(context: TabContext) -> Path | None:
    path = context.tab.view.get_path_name()
    return gate_file(context.home, path) if path else None
