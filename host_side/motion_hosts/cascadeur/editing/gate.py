"""The recovery gate: a scene whose rollback could not be verified takes no further edits."""

import base64
import hashlib
import json
import os
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ..failures import Failure, Refusal
from ..frames import frame_count
from ..registry import Call, write_guard
from .capture import Capture, capture, difference
from .subjects import find_subjects

_FORMAT = {"format": "motion-broker.recovery", "version": 1}
OPEN = ("NO_PERSISTENT_RECOVERY_LOCK", "VERIFIED_CHECKPOINT_READY")


@dataclass
class Gate:
    snapshot_id: str | None
    """None if the record on disk is damaged."""
    about: dict[str, Any] = field(default_factory=dict)
    count: int = 0
    before: list[Capture] = field(default_factory=list)
    files: set[Path] = field(default_factory=set)

    def way_out(self) -> str:
        accept = "call accept_scene_state once the artist has checked the scene as it is."
        if self.snapshot_id is None:
            return f"Its recovery record is damaged, so {accept}"
        return (
            f"Call restore_pose_snapshot with snapshot_id {self.snapshot_id}, or have the artist "
            f"undo or reopen the scene as it was before that edit, or {accept}"
        )


def close_gate(call: Call, gate: Gate) -> Gate:
    """An earlier gate stays, since it holds the last state that was known to be good."""
    call.tab.state.setdefault("gate", gate)
    persist_gate(call)
    kept: Gate = call.tab.state["gate"]
    return kept


def persist_gate(call: Call) -> None:
    """Store the tab's gate, if any, under its present path. Call it again after a save-as."""
    gate: Gate | None = call.tab.state.get("gate")
    if gate is None or (file := _file(call)) is None or file in gate.files:
        return
    stored = _FORMAT | {"snapshot_id": gate.snapshot_id, "about": gate.about, "count": gate.count}
    stored["before"] = [_dump_capture(earlier) for earlier in gate.before]
    with suppress(OSError):  # The gate still holds for this launch, and `status` tries again.
        file.parent.mkdir(mode=0o700, exist_ok=True)
        with file.open("w", encoding="utf-8") as stream:
            json.dump(stored, stream)
            stream.flush()
            os.fsync(stream.fileno())
        gate.files.add(file)


def gate_of(call: Call) -> Gate | None:
    if "gate" not in call.tab.state and (file := _file(call)) and os.path.exists(file):
        call.tab.state["gate"] = _load(file)
    persist_gate(call)
    gate: Gate | None = call.tab.state.get("gate")
    return gate


def status(call: Call) -> str:
    if (gate := gate_of(call)) is None:
        return "NO_PERSISTENT_RECOVERY_LOCK"
    if gate.snapshot_id is None:
        return "INVALID_RECOVERY_RECORD"
    try:
        subjects = find_subjects(call.tab, gate.before)
        scene = call.tab.scene
        differs = frame_count(scene) != gate.count or any(
            difference(subject, earlier, capture(scene, subject, earlier.spans))
            for subject, earlier in zip(subjects, gate.before, strict=True)
        )
    except Failure:
        return "CHECKPOINT_MISMATCH"
    except RuntimeError:
        return "CHECKPOINT_VERIFICATION_UNAVAILABLE"
    return "RECOVERY_REQUIRED" if differs else "VERIFIED_CHECKPOINT_READY"


def lift_gate(call: Call) -> None:
    if (gate := gate_of(call)) is None:
        return
    for file in gate.files:
        try:
            file.unlink(missing_ok=True)
        except OSError as error:
            message = f"Cannot remove the recovery record: {error}. Delete it, then call again."
            raise Refusal("RECOVERY_ACK_FAILED", message) from error
    del call.tab.state["gate"]


def refuse_if_gated(call: Call) -> None:
    if status(call) not in OPEN:
        gate: Gate = call.tab.state["gate"]
        raise Refusal(
            "RECOVERY_REQUIRED",
            f"An earlier edit of {call.tab.name} failed and could not be undone, so it takes no "
            f"more edits. {gate.way_out()}",
            recovery_snapshot_id=gate.snapshot_id,
        )


@write_guard(
    *("stop_animation", "save_scene_copy", "open_scene"),
    *("restore_pose_snapshot", "accept_scene_state"),
)
def pass_gate(call: Call) -> None:
    """A scene that is back in its earlier state lifts its own gate."""
    if gate_of(call) is not None:
        refuse_if_gated(call)
        lift_gate(call)


def _file(call: Call) -> Path | None:
    path = call.tab.view.get_path_name()
    return _file_for(call.host.mailbox.home, path) if path else None


@lru_cache  # Every write looks for this file.
def _file_for(home: Path, scene_path: str) -> Path:
    name = hashlib.sha256(os.fsencode(os.path.normcase(os.path.normpath(scene_path)))).hexdigest()
    return home / "recovery" / f"{name[:32]}.json"


def _load(file: Path) -> Gate:
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, zlib.error):
        stored = json.loads(file.read_bytes())
        if _FORMAT.items() <= stored.items():
            before = [_load_capture(dumped) for dumped in stored["before"]]
            return Gate(stored["snapshot_id"], stored["about"], stored["count"], before, {file})
    return Gate(None, files={file})


def _dump_capture(earlier: Capture) -> dict[str, Any]:
    packed = zlib.compress(earlier.values.astype("<f4").tobytes(), 1)
    return earlier.outline() | {"values": base64.b64encode(packed).decode()}


def _load_capture(dumped: dict[str, Any]) -> Capture:
    values = np.frombuffer(zlib.decompress(base64.b64decode(dumped["values"])), "<f4")
    return Capture.outlined(dumped, values.reshape(dumped["shape"]))
