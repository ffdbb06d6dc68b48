"""Whether an edit of a character would be refused, found by running its own checks."""

from collections.abc import Callable

from ..context import TabContext
from ..editing.gate import refuse_if_gated
from ..editing.policy import refuse_clamped, require_own_unlocked
from ..editing.poses import offset_edit
from ..failures import Failure
from ..frames import stored_frame
from ..playback import require_no_playback
from ..registry import handler
from ..replies import Result
from ..rig.roles import roles_of

_UNCAPPED = 2**31 - 1
_UNREADABLE = ("NONFINITE_HOST_DATA", "NONFINITE_RIG")


@handler
def get_character_edit_readiness(
    context: TabContext, character_id: str, frames: list[int], operation: str, roles: list[str]
) -> Result:
    scene = context.tab.scene
    checks: list[Result] = []

    def passes(name: str, check: Callable[[], object] = lambda: None) -> bool:
        outcome = {"check": name, "status": "PASS"}
        try:
            check()
        except Failure as refusal:
            status = "UNKNOWN" if refusal.code in _UNREADABLE else "FAIL"
            outcome.update(status=status, code=refusal.code, next_step=refusal.message)
        except RuntimeError as error:
            outcome.update(status="UNKNOWN", code="NATIVE_STATE_UNAVAILABLE", next_step=str(error))
        checks.append(outcome)
        return outcome["status"] == "PASS"

    def check_tracks() -> None:
        character = context.tab.character(character_id)
        for track in character.tracks():
            require_own_unlocked(character, track)

    def prepare_edit() -> None:
        character, no_move = context.tab.character(character_id), [0.0, 0.0, 0.0]
        keeps_curves = operation == "offset_semantic_pose_sequence_preserving_curves"
        offset_edit(context, character, frames, dict.fromkeys(roles, no_move), None, keeps_curves)

    passes("snapshot_capacity")  # We have neither cap, but cascadeur-mcp's callers expect both.
    passes("transaction_capacity")
    passes("recovery_lock", lambda: refuse_if_gated(context))
    passes("owned_playback", lambda: require_no_playback(context.tabs))
    passes("scene_identity")  # Checked before any handler runs.
    prerequisites = [
        passes("semantic_rig", lambda: roles_of(context.tab.character(character_id)).select(roles)),
        passes("stored_frames", lambda: stored_frame(scene, max(frames))),
        passes("recoverable_interpolation", lambda: refuse_clamped(scene)),
        passes("character_tracks", check_tracks),
    ]
    last = "recovery_state_and_edit_policy"
    if all(prerequisites):
        passes(last, prepare_edit)
    else:
        checks.append({"check": last, "status": "UNKNOWN", "next_step": "Settle the above first."})
    statuses = {check["status"] for check in checks}
    overall = "UNKNOWN" if "UNKNOWN" in statuses else "PREFLIGHT_PASSED"
    return {
        "character_id": character_id,
        "frames": frames,
        "operation": operation,
        "roles": roles,
        "status": "BLOCKED" if "FAIL" in statuses else overall,
        "checks": checks,
        "advisory_only": True,
        "capacity": {
            "snapshot_slots_remaining": _UNCAPPED,
            "transaction_slots_remaining": _UNCAPPED,
            "edits_before_capacity_limit": _UNCAPPED,
            "checkpoint_recommended": False,
            "scope": "Edits and snapshots have no cap; these numbers never fall.",
        },
        "target_feasibility": "NOT_EVALUATED",
        "external_playback": "NOT_EVALUATED",
        "native_write_success": "NOT_EVALUATED",
        "write_rechecks_required": True,
        "automatic_retry_allowed": False,
    }
