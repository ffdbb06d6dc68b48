"""One pose changed by intent: roles are placed, turned or aimed, and the limbs follow."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .body import AIM, Body, Limb, Pose
from .rotations import (
    LEVEL,
    UP,
    Array,
    about,
    across,
    basis,
    between,
    blend,
    dot,
    heading,
    inverse,
    length,
    rotate,
    square_to,
    to_vectors,
    unit,
)

REACHED = 0.5
"""In cm."""

_FORWARD = np.array([0.0, 0.0, 1.0])
_STILL = 0.01
_PLANTED = 3.0
"""A foot that is this little above the lower one stands too."""
_MOST_LEAN = np.sin(np.radians(60))
_NECK_TURN, _SPINE_TURN = np.radians(70), np.radians(70)
"""The head turns this far alone, and then the chest helps."""
_MOST_NECK_TURN = np.radians(110)
_MOST_KNEE_SWIVEL = np.radians(90)
_MIDDLES = {"hand": "elbow", "foot": "knee"}
# For a left limb: a line from its root, and where the elbow or knee then points when at ease.
_AT_EASE = {"hand": ((0.5, -0.2, 1), (0.5, -1, 0)), "foot": ((0, -1, 0.3), (0, 0, 1))}


class Goal(NamedTuple):
    """In the world."""

    at: Array | None = None
    by: Array | None = None
    turn: Array | None = None
    look_at: Array | None = None

    def place(self, present: Array) -> Array | None:
        return self.at if self.by is None else present + self.by


class OutOfReach(Exception):
    def __init__(self, role: str, off: float, unit: str, nearest: Array | None = None) -> None:
        super().__init__(f"{role} is {off:.1f} {unit} out of reach")
        self.role, self.off, self.unit, self.nearest = role, off, unit, nearest


def posed(body: Body, points: Array, goals: Mapping[str, Goal]) -> Array:
    """One frame's Points, with `goals` by role or `body`. Raises OutOfReach."""
    if "body" in goals:
        points = _moved_whole(body, points, goals["body"])
    poser = _Poser(body, points, goals)
    earlier = body.points_of(poser.pose)[0]
    poser.pose_trunk()
    for role, limb in body.limbs.items():
        poser.pose_limb(role, limb)
    found = body.points_of(poser.pose)[0]
    return np.where(length(found - earlier) < _STILL, points, found)


def at_rest_in_place(body: Body, points: Array) -> Array:
    """The rest pose, where a frame's Points stand and face."""
    [place], [facing] = body.stance(points[None])
    rested: Array = place + rotate(facing, body.rest - body.rest[body.mains[0]] * LEVEL)
    return rested


def _moved_whole(body: Body, points: Array, goal: Goal) -> Array:
    """A body's place is beneath its pelvis, at the height of its lower sole."""
    [place], [facing] = body.stance(points[None])
    place[1] = points[:, 1].min() - body.rest[:, 1].min()
    target = goal.place(place)
    target = place if target is None else target
    turn = np.eye(3) if goal.look_at is None else _yaw(facing, goal.look_at - target)
    turn = turn if goal.turn is None else goal.turn @ turn
    # It tips about the pelvis, so that a flip stays in place.
    pelvis = points[body.mains[0]]
    moved: Array = pelvis + target - place + rotate(turn, points - pelvis)
    return moved


def _yaw(turn: Array, towards: Array) -> Array:
    """The turn about Y after which a part that has `turn` faces that way."""
    if length(towards * LEVEL) < _STILL:
        return np.eye(3)
    return about(UP, np.arctan2(towards[0], towards[2]) - heading(turn))


def _angle(one: Array, other: Array, axis: Array) -> float:
    """From one direction to the other, about a unit axis."""
    one, other = across(one, axis), across(other, axis)
    return float(np.arctan2(np.cross(one, other) @ axis, one @ other))


class _Poser:
    def __init__(self, body: Body, points: Array, goals: Mapping[str, Goal]) -> None:
        self.body, self.goals = body, goals
        self.start = body.pose_of(points[None])
        self.pose = Pose(self.start.pelvis.copy(), self.start.turns.copy())
        self.turns = self.pose.turns[0]
        self.places = points[body.mains]
        """By part, before any role has moved."""
        self.soles = {
            role: points[body.points_below(limb.end), 1].min()
            for role, limb in body.limbs.items()
            if role.endswith("foot")
        }
        self.placed: list[str] = []

    def pose_trunk(self) -> None:
        pelvis, chest, head = (self.goals.get(r, Goal()) for r in ("pelvis", "chest", "head"))
        if (target := pelvis.place(self.places[0])) is not None:
            self.pose.pelvis[0] = target
            self.placed.append("pelvis")
        if pelvis.look_at is not None:
            self._turn(0, _yaw(self.turns[0], pelvis.look_at - self.pose.pelvis[0]))
        if pelvis.turn is not None:
            self._turn(0, pelvis.turn)
        if head.look_at is not None and "chest" not in self.goals:
            needed = to_vectors(self._look("head", head.look_at) @ self._relative("head", "chest"))
            excess = np.clip(length(needed)[0] - _NECK_TURN, 0, _SPINE_TURN)
            self._bend("stomach", "chest", about(needed, excess))
        for role, below, goal in (("chest", "stomach", chest), ("head", "neck", head)):
            if role in self.goals:
                self._pose_upper(role, below, goal)
        if head.look_at is not None:
            twist = length(to_vectors(self._relative("head", "chest")))[0]
            if twist > _MOST_NECK_TURN:
                raise OutOfReach("head", np.degrees(twist - _MOST_NECK_TURN), "degrees")

    def pose_limb(self, role: str, limb: Limb) -> None:
        side, kind = role.split("_")
        goal = self.goals.get(role, Goal())
        bend = self.goals.get(middle_role := f"{side}_{_MIDDLES[kind]}", Goal())
        root, middle, end = self._origins()[list(limb[:3])]
        is_named = role in self.goals or middle_role in self.goals
        if not is_named and (kind == "hand" or length(root - self.places[limb.upper]) < _STILL):
            if kind == "foot":
                own = self.body.below[limb.upper]
                self.turns[own] = self.start.turns[0, own]
            return
        target = goal.place(self.places[limb.end])
        is_bound = target is not None
        if target is None and bend.turn is not None:
            target = middle + bend.turn @ (end - middle)
        elif target is None:
            target = end if kind == "hand" else self.places[limb.end]
            is_bound = kind == "foot" and self.soles[role] < min(self.soles.values()) + _PLANTED
        wrist = inverse(self.turns[limb.lower]) @ self.turns[limb.end]
        if kind == "foot":
            self._set_turn(limb.end, self.start.turns[0, limb.end])
            self._orient(limb, kind, target, goal)
        hinge = self._hinge(role, limb, root, target)
        pole = bend.place(self.places[limb.lower]) if bend.look_at is None else bend.look_at
        if pole is not None:
            line = unit(target - root)
            swivel = _angle(np.cross(line, hinge), pole - root, line)
            if kind == "foot" and abs(swivel) > _MOST_KNEE_SWIVEL:
                excess = np.degrees(abs(swivel) - _MOST_KNEE_SWIVEL)
                raise OutOfReach(middle_role, excess, "degrees")
            hinge = about(line, swivel) @ hinge
        [miss] = self.body.reach_for(self.pose, limb, target[None], hinge[None])
        if is_bound and miss > REACHED:
            raise OutOfReach(role, miss, "cm", self._origins()[limb.end])
        if kind == "hand" or bend.turn is not None:
            self._set_turn(limb.end, self.turns[limb.lower] @ wrist)
            self._orient(limb, kind, self._origins()[limb.end], goal)

    def _pose_upper(self, role: str, below: str, goal: Goal) -> None:
        part = self.body.index[role]
        target = goal.place(self.places[part])
        if target is not None:
            self._lean(role, target)
        # Once it is placed, only the part itself may turn.
        below = below if target is None else role
        for _ in range(3 if goal.look_at is not None else 0):  # Turning moves it a little.
            self._bend(below, role, self._look(role, goal.look_at))
        if goal.turn is not None:
            self._bend(below, role, goal.turn)

    def _lean(self, role: str, target: Array) -> None:
        """Tip the spine towards a target. The pelvis makes up the rest, unless that is placed."""
        names = ["neck"] if "chest" in self.placed else ["stomach", "chest"]
        part = self.body.index[role]
        pivot = next((self.body.index[name] for name in names if name in self.body.index), part)
        origins = self._origins()
        spine, wanted = origins[part] - origins[pivot], target - origins[pivot]
        if not self.placed:
            aside = across(wanted, spine) / np.maximum(length(spine), _STILL)
            sine = np.minimum(length(aside), _MOST_LEAN)
            wanted = unit(aside) * sine + unit(spine) * np.sqrt(1 - sine**2)
        if pivot != part:
            self._turn(pivot, between(spine, wanted))
        reached = self._origins()[part]
        if not self.placed:
            self.pose.pelvis[0] += target - reached
        elif (miss := length(target - reached)[0]) > REACHED:
            raise OutOfReach(role, miss, "cm", reached)
        self.placed.append(role)

    def _hinge(self, role: str, limb: Limb, root: Array, target: Array) -> Array:
        """As at ease for the new line, swivelled as it was. An arm that goes far relaxes."""
        old_line = unit(self.places[limb.end] - self.places[limb.upper])
        old_hinge = self.start.turns[0, limb.lower] @ limb.hinge
        old_frame, frame = (self._carrier(role, limb, t) for t in (self.start.turns[0], self.turns))
        swivel = _angle(_hinge_at_ease(role, old_frame, old_line), old_hinge, old_line)
        line = unit(target - root)
        if role.endswith("hand"):
            swivel *= max(float(dot(old_line @ old_frame, line @ frame)[0]), 0)
        hinge: Array = about(line, swivel) @ _hinge_at_ease(role, frame, line)
        return hinge

    def _carrier(self, role: str, limb: Limb, turns: Array) -> Array:
        """The turn of what a limb hangs from. A knee points between the pelvis and the toes."""
        found: Array = turns[self.body.index.get("chest", 0)]
        if role.endswith("foot"):
            to_toes = heading(turns[limb.end] @ inverse(turns[0]))
            found = about(UP, np.sin(to_toes) * 0.75) @ turns[0]
        return found

    def _orient(self, limb: Limb, kind: str, place: Array, goal: Goal) -> None:
        if goal.look_at is not None:
            turn, points = self.turns[limb.end], self.body.parts[limb.end].points
            if kind == "foot":
                self._turn(limb.end, _yaw(turn, goal.look_at - place))
            else:
                wrist, elbow = self.body.rest[self.body.mains[[limb.end, limb.lower]]]
                along = self.body.rest[points[AIM]] - wrist if AIM in points else wrist - elbow
                self._turn(limb.end, between(turn @ along, goal.look_at - place))
        if goal.turn is not None:
            self._turn(limb.end, goal.turn)

    def _look(self, role: str, target: Array | None) -> Array:
        """The turn after which a part faces a target, and is level."""
        part = self.body.index[role]
        towards = target - self._origins()[part]
        if length(towards) < _STILL:
            return np.eye(3)
        top = UP if length(unit(towards) * LEVEL) > 0.1 else -towards[1] * self.turns[0, :, 2]
        found: Array = basis(towards, top) @ inverse(self.turns[part] @ basis(_FORWARD, UP))
        return found

    def _relative(self, role: str, other: str) -> Array:
        one, two = self.body.index[role], self.body.index.get(other, 0)
        found: Array = self.turns[one] @ inverse(self.turns[two])
        return found

    def _bend(self, lower: str, upper: str, turn: Array) -> None:
        """Turn the upper part, with half of it in the lower."""
        half = blend(np.eye(3), turn, 0.5)
        for name in (lower if lower in self.body.index else upper, upper):
            self._turn(self.body.index[name], half)

    def _turn(self, part: int, turn: Array) -> None:
        own = self.body.below[part]
        self.turns[own] = turn @ self.turns[own]

    def _set_turn(self, part: int, turn: Array) -> None:
        self._turn(part, turn @ inverse(self.turns[part]))

    def _origins(self) -> Array:
        origins: Array = self.body.origins(self.pose)[0]
        return origins


def _hinge_at_ease(role: str, frame: Array, line: Array) -> Array:
    side, kind = role.split("_")
    usual, pole = np.array(_AT_EASE[kind]) * (1 if side == "left" else -1, 1, 1) @ frame.T
    hinge: Array = between(usual, line) @ np.cross(square_to(usual, pole), unit(usual))
    return hinge
