"""Mirroring a character's pose with the app's own tool."""

from typing import Any

import csc
import numpy as np

from ..context import TabContext
from ..editing.key_plans import apply_plan, verify_plan
from ..editing.policy import refuse_clamped, require_body_tracks
from ..editing.transaction import Edit, edit_handler
from ..failures import Mismatch, Refusal
from ..frames import stored_frame
from ..native import in_front, modify
from ..playhead import move_playhead, playhead
from ..recording.subjects import character_subject
from ..replies import Result
from ..rig.character import Character
from ..tracks import plan_keys

_TOLERANCE = 1.0
"""In cm. No rig is quite symmetric, and the solver adjusts the result."""


@edit_handler
def mirror_pose(
    context: TabContext, character_id: str, frame: int, plane_point: list[float] | None = None
) -> Result:
    tab, scene = context.tab, context.tab.scene
    character = tab.character(character_id)
    stored_frame(scene, frame)
    controllers, normal = _controllers(character)
    subject = character_subject(character)
    refuse_clamped(scene)
    joints = character.joints
    root = next(joint for joint in joints.values() if joint.parent_key not in joints)
    origin = np.array(plane_point or root.read("global_position", frame), np.float32)
    places = _main_points(character, frame)
    reflected = places - 2 * np.outer((places - origin) @ normal, normal)
    edit = Edit(context, "Key for mirror", [subject], [frame], about={"character_id": character_id})
    require_body_tracks(edit, character)
    plan = {
        key: plan_keys(track, [frame])
        for key, track in edit.tracks.items()
        if not track.stores_value_at(frame)
    }
    core = csc.app.get_application().get_tools_manager().get_tool("MirrorTool")
    core = core.editor(tab.view).core()

    def mirror() -> None:
        # The tool makes its own Undo step, so the keys cannot share its transaction.
        if plan:
            modify(scene, edit.label, lambda model, updater: apply_plan(edit, model, plan))
        core.set_plane(csc.math.Plane(normal, origin))
        core.mirror_frame(controllers)

    def error() -> float:
        """Each main Point must land on the reflection of one, its own or its partner's."""
        apart = np.linalg.norm(_main_points(character, frame)[:, None] - reflected, axis=-1)
        return float(apart.min(axis=1).max(initial=0))

    def verify() -> None:
        verify_plan(edit, plan)
        if error() > _TOLERANCE:
            raise Mismatch("RIG_TARGET_MISMATCH", f"The pose is {error():.1f} cm off its mirror.")

    earlier_frame, earlier_plane = playhead(tab), core.plane()
    with in_front(tab):
        try:
            if not move_playhead(tab, frame):
                raise Refusal("FRAME_READBACK_MISMATCH", "The playhead would not move. Call again.")
            edit.commit_step(mirror, verify)
        finally:
            core.set_plane(earlier_plane)
            move_playhead(tab, earlier_frame)
    return {
        "character_id": character_id,
        "frame": frame,
        "plane": {"normal": normal.tolist(), "point": origin.tolist()},
        "tracks_keyed": len(plan),
        "transaction_count": 2 if plan else 1,
        "max_mirror_error": round(error(), 4),
        "snapshot_id": edit.snapshot_id,
    }


def _controllers(character: Character) -> tuple[set[Any], Any]:
    """Those with a Mirror behaviour, and their plane's normal. Mirroring only some fails."""
    viewer, data = character.scene.behaviour_viewer(), character.scene.data_viewer()
    if not (mirrors := character.behaviours("Mirror")):
        raise Refusal("UNSUPPORTED_RIG", "This rig has no mirror pairs. Regenerate it with them.")
    axis = int(data.get_data_value(viewer.get_behaviour_data(mirrors[0], "symmetry_plane")))
    return set(map(character.owner_of, mirrors)), np.eye(3, dtype=np.float32)[axis]


def _main_points(character: Character, frame: int) -> Any:
    points = (character.points.get(b["main_point"] or "") for b in character.bindings)
    return np.array([p.read("global_position", frame) for p in points if p]).reshape(-1, 3)
