"""Motion that comes round: how far one cycle travels, and closing its seam."""

from typing import NamedTuple

import numpy as np

from .body import Body
from .rotations import LEVEL, Array, heading, inverse, length, rotate

_STILL_FOOT = 2.0
"""In cm. While one foot ends this near to where it began, the body has not gone anywhere."""
_LEAST_TURN = np.radians(20)
"""A smaller change of heading is a flaw of the cycle, and not its purpose."""
_CLOSING_FRAMES, _STEP_FRAMES, _EASED_FRAMES = 45, 8, 6
_CREEP = 0.2
"""In cm a frame. A slower foot is planted."""
_SHORTEST_CYCLE, LONGEST_CYCLE = 8, 150


class Travel(NamedTuple):
    """A turn about Y, and then a step."""

    turn: Array
    step: Array

    def of(self, points: Array) -> Array:
        moved: Array = rotate(self.turn, points) + self.step
        return moved

    def then(self, other: "Travel") -> "Travel":
        return Travel(other.turn @ self.turn, other.of(self.step))


NO_TRAVEL = Travel(np.eye(3), np.zeros(3))


def travel_between(body: Body, first: Array, last: Array) -> Travel:
    """From one frame's Points to another's, over the floor."""
    feet = body.mains[[leg.end for leg in body.legs]]
    if len(feet) and length((last - first)[feet] * LEVEL).min() < _STILL_FOOT:
        return NO_TRAVEL
    (start, end), (facing, then) = body.stance(np.array([first, last]))
    turn = then @ inverse(facing)
    turn = turn if abs(heading(turn)) > _LEAST_TURN else np.eye(3)
    return Travel(turn, end - turn @ start)


def seam(body: Body, first: Array, last: Array) -> float:
    """How far a Point jumps at most, when the cycle starts again."""
    return float(length(travel_between(body, first, last).of(first) - last).max())


def best_cycle(body: Body, points: Array, starts: int) -> tuple[float, int, int]:
    """Its flaw, first frame and last, of those that begin within the first `starts` frames.

    The flaw is the seam, in pose and speed, over how far the pose strays in between. So a stretch
    of standing still does not win, and a walk needs both its steps.
    """
    places, facings = body.stance(points)
    own = rotate(inverse(facings)[:, None], points[:, body.mains] - places[:, None])
    states = np.hstack([own, 2 * np.gradient(own, axis=0)]).reshape(len(own), -1)
    best, strayed = (np.inf, 0, len(own) - 1), np.zeros(starts)
    for lag in range(1, min(LONGEST_CYCLE + 1, len(own))):
        count = min(starts, len(own) - lag)
        seams = length(states[lag : lag + count] - states[:count])[:, 0]
        strayed = np.maximum(strayed[:count], seams)
        if lag >= _SHORTEST_CYCLE:
            flaws = (seams + 1) / (strayed + 1e-6)
            start = int(flaws.argmin())
            best = min(best, (float(flaws[start]), start, start + lag))
    return best


def closed(body: Body, frames: Array, points: Array) -> Array:
    """Rough Points that end in the first pose, carried by the travel, for `Body.mended`."""
    travel = travel_between(body, points[0], points[-1])
    errors = travel.of(points[0]) - points[-1]
    result: Array = points + _ramp(frames, _CLOSING_FRAMES)[:, None, None] * errors
    for leg in body.legs:
        own = body.points_below(leg.end)
        result[:, own] = _closed_foot(frames, points[:, own], errors[own])
    eased = min(_EASED_FRAMES, len(frames) // 3)
    if eased > 1 and len(frames) == frames[-1] - frames[0] + 1:
        result[-eased - 1 : -1] += _easing(body, result, travel, eased)
    return result


def _ramp(frames: Array, count: int) -> Array:
    """Rises smoothly from 0 to 1 over so many of the last frames."""
    time = np.interp(frames, [max(frames[0], frames[-1] - count), frames[-1]], [0, 1])
    shares: Array = time * time * (3 - 2 * time)
    return shares


def _closed_foot(frames: Array, points: Array, errors: Array) -> Array:
    """It is corrected while it swings, above all in its last swing, and never goes lower."""
    spans = np.diff(frames)
    speeds = (length(np.diff(points, axis=0)).min(axis=(1, 2)) / spans - _CREEP).clip(min=0)
    shares = _ramp(frames, _CLOSING_FRAMES)
    if speeds.any():
        age = (frames[1:][speeds > 0][-1] - frames[1:]).clip(min=0)
        path = np.append(0, np.cumsum(speeds**2 * spans * np.exp(-age / _STEP_FRAMES)))
        shares = path / path[-1]
    soles, last_sole = points[..., 1].min(axis=1), (points[-1] + errors)[:, 1].min()
    # One that is down at one end and up at the other has to lift or land just before the seam.
    step = errors if abs(last_sole - soles[-1]) < _STILL_FOOT else errors.mean(axis=0) * LEVEL
    late = _ramp(frames, _STEP_FRAMES)
    moved: Array = points + shares[:, None, None] * step + late[:, None, None] * (errors - step)
    moved[..., 1] += (np.minimum(soles, last_sole) - moved[..., 1].min(axis=1)).clip(min=0)[:, None]
    return moved


def _easing(body: Body, points: Array, travel: Travel, count: int) -> Array:
    """For the frames before the last, so that the cycle leaves as fast as it comes in again."""
    kink = (points[-1] - points[-2]) - rotate(travel.turn, points[1] - points[0])
    for leg in body.legs:  # A foot that lands or lifts on the seam is meant to change its speed.
        kink[body.points_below(leg.end)] = 0
    before = np.arange(count, 0, -1)
    offsets: Array = (before * (1 - (before - 1) / count) ** 2)[:, None, None] * kink
    return offsets
