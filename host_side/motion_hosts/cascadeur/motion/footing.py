"""Pinning planted feet and lifting a body out of the ground, which is at height zero.

The feet are corrected first, alone. The body then follows their correction loosely, and sinks where
a leg would have to stretch. All this gives rough Points, whose knees `Body.mended` then bends.
"""

import numpy as np

from .body import Body
from .contacts import SPEED, Foot, drift, floors, heights, touching
from .rotations import (
    LEVEL,
    UP,
    Array,
    about,
    best_fit,
    between,
    from_vectors,
    heading,
    inverse,
    length,
    to_vectors,
    unit,
)
from .signals import at, blurred, each, ease, either, envelope, extended, faded, neighbours, runs

_FADE_S, _FOLLOW_S, _SINK_S = 0.2, 0.2, 0.13
_CLEARANCE, _CLEAR_AFTER_CM = 2.5, 2.0
"""A Point that leaves its pin rises, or it would drag."""
_PIVOT, _PIVOT_PER_S = np.radians(25), np.radians(20)
"""A flat foot that turns this far, at this rate, means to."""
_SHARE_OF_SLACK = 0.5
"""How much of what a leg has left to stretch a correction may use. The rest would pop the knee."""
_SHARE_OF_CUSP = 0.4
"""Where a correction makes a leg's span peak sharply, the knee keeps so much more of a bend."""
_FLAT_CM, _ROLLING_CM = 0.7, 3.5
_GLIDE_CM = 40.0
"""A foot that goes this far at a step's pace, as on a treadmill, is left to glide."""
_PASSES = 3
_HEEL, _BALL = 0, 1


def planted(
    body: Body, points: Array, foot: Foot, fps: float, fixed: list[int]
) -> tuple[Array, Array]:
    """`points` with a foot at rest on the ground in each plant, and when it is down.

    A plant ends up in the middle of where it slid, or where it is on one of the `fixed` frames.
    """
    found, moved = np.zeros((len(points), 2), bool), points
    # Once a foot is on the ground, a frame beside its plant may count too.
    for _ in range(_PASSES):
        found |= touching(body, moved, foot, fps)
        moved, down = points.copy(), found.copy()
        _release_glides(drift(points, foot, down), down, fps)
        _pin(body, moved, foot, down, fps, fixed)
        lift_foot(body, moved, foot, down, fps)
    return moved, down


def _pin(body: Body, points: Array, foot: Foot, down: Array, fps: float, fixed: list[int]) -> None:
    own, pins, fade = body.points_below(foot.leg.end), [foot.heel, foot.ball], _FADE_S * fps
    turns = _turns(body, points, foot.leg.end)
    yaw = np.unwrap(heading(turns))
    _release_pivots(points[:, pins], yaw, down, fps)
    is_flat, is_planted = each(down), either(down)
    # A foot that has begun to roll off keeps its pitch, or the knee would have to catch up.
    rise = np.diff(heights(body, points)[:, pins], axis=1)[:, 0]
    rise *= ease((np.abs(rise) - _FLAT_CM) / (_ROLLING_CM - _FLAT_CM))
    sole = body.rest[foot.ball] - body.rest[foot.heel]
    pitch = about(np.cross(sole, UP), np.arcsin((rise / max(length(sole)[0], 1)).clip(-1, 1)))
    flat = about(UP, _settled(yaw[:, None], is_flat, fixed)[:, 0]) @ pitch
    flatten = from_vectors(faded(to_vectors(flat @ inverse(turns)), is_flat, fade))
    _turn(points, own, body.mains[foot.leg.end], flatten)

    above = np.where(down, heights(body, points)[:, pins], np.inf)
    is_lowest = down & (above <= above.min(axis=1, keepdims=True) + 1e-3)
    # The higher end is no pivot, unless the lower one is only just landing or about to leave.
    lasts = extended(down | ~is_planted[:, None], 1)
    slid = drift(points, foot, is_lowest | down & ~(lasts[:-2] & lasts[2:])[:, ::-1])
    shifts = _settled(slid, is_planted, fixed) - slid
    shifts[:, 1] = np.where(is_planted, -above.min(axis=1), 0)
    points[:, own] += faded(shifts, is_planted, fade)[:, None]
    if foot.toe is not None:
        yaw = np.unwrap(heading(flatten @ turns))
        flatten = to_vectors(about(UP, yaw) @ inverse(_turns(body, points, foot.toe)))
        turn = from_vectors(faded(flatten, is_lowest[:, _BALL], fade))
        _turn(points, body.points_below(foot.toe), foot.ball, turn)


def lift_foot(body: Body, points: Array, foot: Foot, down: Array, fps: float) -> None:
    """Raise what is too low of a foot in `points`. What is `down` stays where it is."""
    own, pins, floor = body.points_below(foot.leg.end), [foot.heel, foot.ball], floors(body)
    is_free = ~either(down)
    wanted = np.stack([_clearance(points[:, p], down[:, n]) for n, p in enumerate(pins)], 1)
    wanted *= ease(2 - _frames_from(~is_free) / fps)[:, None]  # Long from a plant is no step.
    for low, pivot in ((_HEEL, _BALL), (_BALL, _HEEL)):
        lacking = wanted[:, low] + floor[pins[low]] - points[:, pins[low], 1]
        lacking *= down[:, pivot] & ~down[:, low]
        _raise_about(points, own, pins[pivot], pins[low], lacking)
    rigid = [point for point in foot.sole if point not in foot.tips]
    least = floor[rigid] + wanted[:, [int(point != foot.heel) for point in rigid]]
    lacking = (least - points[:, rigid, 1]).max(axis=1).clip(min=0) * is_free
    lacking = np.maximum(lacking, is_free * blurred(lacking, max(round(fps / 15), 1)))
    points[:, own, 1] += lacking[:, None]
    bend_toe(body, points, foot, wanted[:, _BALL])


def bend_toe(body: Body, points: Array, foot: Foot, least: Array) -> None:
    """Tilt a toe in `points` up, until it is at least that high on each frame."""
    if foot.toe is not None:
        for point in foot.tips * 2:  # Raising one can lower another.
            lacking = least + floors(body)[point] - points[:, point, 1]
            _raise_about(points, body.points_below(foot.toe), foot.ball, point, lacking)


def follow_feet(body: Body, points: Array, feet: Array, down: Array, fps: float) -> Array:
    """The body of `points` over the feet of `feet`. `down` is by frame and leg."""
    hips, _, ankles = body.mains[[leg[:3] for leg in body.legs]].T
    weights, radius = down[..., None] + 0.05, round(_FOLLOW_S * fps)
    pull = ((feet[:, ankles] - points[:, ankles]) * weights).sum(axis=1)
    shift = blurred(pull, radius) / blurred(weights.sum(axis=1), radius)

    span = length(points[:, ankles] - points[:, hips])[..., 0]
    most = np.array([body.span(leg)[1] for leg in body.legs])
    allowed = span + _SHARE_OF_SLACK * (most - span).clip(min=0)
    to_hips = points[:, hips] + shift[:, None] - feet[:, ankles]
    change = length(to_hips)[..., 0] - span
    allowed -= _SHARE_OF_CUSP * (-np.diff(extended(change, 1), 2, axis=0)).clip(min=0)
    highest = np.sqrt((allowed**2 - length(to_hips * LEVEL)[..., 0] ** 2).clip(min=0))
    # A leg in the air, or stretched out sideways, gives way instead.
    too_high = np.where(down & (to_hips[..., 1] > span / 2), to_hips[..., 1] - highest, 0)
    shift[:, 1] -= envelope(too_high.max(axis=1).clip(min=0), round(_SINK_S * fps))
    return np.where(of_feet(body)[:, None], feet, points + shift[:, None])


def lifted(body: Body, points: Array, fps: float) -> Array:
    """Each sunken hand is raised by itself, and any other part with the body, over its feet."""
    depths, lifts = -heights(body, points), np.zeros(points.shape[:2])
    hands = [body.points_below(limb.end) for role, limb in body.limbs.items() if "hand" in role]
    upper = ~of_feet(body)
    for own, moved in [(upper & ~np.any(hands, axis=0), upper), *zip(hands, hands, strict=True)]:
        lacking = (depths - lifts)[:, own].max(axis=1).clip(min=0)
        lifts[:, moved] += envelope(lacking, round(_SINK_S * fps))[:, None]
    raised: Array = points + lifts[..., None] * UP
    return raised


def of_feet(body: Body) -> Array:
    marks: Array = np.any([body.points_below(leg.end) for leg in body.legs], axis=0)
    return marks


def _settled(values: Array, is_held: Array, fixed: list[int]) -> Array:
    """One vector throughout each run of held frames: midway between its two extremes."""
    settled = values.copy()
    for start, stop in runs(is_held):
        own = values[[frame for frame in fixed if start <= frame < stop] or slice(start, stop)]
        one = own[length(own - own[0]).argmax()]
        settled[start:stop] = (one + own[length(own - one).argmax()]) / 2
    return settled


def _turns(body: Body, points: Array, part: int) -> Array:
    """From the rest pose."""
    main, rigid = body.mains[part], [*body.parts[part].points.values()]
    rigid += body.mains[body.parents == part].tolist()
    return best_fit(body.rest[rigid] - body.rest[main], points[:, rigid] - points[:, [main]])


def _turn(points: Array, own: Array, pivot: int, turns: Array) -> None:
    points[:, own] = points[:, [pivot]] + (points[:, own] - points[:, [pivot]]) @ inverse(turns)


def _raise_about(points: Array, own: Array, pivot: int, low: int, by: Array) -> None:
    """Tilt the Points `own` about one of them, so that `low` rises where `by` is positive."""
    rows = np.flatnonzero(by > 0)
    tilted = points[rows]
    lever = tilted[:, low] - tilted[:, pivot]
    rise = np.minimum(lever[:, 1:2] + by[rows, None], length(lever))
    level = unit(lever * LEVEL) * np.sqrt((length(lever) ** 2 - rise**2).clip(min=0))
    _turn(tilted, own, pivot, between(lever, level + rise * UP))
    points[rows] = tilted


def _release_glides(slid: Array, down: Array, fps: float) -> None:
    for start, stop in runs(either(down)):
        if length(slid[stop - 1] - slid[start]) > max(_GLIDE_CM, SPEED * (stop - start) / fps):
            down[start:stop] = False


def _release_pivots(pins: Array, yaw: Array, down: Array, fps: float) -> None:
    """Where a flat foot turns on purpose, only the end that it turns on stays down."""
    for start, stop in runs(each(down)):
        if np.ptp(yaw[start:stop]) > _PIVOT:
            rate = blurred(np.gradient(yaw[start:stop]), round(fps / 10)) * fps
            for first, last in runs(np.abs(rate) > _PIVOT_PER_S):
                frames = slice(start + first, start + last)
                down[frames, length(pins[frames][-1] - pins[frames][0]).argmax()] = False


def _clearance(path: Array, is_down: Array) -> Array:
    """How high a Point should be, on its way from one pin to the next."""
    distances = [
        np.where(np.isfinite(pin), length((path - at(path, pin)) * LEVEL)[:, 0], np.inf)
        for pin in neighbours(is_down)
    ]
    wanted: Array = _CLEARANCE * (np.minimum(*distances) / _CLEAR_AFTER_CM).clip(max=1)
    return wanted


def _frames_from(marks: Array) -> Array:
    """To the nearest marked frame."""
    distances: Array = np.abs(np.array(neighbours(marks)) - np.arange(len(marks))).min(axis=0)
    return distances
