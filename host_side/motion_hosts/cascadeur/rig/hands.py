"""A character's finger joints."""

from collections import defaultdict

from ..failures import Refusal
from ..nodes import Node
from .character import Character, once_per_rig
from .names import FINGERS, SIDES, part_named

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
    named = defaultdict(list)
    for joint in character.joints.values():
        named[part_named(joint.name)].append(joint)
    hands: Hands = {}
    for side, letter in SIDES.items():
        for finger in FINGERS:
            above = named[f"hand_{letter}"]
            for segment in (f"{finger}{number}" for number in (1, 2, 3)):
                if found := named[f"{segment}_{letter}"]:
                    hands.setdefault(side, {})[segment] = _checked(character, found, above)
                    above = found
    if not hands:
        raise Refusal("UNSUPPORTED_HAND_RIG", "No joint of this rig has a known finger name.")
    return hands


def _checked(character: Character, found: list[Node], above: list[Node]) -> Node:
    joint = found[0]
    if len(found) > 1:
        names = " and ".join(sorted(other.name for other in found))
        raise Refusal("UNSUPPORTED_HAND_RIG", f"{names} name one segment. Rename one in Cascadeur.")
    if set(above).isdisjoint(character.ancestors(joint)):
        raise Refusal(
            "HAND_HIERARCHY_MISMATCH",
            f"{joint.name} is not beneath its hand or the segment before it. Check its name.",
        )
    if joint.data_id("local_rotation") is None:
        raise Refusal(
            "NONANIMATED_FINGER_ROTATION",
            f"{joint.name} has no animated local rotation. Add the fingers to the rig.",
        )
    return joint
