"""The joints laid over the body, under the names of three kinds of rig."""

from typing import NamedTuple

import numpy as np

from .body import BONES, SIDES
from .geometry import Array

RIGS = ("cascy", "ue", "mixamo")
FINGERS = ("thumb", "index", "middle", "ring", "pinky")

_NAMES = {
    "cascy": {},
    "ue": {
        "lower_back": "spine_01",
        "stomach": "spine_02",
        "upper_back": "spine_03",
        "chest": "spine_04",
        "collar": "spine_05",
        "neck": "neck_01",
        "arm": "upperarm",
        "forearm": "lowerarm",
        "forearm_twist": "lowerarm_twist_01",
        "toe": "ball",
        "toe_end": "ball_end",
    },
    "mixamo": {
        "pelvis": "Hips",
        "stomach": "Spine",
        "upper_back": "Spine1",
        "chest": "Spine2",
        "neck": "Neck",
        "head": "Head",
        "head_end": "HeadTop_End",
        "clavicle": "Shoulder",
        "arm": "Arm",
        "forearm": "ForeArm",
        "forearm_twist": "ForeArmTwist",
        "hand": "Hand",
        "thigh": "UpLeg",
        "calf": "Leg",
        "foot": "Foot",
        "toe": "ToeBase",
        "toe_end": "Toe_End",
    },
}
# Joints with no Point of their own: the parts that they come before.
_INSERTED: dict[str, dict[str, tuple[str, ...]]] = {
    "cascy": {},
    "ue": {
        "root": ("pelvis",),
        "lower_back": ("stomach",),
        "upper_back": ("chest",),
        "collar": ("neck", "clavicle_l", "clavicle_r"),
    },
    "mixamo": {"upper_back": ("chest",)},
}


class Joint(NamedTuple):
    parent: str
    position: Array  # at rest, in the world
    track: str
    bends: bool = False  # a finger segment, whose rotation the rig leaves alone


def split_side(part: str) -> tuple[str, str]:
    return (part[:-2], part[-1]) if part.endswith(("_l", "_r")) else (part, "")


def name_of(rig: str, part: str, suffix: str = "") -> str:
    """A part's joint name or, with a suffix such as `_MainPoint`, that of an object of its."""
    stem, side = split_side(part)
    name = _NAMES[rig].get(stem, stem)
    if stem.startswith("f_") and rig != "cascy":
        finger, segment = stem[2:-1], stem[-1]
        name = f"{finger}_0{segment}" if rig == "ue" else f"Hand{finger.title()}{segment}"
    if rig == "mixamo":
        return "mixamorig:" + {"l": "Left", "r": "Right", "": ""}[side] + name + suffix
    return name + suffix + (f"_{side}" if side else "")


def joints_of(rig: str) -> dict[str, Joint]:
    """Every joint by part, parents first."""
    joints: dict[str, Joint] = {}

    def follow(part: str, parent: str, offset: Array, track: str = "", bends: bool = False) -> None:
        above = joints[parent]
        joints[part] = Joint(parent, above.position + offset, track or above.track, bends)

    for part, bone in BONES.items():
        parent, position = bone.parent, np.array(bone.position, float)
        for extra, children in _INSERTED[rig].items():
            if part in children:
                middle = (joints[parent].position + position) / 2 if parent else np.zeros(3)
                joints.setdefault(extra, Joint(parent, middle, "Torso"))
                parent = extra
        joints[part] = Joint(parent, position, bone.track)
    follow("head_end", "head", np.array([0, 18, 0]))
    for side in SIDES:
        follow(f"toe_end_{side}", f"toe_{side}", np.array([0, 0, 7]))
        forearm = joints[f"hand_{side}"].position - joints[f"forearm_{side}"].position
        follow(f"forearm_twist_{side}", f"forearm_{side}", forearm / 2)
        for row, finger in enumerate(FINGERS):
            parent, offset = f"hand_{side}", np.array([0, 4 - 2 * row, 8 if row else 3])
            for segment in range(1, 5):
                part = f"f_{finger}{segment}_{side}"
                follow(part, parent, offset, f"Fingers_{side}", bends=segment < 4)
                parent, offset = part, np.array([0, 0, 3.5 - segment / 2])
    return joints
