"""The `pose` operation."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ..failures import Refusal
from ..motion.posing import Goal, OutOfReach, at_rest_in_place, posed
from ..motion.rotations import LEVEL, Array, about, length
from ..recording.capture import Values
from ..replies import Result
from ..rig.finger_frames import segments_if_any, segments_of
from ..rig.humanoid import require_rest_pose
from ..rig.roles import roles_of
from ..scene_objects import object_named
from .angles import as_angles
from .changes import Change, keyed
from .clip import Clip
from .clip_edit import ClipEdit
from .key_poses import free_tracks, hold_key_poses, note_key_pose
from .turns import OPEN_TRANSACTION, Work

_FIST = {"thumb": (20, 40, 50), "finger": (85, 100, 70)}
"""Degrees from the rest pose, for each segment."""


def pose(
    edit: ClipEdit,
    frame: int,
    roles: dict[str, Result] | None = None,
    hands: dict[str, float] | None = None,
    from_frame: int | None = None,
    rest: bool = False,
    space: str = "world",
    interpolation: str | None = None,
) -> Work[Result]:
    clip, roles, hands = edit.clip, roles or {}, hands or {}
    if from_frame is not None:
        clip.require_stored("from_frame", from_frame)
    rows = yield from clip.read([frame, frame if from_frame is None else from_frame])
    present, row = rows[:1], rows[1:]
    named: set[str] = set()
    if rest:
        require_rest_pose(clip.character)
        row = clip.with_points(row, at_rest_in_place(clip.body, clip.points(row)[0]))
        hands = dict.fromkeys(segments_if_any(clip.character), 0.0) | hands
    result: Result = {"frame": frame}
    if roles:
        yield OPEN_TRANSACTION  # An object to look at may be on an in-between.
        [points] = clip.points(row)
        goals = {r: _goal(clip, frame, points, r, **{"space": space} | g) for r, g in roles.items()}
        row = clip.with_points(row, moved := _posed(clip, points, goals))
        result |= _bends_missed(clip, points, moved, goals)
        slots = (own for role, own in clip.body.roles.items() if role in roles or "body" in roles)
        named.update(clip.point_tracks[point] for own in slots for point in own.values())
    for side, amount in hands.items():
        named |= _curl(clip, row, side, amount)
    if rest or from_frame is not None or not (roles or hands):
        named.update(clip.tracks)
    changed = clip.tracks_changed(present, row)
    keys = changed | named & free_tracks(edit)
    yield from hold_key_poses(edit, keys, frame, frame)
    plan = {key: keyed(clip.tracks[key], [frame], interpolation) for key in keys}
    if is_declared := not rest and from_frame is None:
        _declare(edit, frame, roles, hands)
    yield from edit.write(clip, Change(plan, np.array([frame]), row, is_declared=is_declared))
    note_key_pose(edit, keys, frame)
    return result


def moves_only_points(op: Result) -> bool:
    is_whole = op.get("rest") or op.get("from_frame") is not None
    return bool(op.get("roles")) and not (op.get("hands") or is_whole)


def _declare(edit: ClipEdit, frame: int, roles: dict[str, Result], sides: Iterable[str]) -> None:
    character = edit.clip.character
    for role, goal in roles.items():
        points = character.points if role == "body" else roles_of(character).points[role]
        ids = [point.data_id("global_position") for point in points.values()]
        edit.intent.add_values([frame], ids, is_relative=not goal.keys() & {"at", "look_at"})
    for side in sides:
        joints = (segment.joint for segment in segments_of(character)[side].values())
        edit.intent.add_values([frame], [joint.data_id("local_rotation") for joint in joints])


def _goal(clip: Clip, frame: int, points: Array, role: str, space: str, **given: Any) -> Goal:
    if role != "body":
        roles_of(clip.character).slots(role)
        limb = role.replace("elbow", "hand").replace("knee", "foot")
        if "_" in role and limb not in clip.body.limbs:
            message = f"The way in which the limb of {role} bends is not clear on this rig."
            raise Refusal("INCOMPLETE_SEMANTIC_PROFILE", f"{message} Use set_semantic_pose.")
    origin, axes = np.zeros(3), np.eye(3)
    if space == "character":
        [origin], [axes] = clip.body.stance(points[None])
    goal = {}
    for name, value in given.items():
        if isinstance(value, str) and value in clip.body.roles:
            goal[name] = points[clip.body.roles[value]["center"]]
        elif isinstance(value, str):
            place = object_named(clip.scene, value).pose(min(frame, clip.count - 1))["position"]
            goal[name] = np.array(place)
        elif name == "turn":
            x, y, z = about(axes.T, np.radians(value))
            goal[name] = z @ y @ x
        else:
            goal[name] = axes @ value + (0 if name == "by" else origin)
    if role == "body" and isinstance(given.get("at"), str):  # It goes there over the floor.
        goal["at"] = np.where(LEVEL, goal["at"], points[:, 1].min() - clip.body.rest[:, 1].min())
    return Goal(**goal)


def _posed(clip: Clip, points: Array, goals: dict[str, Goal]) -> Array:
    try:
        return posed(clip.body, points, goals)
    except OutOfReach as far:
        if far.nearest is None:
            message = f"{far.role} would have to turn {far.off:.0f} degrees farther than it can."
            message += " Turn `body` or the pelvis as well."
        elif far.role not in goals:
            message = f"The planted {far.role} would be left {far.off:.1f} cm out of reach."
            message += " Move the trunk less, move that foot too, or move `body`."
        else:
            nearest = np.round(far.nearest, 1).tolist()
            message = f"The target of {far.role} is {far.off:.1f} cm out of reach. The nearest "
            message += f"place in the world is {nearest}; or move the pelvis or `body` too."
        off = {f"off_{far.unit}": round(float(far.off), 1)}
        raise Refusal("OUT_OF_REACH", message, role=far.role, **off) from far


def _bends_missed(clip: Clip, old: Array, new: Array, goals: dict[str, Goal]) -> Result:
    """An elbow or knee only swings towards its target, since the hand or foot comes first."""
    missed = {}
    for role, goal in goals.items():
        if role.endswith(("elbow", "knee")) and "body" not in goals:
            point = clip.body.roles[role]["center"]
            if (target := goal.place(old[point])) is not None:
                missed[role] = round(float(length(target - new[point])[0]), 1)
    return {"off_cm": missed} if missed else {}


def _curl(clip: Clip, row: Values, side: str, amount: float) -> set[str]:
    """In place. Gives the fingers' tracks."""
    segments = segments_of(clip.character).get(side)
    if not segments:
        message = f"This rig's {side} hand has no fingers with a rest pose. See get_hand_pose."
        raise Refusal("UNSUPPORTED_HAND_RIG", message)
    for name, segment in segments.items():
        degrees = _FIST.get(name[:-1], _FIST["finger"])[int(name[-1]) - 1]
        turn = segment.rest @ about(segment.axes[:, 0], np.radians(amount * degrees))
        columns = clip.columns(segment.joint, "local_rotation")
        row[:, columns] = as_angles(turn[None], row[0, columns])
    return {clip.subject.track_of[segment.joint] or "" for segment in segments.values()}
