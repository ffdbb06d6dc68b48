"""What a write to some of a character's Points does to all of them."""

import numpy as np

from ..geometry import Array, about, length, rotate, unit
from ..switches import switches
from .anatomy import HEEL, stem
from .body import Body

# By the `drag` switch: how far an unwritten hand and an unwritten foot follow the body.
_DRAG = {"whole": (1, 1), "half": (0.5, 0.5), "feet_only": (0, 1)}
_HELD_CM = 0.03  # with a smaller correction the rig holds the pose, and the Point stays
_GRID = 512  # a bone that moves lands on this grid, which leaves at most 0.002 cm
_PLANTED_CM = 0.5
_LEAST_DRIFT_CM, _MOST_DRIFT_CM, _DRIFT_PER_CM = 0.1, 0.4, 0.01
_LEVEL = np.array([1, 0, 1])
_AUTOPOSED_HANDS = np.array([0, 6, 6])


def settle(body: Body, earlier: Array, targets: Array, named: Array) -> Array:
    """The solved Points. Those that moved or are `named` count as written."""
    bones = len(body.parts)
    moved = (targets != earlier).any(axis=-1)
    written = named | moved
    if moved.any():
        targets = earlier + _dragged(body, targets - earlier, written)
        targets += _drift(body, earlier, targets, written)
    solved = body.solve(targets, moved[:, :bones], edited=True).points
    points = np.where(length(solved - targets) < _HELD_CM, targets, solved)
    origins = points[:, :bones]
    residual = np.round(origins * _GRID) / _GRID - origins
    if switches["residual"] == "every_write":
        residual = np.full_like(origins, 0.5 / _GRID)
    residual *= (origins != earlier[:, :bones]).any(axis=-1, keepdims=True)
    settled: Array = points + residual[:, body.owners]
    return settled


def facing(body: Body, points: Array) -> Array:
    """In radians about Y, from +Z towards +X."""
    turns = body.solve(points, np.zeros((len(points), len(body.parts)), bool)).turns
    angles: Array = np.arctan2(turns[:, 0, 0, 2], turns[:, 0, 2, 2])
    return angles


def autoposed(body: Body, points: Array) -> Array:
    """The one upper body that AutoPosing ever proposes here, over the legs as they stand."""
    proposal = body.rest - body.rest[0] + np.outer(_points_of(body, "hand"), _AUTOPOSED_HANDS)
    upright = points[:, :1] + rotate(about((0, 1, 0), facing(body, points)[:, None]), proposal)
    lower = _points_of(body, "pelvis", "thigh", "calf", "foot", "toe")
    return np.where(lower[:, None], points, upright)


def _points_of(body: Body, *stems: str) -> Array:
    return np.array([stem(part) in stems for part, _ in body.points])


def _are_feet(body: Body) -> Array:
    return np.array([HEEL in body.bones[body.parts[end]].points for end in body.ends], bool)


def _dragged(body: Body, shifts: Array, written: Array) -> Array:
    """An unwritten Point goes with its bone, and an unwritten bone with its parent."""
    bones = len(body.parts)
    hand, foot = _DRAG[switches["drag"]]
    shares = np.ones((bones, 1))
    shares[body.ends, 0] = np.where(_are_feet(body), foot, hand)
    depths = body.ancestry.sum(axis=1)
    for depth in range(2, int(depths.max()) + 1):
        level = np.flatnonzero(depths == depth)
        inherited = shifts[:, body.parents[level]] * shares[level]
        shifts[:, level] = np.where(written[:, level, None], shifts[:, level], inherited)
    return np.where(written[..., None], shifts, shifts[:, body.owners])


def _drift(body: Body, earlier: Array, targets: Array, written: Array) -> Array:
    """Planted feet give a little where the pelvis moves and the solver must bend their legs."""
    shifts = targets - earlier
    travel = length(shifts[:, :1])
    planted = written[:, body.ends] & _are_feet(body)
    planted = planted[..., None] & (length(shifts[:, body.ends]) < _PLANTED_CM)
    amount = np.minimum(_LEAST_DRIFT_CM + _DRIFT_PER_CM * travel, _MOST_DRIFT_CM).clip(max=travel)
    to_knees = earlier[:, body.middles] - earlier[:, body.ends]
    direction = unit((shifts[:, :1] + 0.01 * to_knees) * _LEVEL)
    drift: Array = body.beyond_ends @ (direction * amount * (planted & ~body.limbs_fit(targets)))
    return drift
