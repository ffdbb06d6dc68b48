"""The `loop` and `repeat` operations."""

import numpy as np

from ..failures import Refusal
from ..motion.cycles import LONGEST_CYCLE, NO_TRAVEL, best_cycle, closed, seam, travel_between
from ..motion.rotations import Array, length
from ..recording.attributes import ANGLES
from ..recording.capture import Values
from ..replies import Result
from ..tracks import Section
from .angles import as_angles, as_turns
from .changes import Change, Plan, cut, keyed, replaced, stored_frames
from .clip import Clip
from .clip_edit import ClipEdit, require_within_limit
from .timing import trim
from .turns import Work, windows

_STILL = 0.01


def loop(
    edit: ClipEdit, start: int | None = None, end: int | None = None, find: bool = False
) -> Work[Result]:
    clip, body = edit.clip, edit.clip.body
    start, end = _cycle(clip, start, end)
    found: Result = {}
    if find:  # Beside a closed cycle, the rest of a capture would only be a jump.
        start, end = yield from _found(clip, start, end)
        found = {"found": [start, end], **(yield from trim(edit, start, end))}
        start, end = 0, end - start
    frames = stored_frames(cut(track, start, end) for track in clip.tracks.values())
    old = yield from clip.read(frames)
    points = clip.points(old)
    rough, rows = closed(body, frames, points), _closed_channels(clip, frames, old)
    for window in windows(len(frames)):
        is_moved = length(rough[window] - points[window]).max(axis=1, keepdims=True) > _STILL
        mended = np.where(is_moved, body.mended(rough[window]), points[window])
        rows[window] = clip.with_points(rows[window], mended)
        yield len(mended)
    travel = travel_between(body, points[0], points[-1])
    rows[-1:] = clip.with_points(rows[-1:], travel.of(points[0]))
    plan = {key: keyed(clip.tracks[key], [start, end]) for key in clip.tracks_changed(old, rows)}
    yield from edit.write(clip, Change(plan, frames, rows, is_exact=True))
    first, last = clip.points((yield from clip.read([start, end])))
    return found | {
        "start": start,
        "end": end,
        "seam_cm": [round(seam(body, *ends), 2) for ends in (points[[0, -1]], (first, last))],
        "travel_cm": _distance(clip, first, travel.of(first)),
    }


def repeat(
    edit: ClipEdit, times: int, start: int | None = None, end: int | None = None
) -> Work[Result]:
    clip = edit.clip
    start, end = _cycle(clip, start, end)
    period, added = end - start, (end - start) * (times - 1)
    require_within_limit(max(clip.last_key, end) + added)
    ends = yield from clip.read([start, end])
    first, last = clip.points(ends)
    travel = travel_between(clip.body, first, last)
    plan: Plan = {}
    for key, track in clip.tracks.items():
        if times > 1 and (track.starts[-1] > start or travel is not NO_TRAVEL):
            sections = _repeated(cut(track, start, max(track.starts[-1], end), [end]), end, times)
            plan[key] = replaced(track, start, max(sections), sections)
    frames = stored_frames(plan.values())
    # A seam shows the end of the cycle before it, and what follows goes on from the last.
    laps = ((frames - start - 1) // period).clip(0, times - 1)
    rows = yield from clip.read(frames - laps * period)
    carried, roots = NO_TRAVEL, _root_positions(clip)
    for lap in range(1, times):
        carried, own = carried.then(travel), slice(*laps.searchsorted([lap, lap + 1]))
        rows[own] = clip.with_points(rows[own], carried.of(clip.points(rows[own])))
        rows[own, roots] += lap * (ends[1, roots] - ends[0, roots])
    yield from edit.write(clip, Change(plan, frames, rows, is_exact=True))
    return {
        "end": end + added,
        "seam_cm": round(seam(clip.body, first, last), 2),
        "travel_cm": _distance(clip, first, travel.of(first)),
    }


def _cycle(clip: Clip, start: int | None, end: int | None) -> tuple[int, int]:
    start, end = clip.range_of(start, end)
    if end - start < 2:
        message = f"Frames {start} to {end} are too few for a cycle. Give `start` and `end`."
        raise Refusal("FRAME_OUT_OF_RANGE", message)
    return start, end


def _found(clip: Clip, start: int, end: int) -> Work[tuple[int, int]]:
    points = clip.points((yield from clip.read(range(start, end + 1), clip.subject.is_point)))
    found = []
    for window in windows(len(points) - 1):
        shown = points[window.start : window.stop + LONGEST_CYCLE]
        flaw, first, last = best_cycle(clip.body, shown, window.stop - window.start)
        found.append((flaw, start + window.start + first, start + window.start + last))
        yield len(shown)
    return min(found)[1:]


def _repeated(sections: dict[int, Section], end: int, times: int) -> dict[int, Section]:
    start = min(sections)
    period = end - start
    cycle = [frame for frame in sections if frame < end]
    made = {frame + lap * period: sections[frame] for lap in range(times) for frame in cycle}
    later = {frame + (times - 1) * period: own for frame, own in sections.items() if frame >= end}
    return made | later


def _closed_channels(clip: Clip, frames: Array, rows: Values) -> Values:
    """With fingers and other free joints brought round to their first rotations."""
    time = (frames - frames[0]) / (frames[-1] - frames[0])
    rows = rows.copy()
    for attribute, own in clip.subject.attribute_columns():
        if attribute.kind is ANGLES and (rows[0, own] != rows[-1, own]).any():
            [goal] = as_angles(as_turns(rows[:1, own]), rows[-1, own])
            rows[:, own] += np.outer(time, goal - rows[-1, own])
    return rows


def _root_positions(clip: Clip) -> list[int]:
    """The columns of free joints at the top, such as a game rig's root, which may travel too."""
    joints = clip.character.joints
    tops = (joint for joint in joints.values() if joint.parent_key not in joints)
    return [column for joint in tops for column in clip.columns(joint, "local_position")]


def _distance(clip: Clip, one: Array, other: Array) -> float:
    return round(float(length(other - one)[clip.body.mains[0], 0]), 1)
