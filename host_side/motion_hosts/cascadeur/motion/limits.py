"""Bringing a cleaned motion back within what cleaning promises. The ground is at height zero.

No step moves a heel or ball that is down, so a limit gives way where only that would keep it.
Each changes rough Points in place, for `Body.mended`, and is meant to be repeated.
"""

import numpy as np

from .body import Body, Limb
from .contacts import Foot, skimming
from .footing import bend_toe, of_feet
from .rotations import LEVEL, Array, length, unit
from .signals import at, either, envelope, faded, neighbours

MOST_MOVED_CM = 11.0

_KNEE_GAIN, _CALM_KNEE = 2.0, 6 * 30**2
"""A knee's peak acceleration may grow so many times, or up to this, in cm a second squared."""
_AIM = 0.9
"""A correction aims at this share of a limit, or repeating it would never quite get there."""
_SKIM_CM = 0.4
_RETURN_S = 0.13
_MOST_CORRECTED_CM = 3.0


def knee_accelerations(body: Body, points: Array) -> Array:
    """By frame and leg, in cm a frame squared. There is none on the first and last frame."""
    knees = points[:, body.mains[[leg.lower for leg in body.legs]]]
    found = np.zeros_like(knees)
    found[1:-1] = np.diff(knees, 2, axis=0)
    return found


def knee_peak(body: Body, points: Array) -> float:
    return float(length(knee_accelerations(body, points)).max(initial=0))


def knee_limit(body: Body, original: Array, fps: float) -> float:
    return max(_KNEE_GAIN * knee_peak(body, original), _CALM_KNEE / fps**2)


def hold_skimming(body: Body, points: Array, foot: Foot, down: Array, fps: float) -> None:
    """A foot that is low and slow, just before or after a plant, stays over that plant."""
    own, is_down = body.points_below(foot.leg.end), either(down)
    for pin, is_low in zip(
        (foot.heel, foot.ball), skimming(body, points, foot, fps).T, strict=True
    ):
        before, after = neighbours(is_down | ~is_low)
        follows, leads = at(is_down & is_low, before), at(is_down & is_low, after)
        away = (points[:, pin] - at(points[:, pin], np.where(follows, before, after))) * LEVEL
        is_held = follows | leads | is_down
        held = _excess(away, _SKIM_CM) * (follows | leads)[:, None]
        points[:, own] -= faded(held, is_held, _RETURN_S * fps)[:, None]


def draw_back(body: Body, points: Array, original: Array, foot: Foot, fps: float) -> None:
    """Undo a share of the cleaning around where it has moved a knee or a toe too far.

    Those two magnify a foot's correction. Where that alone is too large, nothing would help.
    """
    moves, radius = points - original, round(_RETURN_S * fps)
    sizes = length(moves)[..., 0]
    shares = length(_excess(moves, MOST_MOVED_CM))[..., 0] / sizes.clip(min=1)
    shares[sizes[:, [foot.heel, foot.ball]].max(axis=1) > MOST_MOVED_CM] = 0

    def way_back(own: Array) -> Array:
        back: Array = -envelope(shares[:, own].max(axis=1), radius)[:, None, None] * moves[:, own]
        return back

    knee = np.flatnonzero(body.owners == foot.leg.lower)
    _nudge_knee(body, points, foot.leg, way_back(knee).mean(axis=1))
    if foot.tips:
        points[:, foot.tips] += way_back(np.array(foot.tips))
        bend_toe(body, points, foot, np.zeros(len(points)))


def calm_knees(body: Body, points: Array, limit: float) -> None:
    pops = _excess(knee_accelerations(body, points), _AIM * limit)
    nudges = -np.diff(pops, 2, axis=0, prepend=0, append=0) / 6  # The least that undo a pop.
    for index, leg in enumerate(body.legs):
        _nudge_knee(body, points, leg, nudges[:, index])


def bounded(points: Array, first: Array) -> Array:
    """Near to what they were before these steps, which can work against each other without end."""
    moves = points - first
    near: Array = first + moves * _MOST_CORRECTED_CM / length(moves).clip(min=_MOST_CORRECTED_CM)
    return near


def _nudge_knee(body: Body, points: Array, leg: Limb, by: Array) -> None:
    """With its foot in place, a knee goes only where the hip pushes it, along the thigh."""
    hip, knee, ankle = (points[:, point] for point in body.mains[list(leg[:3])])
    thigh, shin = unit(hip - knee), unit(knee - ankle)
    across = thigh - shin * (thigh * shin).sum(axis=-1, keepdims=True)
    points[:, ~of_feet(body)] += (thigh * (by * across).sum(axis=-1, keepdims=True))[:, None]


def _excess(vectors: Array, limit: float) -> Array:
    """What to take off those that are longer than `limit`."""
    sizes = length(vectors)
    excess: Array = vectors * (sizes > limit) * (1 - _AIM * limit / sizes.clip(min=limit))
    return excess
