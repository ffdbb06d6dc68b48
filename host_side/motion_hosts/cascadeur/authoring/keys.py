"""The `keys` operation."""

from itertools import pairwise

import numpy as np

from ..context import TabContext
from ..editing.key_changes import chosen_tracks, plan_key_changes
from ..failures import Refusal
from ..motion.rotations import Array
from ..replies import Result
from ..rig.roles import roles_of
from ..tracks import FIXED, Track
from .changes import Change, Plan
from .clip import Clip
from .clip_edit import ClipEdit
from .turns import Work


def keys(
    edit: ClipEdit,
    action: str,
    frames: list[int] | None = None,
    start: int = 0,
    end: int | None = None,
    only: list[str] | None = None,
    tracks: list[str] | None = None,
    interpolation: str | None = None,
    **weights: float,
) -> Work[Result]:
    chosen = _chosen(edit, only or [], tracks)
    if frames is None:
        start, end = edit.clip.range_of(start, edit.clip.count - 1 if end is None else end)
        within = {frame for track in chosen for frame in track.starts_within(start, end)}
        if not (frames := [frame for frame in within if frame or action != "delete"]):
            raise Refusal("KEY_REQUIRED", f"None of these tracks has a key from {start} to {end}.")
    plan = plan_key_changes(chosen, action, sorted(set(frames)), interpolation, weights)
    clips = [clip for clip in edit.clips.values() if clip.tracks.keys() & plan]
    changes = []
    for clip in clips:
        own = {key: plan[key] for key in clip.tracks.keys() & plan}
        gained = _frames_gained(clip, own)
        changes.append(Change(own, gained, (yield from clip.read(gained)), is_exact=True))
    for clip, change in zip(clips, changes, strict=True):
        yield from edit.write(clip, change)
    return {"keys_changed": sum(len(sections.keys() & frames) for sections in plan.values())}


def _chosen(edit: ClipEdit, roles: list[str], names: list[str] | None) -> list[Track]:
    """As earlier operations have left them."""
    clip = edit.clip
    if not (roles or names):
        found = list(clip.tracks)
    else:
        points = (p for role in roles for p in roles_of(clip.character).slots(role).values())
        found = [clip.subject.track_of[point] or "" for point in points]
    found += (track.key for track in named_tracks(edit.context, clip.subject.key, names))
    now = {key: track for own in edit.clips.values() for key, track in own.tracks.items()}
    return [now[key] for key in dict.fromkeys(found) if key in now]


def named_tracks(context: TabContext, character_id: str, names: list[str] | None) -> list[Track]:
    """The character's own come first, since characters' tracks share their names."""
    found = []
    for name in names or ():
        try:
            found += chosen_tracks(context, [name], character_id)
        except Refusal:
            found += chosen_tracks(context, [name], None)
    return found


def _frames_gained(clip: Clip, plan: Plan) -> Array:
    """Those that get a key, or join a baked interval as the key that ended it goes."""
    frames: set[int] = set()
    for key, sections in plan.items():
        track, is_baked = clip.tracks[key], False
        frames.update(f for f, own in sections.items() if own and not track.stores_value_at(f))
        for start, end in pairwise(track.starts):
            if own := sections.get(start, track.section(start)):
                is_baked = own.interpolation == FIXED
            elif is_baked:
                frames.update(range(start, end))
    return np.array(sorted(frames), np.intp)
