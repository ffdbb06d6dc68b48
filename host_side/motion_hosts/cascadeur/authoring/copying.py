"""The `copy` operation."""

from collections import ChainMap
from typing import NamedTuple

import numpy as np

from ..failures import Refusal
from ..motion.rotations import Array
from ..native import peek
from ..recording.capture import Values
from ..recording.subjects import character_subject
from ..replies import Result
from ..tab import Tab
from ..tracks import FIXED
from .changes import Change, Plan, Sections, cut, keyed, replaced, stored_frames
from .clip import Clip
from .clip_edit import ClipEdit, require_within_limit
from .key_poses import free_tracks, hold_key_poses, note_key_pose
from .transfer import Transfer
from .turns import OPEN_TRANSACTION, Work


class Excerpt(NamedTuple):
    """Frames count from its start."""

    clip: Clip
    sections: dict[str, Sections]
    frames: Array
    rows: Values


def excerpt_of_other_tab(edit: ClipEdit, source: Result, is_dense: bool) -> Work[Excerpt | None]:
    """Ahead of the edit, since it may need a transaction of that tab's to refresh its frames."""
    tab = edit.context.tabs.find(source.get("scene_id", edit.context.tab.scene_id), None)
    if tab is edit.context.tab:
        return None
    work = _excerpt(_clip_of(tab, source.get("character_id")), source, is_dense)
    found: list[Excerpt] = []

    def advance() -> int | None:
        try:
            return next(work)
        except StopIteration as end:
            found.append(end.value)
            return 0

    while not found:
        if not edit.context.tabs.is_open(tab):
            raise Refusal("SCENE_MISMATCH", "The source's tab was closed during the call.")
        done = advance()
        yield (peek(tab.scene, advance) if done == OPEN_TRANSACTION else done) or 0
    return found[0]


def copy(
    edit: ClipEdit,
    source: Result,
    frame: int,
    mirror: bool = False,
    only: list[str] | None = None,
    excerpt: Excerpt | None = None,
) -> Work[Result]:
    clip = edit.clip
    excerpt = excerpt or (yield from _excerpt(_clip_in_tab(edit, source), source, bool(only)))
    frames = excerpt.frames + frame
    require_within_limit(last := int(frames[-1]))
    present = yield from clip.read(frames)
    transfer = Transfer(excerpt.clip, clip, mirror, only)
    rows = yield from transfer.carried(excerpt.rows, present)
    keys = clip.tracks_changed(present, rows) | transfer.tracks.keys() & free_tracks(edit)
    yield from hold_key_poses(edit, keys, frame, last)
    plan: Plan = {}
    for key in keys:
        track = clip.tracks[key]
        if last == frame:
            plan[key] = keyed(track, [frame])
            continue
        shaping = [
            {start + frame: own for start, own in excerpt.sections[each].items()}
            for each in sorted(transfer.tracks.get(key, excerpt.sections))
        ]
        if only:  # Its place in the world also depends on the motion that stays.
            shaping += (cut(own, frame, last) for own in clip.tracks.values())
        plan[key] = replaced(track, frame, last, _united(shaping) | cut(track, last, last))
    yield from edit.write(clip, Change(plan, frames, rows, is_exact=True))
    if last == frame:
        note_key_pose(edit, keys, frame)
    return {"start": frame, "end": last}


def _clip_in_tab(edit: ClipEdit, source: Result) -> Clip:
    key = source.get("character_id", edit.clip.subject.key)
    return edit.clips.get(key) or _clip_of(edit.context.tab, key)


def _clip_of(tab: Tab, character_id: str | None) -> Clip:
    subject = character_subject(tab.only_character(character_id))
    return Clip(tab.scene, subject, subject.read_tracks(tab.scene))


def _excerpt(clip: Clip, source: Result, is_dense: bool) -> Work[Excerpt]:
    start, end = source["start"], source.get("end") or source["start"]
    clip.require_stored("source.end", end)
    sections = {
        key: {frame - start: own for frame, own in cut(track, start, end).items()}
        for key, track in clip.tracks.items()
    }
    is_dense = is_dense or any(map(_has_baked, sections.values()))
    frames = np.arange(end - start + 1) if is_dense else stored_frames(sections.values())
    return Excerpt(clip, sections, frames, (yield from clip.read(frames + start)))


def _has_baked(sections: Sections) -> bool:
    return any(own.interpolation == FIXED for own in sections.values())


def _united(tracks: list[Sections]) -> Sections:
    """The keys of all. Where they differ and one is baked, only baking holds every motion."""
    united = dict(sorted(ChainMap(*tracks).items()))
    if any(own != tracks[0] for own in tracks) and any(map(_has_baked, tracks)):
        return {(first := min(united)): united[first]._replace(interpolation=FIXED)}
    return united
