"""The bones that Points drive. A part is named as on Cascy, with `_l` or `_r` for a side."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ..geometry import Array
from .rest_poses import RestPose

MAIN, ADDITIONAL, DIRECTION, HEEL = "MainPoint", "AdditionalPoint", "DirectionPoint", "Self0Point"
SIDES = {"l": np.array([1, 1, 1]), "r": np.array([-1, 1, 1])}
OPTIONAL = ("stomach", "neck", "clavicle", "toe")
TWIN = "twin_"
"""Starts the name of a part that repeats another."""

_LINK, _END = (ADDITIONAL,), (DIRECTION, ADDITIONAL)
# Part: parent, mass, track, Points besides the main one.
_HUMANOID = {
    "pelvis": ("", 11, "Pelvis", _LINK),
    "stomach": ("pelvis", 9, "Torso", _LINK),
    "chest": ("stomach", 13, "Torso", _LINK),
    "neck": ("chest", 1, "Torso", _LINK),
    "head": ("neck", 5, "Head", _END),
    "clavicle_l": ("chest", 1, "Torso", _LINK),
    "arm_l": ("clavicle_l", 2, "Torso", ()),
    "forearm_l": ("arm_l", 1.2, "Arm_L", _LINK),
    "hand_l": ("forearm_l", 0.4, "Hand_L", _END),
    "thigh_l": ("pelvis", 7, "Pelvis", ()),
    "calf_l": ("thigh_l", 3, "Leg_L", _LINK),
    "foot_l": ("calf_l", 0.8, "Foot_L", (HEEL,)),
    "toe_l": ("foot_l", 0.2, "Foot_L", _END),
}
_SNAKE_BONES = 6


class Bone(NamedTuple):
    parent: str
    mass: float
    track: str
    points: dict[str, Array]  # by kind, at rest, in the world


def split_side(part: str) -> tuple[str, str]:
    return (part[:-2], part[-1]) if part.endswith(("_l", "_r")) else (part, "")


def stem(part: str) -> str:
    return split_side(part)[0].removeprefix(TWIN)


def on_side(name: str, side: str) -> str:
    """A left part's or track's name, for either side."""
    ending = {"_l": side, "_L": side.upper()}.get(name[-2:])
    return name[:-1] + ending if ending else name


def opposite(part: str) -> str:
    name, side = split_side(part)
    return {"l": f"{name}_r", "r": f"{name}_l", "": part}[side]


def humanoid(pose: RestPose, lacking: Collection[str] = ()) -> dict[str, Bone]:
    """Parents first. `lacking` holds stems from `OPTIONAL`."""
    bones: dict[str, Bone] = {}
    for side, flip in SIDES.items():
        for part, (parent, mass, track, kinds) in _HUMANOID.items():
            points = dict(zip((MAIN, *kinds), np.array(pose[part], float) * flip, strict=True))
            if stem(parent) in lacking:
                parent = _HUMANOID[parent][0]
            if part == "foot_l" and "toe" in lacking:
                points |= zip(_END, np.array(pose["toe_l"][1:], float) * flip, strict=True)
            if stem(part) not in lacking:
                bone = Bone(on_side(parent, side), mass, on_side(track, side), points)
                bones.setdefault(on_side(part, side), bone)
    return bones


def snake() -> dict[str, Bone]:
    bones = {}
    for link in range(1, _SNAKE_BONES + 1):
        main = np.array([4.0 * (link % 2), 10, 20 * link])
        offsets = {MAIN: (0, 0, 0), ADDITIONAL: (0, 8, 0)}
        if link == _SNAKE_BONES:
            offsets[DIRECTION] = 0, 0, 15
        points = {kind: main + offset for kind, offset in offsets.items()}
        bones[f"link{link}"] = Bone(f"link{link - 1}" if link > 1 else "", 2, "Body", points)
    return bones
