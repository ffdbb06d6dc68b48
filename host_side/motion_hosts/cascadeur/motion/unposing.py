"""Taking one change out of a pose, and keeping a later one.

A change of one part moves the Points of others: a spine carries the head and arms, and an elbow or
knee bends to keep its hand or foot in place. So poses are compared by what an animator chooses: the
pelvis's place, each trunk part's turn on its parent, and each hand or foot.
"""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from .body import Body, Limb, Pose
from .rotations import Array, between, inverse, length, rotate, to_vectors

# In cm, and the last in radians.
_STILL = 0.01
_CARRIED = 0.05
_SLIP = 0.5
"""A solver lets a hand, a foot or the pelvis slide this far when the trunk moves."""
_MISS = 0.1
_UNTURNED = 0.003


class Unposed(NamedTuple):
    """One frame's Points around a change, and around its removal."""

    before: Array
    after: Array
    found: Array
    left: Array


class _Way(Enum):
    """What a change did to a limb."""

    HELD = auto()
    CARRIED = auto()
    POSED = auto()


class _State:
    def __init__(self, body: Body, points: Array) -> None:
        self.body, self.points = body, points
        self.pose = body.pose_of(points[None])
        self.turns, self.places = self.pose.turns[0], points[body.mains]
        self.bends = inverse(self.turns[body.parents]) @ self.turns
        """By part, its turn on its parent. The pelvis's is in the world."""
        self.bends[0] = self.turns[0]

    def carrier(self, limb: Limb) -> Array:
        turn: Array = self.turns[self.body.parents[limb.upper]]
        return turn

    def from_root(self, limb: Limb) -> Array:
        """Each Point as the shoulder or hip sees it."""
        return rotate(inverse(self.carrier(limb)), self.points - self.places[limb.upper])

    def hinge(self, limb: Limb) -> Array:
        """Likewise."""
        axis: Array = inverse(self.carrier(limb)) @ self.turns[limb.lower] @ limb.hinge
        return axis

    def way_to(self, other: "_State", limb: Limb) -> _Way:
        moves = length(other.points - self.points)[:, 0]
        end, whole = map(self.body.points_below, (limb.end, limb.upper))
        if moves[whole].max() <= _STILL:
            return _Way.HELD
        if moves[self.body.mains[limb.upper]] <= _STILL:
            return _Way.POSED
        if length(other.from_root(limb) - self.from_root(limb))[whole].max() <= _CARRIED:
            return _Way.CARRIED
        return _Way.HELD if moves[end].max() <= _SLIP else _Way.POSED


def without_change(body: Body, before: Array, after: Array, now: Array) -> Array | None:
    """One frame's Points `now`, but for the change from `before` to `after`.

    None if both that change and the later one posed the same part, or a limb would not reach.
    """
    states = [_State(body, points) for points in (before, after, now)]
    pose = _trunk(body, *states)
    if pose is None or not all(_fit_limb(pose, limb, *states) for limb in body.limbs.values()):
        return None
    # As a difference, so that a rig whose lengths are not quite those of its rest pose keeps them.
    found: Array = now + (body.points_of(pose) - body.points_of(states[2].pose))[0]
    for known in (before, now):
        found = np.where(length(found - known) < _STILL, known, found)
    return found


def _trunk(body: Body, before: _State, after: _State, now: _State) -> Pose | None:
    """Its limbs are carried along."""
    is_trunk = ~body.below[[limb.upper for limb in body.limbs.values()]].any(axis=0)
    own, later = (
        is_trunk & (length(to_vectors(other.bends @ inverse(after.bends)))[:, 0] > _UNTURNED)
        for other in (before, now)
    )
    if (own & later).any():
        return None
    pelvis, back = now.places[0], before.places[0] - after.places[0]
    [own_move], [later_move] = length(back), length(pelvis - after.places[0])
    if later_move <= _STILL:
        pelvis = pelvis + back
    elif own_move > (_SLIP if own[1:].any() else _STILL):
        return None
    turns = np.where(own[:, None, None], before.bends, now.bends)
    for part in range(1, len(turns)):
        turns[part] = turns[body.parents[part]] @ turns[part]
    return Pose(pelvis[None].copy(), turns[None])


def _fit_limb(pose: Pose, limb: Limb, before: _State, after: _State, now: _State) -> bool:
    """In place. Gives whether it could be done."""
    body, turns = now.body, pose.turns[0]
    carrier, root = turns[body.parents[limb.upper]], body.origins(pose)[0, limb.upper]
    own = body.below[limb.end]
    match after.way_to(now, limb):
        case _Way.POSED if after.way_to(before, limb) is _Way.POSED:
            return False
        case _Way.POSED:
            target, turns[own] = now.places[limb.end], now.turns[own]
        case _Way.CARRIED:
            target = root + carrier @ before.from_root(limb)[body.mains[limb.end]]
            turns[own] = carrier @ inverse(before.carrier(limb)) @ before.turns[own]
        case _Way.HELD:
            target = (before.places + now.places - after.places)[limb.end]
            turns[own] = now.turns[own] @ inverse(after.turns[own]) @ before.turns[own]
    hinge = carrier @ between(after.hinge(limb), now.hinge(limb)) @ before.hinge(limb)
    for state in (now, before):
        if length(state.places[[limb.upper, limb.end]] - [root, target]).max() <= _STILL:
            is_as_then = length(state.carrier(limb) @ state.hinge(limb) - hinge) <= _UNTURNED
            if is_as_then:  # Solving it again would bend a limb that is quite straight.
                bones = [limb.upper, limb.lower]
                turns[bones] = state.turns[bones]
                return True
    [miss] = body.reach_for(pose, limb, target[None], hinge[None])
    return bool(miss <= _MISS)
