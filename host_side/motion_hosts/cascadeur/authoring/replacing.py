"""Replacing a character's whole animation."""

import numpy as np

from ..recording.capture import Values
from .changes import Change, Plan, rekeyed
from .clip_edit import ClipEdit
from .turns import Work


def replace_animation(edit: ClipEdit, rows: Values) -> Work[None]:
    """From frame 0. A track that moves gets a key on each frame, and no track keeps a later one."""
    clip, last, plan = edit.clip, len(rows) - 1, Plan()
    moving = clip.tracks_changed(rows[:1].repeat(len(rows), axis=0), rows)
    for key, track in clip.tracks.items():
        is_idle = key not in moving and not (track.starts[1:] or clip.point_tracks.count(key))
        if not is_idle:
            keys = range(last) if key in moving or key in clip.point_tracks else ()
            plan[key] = dict.fromkeys(track.starts) | rekeyed(track, 0, last, keys, "LINEAR")
    yield from edit.write(clip, Change(plan, np.arange(len(rows)), rows))
    if len(rows) < clip.count:
        yield from edit.shorten(len(rows))
    edit.trimmed = last, clip.last_key
