"""The `attach` operation. It bakes the prop's motion: a new parent could not be taken back."""

from collections.abc import Iterable

import numpy as np

from ..failures import Refusal
from ..motion.rotations import Array, length, rotate
from ..recording.spans import Spans, frames_in
from ..replies import Result
from ..rig.roles import roles_of
from ..scene_objects import SceneObject, object_named
from ..tab import Grip
from ..tracks import FIXED, STEP
from .angles import as_angles, as_turns
from .changes import Change, Plan, keyed, rekeyed
from .clip import Clip
from .clip_edit import ClipEdit
from .turns import Work, windows

_CHANNELS = ("local_position", "local_rotation")
_SLIPPED = 0.1


def attach(
    edit: ClipEdit,
    object: str,
    role: str,
    start: int = 0,
    end: int | None = None,
    offset: list[float] | None = None,
    keep_place: bool = False,
) -> Work[Result]:
    clip, prop = edit.clip, _prop(edit, object)
    roles_of(clip.character).slots(role)
    first, last = clip.range_of(start, clip.count - 1 if end is None else end)
    [place], [turn] = yield from _role_frames(clip, role, np.array([first]))
    [row] = yield from (own := edit.clips[prop.key]).read([first])
    position, angles = (row[own.columns(prop, name)] for name in _CHANNELS)
    seat = turn.T @ (position - place) if keep_place else _palm(clip, role)
    held = turn.T @ as_turns(angles[None])[0]
    grip = Grip(clip.subject.key, role, seat + (offset or 0), held, start, end)
    edit.grips[prop.key] = grip
    yield from _bake(edit, own, grip, range(first, last + 1))
    return {"object": prop.name, "start": first, "end": last}


def note_grips(edit: ClipEdit) -> Work[None]:
    """Find the props that the character still holds. Their edit may have been taken back."""
    for key, grip in edit.context.tab.grips.items():
        own = edit.clips.get(key)
        if not own or grip.character_id != edit.clip.subject.key or grip.start >= own.count:
            continue
        if all(
            track.section_over(grip.start).interpolation == FIXED for track in own.tracks.values()
        ):
            frames = np.unique(
                np.linspace(grip.start, min(own.last_key, _last(own, grip)), 3).astype(int)
            )
            places, _ = yield from _carried(edit.clip, grip, frames)
            found = (yield from own.read(frames))[:, _columns(own)[0]]
            if length(found - places).min() < _SLIPPED:
                edit.grips[key] = grip
    edit.once_completed.append(lambda: edit.context.tab.grips.update(edit.grips))


def follow_grips(edit: ClipEdit, reshaped: Spans) -> Work[None]:
    """Bake held props anew where the character's motion may have changed."""
    for key, grip in edit.grips.items():
        own = edit.clips[key]
        first, last = grip.start, _last(own, grip)
        frames = {*frames_in(reshaped), *range(own.last_key + 1, last + 1)}
        if frames := {frame for frame in frames if first <= frame <= last}:
            yield from _bake(edit, own, grip, frames)


def _prop(edit: ClipEdit, name: str) -> SceneObject:
    prop = object_named(edit.scene, name)
    own = edit.clips.get(prop.key)
    problem = None
    if own is None:
        problem = "is part of a character. Choose a prop"
    elif prop.parent_key:
        problem = "has a parent. Attach its topmost parent, or free it in Cascadeur"
    elif not all(own.columns(prop, name) for name in _CHANNELS):
        problem = "has no animated position and rotation. Make them animated in Cascadeur"
    if problem:
        raise Refusal("UNSUPPORTED_TRANSFORM", f"{prop.name} {problem}.")
    prop.keyable_track()
    return prop


def _bake(edit: ClipEdit, own: Clip, grip: Grip, wanted: Iterable[int]) -> Work[None]:
    [(key, track)], last = own.tracks.items(), _last(own, grip)
    plan: Plan = {key: rekeyed(track, grip.start, last, (), "FIXED")}
    if section := plan[key][last]:  # Once let go, it stays until its next key.
        plan[key][last] = section._replace(interpolation=STEP)
    # A key just before, so that it does not drift towards the hand.
    before = keyed(track, [grip.start - 1]) if grip.start else {}
    plan[key] = before | plan[key]
    frames = np.array(sorted({*wanted, *before}))
    rows, is_held = (yield from own.read(frames)), frames >= grip.start
    places, turns = yield from _carried(edit.clip, grip, frames[is_held])
    position, rotation = ((np.flatnonzero(is_held)[:, None], columns) for columns in _columns(own))
    rows[position], rows[rotation] = places, as_angles(turns, rows[rotation][0])
    yield from edit.write(own, Change(plan, frames, rows, is_exact=True))


def _last(own: Clip, grip: Grip) -> int:
    return own.count - 1 if grip.end is None else min(grip.end, own.count - 1)


def _columns(own: Clip) -> list[list[int]]:
    [prop] = own.subject.track_of
    return [own.columns(prop, name) for name in _CHANNELS]


def _carried(clip: Clip, grip: Grip, frames: Array) -> Work[tuple[Array, Array]]:
    """The prop's places and turns."""
    places, turns = yield from _role_frames(clip, grip.role, frames)
    return places + rotate(turns, grip.offset), turns @ grip.turn


def _role_frames(clip: Clip, role: str, frames: Array) -> Work[tuple[Array, Array]]:
    body = clip.body
    centre = body.roles[role]["center"]
    points = clip.points((yield from clip.read(frames, clip.subject.is_point)))
    turns = np.empty((len(frames), 3, 3))
    for window in windows(len(frames)):
        turns[window] = body.pose_of(points[window]).turns[:, body.owners[centre]]
        yield window.stop - window.start
    return points[:, centre], turns


def _palm(clip: Clip, role: str) -> Array:
    """From the role's centre, at rest. For all but a hand, nothing."""
    slots, rest = clip.body.roles[role], clip.body.rest
    towards = slots.get("direction", slots["center"]) if role.endswith("hand") else slots["center"]
    offset: Array = (rest[towards] - rest[slots["center"]]) / 2
    return offset
