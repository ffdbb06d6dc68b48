"""The steps that clean a motion, in order. The ground is at height zero."""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from .body import Body
from .contacts import feet_of, heights, touching
from .footing import follow_feet, lift_foot, lifted, planted
from .limits import MOST_MOVED_CM, bounded, calm_knees, draw_back, hold_skimming, knee_limit
from .rotations import UP, Array, length
from .signals import blurred, ease, speeds
from .smoothing import smooth_paths

STILL = 0.02
"""In cm. A Point that would move less stays as it is."""

_PIECE = 500
_LIMIT_ROUNDS = 8
_JOIN_S = 0.15


class Wishes(NamedTuple):
    pin_feet: bool
    ground: bool
    smooth: bool


class Cleaned(NamedTuple):
    points: Array
    pinned: Array
    """By frame and Point."""


def cleaned(
    body: Body, points: Array, is_stored: Array, fps: float, wishes: Wishes, fixed: list[int]
) -> Generator[int, None, Cleaned]:
    """It yields how many frames each piece of the work was worth.

    `is_stored` marks the keyed and baked values, by frame and Point: a curve has no jitter. The
    `fixed` frames, the first or the last, stay as they are, to meet the motion beyond them.
    """
    count, result, pinned = len(points), points, np.zeros(points.shape[:2], bool)

    def mended(rough: Array) -> Generator[int, None, Array]:
        rough = rough.copy()
        changed = np.flatnonzero((length(rough - result) > STILL / 10).any(axis=(1, 2)))
        for start in range(0, len(changed), _PIECE):
            frames = changed[start : start + _PIECE]
            rough[frames] = body.mended(rough[frames])
            yield len(frames)
        return rough

    if wishes.smooth:
        share = ease(4 * blurred(is_stored, round(fps / 10)) - 1)[..., None]
        result = yield from mended(points + share * (smooth_paths(points, fps) - points))
    if body.legs and (wishes.pin_feet or wishes.ground):
        smoothed, feet, is_down = result, result.copy(), []
        for foot in feet_of(body):
            down = np.zeros((count, 2), bool)
            if wishes.pin_feet:
                feet, down = planted(body, feet, foot, fps, fixed)
            else:
                lift_foot(body, feet, foot, down, fps)
            pinned[:, [foot.heel, foot.ball]] = down
            is_down.append(down.any(axis=1))
            yield count
        result = yield from mended(follow_feet(body, result, feet, np.stack(is_down, 1), fps))
        # A spike that smoothing took out is not to come back.
        origin = np.where(length(smoothed - points) > MOST_MOVED_CM / 2, smoothed, points)
        first, most = result, knee_limit(body, points, fps)
        for _ in range(_LIMIT_ROUNDS):
            rough = result.copy()
            calm_knees(body, rough, most)
            for foot in feet_of(body):
                draw_back(body, rough, origin, foot, fps)
                hold_skimming(body, rough, foot, pinned[:, [foot.heel, foot.ball]], fps)
            rough = bounded(rough, first)
            yield count // 4
            if length(rough - result).max() < STILL:
                break
            result = yield from mended(rough)
    if wishes.ground:
        for _ in range(3):  # A knee rises by only a part of what the body does.
            if heights(body, result).min() < -STILL:
                result = yield from mended(lifted(body, result, fps))
        result = result - heights(body, result).min(axis=1).clip(max=0)[:, None, None] * UP
    for frame in fixed:
        share = ease(np.abs(np.arange(count) - frame) / (_JOIN_S * fps))[:, None, None]
        result = yield from mended(points + share * (result - points))
    for foot in feet_of(body):  # A foot that was at rest already counts as pinned too.
        pins = [foot.heel, foot.ball]
        pinned[:, pins] |= touching(body, result, foot, fps) & (speeds(result[:, pins]) < STILL)
    is_still = (length(result - points) < STILL).all(axis=1, keepdims=True)
    return Cleaned(np.where(is_still, points, result), pinned)
