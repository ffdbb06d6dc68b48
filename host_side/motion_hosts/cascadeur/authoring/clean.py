"""The `clean` operation."""

import numpy as np

from ..frames import frame_rate
from ..motion.body import Body
from ..motion.cleaning import Wishes, cleaned
from ..motion.contacts import heights, plants
from ..motion.limits import MOST_MOVED_CM, knee_accelerations, knee_limit, knee_peak
from ..motion.reduction import Paths
from ..motion.rotations import UP, Array, length
from ..motion.signals import extended
from ..motion.smoothing import jitter
from ..replies import Result
from ..rig.humanoid import require_rest_pose
from .clip_edit import ClipEdit
from .fitting import Target, stored_count, write_fitted
from .turns import Work

_UNREDUCED_CM = 0.1
_PINNED_CM = 0.2
_MOST_SLIDE_CM, _MOST_SUNK_CM = 0.5, 0.3


def clean(
    edit: ClipEdit,
    start: int | None = None,
    end: int | None = None,
    pin_feet: bool = True,
    ground: bool = True,
    smooth: bool = True,
    reduce_cm: float | None = None,
    ground_height: float = 0,
) -> Work[Result]:
    clip, fps = edit.clip, frame_rate(edit.context.tab.view)
    body, (start, end) = clip.body, clip.range_of(start, end)
    if pin_feet or ground:
        require_rest_pose(clip.character)
    # New keys bend the curves beside the range, so those are read and held too.
    low = min(track.reach(start, clip.count)[0] for track in clip.tracks.values())
    high = max(track.reach(end, clip.count)[1] for track in clip.tracks.values())
    frames = np.arange(low, max(min(high, clip.last_key), end) + 1)
    within = slice(start - low, end - low + 1)
    present = yield from clip.read(frames)
    points = clip.points(present) - ground_height * UP
    before = _figures(body, points[within], fps)
    before["keys"] = stored_count(clip, [*clip.tracks], frames[within])

    is_stored = clip.held(frames[within])[:, clip.subject.point_columns[:, 0]]
    fixed = [0] * (start > 0) + [end - start] * (end < clip.last_key)
    wishes = Wishes(pin_feet, ground, smooth)
    result = yield from cleaned(body, points[within], is_stored, fps, wishes, fixed)
    wanted, allowed = points.copy(), np.full(points.shape[:2], _UNREDUCED_CM)
    wanted[within], tolerance = result.points, reduce_cm or _UNREDUCED_CM
    allowed[within] = np.where(result.pinned, min(tolerance, _PINNED_CM), tolerance)
    most_knee = knee_limit(body, points[within], fps)
    knees = body.mains[[leg.lower for leg in body.legs]]
    allowed[within, knees] = allowed[within, knees].clip(
        max=_knee_room(body, result.points, most_knee)
    )
    rows = clip.with_points(present, wanted + ground_height * UP)
    target = Target(frames, rows, Paths.around(body, wanted, allowed))
    rows = yield from write_fitted(edit, target, present, within if reduce_cm else None)

    found = clip.points(rows[within]) - ground_height * UP
    after = _figures(body, found, fps) | {
        "keys": stored_count(clip, [*clip.tracks], frames[within])
    }
    moved = round(float(length(found - points[within]).max()), 2)
    reply: Result = {"start": start, "end": end, "before": before, "after": after}
    reply["most_moved_cm"] = moved
    limits = {"most_moved_cm": MOST_MOVED_CM + max(tolerance, 1), "knee_cm": round(most_knee, 2)}
    limits |= {"slide_cm": _MOST_SLIDE_CM} if pin_feet else {}
    limits |= {"sunk_cm": _MOST_SUNK_CM} if ground else {}
    over = {name: limit for name, limit in limits.items() if (after | reply)[name] > limit}
    return reply | ({"limits_exceeded": over} if over else {})


def _knee_room(body: Body, points: Array, limit: float) -> Array:
    """By frame and leg, how far a knee may be off. Its acceleration is then off four times that."""
    room = extended(limit - length(knee_accelerations(body, points))[..., 0], 1) / 4
    least: Array = np.minimum.reduce([room[:-2], room[1:-1], room[2:]]).clip(min=_UNREDUCED_CM)
    return least


def _figures(body: Body, points: Array, fps: float) -> Result:
    slides = [plant.slide for plant in plants(body, points, fps)]
    return {
        "plants": len(slides),
        "slide_cm": round(max(slides, default=0), 2),
        "sunk_cm": round(max(-float(heights(body, points).min()), 0), 2),
        "jitter_cm": round(float(jitter(points).max(axis=1).mean()), 2),
        "knee_cm": round(knee_peak(body, points), 2),
    }
