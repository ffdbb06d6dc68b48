"""Each finger segment's rest rotation and axes, by which a curl means the same on any rig."""

from typing import NamedTuple

from ..failures import Refusal
from ..motion.rotations import Array, basis
from ..nodes import Node
from .character import Character, once_per_rig
from .figure import figure_of
from .hands import curl_axes_of, hands_of


class Segment(NamedTuple):
    joint: Node
    rest: Array
    """Its local rotation."""
    axes: Array
    """In its own frame: X is the axis that it closes about, and Y runs along it."""


@once_per_rig
def segments_of(character: Character) -> dict[str, dict[str, Segment]]:
    """As `hands_of`, without those whose shape or rest pose is not known."""
    figure = figure_of(character)
    found: dict[str, dict[str, Segment]] = {}
    for side, axes in curl_axes_of(character).items():
        for name, axis in axes.items():
            joint = hands_of(character)[side][name]
            bone = figure.bones[joint.key]
            assert bone.parent is not None
            ends = (bone, bone.children[0]) if bone.children else (bone.parent, bone)
            start, end = (figure.rest_place(each.key) for each in ends)
            above, own = (figure.turn(each.key, at_rest=True) for each in (bone.parent, bone))
            if start is not None and end is not None and above is not None and own is not None:
                segment = Segment(joint, above.T @ own, basis(axis, own.T @ (end - start)))
                found.setdefault(side, {})[name] = segment
    return found


def segments_if_any(character: Character) -> dict[str, dict[str, Segment]]:
    try:
        return segments_of(character)
    except Refusal:
        return {}
