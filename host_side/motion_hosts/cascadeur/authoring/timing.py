"""The `retime` and `trim` operations."""

from contextlib import suppress

import numpy as np

from ..editing.time_maps import blended
from ..failures import Refusal
from ..motion.rotations import Array
from ..motion.time_warps import Warp
from ..recording.capture import Values
from ..replies import Result
from ..tracks import FIXED, LINEAR, Track
from .changes import Change, Sections, cut, replaced, stored_frames
from .clip import Clip
from .clip_edit import ClipEdit, require_within_limit
from .turns import Work, windows


def retime(
    edit: ClipEdit,
    start: int | None = None,
    end: int | None = None,
    by: int | None = None,
    scale: float = 1,
) -> Work[Result]:
    clip = edit.clip
    start, end = clip.range_of(start, end)
    old_last = clip.last_key
    if by is None:
        knots = {start: start, end: start + max(round((end - start) * scale), end > start)}
    else:
        knots = _shift(clip, start, end, by)
    first, last = min(knots), max(knots)
    is_rippled = knots[last] != last
    require_within_limit(max(old_last, last) + knots[last] - last)
    moving = {
        key: _sections_to_move(track, list(knots), is_rippled)
        for key, track in clip.tracks.items()
        if track.starts[-1] > first and any(old != new for old, new in knots.items())
    }
    # Keys on every frame are samples of a motion, as baked frames are, and not poses to keep.
    poses = (f for own in moving.values() for f in own if f - 1 not in own or f + 1 not in own)
    warp, plan = Warp(knots, poses), {}
    for key, own in moving.items():
        sections = dict(zip(warp.targets(np.array(list(own))).tolist(), own.values(), strict=True))
        if knots.get(0):  # The first pose holds until the motion begins.
            sections = {0: own[0]._replace(interpolation=LINEAR), **sections}
        plan[key] = replaced(clip.tracks[key], min(own), max(own), sections)
    frames = stored_frames(plan.values())
    frames = frames[(frames >= first) & (is_rippled | (frames <= last))]
    rows, is_exact = yield from _sampled(clip, warp.sources(frames).clip(min=0))
    ended_the_clip = old_last == clip.count - 1
    yield from edit.write(clip, Change(plan, frames, rows, is_exact))
    if ended_the_clip and clip.last_key < old_last:
        yield from edit.shorten(clip.last_key + 1)
    result = {"start": knots[start], "end": knots[end]}
    if is_rippled and old_last > end:
        result["later_keys_moved_by"] = knots[last] - last
    merged = sum(len(moving[key]) - sum(map(bool, own.values())) for key, own in plan.items())
    return result | ({"keys_merged": merged} if merged > 0 else {})


def trim(
    edit: ClipEdit, start: int | None = None, end: int | None = None, all: bool = False
) -> Work[Result]:
    clips = [own for key, own in edit.clips.items() if all or own is edit.clip or key in edit.grips]
    start, end = edit.clip.range_of(start, edit.clip.count - 1 if end is None else end)
    changes = []
    for clip in clips:
        plan = {}
        for key, track in clip.tracks.items():
            kept = cut(track, start, min(max(track.starts[-1], start), end))
            moved = {frame - start: section for frame, section in kept.items()}
            plan[key] = replaced(track, 0, track.starts[-1], moved)
        frames = stored_frames(plan.values())
        if not start:  # Only a key at the new end gets a value.
            frames = frames[frames == end]
        changes.append(Change(plan, frames, (yield from clip.read(frames + start)), is_exact=True))
    for clip, change in zip(clips, changes, strict=True):
        yield from edit.write(clip, change)
    if end - start + 1 < edit.clip.count:
        yield from edit.shorten(end - start + 1)
    edit.trimmed = end - start, edit.clip.last_key
    for key, grip in edit.grips.items():
        let_go = None if grip.end is None else grip.end - start
        edit.grips[key] = grip._replace(start=max(grip.start - start, 0), end=let_go)
    result: Result = {"start": 0, "end": end - start}
    if edit.clip.count > end - start + 1:
        result["note"] = "Other objects keep their keys, and so the clip's length; `all` cuts them."
    return result


def _shift(clip: Clip, start: int, end: int, by: int) -> dict[int, int]:
    """The keys on either side stay, but those that the range would run into go along."""
    keys = {frame for track in clip.tracks.values() for frame in track.starts}
    before = max((frame for frame in keys if frame < start), default=-1)
    after = min((frame for frame in keys if frame > end), default=end)
    if start + by <= before:
        obstacle = f"the key at frame {before}" if start else "the clip's start"
        raise Refusal(
            "KEY_COLLISION",
            f"Frame {start} can move {start - before - 1} frames earlier at most, as then comes "
            f"{obstacle}. Begin the range sooner, or use trim to drop what is before it.",
        )
    knots = {start: start + by, end: end + by}
    knots |= {before: before} if start else {}
    return knots | ({after: after} if after > max(end, end + by) else {})


def _sections_to_move(track: Track, knots: list[int], is_rippled: bool) -> Sections:
    """A curve gains a key where the speed changes, so that it keeps in step with the others."""
    final = track.starts[-1]
    later = [] if is_rippled else track.starts_within(max(knots), final)
    bends = (f for f in knots if f < final and track.section_over(f).interpolation != FIXED)
    return cut(track, track.start_of(min(knots)), min(later, default=final), bends)


def _sampled(clip: Clip, times: Array) -> Work[tuple[Values, bool]]:
    """The rows at times that may lie between frames, and whether they are exact."""
    both = yield from clip.read(np.concatenate([np.floor(times), np.ceil(times)]).astype(int))
    (rows, later), between = np.split(both, 2), np.flatnonzero(times % 1)
    for group in clip.subject.groups if len(between) else ():
        cells = between[:, None], group.columns
        rows[cells] = blended(
            group.attributes[0].kind, rows[cells], later[cells], times[between] % 1
        )
    with suppress(Refusal):  # For a rig with no roles, the solver mends them.
        for window in windows(len(between)):
            own = rows[between[window]]
            rows[between[window]] = clip.with_points(own, clip.body.mended(clip.points(own)))
            yield len(own)
        return rows, True
    return rows, False
