"""Motion that comes round: how far one cycle travels, and closing its seam."""

from typing import NamedTuple

import numpy as np

from .body import Body
from .rotations import LEVEL, Array, heading, inverse, length, rotate

_STILL_FOOT = 2.0
"""In cm. While one foot ends this near to where it began, the body has not gone anywhere."""
_LEAST_TURN = np.radians(20)
"""A smaller change of heading is a flaw of the cycle, and not its purpose."""
_EASED_FRAMES = 6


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


def closed(body: Body, frames: Array, points: Array) -> Array:
    """Rough Points that end in the first pose, carried by the travel. `Body.mended` finishes them.

    The difference is spread over the cycle, and a foot takes its share only while it moves.
    """
    travel = travel_between(body, points[0], points[-1])
    time = (frames - frames[0]) / (frames[-1] - frames[0])
    shares = np.repeat(time[:, None], len(body.rest), axis=1)
    for leg in body.legs:
        own = body.points_below(leg.end)
        speeds = length(np.diff(points[:, own], axis=0)).min(axis=(1, 2))
        if (path := np.append(0, np.cumsum(speeds**2 / np.diff(frames))))[-1] > 1e-4:
            shares[:, own] = (path / path[-1])[:, None]
    result: Array = points + shares[..., None] * (travel.of(points[0]) - points[-1])
    eased = min(_EASED_FRAMES, len(frames) // 3)
    if eased > 1 and len(frames) == frames[-1] - frames[0] + 1:
        result[-eased - 1 : -1] += _easing(body, result, travel, eased)
    return result


def _easing(body: Body, points: Array, travel: Travel, count: int) -> Array:
    """For the frames before the last, so that the cycle leaves as fast as it comes in again."""
    kink = (points[-1] - points[-2]) - rotate(travel.turn, points[1] - points[0])
    for leg in body.legs:  # A foot that lands or lifts on the seam is meant to change its speed.
        kink[body.points_below(leg.end)] = 0
    before = np.arange(count, 0, -1)
    offsets: Array = (before * (1 - (before - 1) / count) ** 2)[:, None, None] * kink
    return offsets
