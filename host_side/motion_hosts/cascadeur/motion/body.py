"""A humanoid as rigid parts that carry Points. Arrays of Points are frame, Point, then x, y, z."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from .rotations import (
    LEVEL,
    UP,
    Array,
    about,
    basis,
    best_fit,
    heading,
    inverse,
    length,
    rotate,
)
from .two_bones import reach

MAIN, EXTRA, AIM, HEEL = "main_point", "additional_point", "direction_point", "heel"

_STRAIGHTEST = 0.995
"""Of a limb's length. Any straighter, and roundoff decides where the elbow or knee goes."""
_MOST_FOLDED = 0.21
_MOST_LOWERED = 0.08


class Part(NamedTuple):
    name: str
    """As `pelvis`, `stomach`, `forearm_l` or `toe_r`; one with no role has its joint's name."""
    parent: int
    """The pelvis, which comes first, is its own."""
    points: dict[str, int]
    """By kind: `main_point`, and any of `additional_point`, `direction_point` and `heel`."""


class Limb(NamedTuple):
    upper: int
    lower: int
    end: int
    """Its three parts."""
    hinge: Array
    """At rest. A right-handed turn about it closes the elbow or knee."""


class Pose(NamedTuple):
    pelvis: Array
    """By frame."""
    turns: Array
    """By frame and part: in the world, from the rest pose."""


@dataclass(eq=False)
class Body:
    rest: Array
    """Each Point in the rest pose, which faces +Z and has its left at +X."""
    parts: list[Part]
    """Parents first."""
    owners: Array
    """By Point, the part that it moves with."""
    limbs: dict[str, Limb]
    """By the role at its end, such as `left_foot`."""
    roles: dict[str, dict[str, int]]
    """Role, then slot, then the Point."""

    @cached_property
    def index(self) -> dict[str, int]:
        """Of each part, by name."""
        return {part.name: index for index, part in enumerate(self.parts)}

    @cached_property
    def mains(self) -> Array:
        """By part, the Point that it turns about."""
        return np.array([part.points[MAIN] for part in self.parts])

    @cached_property
    def parents(self) -> Array:
        return np.array([part.parent for part in self.parts])

    @cached_property
    def below(self) -> Array:
        """For each part, marks itself and the parts that hang from it."""
        marks = np.eye(len(self.parts), dtype=bool)
        for index, parent in enumerate(self.parents):
            marks[:, index] |= marks[:, parent]
        return marks

    @cached_property
    def legs(self) -> list[Limb]:
        return [limb for role, limb in self.limbs.items() if role.endswith("foot")]

    def points_below(self, part: int) -> Array:
        """Marks the Points of a part, and of those that hang from it."""
        marks: Array = self.below[part][self.owners]
        return marks

    def bones(self, limb: Limb) -> Array:
        """The two lengths."""
        return length(np.diff(self.rest[self.mains[list(limb[:3])]], axis=0))[:, 0]

    def pose_of(self, points: Array) -> Pose:
        """The pose that fits Points best, also where they do not keep the body's lengths."""
        turns = best_fit(self._shapes(self.rest), self._shapes(points))
        for limb in self.limbs.values():
            upper, lower = np.diff(points[:, self.mains[list(limb[:3])]], axis=1).swapaxes(0, 1)
            has_bend_point = EXTRA in self.parts[limb.lower].points
            hinge = turns[:, limb.lower] @ limb.hinge if has_bend_point else np.cross(upper, lower)
            self._aim(turns, limb, basis(upper, hinge), basis(lower, hinge))
        return Pose(points[:, self.mains[0]].astype(float), turns)

    def origins(self, pose: Pose) -> Array:
        """By frame and part, where its main Point is."""
        offsets = self.rest[self.mains] - self.rest[self.mains[self.parents]]
        steps = rotate(pose.turns[:, self.parents], offsets)
        found: Array = pose.pelvis[:, None] + self.below.T @ steps
        return found

    def points_of(self, pose: Pose) -> Array:
        offsets = self.rest - self.rest[self.mains[self.owners]]
        turned = rotate(pose.turns[:, self.owners], offsets)
        points: Array = self.origins(pose)[:, self.owners] + turned
        return points

    def span(self, limb: Limb) -> tuple[float, float]:
        """The least and the most distance from its shoulder or hip to its end."""
        whole = float(self.bones(limb).sum())
        return _MOST_FOLDED * whole, _STRAIGHTEST * whole

    def reach_for(self, pose: Pose, limb: Limb, target: Array, hinge: Array | None = None) -> Array:
        """Bend a limb of `pose` in place, and give by frame how far it ends from `target`.

        Its hand or foot keeps its turn. The hinge is by default the one that the limb has.
        """
        hinge = pose.turns[:, limb.lower] @ limb.hinge if hinge is None else hinge
        upper, lower = self.bones(limb)
        root = self.origins(pose)[:, limb.upper]
        found = reach(root, target, hinge, (upper, lower), self.span(limb))
        self._aim(pose.turns, limb, found.upper, found.lower)
        return length(found.end - target)[:, 0]

    def lower_to(self, pose: Pose, ankles: list[Array]) -> None:
        """Lower the pelvis of `pose` in place, a little, where a leg is too short for its ankle."""
        for ankle, leg in zip(ankles, self.legs, strict=True):
            line, most = self.origins(pose)[:, leg.upper] - ankle, self.span(leg)[1]
            height = np.sqrt(np.maximum(most**2 - length(line * LEVEL)[:, 0] ** 2, 0))
            pose.pelvis[:, 1] -= (line[:, 1] - height).clip(0, _MOST_LOWERED * most)

    def mended(self, points: Array) -> Array:
        """Rough Points as a pose with the body's lengths, and with its hands and feet in place."""
        pose = self.pose_of(points)
        self.lower_to(pose, [points[:, self.mains[leg.end]] for leg in self.legs])
        for limb in self.limbs.values():
            self.reach_for(pose, limb, points[:, self.mains[limb.end]])
        return self.points_of(pose)

    def stance(self, points: Array) -> tuple[Array, Array]:
        """By frame: the place on the floor beneath the pelvis, and the turn about Y from +Z."""
        pelvis = best_fit(self._shapes(self.rest)[0], self._shapes(points)[:, 0])
        return points[:, self.mains[0]] * LEVEL, about(UP, heading(pelvis))

    def rest_axes(self, limb: Limb) -> Array:
        """For each of its two bones, the rotation with X along it and Y along the hinge."""
        return basis(np.diff(self.rest[self.mains[list(limb[:3])]], axis=0), limb.hinge)

    def _aim(self, turns: Array, limb: Limb, upper: Array, lower: Array) -> None:
        back = inverse(self.rest_axes(limb))
        turns[:, limb.upper], turns[:, limb.lower] = upper @ back[0], lower @ back[1]

    def _shapes(self, points: Array) -> Array:
        """By part, the way from its main Point to each other Point that is rigid with it."""
        shapes: Array = points[..., self._rigid, :] - points[..., self.mains[:, None], :]
        return shapes

    @cached_property
    def _rigid(self) -> Array:
        own = [
            [*part.points.values(), *self.mains[self.parents == index]]
            for index, part in enumerate(self.parts)
        ]
        most = max(map(len, own))
        padded = zip(own, self.mains, strict=True)
        return np.array([[*each, *[main] * (most - len(each))] for each, main in padded])
