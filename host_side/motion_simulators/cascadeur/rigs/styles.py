"""The kinds of rig: their rest poses, joint names, further joints and finger axes."""

from typing import NamedTuple

from . import rest_poses
from .rest_poses import RestPose, Vector

FINGERS = ("thumb", "index", "middle", "ring", "pinky")


class Extra(NamedTuple):
    """A joint with no Point, `share` of the way from `parent` (or the origin) to `towards`."""

    parent: str
    towards: str = ""
    share: float = 1.0
    adopts: tuple[str, ...] = ()
    offset: Vector = (0, 0, 0)
    loose: bool = False  # its position is authored, besides its rotation


class Axes(NamedTuple):
    """The local X, Y and Z on the left hand: along the bone, out of the palm, or the curl axis."""

    fingers: tuple[str, str, str]
    thumb: tuple[str, str, str]
    mirrored: Vector  # -1 for an axis that the right side turns round


class Style(NamedTuple):
    title: str
    pose: RestPose | None  # None for no humanoid
    axes: Axes
    extras: dict[str, Extra]
    names: dict[str, str]  # by stem, where the two differ
    finger: str = "f_{finger}{segment}"
    finger_tips: bool = True
    metacarpals: bool = False
    pattern: str = "{name}{_s}"


_CASCY = Style(
    "Cascy",
    rest_poses.OWN,
    Axes(("-curl", "along", "-palm"), ("-palm", "along", "curl"), (1, 1, -1)),
    {
        "head_end": Extra("head", offset=(0, 18, 0)),
        "forearm_twist_l": Extra("forearm_l", "hand_l", 0.5),
        "weapon_l": Extra("hand_l", offset=(-3, 0, 7), loose=True),
    },
    {},
)
_UE_TWISTS = (
    ("upperarm", "arm_l", "forearm_l"),
    ("lowerarm", "forearm_l", "hand_l"),
    ("thigh", "thigh_l", "calf_l"),
    ("calf", "calf_l", "foot_l"),
)
_UE = Style(
    "Mannequin",
    rest_poses.OWN,
    Axes(("along", "palm", "curl"), ("along", "palm", "curl"), (-1, -1, -1)),
    {
        "root": Extra("", adopts=("pelvis",), loose=True),
        "spine_01": Extra("pelvis", "stomach", 0.35, ("stomach",)),
        "spine_03": Extra("stomach", "chest", 0.5, ("chest",)),
        "spine_05": Extra("chest", "neck", 0.6, ("neck", "clavicle_l", "clavicle_r")),
        "neck_02": Extra("neck", "head", 0.5, ("head",)),
        **{
            f"{name}_twist_0{number}_l": Extra(bone, towards, number / 3)
            for name, bone, towards in _UE_TWISTS
            for number in (1, 2)
        },
        "ik_foot_root": Extra("root", loose=True),
        "ik_foot_l": Extra("ik_foot_root", "foot_l", loose=True),
        "ik_hand_root": Extra("root", loose=True),
        "ik_hand_gun": Extra("ik_hand_root", "hand_r", loose=True),
        "ik_hand_l": Extra("ik_hand_gun", "hand_l", loose=True),
        "interaction": Extra("root", loose=True),
        "center_of_mass": Extra("root", loose=True),
    },
    {
        **{"stomach": "spine_02", "chest": "spine_04", "neck": "neck_01"},
        **{"arm": "upperarm", "forearm": "lowerarm", "toe": "ball"},
    },
    "{finger}_0{segment}",
    finger_tips=False,
    metacarpals=True,
)
_MIXAMO = Style(
    "Mixamo",
    rest_poses.OWN,
    Axes(("curl", "along", "palm"), ("-palm", "along", "curl"), (-1, 1, 1)),
    {
        "Spine1": Extra("stomach", "chest", 0.5, ("chest",)),
        "HeadTop_End": Extra("head", offset=(0, 18, 0)),
        "ForeArmTwist_l": Extra("forearm_l", "hand_l", 0.5),
        "Toe_End_l": Extra("toe_l", offset=(0, 0, 7)),
    },
    {
        **{"pelvis": "Hips", "stomach": "Spine", "chest": "Spine2", "neck": "Neck", "head": "Head"},
        **{"clavicle": "Shoulder", "arm": "Arm", "forearm": "ForeArm", "hand": "Hand"},
        **{"thigh": "UpLeg", "calf": "Leg", "foot": "Foot", "toe": "ToeBase"},
    },
    "Hand{Finger}{segment}",
    pattern="mixamorig:{Side}{name}",
)
STYLES = {
    "cascy": _CASCY,
    "quinn": _UE._replace(title="Quinn", pose=rest_poses.QUINN),
    "manny": _UE._replace(title="Manny", pose=rest_poses.MANNY),
    "ue": _UE,
    "mixamo": _MIXAMO,
    "snake": _CASCY._replace(title="Snake", pose=None, extras={}),
}
