"""The axes about which fingers curl and limbs bend, from the shape of the rest pose.

Each is in its joint's own frame, and a positive (right-handed) turn about it closes the joint.
"""

import math
from typing import NamedTuple

import numpy as np

from .vectors import Vector, across, cosine, length, listed, unit

_BENT = math.sin(math.radians(4))
"""Two bones at a smaller angle do not show the plane that they bend in."""
_SAME_PLANE = math.cos(math.radians(60))
_ALONG_AN_AXIS = math.cos(math.radians(10))
_ROUGHLY = math.cos(math.radians(35))


class Finger(NamedTuple):
    """In the world. `places` has each segment's start, and then the tip if the rig has one."""

    places: list[Vector]
    turns: list[Vector]
    """Each segment's rotation matrix."""


class Hinge(NamedTuple):
    """An elbow or knee, in the frame of the forearm or calf."""

    axis: Vector
    bend_direction: Vector
    """Where the elbow or knee points, at right angles to the bone."""
    bend_point_side: int
    """1 or -1: the way along `axis` to the bend Point. 0 if that is not on the axis."""

    def describe(self) -> dict[str, object]:
        return {
            "axis": listed(self.axis),
            "bend_direction": listed(self.bend_direction),
            "bend_point_side": self.bend_point_side,
        }


def curl_axes(side: str, wrist: Vector, fingers: dict[str, Finger]) -> dict[str, list[Vector]]:
    """For each segment. `fingers` is in order, thumb first. One of unclear shape is left out."""
    knuckles = [finger.places[0] for name, finger in fingers.items() if name != "thumb"]
    row = knuckles if len(knuckles) > 1 else [finger.places[0] for finger in fingers.values()]
    middle = np.mean(knuckles or row, axis=0)
    along = unit(middle - wrist)
    to_thumb = unit(across(row[0] - row[-1], along))
    handedness = 1 if side == "l" else -1
    if row is not knuckles:  # A mitten's only other mark is its thumb, which sits low on the palm.
        to_thumb = unit(to_thumb - handedness * np.cross(along, to_thumb) / 3)
    knuckle_axis = -handedness * to_thumb
    palm = np.cross(knuckle_axis, along)
    # A thumb folds over the palm, to just in front of where the last knuckle usually is.
    thumb_target = middle + length(middle - wrist) * (palm - to_thumb) / 3
    axes = {}
    for name, finger in fingers.items():
        bones = list(np.diff(finger.places, axis=0)) or [finger.places[0] - wrist]
        folding = np.cross(bones[0], thumb_target - finger.places[0])
        if (axis := _finger_axis(bones, folding if name == "thumb" else knuckle_axis)).any():
            own = (turn.T @ unit(bone) for turn, bone in zip(finger.turns, bones, strict=False))
            is_oriented = all(np.abs(bone).max() > _ALONG_AN_AXIS for bone in own)
            local = [turn.T @ axis for turn in finger.turns]
            axes[name] = [_as_built(each) for each in local] if is_oriented else local
    return axes


def hinge(
    limb: list[Vector], turn: Vector, bend_point: Vector | None, pole: Vector | None, usual: Vector
) -> Hinge | None:
    """`limb` has its three joints' places, and `turn` is the middle one's rotation matrix.

    The joint points to `pole`, its Limb Direction. With none, it points the way that it is bent,
    or if it is straight, the `usual` way.
    """
    upper, lower = unit(limb[1] - limb[0]), unit(limb[2] - limb[1])
    normals = [np.cross(upper, lower), np.cross(usual, upper)]
    if pole is not None:
        normals.insert(0, np.cross(unit(pole - limb[1]), upper + lower))
    axis = next((unit(normal) for normal in normals if length(normal) > _BENT), None)
    if axis is None:
        return None
    side = 0
    if bend_point is not None and abs(lean := cosine(bend_point - limb[1], axis)) > _SAME_PLANE:
        side = 1 if lean > 0 else -1
        axis = side * unit(across(bend_point - limb[1], lower))
    return Hinge(turn.T @ axis, turn.T @ np.cross(lower, axis), side)


def _finger_axis(bones: list[Vector], rough: Vector) -> Vector:
    """A finger that is bent at rest shows its plane. `rough` says which way it closes."""
    bend = np.cross(unit(bones[0]), unit(bones[-1]))
    if length(bend) > _BENT:
        if not rough.any():
            return unit(bend)
        if abs(agreement := cosine(bend, across(rough, bones[0]))) > _SAME_PLANE:
            return unit(bend * agreement)
    return unit(across(rough, bones[0]))


def _as_built(axis: Vector) -> Vector:
    """Joints with one axis along their bones were made to bend about another that is near."""
    nearest = np.abs(axis).argmax()
    exact: Vector = np.sign(axis[nearest]) * np.eye(3)[nearest]
    return exact if abs(axis[nearest]) > _ROUGHLY else axis
