"""A character's elbows and knees."""

import numpy as np

from .axes import Hinge, hinge
from .bones import Bone
from .character import Character, once_per_rig
from .figure import Figure, figure_of
from .names import SIDES
from .roles import roles_of
from .slots import EXTRA, MAIN, POLE
from .vectors import Vector, unit

_LIMBS = {"elbow": (("arm", "forearm", "hand"), -1), "knee": (("thigh", "calf", "foot"), 1)}
"""Each one's joints, and whether it points ahead or back when nothing else says."""


@once_per_rig
def hinges_of(character: Character) -> dict[str, Hinge]:
    """By role. One whose shape is unclear is left out."""
    figure, parts = figure_of(character), roles_of(character).parts
    hinges = {}
    for side, letter in SIDES.items():
        for role, (names, facing) in _LIMBS.items():
            limb = [bone for name in names if (bone := parts.get(f"{name}_{letter}"))]
            if len(limb) < len(names):
                continue
            found = _hinge(figure, limb, facing * _ahead(figure, parts), at_rest=True)
            if not (found and found.bend_point_side):  # The bend Point does not bear it out.
                found = _hinge(figure, limb, np.zeros(3), at_rest=False) or found
            if found:
                hinges[f"{side}_{role}"] = found
    return hinges


def _hinge(figure: Figure, limb: list[Bone], usual: Vector, at_rest: bool) -> Hinge | None:
    middle = limb[1]
    places = [at for b in limb if (at := figure.place(b.controls[MAIN], at_rest)) is not None]
    turn = figure.turn(middle.key, at_rest)
    if turn is None or len(places) < len(limb):
        return None
    bend_point, pole = (
        figure.place(middle.controls[kind], at_rest) if kind in middle.controls else None
        for kind in (EXTRA, POLE)
    )
    return hinge(places, turn, bend_point, pole, usual)


def _ahead(figure: Figure, parts: dict[str, Bone]) -> Vector:
    """In the rest pose. Zero if that is not known."""
    bones = (parts[part] for part in ("thigh_l", "thigh_r", "chest") if part in parts)
    places = [at for bone in bones if (at := figure.rest_place(bone.controls[MAIN])) is not None]
    if len(places) < 3:
        return np.zeros(3)
    left, right, chest = places
    return unit(np.cross(left - right, chest - right))
