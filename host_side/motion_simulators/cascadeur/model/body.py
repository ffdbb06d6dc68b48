"""The character's 21 bones and 43 Points, and the solver that keeps them consistent.

Lengths are in cm. Y is up, the character faces +Z and its left is +X. Every bone is unrotated at
rest. A part is named as on Cascy, with `_l` or `_r` for a side.
"""

from typing import NamedTuple

import numpy as np

from .geometry import Array, basis, dot, perpendicular, transform, unit

Vector = tuple[float, float, float]
MAIN, ADDITIONAL, DIRECTION, HEEL = "MainPoint", "AdditionalPoint", "DirectionPoint", "Self0Point"


class Bone(NamedTuple):
    parent: str
    position: Vector
    mass: float
    track: str
    helpers: dict[str, Vector]  # Points besides the main one, relative to it


_FRONT: Vector = (0, 0, 10)
_TRUNK = {
    "pelvis": Bone("", (0, 94, 0), 11, "Torso", {ADDITIONAL: _FRONT}),
    "stomach": Bone("pelvis", (0, 104, 0), 9, "Torso", {ADDITIONAL: _FRONT}),
    "chest": Bone("stomach", (0, 122, 0), 13, "Torso", {ADDITIONAL: _FRONT}),
    "neck": Bone("chest", (0, 146, 0), 1, "Neck", {ADDITIONAL: _FRONT}),
    "head": Bone("neck", (0, 156, 1), 5, "Head", {DIRECTION: (0, 16, 0), ADDITIONAL: _FRONT}),
}
_LEFT = {
    "clavicle": Bone("chest", (3, 141, 1), 1, "Torso", {ADDITIONAL: _FRONT}),
    "arm": Bone("clavicle", (17, 141, 0), 2, "Torso", {}),
    "forearm": Bone("arm", (24, 115, -7), 1.2, "Arm", {ADDITIONAL: _FRONT}),
    "hand": Bone(
        "forearm", (26, 108, 18), 0.4, "Hand", {DIRECTION: (0, 0, 10), ADDITIONAL: (0, 8, 0)}
    ),
    "thigh": Bone("pelvis", (9, 88, 0), 7, "Torso", {}),
    "calf": Bone("thigh", (10, 50, 19), 3, "Leg", {ADDITIONAL: _FRONT}),
    "foot": Bone("calf", (10, 8, 0), 0.8, "Leg", {HEEL: (0, -8, -5)}),
    "toe": Bone("foot", (10, 1, 13), 0.2, "Foot", {DIRECTION: (0, -1, 8), ADDITIONAL: (7, 0, 0)}),
}
SIDES = {"l": 1, "r": -1}


def _sided(bone: Bone, side: str) -> Bone:
    def flip(vector: Vector) -> Vector:
        return vector[0] * SIDES[side], vector[1], vector[2]

    return Bone(
        bone.parent if bone.parent in _TRUNK else f"{bone.parent}_{side}",
        flip(bone.position),
        bone.mass,
        bone.track if bone.track == "Torso" else f"{bone.track}_{side}",
        {kind: flip(offset) for kind, offset in bone.helpers.items()},
    )


BONES = _TRUNK | {f"{part}_{s}": _sided(bone, s) for s in SIDES for part, bone in _LEFT.items()}
PARTS = list(BONES)
# Main Points come first, so a bone and its main Point share an index.
POINTS = [(part, MAIN) for part in PARTS] + [(p, k) for p in PARTS for k in BONES[p].helpers]
MASSES = np.array([bone.mass for bone in BONES.values()])
ORIGINS = np.array([bone.position for bone in BONES.values()], float)


def point(part: str, kind: str = MAIN) -> int:
    return POINTS.index((part, kind))


def _limbs(arm: str, leg: str, kind: str = MAIN) -> Array:
    return np.array([point(f"{part}_{side}", kind) for part in (arm, leg) for side in SIDES])


def _orienting_points(part: str) -> tuple[int, int, int]:
    """The two ends of the line that aims a bone, and the Point that sets its roll."""
    name, _, side = part.partition("_")
    if name in ("pelvis", "chest"):
        pair = "thigh" if name == "pelvis" else "clavicle"
        return point(f"{pair}_r"), point(f"{pair}_l"), point(part, ADDITIONAL)
    if name == "foot":
        return point(part), point(f"toe_{side}"), point(part, HEEL)
    if DIRECTION in BONES[part].helpers:
        return point(part), point(part, DIRECTION), point(part, ADDITIONAL)
    child = next(other for other, bone in BONES.items() if bone.parent == part)
    return point(part), point(child), point(part, ADDITIONAL)


def _lineage(part: str) -> list[str]:
    return [part, *_lineage(BONES[part].parent)] if part else []


_ROOTS, _MIDDLES = _limbs("arm", "thigh"), _limbs("forearm", "calf")
_ENDS, _BENDS = _limbs("hand", "foot"), _limbs("forearm", "calf", ADDITIONAL)
_AIMED = np.setdiff1d(np.arange(len(PARTS)), [_ROOTS, _MIDDLES])
_TAILS, _TIPS, _ROLLS = np.array([_orienting_points(PARTS[bone]) for bone in _AIMED]).T
_PARENTS = np.array([point(bone.parent or "pelvis") for bone in BONES.values()])
_OFFSETS = ORIGINS - ORIGINS[_PARENTS]
_ANCESTRY = np.array([[other in _lineage(part) for other in PARTS] for part in PARTS], float)
_OWNERS = np.array([point(part) for part, _ in POINTS])
_UPPER = np.linalg.norm(_OFFSETS[_MIDDLES], axis=-1, keepdims=True)
_LOWER = np.linalg.norm(_OFFSETS[_ENDS], axis=-1, keepdims=True)
# A fully straight limb would turn float32 roundoff into a visible change of the elbow.
_SHORTEST, _LONGEST = 0.2 * (_UPPER + _LOWER), 0.995 * (_UPPER + _LOWER)
TORSO = np.flatnonzero(~_ANCESTRY[:, _MIDDLES].any(axis=1))

_LOCAL = np.array([BONES[part].helpers.get(kind, (0, 0, 0)) for part, kind in POINTS], float)
_REST_POLES = perpendicular(_OFFSETS[_MIDDLES], unit(ORIGINS[_ENDS] - ORIGINS[_ROOTS]))
_LOCAL[_BENDS] = 10 * _REST_POLES  # bend Points lie in their limb's plane
REST = ORIGINS[_OWNERS] + _LOCAL


def _aimed(points: Array) -> Array:
    aims = points[..., _TIPS, :] - points[..., _TAILS, :]
    return basis(aims, points[..., _ROLLS, :] - points[..., _AIMED, :])


_FROM_REST = np.empty((len(PARTS), 3, 3))
_FROM_REST[_AIMED] = _aimed(REST)
_FROM_REST[_ROOTS] = basis(_OFFSETS[_MIDDLES], _REST_POLES)
_FROM_REST[_MIDDLES] = basis(_OFFSETS[_ENDS], _REST_POLES)
_FROM_REST = _FROM_REST.swapaxes(1, 2).copy()


class Pose(NamedTuple):
    points: Array  # frames x 43 x 3
    turns: Array  # frames x 21 x 3 x 3


def solve(targets: Array, leading: Array) -> Pose:
    """The pose nearest to `targets` that keeps every length.

    The torso settles on the `TORSO` Points marked in `leading`, or else on the pelvis. Each limb
    then reaches for its hand or foot, and stops short of one that is too far.
    """
    turns = np.zeros((len(targets), len(PARTS), 3, 3))
    turns[:, _AIMED] = _aimed(targets) @ _FROM_REST[_AIMED]
    from_pelvis = _ANCESTRY @ transform(turns[:, _PARENTS], _OFFSETS)
    weights = leading.astype(float)
    weights[~leading.any(axis=1), 0] = 1
    weights /= weights.sum(axis=1, keepdims=True)
    pelvis = weights[:, None] @ (targets[:, TORSO] - from_pelvis[:, TORSO])

    roots = pelvis + from_pelvis[:, _ROOTS]
    wanted = targets[:, _ENDS] - roots
    axis = unit(wanted + np.array([0, -1e-9, 0]))
    distance = dot(wanted, axis).clip(_SHORTEST, _LONGEST)
    poles = perpendicular(targets[:, _MIDDLES] + targets[:, _BENDS] - 2 * roots, axis)
    along = (_UPPER**2 - _LOWER**2 + distance**2) / (2 * distance)
    upper = axis * along + poles * np.sqrt(_UPPER**2 - along**2)
    turns[:, _ROOTS] = basis(upper, poles) @ _FROM_REST[_ROOTS]
    turns[:, _MIDDLES] = basis(axis * distance - upper, poles) @ _FROM_REST[_MIDDLES]

    origins = pelvis + _ANCESTRY @ transform(turns[:, _PARENTS], _OFFSETS)
    return Pose(origins[:, _OWNERS] + transform(turns[:, _OWNERS], _LOCAL), turns)
