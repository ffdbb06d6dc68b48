"""A character as the motion maths takes it."""

import numpy as np

from ..failures import Refusal
from ..motion.body import MAIN, Body, Limb, Part
from ..motion.rotations import UP, about, length, rotate
from .bones import Bone
from .character import Character, once_per_rig
from .figure import figure_of
from .hinges import hinges_of
from .names import SIDES
from .roles import roles_of

_LIMBS = {
    ("hand", "elbow"): ("arm", "forearm", "hand"),
    ("foot", "knee"): ("thigh", "calf", "foot"),
}


@once_per_rig
def has_rest_pose(character: Character) -> bool:
    return all(figure_of(character).rest_place(key) is not None for key in character.points)


def require_rest_pose(character: Character) -> None:
    if not has_rest_pose(character):
        raise Refusal(
            "NO_REST_POSE",
            "This needs the rig's rest pose, and it records none. Generate the rig again in "
            "Cascadeur, with the character in its rest pose.",
        )


@once_per_rig
def body_of(character: Character) -> Body:
    """Its Points are in the order of `character.points`. Frame 0 stands in for no rest pose."""
    figure, roles = figure_of(character), roles_of(character)
    roles.slots("pelvis")
    at_rest, index = has_rest_pose(character), {key: n for n, key in enumerate(character.points)}
    names = {bone: name for name, bone in roles.parts.items()}
    bones = sorted(
        (bone for bone in figure.bones.values() if bone.has_point),
        key=lambda bone: (names.get(bone) != "pelvis", len(bone.line), names.get(bone, bone.name)),
    )

    def part(bone: Bone) -> Part:
        is_top = bone is bones[0] or len(bone.line) == 1
        points = {kind: index[key] for kind, key in bone.controls.items() if key in index}
        return Part(names.get(bone, bone.name), 0 if is_top else bones.index(bone.line[-2]), points)

    parts = list(map(part, bones))
    rest = np.array([figure.place(key, at_rest) for key in index])
    mains = rest[[each.points[MAIN] for each in parts]]
    owners = length(rest[:, None] - mains)[..., 0].argmin(axis=1)  # For a Point that no Box binds.
    for number, each in enumerate(parts):
        owners[list(each.points.values())] = number
    slots = {role: {s: index[p.key] for s, p in own.items()} for role, own in roles.points.items()}
    hips = [slots["pelvis"].get(f"{side}_hip") for side in SIDES]
    left = np.array([1, 0, 0]) if None in hips else rest[hips[0]] - rest[hips[1]]
    to_front = about(UP, np.arctan2(left[2], left[0]))
    limbs = {}
    for side, letter in SIDES.items():
        for (end, middle), chain in _LIMBS.items():
            if hinge := hinges_of(character).get(f"{side}_{middle}"):
                upper, lower, last = (roles.parts[f"{name}_{letter}"] for name in chain)
                if (turn := figure.turn(lower.key, at_rest)) is not None:
                    axis = to_front @ turn @ hinge.axis
                    limbs[f"{side}_{end}"] = Limb(
                        bones.index(upper), bones.index(lower), bones.index(last), axis
                    )
    return Body(rotate(to_front, rest), parts, owners, limbs, slots)
