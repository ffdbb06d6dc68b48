"""A character's two sides: the plane between them, and which Points mirror each other."""

import re
from typing import NamedTuple

import numpy as np

from ..failures import Refusal
from ..nodes import Node
from .character import Character
from .roles import roles_of
from .slots import MAIN, SLOTS
from .vectors import UP, Vector, across, length, unit

_LEVEL_ENOUGH = 0.3
"""Hips steeper than this cosine are those of a character on its side, and give no heading."""


class Plane(NamedTuple):
    normal: Vector
    point: Vector

    def reflect(self, places: Vector) -> Vector:
        return places - 2 * np.outer((places - self.point) @ self.normal, self.normal)


def middle_plane(character: Character, frame: int, otherwise: Vector) -> Plane:
    """Upright, through the pelvis and across the hips: the floor and the heading then stay.

    A rig with no hips gets the normal `otherwise`, through its topmost Point.
    """
    roles = _role_points(character)
    pelvis = {slot: _place(point, frame) for slot, point in roles.get("pelvis", {}).items()}
    if not pelvis.keys() >= {"center", "left_hip", "right_hip"}:
        bound = main_points(character)
        top = min(bound, key=lambda joint: len(character.ancestors(joint)))
        return Plane(otherwise, _place(bound[top], frame))
    hips = unit(pelvis["left_hip"] - pelvis["right_hip"])
    if length(across(hips, UP)) < _LEVEL_ENOUGH and "chest" in roles:
        hips = np.cross(hips, _place(roles["chest"]["center"], frame) - pelvis["center"])
    normal = unit(across(hips, UP))
    return Plane(normal if normal.any() else otherwise, pelvis["center"])


def main_points(character: Character) -> dict[Node, Node]:
    """By joint."""
    joints, points = character.joints, character.points
    pairs = ((binding["joint"] or "", binding[MAIN] or "") for binding in character.bindings)
    return {joints[j]: points[p] for j, p in pairs if j in joints and p in points}


def partners(character: Character) -> dict[Node, Node]:
    """For each main Point that has a role, its mirror image; on the trunk, itself."""
    roles = _role_points(character)
    return {
        point: other
        for role, slots in roles.items()
        for slot, point in slots.items()
        if SLOTS[role][slot][1] == MAIN
        and (other := roles.get(_opposite(role), {}).get(_opposite(slot)))
    }


def _role_points(character: Character) -> dict[str, dict[str, Node]]:
    try:
        return roles_of(character).points
    except Refusal:  # The app can mirror a rig that has no roles.
        return {}


def _opposite(name: str) -> str:
    return re.sub("left|right", lambda side: "right" if side[0] == "left" else "left", name)


def _place(point: Node, frame: int) -> Vector:
    return np.array(point.read("global_position", frame), float)
