"""The solver that keeps a character's Points consistent. Arrays start with an axis of frames."""

from typing import NamedTuple

import numpy as np

from ..geometry import Array, basis, cross, dot, length, perpendicular, transform, unit
from .anatomy import ADDITIONAL, DIRECTION, HEEL, MAIN, Bone, split_side, stem

_HINGES = ("forearm", "calf")
_LIGHT = ("neck", "head")
_FITS_CM = 0.05
# How far the bend Point turns a limb, against an elbow or knee that follows, or that leads.
_BEND_PULL_CM = 10.0, 0.5


class Pose(NamedTuple):
    points: Array  # frames x Points x 3
    turns: Array  # frames x bones x 3 x 3, from the rest pose


class Body:
    """A torso of bones that their Points aim, and limbs of two bones that reach for their ends."""

    def __init__(self, bones: dict[str, Bone]) -> None:
        self.bones, self.parts = bones, list(bones)
        # Main Points come first, so a bone and its main Point share an index.
        self.points = [(part, MAIN) for part in bones]
        self.points += [(p, kind) for p in bones for kind in bones[p].points if kind != MAIN]
        self.index = {point: index for index, point in enumerate(self.points)}
        self.rest = np.array([bones[part].points[kind] for part, kind in self.points])
        self.masses = np.array([bone.mass for bone in bones.values()])
        self.owners = self._indices([part for part, _ in self.points])
        self.parents = self._indices([bone.parent or self.parts[0] for bone in bones.values()])
        self.ancestry = np.eye(len(bones))
        for bone, parent in enumerate(self.parents):
            self.ancestry[bone] = np.maximum(self.ancestry[bone], self.ancestry[parent])
        self._offsets = self.rest[: len(bones)] - self.rest[self.parents]
        self._local = self.rest - self.rest[self.owners]
        self.frames = np.empty((len(bones), 3, 3))
        """At rest, with X along each bone."""
        self._find_limbs()
        self._find_aims()
        self._from_rest = self.frames.swapaxes(1, 2).copy()
        self.torso = np.flatnonzero(~self.ancestry[:, self.middles].any(axis=1))
        self._light = np.array([stem(self.parts[bone]) in _LIGHT for bone in self.torso])
        self._spine_mass = sum(bone.mass for p, bone in bones.items() if not split_side(p)[1])

    def solve(self, targets: Array, leading: Array, *, edited: bool = False) -> Pose:
        """The pose nearest to `targets` that keeps every length.

        The torso settles on those of its bones that are marked in `leading`, or else on the pelvis.
        Each limb then reaches for its hand or foot, and stops short of one that is too far. After
        an edit, `leading` marks the bones that it moved.
        """
        turns = np.zeros((len(targets), len(self.parts), 3, 3))
        turns[:, self._aimed] = self._aim(targets) @ self._from_rest[self._aimed]
        from_pelvis = self._from_pelvis(turns)
        pelvis = self._pelvis(targets, from_pelvis, leading[:, self.torso], edited)

        roots = pelvis + from_pelvis[:, self.roots]
        wanted = targets[:, self.ends] - roots
        axis = unit(wanted + np.array([0, -1e-9, 0]))
        distance = dot(wanted, axis).clip(0.2 * self.reach, self.reach)
        poles, way = self._poles(targets, roots, axis, leading[:, self.middles, None] & edited)
        along = (self._upper**2 - self._lower**2 + distance**2) / (2 * distance)
        upper = axis * along + way * poles * np.sqrt(self._upper**2 - along**2)
        hinges = cross(poles, axis)
        turns[:, self.roots] = basis(upper, hinges) @ self._from_rest[self.roots]
        lower = basis(axis * distance - upper, hinges)
        turns[:, self.middles] = lower @ self._from_rest[self.middles]

        origins = pelvis + self._from_pelvis(turns)
        return Pose(origins[:, self.owners] + transform(turns[:, self.owners], self._local), turns)

    def limbs_fit(self, targets: Array) -> Array:
        """For each limb, whether its Points are as far apart as its bones are long."""
        root, middle, end = (targets[:, each] for each in (self.roots, self.middles, self.ends))
        error = abs(length(middle - root) - self._upper) + abs(length(end - middle) - self._lower)
        fits: Array = error < _FITS_CM
        return fits

    def swung(self, targets: Array, limbs: Array) -> Array:
        """With the marked limbs' bones at full length, so that their ends travel in arcs."""
        root, middle, end = (targets[:, each] for each in (self.roots, self.middles, self.ends))
        reached = root + unit(middle - root) * self._upper + unit(end - middle) * self._lower
        moved: Array = targets + self.beyond_ends @ ((reached - end) * limbs[..., None])
        return moved

    def limb_directions(self, turns: Array) -> Array:
        """The way that each elbow and knee points."""
        lines = sum(
            transform(turns[:, bones], self._offsets[tips])
            for bones, tips in ((self.roots, self.middles), (self.middles, self.ends))
        )
        return unit(cross(np.asarray(lines), transform(turns[:, self.middles], self._hinges)))

    def _indices(self, parts: list[str], kind: str = MAIN) -> Array:
        return np.array([self.index[part, kind] for part in parts], np.intp)

    def _children(self, part: str) -> list[str]:
        return [child for child, bone in self.bones.items() if bone.parent == part]

    def _find_limbs(self) -> None:
        hinged = [part for part in self.parts if stem(part) in _HINGES]
        self.middles, self._bends = self._indices(hinged), self._indices(hinged, ADDITIONAL)
        self.roots = self.parents[self.middles]
        self.ends = self._indices([self._children(part)[0] for part in hinged])
        self.beyond_ends = self.ancestry[self.owners][:, self.ends]
        """Points x limbs: 1 for those of its hand or foot."""
        upper, lower = self._offsets[self.middles], self._offsets[self.ends]
        self._upper, self._lower = length(upper), length(lower)
        # A fully straight limb would turn float32 roundoff into a visible change of the elbow.
        self.reach = 0.995 * (self._upper + self._lower)
        self._hinges = unit(cross(upper, lower))
        self.frames[self.roots] = basis(upper, self._hinges)
        self.frames[self.middles] = basis(lower, self._hinges)
        # A bend Point lies on the hinge axis, which the tables give only to their rounding.
        stand_out = dot(self._local[self._bends], self._hinges)
        self._bend_signs = np.sign(stand_out)
        self._local[self._bends] = stand_out * self._hinges
        self.rest[self._bends] = self.rest[self.middles] + self._local[self._bends]

    def _find_aims(self) -> None:
        self._aimed = np.setdiff1d(np.arange(len(self.parts)), [self.roots, self.middles])
        self._aims, self._rolls = np.zeros((2, len(self._aimed), len(self.points)))
        for aim, roll, bone in zip(self._aims, self._rolls, self._aimed, strict=True):
            part = self.parts[bone]
            kinds, children = self.bones[part].points, self._children(part)
            pair = [child for child in children if split_side(child)[1]][:2]
            if DIRECTION in kinds:
                aim[[self.index[part, DIRECTION], bone]] = 1, -1
            elif len(pair) < 2 or split_side(part)[1]:
                aim[[self.index[children[0], MAIN], bone]] = 1, -1
            elif self.bones[part].parent:  # The chest rises to between the shoulders,
                aim[[*self._indices(pair), bone]] = 0.5, 0.5, -1
            else:  # and the pelvis runs from hip to hip.
                aim[self._indices(pair)] = 1, -1
            roll[[self.index[part, ADDITIONAL if ADDITIONAL in kinds else HEEL], bone]] = 1, -1
        self.frames[self._aimed] = self._aim(self.rest)

    def _aim(self, points: Array) -> Array:
        return basis(self._aims @ points, self._rolls @ points)

    def _from_pelvis(self, turns: Array) -> Array:
        origins: Array = self.ancestry @ transform(turns[:, self.parents], self._offsets)
        return origins

    def _pelvis(self, targets: Array, from_pelvis: Array, leading: Array, edited: bool) -> Array:
        weights = leading.astype(float)
        weights[~leading.any(axis=1), 0] = 1
        weights /= weights.sum(axis=1, keepdims=True)
        pelvis: Array = weights[:, None] @ (targets[:, self.torso] - from_pelvis[:, self.torso])
        if edited and leading[:, self._light].any():
            # The head and neck alone tow the body along its spine only by their share of its mass.
            share = leading @ self.masses[self.torso] / self._spine_mass
            lost = np.where(leading[:, ~self._light].any(axis=1), 0, 1 - share)
            spine = unit(from_pelvis[:, self.torso[self._light][:1]])
            pelvis -= lost[:, None, None] * spine * dot(pelvis - targets[:, :1], spine)
        return pelvis

    def _poles(self, targets: Array, roots: Array, axis: Array, led: Array) -> tuple[Array, Array]:
        """Where each elbow and knee faces, and -1 where it is bent the wrong way, or else 1."""
        middles = targets[:, self.middles]
        facing = unit(cross(axis, (targets[:, self._bends] - middles) * self._bend_signs))
        ahead = dot(middles - roots, facing)
        way = np.where((ahead < 0) & (led | self.limbs_fit(targets)), -1, 1)
        pull = np.where(led, _BEND_PULL_CM[1], _BEND_PULL_CM[0]) - np.minimum(way * ahead, 0)
        return perpendicular(way * (middles - roots) + pull * facing, axis), way
