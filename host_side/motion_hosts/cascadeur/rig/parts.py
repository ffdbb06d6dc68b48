"""Which joint is which part of the body: by the rig's template, its structure or its names."""

from collections import defaultdict
from typing import Literal

from .bones import Bone, Parts, Places, Unclear
from .names import SIDES, part_named
from .sides import leftward, side_of
from .slots import ABOVE, FEET, HANDS, LEG, SLOTS
from .structure import parts_by_structure
from .template import BODY, read_template

Source = Literal["template", "structure", "names"]

_PARTS = ("pelvis", *ABOVE)


def find_parts(bones: list[Bone], template: str, rest: Places) -> tuple[Parts, Source]:
    """Raises Unclear."""
    listed = read_template(template, BODY, bones)
    listed = {part: listed[part] for part in _PARTS if part in listed}
    if not _fits(listed) or _has_sides_swapped(listed, rest):
        listed = {}
    if len(roles_among(listed)) == len(SLOTS):
        return listed, "template"
    try:
        return parts_by_structure(bones, rest), "structure"
    except Unclear as unclear:
        # Part of a humanoid, such as a pair of arms, will do if nothing else has a Point.
        with_points = [bone for bone in bones if bone.has_point]
        named = _parts_by_name(with_points)
        sources: dict[Source, Parts] = {"template": listed, "names": named if _fits(named) else {}}
        for source, parts in sources.items():
            has_limb = not set(roles_among(parts)).isdisjoint(HANDS + FEET)
            if has_limb and len(parts) == len(with_points) and not _has_sides_swapped(parts, rest):
                return parts, source
        unclear.found = max(unclear.found, *sources.values(), key=len)
        raise


def roles_among(parts: Parts) -> list[str]:
    return [role for role, slots in SLOTS.items() if slots["center"][0] in parts]


def _fits(parts: Parts) -> bool:
    """Whether each part has a Point of its own, and hangs from the parts that it should."""
    for part, bone in parts.items():
        above = ABOVE.get(part)
        while above and above not in parts:
            above = ABOVE.get(above)
        if not bone.has_point or (above and parts[above] not in bone.ancestors):
            return False
    return len(set(parts.values())) == len(parts)


def _has_sides_swapped(parts: Parts, rest: Places) -> bool:
    sides = SIDES.values()
    legs = [{part: parts[f"{part}_{s}"] for part in LEG if f"{part}_{s}" in parts} for s in sides]
    if "chest" not in parts or not all(leg.keys() >= {"thigh", "calf", "foot"} for leg in legs):
        return False
    left = leftward(legs, parts["chest"], rest)
    return any(
        side_of(bone, parts["chest"], left, rest) not in (side, None)
        for side in sides
        for bone in (parts.get(f"arm_{side}"), parts[f"thigh_{side}"])
        if bone
    )


def _parts_by_name(bones: list[Bone]) -> Parts:
    named: dict[str | None, list[Bone]] = defaultdict(list)
    for bone in bones:
        named[part_named(bone.name)].append(bone)
    spine = sorted(named["spine"], key=lambda bone: len(bone.line))
    for part, end in (("chest", -1), ("stomach", 0)):
        if spine and not named[part]:
            named[part] = [spine.pop(end)]
    return {part: named[part][0] for part in _PARTS if len(named[part]) == 1}
