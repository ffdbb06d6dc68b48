"""Putting a captured performer's motion onto a character with other proportions.

A capture's joints have whatever axes its exporter chose, and its zero pose may be no pose at all.
So each part's axes are learnt from the motion: which way is up when the performer stands, how a
foot lies when it is flat, and about which axis a knee bends.
"""

from typing import NamedTuple

import numpy as np

from .body import Body, Limb, Pose
from .contacts import Foot, feet_of, heights
from .footing import bend_toe
from .rotations import (
    UP,
    Array,
    about,
    across,
    basis,
    between,
    dot,
    heading,
    inverse,
    length,
    rotate,
    unit,
)
from .signals import speeds
from .two_bones import reach

_TRUNK = ("pelvis", "stomach", "chest", "neck", "head")
_SQUARELY = np.radians(10)
_UNEVEN_CM = 6.0


class Performance(NamedTuple):
    """By part, for each frame: its joint's position and rotation in the world."""

    places: dict[str, Array]
    turns: dict[str, Array]

    def turned(self, turn: Array, scale: float = 1) -> "Performance":
        return Performance(
            {part: scale * own @ turn.T for part, own in self.places.items()},
            {part: turn @ own for part, own in self.turns.items()},
        )

    def middle(self, part: str) -> Array:
        return np.asarray((self.places[f"{part}_l"] + self.places[f"{part}_r"]) / 2)

    def leftward(self, part: str) -> Array:
        return unit(self.places[f"{part}_l"] - self.places[f"{part}_r"])

    def bones(self, limb: list[str]) -> tuple[Array, Array]:
        root, middle, end = (self.places[name] for name in limb)
        return middle - root, end - middle

    def leg_length(self) -> float:
        legs = [[self.places[f"{part}_{s}"] for part in ("thigh", "calf", "foot")] for s in "lr"]
        return float(np.median(length(np.diff(legs, axis=1)).sum(axis=1).mean(axis=0)))

    def in_joint(self, part: str, vectors: Array, frames: Array | slice = slice(None)) -> Array:
        """Their mean over `frames`, as that part's joint sees it."""
        mean: Array = rotate(inverse(self.turns[part]), vectors)[frames].mean(axis=0)
        return mean


def up_axis(sample: Performance) -> Array:
    """The axis along which the body stands, and its lowest joint keeps to a floor near zero."""
    axes = np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0], [0, -1, 0], [0, 0, -1], [-1, 0, 0]], float)
    stands = unit(sample.places["head"] - sample.middle("foot")).mean(axis=0) @ axes.T
    lowest = (np.stack([*sample.places.values()]) @ axes.T).min(axis=0) / sample.leg_length()
    pelvis = np.median(sample.middle("thigh") @ axes.T, axis=0) / sample.leg_length()
    # This outweighs the rest, for a body that lies. It is not so for one centred on its hips.
    on_zero = (1 - 4 * np.median(np.abs(lowest), axis=0)).clip(min=0) * (pelvis > 0.04)
    wander = np.subtract(*np.percentile(lowest, (75, 25), axis=0)).clip(max=0.5)
    usual = np.array([0.15, 0.1, 0, 0, 0, 0])
    axis: Array = axes[(stands + 2.3 * on_zero - wander + usual).argmax()]
    return axis


class Retargeting:
    def __init__(self, body: Body, sample: Performance, zero: Performance) -> None:
        """`sample` is spread over the whole take, and `zero` is its zero pose, as one frame."""
        self.body, self.up = body, up_axis(sample)
        self.scale = float(np.mean([body.bones(leg).sum() for leg in body.legs]))
        self.scale /= sample.leg_length()
        self._upright = between(self.up, UP)
        sample = sample.turned(self._upright, self.scale)
        self._axes: dict[str, Array] = {}
        """By part, what takes its rest pose to its joint's zero pose."""
        self._hinges: dict[str, Array] = {}
        standing = self._learn_trunk(sample, zero)
        self._collars = {
            side: standing.in_joint("chest", _collar(standing, side))
            for side in "lr"
            if f"clavicle_{side}" in sample.places
        }
        for limb in body.limbs.values():
            self._learn_limb(sample, zero, limb)
        for foot in feet_of(body):
            self._learn_foot(sample, foot)

    def points(self, performance: Performance) -> Array:
        """The character's, where the capture had the performer."""
        body, source = self.body, performance.turned(self._upright, self.scale)
        turns = {part: source.turns[part] @ axes for part, axes in self._axes.items()}
        for side, usual in self._collars.items():
            shrug = between(rotate(source.turns["chest"], usual), _collar(source, side))
            turns[f"clavicle_{side}"] = shrug @ turns["chest"]
        for limb in body.limbs.values():
            turns.update(zip(self._names(limb), self._limb_turns(source, limb), strict=False))
        every: list[Array] = []
        for part in body.parts:
            every.append(turns[part.name] if part.name in turns else every[part.parent])
        hips = body.rest[body.mains[[leg.upper for leg in body.legs]]].mean(axis=0)
        pelvis = source.middle("thigh") + rotate(every[0], body.rest[body.mains[0]] - hips)
        return body.points_of(Pose(pelvis, np.stack(every, axis=1)))

    def _names(self, limb: Limb) -> list[str]:
        return [self.body.parts[part].name for part in limb[:3]]

    def _learn_trunk(self, sample: Performance, zero: Performance) -> Performance:
        """Gives the poses in which the performer stands straight."""
        if _straightness(zero)[0] > 0.93 and zero.leftward("arm") @ zero.leftward("thigh").T > 0.9:
            standing, up = zero, unit(zero.places["head"] - zero.middle("foot"))
            up = np.round(up) if np.abs(up).max() > np.cos(2 * _SQUARELY) else up
        else:
            upright = unit(sample.middle("arm") - sample.middle("thigh"))[:, 1]
            frames = _best(_straightness(sample) + upright, 0.1)
            standing = Performance(
                *({p: own[frames] for p, own in each.items()} for each in sample)
            )
            up = unit(standing.places["head"] - standing.middle("thigh"))
        seen = zero if standing is zero else sample
        for part in _TRUNK:
            left = seen.in_joint(part, seen.leftward("thigh" if part in _TRUNK[:2] else "arm"))
            own_up = standing.in_joint(part, up)
            self._axes[part] = basis(across(left, own_up), own_up)
        return standing

    def _learn_limb(self, sample: Performance, zero: Performance, limb: Limb) -> None:
        root, _, end = names = self._names(limb)
        upper, lower = map(unit, sample.bones(names))
        is_arm, ahead = (
            end.startswith("hand"),
            (sample.turns["chest"] @ self._axes["chest"])[..., 2],
        )
        usual = np.cross(upper, ahead) if is_arm else sample.leftward("thigh")
        self._hinges[root] = unit(sample.in_joint(root, np.cross(upper, lower) + 0.02 * usual))
        if is_arm:  # A hand that is not turned lies on its forearm as the character's does at rest.
            forearm = basis(zero.bones(names)[1][0], self._hinges[root])
            self._axes[end] = forearm @ self.body.rest_axes(limb)[1].T

    def _learn_foot(self, sample: Performance, foot: Foot) -> None:
        thigh, calf, name = self._names(foot.leg)
        ankle = sample.places[name]
        shin = unit(sample.places[calf] - ankle)
        # A flat foot is still, with its ankle low and its shin upright.
        flat = _best(10 * shin[:, 1] - speeds(ankle) - ankle[:, 1], 0.15)
        up = np.broadcast_to(UP, shin.shape) if shin[flat, 1].mean() > 0.7 else shin
        ahead = sample.places.get(name.replace("foot", "ball"), ankle) - ankle
        ahead += 0.01 * np.cross(rotate(sample.turns[thigh], self._hinges[thigh]), up)
        at_rest = basis(UP, self.body.rest[foot.ball] - self.body.rest[foot.heel])
        for part in {name, name.replace("foot", "toe")} & sample.turns.keys():
            lying = basis(sample.in_joint(part, up, flat), sample.in_joint(part, ahead, flat))
            self._axes[part] = lying @ at_rest.T

    def _limb_turns(self, source: Performance, limb: Limb) -> tuple[Array, Array]:
        """It points as the performer's does, and is as near to full stretch."""
        names, bones = self._names(limb), self.body.bones(limb)
        upper, lower = source.bones(names)
        usual = rotate(source.turns[names[0]], self._hinges[names[0]])
        bending = np.cross(unit(upper), unit(lower))
        # The plane of a slight bend is mostly noise, and a bend backwards is a flaw.
        hinge = 0.2 * usual + bending * (5 * dot(bending, usual + bending)).clip(0, 1)
        end = (upper + lower) * bones.sum() / (length(upper) + length(lower))
        bent = reach(np.zeros(3), end, hinge, (bones[0], bones[1]), self.body.span(limb))
        back = inverse(self.body.rest_axes(limb))
        return bent.upper @ back[0], bent.lower @ back[1]


def placed(body: Body, points: Array, stance: Array, fps: float) -> Array:
    """A motion on the floor, which starts where the pose `stance` stands and faces its way."""
    # Hips swing from side to side, and most captures go along an axis.
    [place], [facing] = body.stance(stance[None])
    starts, headings = body.stance(points[: round(fps)])
    angle = heading(facing) - heading(headings.mean(axis=0))
    square = np.round(angle / (np.pi / 2)) * np.pi / 2
    turn = about(UP, square if abs(angle - square) < _SQUARELY else angle)
    moved: Array = (points - starts[0] - _floor(body, points) * UP) @ turn.T + place
    for foot in feet_of(body):  # Few captures have toes that give way to the floor.
        bend_toe(body, moved, foot, heights(body, moved)[:, foot.ball].clip(max=0))
    return moved


def _floor(body: Body, points: Array) -> float:
    """Where the lowest Point mostly is while it is still. Steps and boxes are above that."""
    above = heights(body, points)
    above[:, [point for foot in feet_of(body) for point in foot.tips]] = np.inf
    frames, lowest = np.arange(len(points)), above.argmin(axis=1)
    still = above[frames, lowest][_best(-speeds(points)[frames, lowest], 0.5)]
    return float(np.median(still[still < np.percentile(still, 10) + _UNEVEN_CM]))


def _collar(source: Performance, side: str) -> Array:
    return source.places[f"arm_{side}"] - source.places[f"clavicle_{side}"]


def _straightness(source: Performance) -> Array:
    hips = source.middle("thigh")
    return dot(unit(source.places["head"] - hips), unit(hips - source.middle("foot")))[:, 0]


def _best(merits: Array, share: float) -> Array:
    """The frames of that share."""
    return np.argsort(-merits, kind="stable")[: max(round(share * len(merits)), 1)]
