"""Keeping the poses that a caller has set, when a later one bends the curves around them."""

from collections.abc import Collection

import numpy as np

from ..editing.key_plans import guests_on
from ..editing.key_poses import is_key_pose, note_posed
from .changes import Change, keyed
from .clip_edit import ClipEdit
from .turns import Work


def hold_key_poses(edit: ClipEdit, keys: Collection[str], first: int, last: int) -> Work[None]:
    """Key these tracks, as they stand, on posed frames that a change from first to last reaches."""
    clip, tab = edit.clip, edit.context.tab
    posed = set().union(*(tab.posed.get(key, ()) for key in clip.tracks)) | edit.posed
    plan = {}
    for key in keys:
        track = clip.tracks[key]
        low, high = track.reach(first, clip.count)[0], track.reach(last, clip.count)[1]
        near = (f for f in posed if low < f < first or last < f <= high)
        frames = [f for f in near if f in edit.posed or is_key_pose(tab, clip.tracks.values(), f)]
        if sections := keyed(track, sorted(frames)):
            plan[key] = sections
    if plan:
        held = np.array(sorted(set().union(*plan.values())))
        yield from edit.write(clip, Change(plan, held, (yield from clip.read(held)), True))


def note_key_pose(edit: ClipEdit, keys: Collection[str], frame: int) -> None:
    edit.posed.add(frame)
    edit.once_completed.append(lambda: note_posed(edit.context.tab, {k: [frame] for k in keys}))


def free_tracks(edit: ClipEdit) -> set[str]:
    """Those of the character that may gain a key which nobody asked for."""
    return {k for k, t in edit.clip.tracks.items() if not (t.layer.is_locked or guests_on(edit, k))}
