"""Mirroring a character's pose with the app's own tool."""

from typing import Any

import csc
import numpy as np

from ..context import TabContext
from ..editing.key_plans import apply_plan, declare_plan
from ..editing.key_poses import is_key_pose
from ..editing.policy import protect_tracks
from ..editing.transaction import Edit, edit_handler
from ..failures import Mismatch, Refusal
from ..frames import frame_count, stored_frame
from ..native import in_front, modify
from ..nodes import Node
from ..playhead import move_playhead, playhead
from ..recording.subjects import Subject, character_subject
from ..replies import Result, rounded
from ..rig.character import Character
from ..rig.symmetry import Plane, main_points, middle_plane, partners
from ..rig.vectors import Vector
from ..tab import Tab
from ..tracks import plan_keys

_TOLERANCE = 1.0
"""In cm. No rig is quite symmetric, and the solver adjusts the result."""
_HELD_LISTED = 20


@edit_handler
def mirror_pose(
    context: TabContext, character_id: str, frame: int, plane_point: list[float] | None = None
) -> Result:
    tab, scene = context.tab, context.tab.scene
    character = tab.character(character_id)
    stored_frame(scene, frame)
    controllers, axis = _controllers(character)
    subject = character_subject(character)
    pairs = partners(character)
    unkeyed = _frames_to_key(tab, subject, pairs, frame)
    held = sorted(set().union(*unkeyed.values()) - {frame})
    about = {"character_id": character_id}
    edit = Edit(context, "Key for mirror", [subject], [frame, *held], about=about)
    edit.intent.frames = {frame}  # The others gain keys, but their poses must stay.
    protect_tracks(edit)
    edit.require_unprotected(edit.tracks)
    declare_plan(edit, {key: plan_keys(edit.tracks[key], own) for key, own in unkeyed.items()})
    points = list(main_points(character).values())
    plane, places = edit.read_before(
        lambda: (middle_plane(character, frame, axis), _places(points, frame))
    )
    if plane_point:
        plane = Plane(axis, np.array(plane_point))
    reflected = plane.reflect(places)
    core = csc.app.get_application().get_tools_manager().get_tool("MirrorTool")
    core = core.editor(tab.view).core()

    def key() -> None:
        """The tool makes its own Undo step, so the keys cannot share its transaction."""
        modify(scene, edit.label, lambda model, updater: apply_plan(edit, model))

    def mirror() -> None:
        core.set_plane(csc.math.Plane(*(part.astype(np.float32) for part in plane)))
        core.mirror_frame(controllers)

    def error() -> float:
        """Each main Point must land on its partner's reflection, or if it has no role, on any."""
        apart = np.linalg.norm(_places(points, frame)[:, None] - reflected, axis=-1)
        misses = apart.min(axis=1)
        for point, partner in pairs.items():
            misses[points.index(point)] = apart[points.index(point), points.index(partner)]
        return float(misses.max())

    def verify() -> None:
        if error() > _TOLERANCE:
            raise Mismatch("RIG_TARGET_MISMATCH", f"The pose is {error():.1f} cm off its mirror.")

    earlier_frame, earlier_plane = playhead(tab), core.plane()
    with in_front(tab):
        try:
            if not move_playhead(tab, frame):
                raise Refusal("FRAME_READBACK_MISMATCH", "The playhead would not move. Call again.")
            # Going back may be an Undo step, which must not lie on ours while that may be undone.
            edit.once_ended.append(lambda: move_playhead(tab, earlier_frame))
            edit.commit_steps([key, mirror] if unkeyed else [mirror], verify)
        finally:
            core.set_plane(earlier_plane)
    return {
        **about,
        "frame": frame,
        "plane": rounded({"normal": plane.normal.tolist(), "point": plane.point.tolist()}),
        "tracks_keyed": len(unkeyed),
        "frames_held": held[:_HELD_LISTED],
        "frames_held_count": len(held),
        "transaction_count": 2 if unkeyed else 1,
        "max_mirror_error": round(error(), 4),
        "snapshot_id": edit.snapshot_id,
    }


def _frames_to_key(
    tab: Tab, subject: Subject, pairs: dict[Node, Node], frame: int
) -> dict[str, list[int]]:
    """By track: `frame`, and the other poses that its mirrored value would spread into.

    A hand raised on two keys leaves the other hand's track with neither. Mirroring the first would
    then lift that hand on the second too, so it is keyed there as it stands.
    """
    tracks, count = subject.read_tracks(tab.scene), frame_count(tab.scene)
    reaches = {key: track.reach(frame, count) for key, track in tracks.items()}
    first, last = min(r[0] for r in reaches.values()), max(r[1] for r in reaches.values())
    poses = {frame}.union(*(track.starts_within(first, last) for track in tracks.values()))
    posed = {each for key in tracks for each in tab.posed.get(key, ()) if first <= each <= last}
    poses.update(each for each in posed if is_key_pose(tab, tracks.values(), each))
    wanted = {key: {f for f in poses if start <= f <= end} for key, (start, end) in reaches.items()}
    # Each frame of a baked limb is a pose. Two keys each way keep the other limb's curve off them.
    near = range(max(frame - 2, 0), min(frame + 3, count))
    for point, partner in pairs.items():
        if (own := subject.track_of.get(point)) and (other := subject.track_of.get(partner)):
            wanted[own].update(filter(tracks[other].stores_value_at, near))
    unkeyed = {
        key: sorted(each for each in frames if not tracks[key].stores_value_at(each))
        for key, frames in wanted.items()
    }
    return {key: frames for key, frames in unkeyed.items() if frames}


def _controllers(character: Character) -> tuple[set[Any], Vector]:
    """Those with a Mirror behaviour, and the rig's own normal. Mirroring only some fails."""
    viewer, data = character.scene.behaviour_viewer(), character.scene.data_viewer()
    if not (mirrors := character.behaviours("Mirror")) or not main_points(character):
        raise Refusal("UNSUPPORTED_RIG", "This rig has no mirror pairs. Regenerate it with them.")
    axis = int(data.get_data_value(viewer.get_behaviour_data(mirrors[0], "symmetry_plane")))
    return set(map(character.owner_of, mirrors)), np.eye(3)[axis]


def _places(points: list[Node], frame: int) -> Vector:
    return np.array([point.read("global_position", frame) for point in points], float)
