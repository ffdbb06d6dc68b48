"""Maps a rig to roles and slots: names say which joint is which part, bindings give its Points."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from ..failures import Refusal
from ..nodes import Node
from .character import Character, once_per_rig
from .names import part_named, unprefixed
from .slots import ABOVE, FEET, HANDS, HEEL, MAIN, SLOTS

CASCY_PROFILE = "cascy-points-v1"
_OTHER_PROFILE = "humanoid-points-v1"


class Roles:
    """`points` is role → slot → Point, and `joints` role → joint. Get one with `roles_of`."""

    def __init__(self, character: Character) -> None:
        bindings = _point_bindings(character)
        parts = _parts(character, [character.joints[key] for key in bindings])
        self.points: dict[str, dict[str, Node]] = {}
        self.joints: dict[str, Node] = {}
        self.unmapped_slots: dict[str, list[str]] = {}
        for role, slots in SLOTS.items():
            centre = parts.get(slots["center"][0])
            for slot, (part, kind) in slots.items():
                key = None
                if centre and (joint := parts.get(part)):
                    key = _heel(character, joint) if kind == HEEL else bindings[joint.key][kind]
                if centre and key in character.points:
                    self.points.setdefault(role, {})[slot] = character.points[key]
                    self.joints[role] = centre
                else:
                    self.unmapped_slots.setdefault(role, []).append(slot)
        mapped = [point for slots in self.points.values() for point in slots.values()]
        if not mapped:
            raise Refusal(
                "UNSUPPORTED_SEMANTIC_RIG",
                "No joint of this rig has a known body-part name. Use get_character_pose and "
                "set_character_pose, which need no roles.",
            )
        _refuse_tie("Points", [p.name for p in set(mapped) if mapped.count(p) > 1], "two slots", 0)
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

    def hands_and_feet(self) -> set[Node]:
        """Their Points, which the solver should leave in place when others move."""
        ends = (slots for role, slots in self.points.items() if role in HANDS + FEET)
        return {point for slots in ends for point in slots.values()}

    def pose(self, frame: int, roles: Iterable[str]) -> dict[str, Any]:
        return {
            role: {slot: p.read("global_position", frame) for slot, p in self.points[role].items()}
            for role in roles
        }


@once_per_rig
def roles_of(character: Character) -> Roles:
    return Roles(character)


def _point_bindings(character: Character) -> dict[str, dict[str, str | None]]:
    by_joint: dict[str, dict[str, str | None]] = {}
    for binding in character.bindings:
        joint = character.joints.get(binding["joint"] or "")
        if joint and binding[MAIN] and by_joint.setdefault(joint.key, binding) is not binding:
            _refuse_tie("Boxes of", [joint.name], "its controller", 0)
    return by_joint


def _parts(character: Character, bound: list[Node]) -> dict[str, Node]:
    named: dict[str | None, list[Node]] = defaultdict(list)
    for joint in bound:
        named[part_named(joint.name)].append(joint)
    # Of numbered spine joints with a Point, the highest is the chest and the lowest the waist.
    depths = {joint: len(character.ancestors(joint)) for joint in named["spine"]}
    for part, pick in (("chest", max), ("stomach", min)):
        if not named[part] and depths:
            depth = pick(depths.values())
            named[part] = [joint for joint in depths if depths[joint] == depth]
            depths = {joint: other for joint, other in depths.items() if other != depth}
    parts = {}
    for part in ("pelvis", *ABOVE):
        _refuse_tie("joints", [joint.name for joint in named[part]], f"the {part}")
        if named[part]:
            parts[part] = named[part][0]
    for part, above in ABOVE.items():
        if {part, above} <= parts.keys() and parts[above] not in character.ancestors(parts[part]):
            raise Refusal(
                "SEMANTIC_HIERARCHY_MISMATCH",
                f"{parts[part].name} is not beneath {parts[above].name}, so their names mislead. "
                "Rename them in Cascadeur, or use set_character_pose, which needs no roles.",
            )
    return parts


def _heel(character: Character, foot: Node) -> str | None:
    """A heel has no binding, so it is found by its name."""
    names = {p: re.subn("_Self0Point", "", p.name) for p in character.points.values()}
    heels = [point for point, name in names.items() if name == (foot.name, 1)]
    _refuse_tie("Points", [heel.name for heel in heels], f"the heel of {foot.name}")
    return heels[0].key if heels else None


def _refuse_tie(kind: str, names: list[str], what: str, allowed: int = 1) -> None:
    if len(names) > allowed:
        raise Refusal(
            "AMBIGUOUS_RIG_BINDING",
            f"The {kind} {' and '.join(sorted(names))} could each be {what}. Rename or rebind one "
            "in Cascadeur, or use set_character_pose, which needs no roles.",
        )


def _unmapped(what: str, mapped: Iterable[str]) -> Refusal:
    return Refusal(
        "INCOMPLETE_SEMANTIC_PROFILE",
        f"This rig has no Point for {what}. It has: {', '.join(mapped)}. See get_rig_semantics.",
    )
