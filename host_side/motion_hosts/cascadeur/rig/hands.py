"""A character's finger joints, and the axes about which they curl."""

from functools import partial

from ..failures import Refusal
from ..nodes import Node
from .axes import Finger, curl_axes
from .bones import Bone, Unclear
from .character import Character, once_per_rig
from .figure import Figure, figure_of
from .fingers import Fingers, find_fingers
from .names import SIDES, part_named
from .roles import roles_of
from .template import HANDS, read_template
from .vectors import Vector

Hands = dict[str, dict[str, Node]]
"""Side, then segment, such as `index2`. A rig may lack some."""


def segment_of(character: Character, side: str, segment: str) -> Node:
    own = hands_of(character).get(side, {})
    if segment not in own:
        raise Refusal(
            "UNSUPPORTED_HAND_RIG",
            f"This rig's {side} hand has no {segment}. It has: {', '.join(own) or 'no fingers'}.",
        )
    return own[segment]


@once_per_rig
def hands_of(character: Character) -> Hands:
    return {
        side: {
            f"{finger}{number}": _animated(character.joints[bone.key])
            for finger, bones in fingers.items()
            for number, bone in enumerate(bones, 1)
        }
        for side, (_, fingers) in _fingers_of(character).items()
    }


@once_per_rig
def curl_axes_of(character: Character) -> dict[str, dict[str, Vector]]:
    """As `hands_of`. A finger whose shape is unclear is left out."""
    figure = figure_of(character)
    return {
        side: {
            f"{finger}{number}": axis
            for finger, axes in _curl_axes(figure, SIDES[side], hand, fingers).items()
            for number, axis in enumerate(axes, 1)
        }
        for side, (hand, fingers) in _fingers_of(character).items()
    }


@once_per_rig
def _fingers_of(character: Character) -> dict[str, tuple[Bone, Fingers]]:
    figure, found = figure_of(character), {}
    for side, hand in _hand_bones(character).items():
        listed = read_template(figure.template, HANDS[SIDES[side]], list(hand.descendants()))
        try:
            fingers = find_fingers(hand, listed, partial(_place, figure, hand))
        except Unclear as unclear:
            raise Refusal(
                "UNSUPPORTED_HAND_RIG",
                f"{unclear.reason} In Cascadeur, name the {side} hand's segments like thumb1 and "
                "index1, or list them in the Quick Rigging tool.",
            ) from unclear
        if fingers:
            found[side] = hand, fingers
    if not found:
        raise Refusal(
            "UNSUPPORTED_HAND_RIG", "This rig has no fingers. set_semantic_pose places its hands."
        )
    return found


def _hand_bones(character: Character) -> dict[str, Bone]:
    try:
        parts = roles_of(character).parts
    except (
        Refusal
    ) as refusal:  # Any creature's hands can be posed, if their names say which they are.
        bones = figure_of(character).bones.values()
        named = [(part_named(bone.name), bone) for bone in bones if bone.has_point]
        names = [part for part, _ in named]
        parts = {part: bone for part, bone in named if part and names.count(part) == 1}
        if parts.keys().isdisjoint(("hand_l", "hand_r")):
            message = f"Its hands cannot be told. {refusal.message}"
            raise Refusal("UNSUPPORTED_HAND_RIG", message, **refusal.details) from refusal
    return {side: parts[f"hand_{s}"] for side, s in SIDES.items() if f"hand_{s}" in parts}


def _place(figure: Figure, hand: Bone, key: str) -> Vector | None:
    """Knuckles keep their places on the hand, so any pose will do where none is recorded."""
    return figure.place(key, at_rest=figure.rest_place(hand.key) is not None)


def _curl_axes(figure: Figure, side: str, hand: Bone, fingers: Fingers) -> dict[str, list[Vector]]:
    segments = [bone for bones in fingers.values() for bone in bones]
    at_rest = all(figure.turn(bone.key, True) is not None for bone in (hand, *segments))
    shapes = {}
    for name, bones in fingers.items():
        tips = bones[-1].children if len(bones[-1].children) == 1 else []
        places = [at for b in bones + tips if (at := figure.place(b.key, at_rest)) is not None]
        turns = [turn for b in bones if (turn := figure.turn(b.key, at_rest)) is not None]
        if len(places) >= len(turns) == len(bones):
            shapes[name] = Finger(places, turns)
    wrist = figure.place(hand.key, at_rest)
    return curl_axes(side, wrist, shapes) if shapes and wrist is not None else {}


def _animated(joint: Node) -> Node:
    if joint.data_id("local_rotation") is None:
        raise Refusal(
            "NONANIMATED_FINGER_ROTATION",
            f"{joint.name} has no animated local rotation. Add the fingers to the rig.",
        )
    return joint
