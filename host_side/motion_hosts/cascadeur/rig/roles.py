"""A character's roles: the Point for each slot, which the bindings of its parts give."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from ..failures import Refusal
from ..nodes import Node
from .bones import Parts, Unclear
from .character import Character, once_per_rig
from .figure import figure_of
from .names import unprefixed
from .parts import find_parts, roles_among
from .slots import MAIN, SLOTS

CASCY_PROFILE = "cascy-points-v1"
_OTHER_PROFILE = "humanoid-points-v1"


class Roles:
    """`points` is role → slot → Point, and `joints` role → joint. Get one with `roles_of`."""

    def __init__(self, character: Character) -> None:
        figure = figure_of(character)
        try:
            bones = list(figure.bones.values())
            parts, self.source = find_parts(bones, figure.template, figure.rest_place)
        except Unclear as unclear:
            raise _not_mapped(unclear) from unclear
        self.parts = parts
        self.points: dict[str, dict[str, Node]] = {}
        self.joints: dict[str, Node] = {}
        self.unmapped_slots: dict[str, list[str]] = {}
        for role, slots in SLOTS.items():
            centre = parts.get(slots["center"][0])
            for slot, (part, kind) in slots.items():
                key = _control(parts, part, kind)
                if centre and key in character.points:
                    self.points.setdefault(role, {})[slot] = character.points[key]
                    self.joints[role] = character.joints[centre.key]
                else:
                    self.unmapped_slots.setdefault(role, []).append(slot)
        mapped = [point for slots in self.points.values() for point in slots.values()]
        if shared := sorted({point.name for point in mapped if mapped.count(point) > 1}):
            raise Refusal(
                "AMBIGUOUS_RIG_BINDING",
                f"Two slots share {' and '.join(shared)}. Rebind one in Cascadeur, or use "
                "set_character_pose, which needs no roles.",
            )
        self.unmapped_points = [p for p in character.points.values() if p not in mapped]
        is_cascy = all(unprefixed(joint.name) == part for part, joint in parts.items())
        is_whole = not self.unmapped_slots and not self.unmapped_points
        self.profile = CASCY_PROFILE if is_cascy and is_whole else _OTHER_PROFILE
        identity = {
            "character_id": character.key,
            "roles": self.describe(),
            "hierarchy": [(key, joint.parent_key) for key, joint in character.joints.items()],
            "bindings": character.bindings,
        }
        self.fingerprint = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()

    def describe(self) -> dict[str, Any]:
        """Pose files hold a hash of this, so its fields must not change."""

        def entry(role: str, kind: str, writable: bool = True, **own: Any) -> dict[str, Any]:
            traits = {"readable": True, "writable": writable, "control_type": kind}
            return {"semantic_role": role, **traits, **own}

        return {
            role: entry(
                role,
                "Point target group",
                controls={
                    slot: entry(role, "Point.global_position", control_id=p.key, name=p.name)
                    for slot, p in self.points[role].items()
                },
                joint_state=entry(role, "driven Joint", False, joint_id=joint.key, name=joint.name),
            )
            for role, joint in self.joints.items()
        }

    def select(self, roles: Iterable[str] | None) -> list[str]:
        """Those roles in canonical order; by default, all that the rig has."""
        wanted = set(self.points if roles is None else roles)
        for role in wanted:
            self.slots(role)
        return [role for role in self.points if role in wanted]

    def slots(self, role: str) -> dict[str, Node]:
        if role not in self.points:
            raise _unmapped(f"`{role}`", self.points)
        return self.points[role]

    def point(self, role: str, slot: str) -> Node:
        if slot not in self.slots(role):
            raise _unmapped(f"`{role}.{slot}`", self.points[role])
        return self.points[role][slot]

    def by_point(self, pose: dict[str, dict[str, list[float]]]) -> dict[Node, list[float]]:
        return {
            self.point(role, slot): position
            for role, slots in pose.items()
            for slot, position in slots.items()
        }

    def pose(self, frame: int, roles: Iterable[str]) -> dict[str, Any]:
        return {
            role: {slot: p.read("global_position", frame) for slot, p in self.points[role].items()}
            for role in roles
        }


@once_per_rig
def roles_of(character: Character) -> Roles:
    return Roles(character)


def _control(parts: Parts, part: str, kind: str) -> str | None:
    if part not in parts and kind != MAIN:  # A foot with no toe has the Points that aim it itself.
        part = part.replace("toe", "foot")
    return parts[part].controls.get(kind) if part in parts else None


def _not_mapped(unclear: Unclear) -> Refusal:
    found = roles_among(unclear.found)
    step = (
        "Fill in the rig's Quick Rigging template, or give those joints plainer names, such as "
        "head and hand_l. Until then use"
        if unclear.is_tie
        else "Roles are for humanoids. Use"
    )
    return Refusal(
        "AMBIGUOUS_RIG_BINDING" if unclear.is_tie else "UNSUPPORTED_SEMANTIC_RIG",
        f"This rig has no clear roles. {unclear.reason} Found: {', '.join(found) or 'none'}. "
        f"{step} get_character_pose and set_character_pose, which need no roles.",
        roles_found=found,
    )


def _unmapped(what: str, mapped: Iterable[str]) -> Refusal:
    return Refusal(
        "INCOMPLETE_SEMANTIC_PROFILE",
        f"This rig has no Point for {what}. It has: {', '.join(mapped)}. See get_rig_semantics.",
    )
