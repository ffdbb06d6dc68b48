"""Whether an edit of a character would be refused, found by running its own checks."""

from collections.abc import Callable

from ..context import TabContext
from ..editing.gate import refuse_if_gated
from ..editing.poses import offset_edit
from ..failures import Failure, Refusal
from ..frames import stored_frame
from ..playback import require_no_playback
from ..recording.capture import capture
from ..recording.subjects import character_subject
from ..registry import handler
from ..replies import Result
from ..rig.roles import roles_of

_UNCAPPED = 2**31 - 1
_UNDECIDED = ("NONFINITE_HOST_DATA", "NONFINITE_RIG", "TRACK_MAY_MOVE")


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
            status = "UNKNOWN" if refusal.code in _UNDECIDED else "FAIL"
            outcome.update(status=status, code=refusal.code, next_step=refusal.message)
        except RuntimeError as error:
            outcome.update(status="UNKNOWN", code="NATIVE_STATE_UNAVAILABLE", next_step=str(error))
        checks.append(outcome)
        return outcome["status"] == "PASS"

    def plan_edit(keeps_curves: bool = False) -> None:
        character, no_move = context.tab.character(character_id), [0.0, 0.0, 0.0]
        offsets = dict.fromkeys(roles, no_move)
        edit = offset_edit(context, character, frames, offsets, None, keeps_curves)
        edit.plan(edit.written)
        if at_risk := edit.tracks_at_risk():
            raise Refusal(
                "TRACK_MAY_MOVE",
                f"The edit is refused if the solver moves {', '.join(at_risk)}, which it may not "
                "change. Only the edit can tell, and a refusal changes nothing.",
            )

    def check_policy() -> None:
        if operation == "offset_semantic_pose_sequence_preserving_curves":
            plan_edit(keeps_curves=True)
        subject = character_subject(context.tab.character(character_id))
        capture(scene, subject, [], frames)  # It refuses values that are not finite.

    passes("snapshot_capacity")  # We have neither cap, but cascadeur-mcp's callers expect both.
    passes("transaction_capacity")
    passes("recovery_lock", lambda: refuse_if_gated(context))
    passes("owned_playback", lambda: require_no_playback(context.tabs))
    passes("scene_identity")  # Checked before any handler runs.
    prerequisites = [
        passes("semantic_rig", lambda: roles_of(context.tab.character(character_id)).select(roles)),
        passes("stored_frames", lambda: stored_frame(scene, max(frames))),
        passes("recoverable_interpolation"),  # Every mode can be written back.
    ]
    last = {"character_tracks": plan_edit, "recovery_state_and_edit_policy": check_policy}
    for name, check in last.items():
        if all(prerequisites):
            passes(name, check)
            prerequisites.append(checks[-1]["status"] != "FAIL")
        else:
            checks.append(
                {"check": name, "status": "UNKNOWN", "next_step": "Settle the above first."}
            )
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
