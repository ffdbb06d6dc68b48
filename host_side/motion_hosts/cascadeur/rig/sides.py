"""Left and right, from the rest pose and in the character's own frame."""

import numpy as np

from .bones import Bone, Parts, Places
from .slots import AIM, HEEL, MAIN, POLE
from .vectors import Vector, across, cosine, unit

_CLEAR = 0.15
"""The least cosine at which something counts as pointing ahead, or as lying to one side."""


def leftward(legs: list[Parts], chest: Bone, rest: Places) -> Vector | None:
    """The character's left, if its feet and knees agree on where its front is.

    Each of the two legs has a `thigh`, a `calf`, a `foot` and perhaps a `toe`.
    """

    def span(start: Bone, start_kind: str, end: Bone, end_kind: str) -> Vector:
        if start_kind not in start.controls or end_kind not in end.controls:
            return np.zeros(3)
        first, last = rest(start.controls[start_kind]), rest(end.controls[end_kind])
        return np.zeros(3) if first is None or last is None else last - first

    up = unit(sum(span(leg["foot"], MAIN, chest, MAIN) for leg in legs))
    sideways = unit(across(span(legs[1]["thigh"], MAIN, legs[0]["thigh"], MAIN), up))
    ahead = np.cross(sideways, up)  # If the first leg is the left one.
    cosines = [
        cosine(cue, ahead)
        for leg in legs
        for cue in (
            span(leg["foot"], MAIN, leg.get("toe", leg["foot"]), MAIN),
            span(leg["foot"], MAIN, leg["foot"], AIM),
            span(leg["foot"], HEEL, leg["foot"], MAIN),
            span(leg["calf"], MAIN, leg["calf"], POLE),
        )
    ]
    votes = {np.sign(each) for each in cosines if abs(each) > _CLEAR}
    return sideways * votes.pop() if len(votes) == 1 else None


def side_of(bone: Bone, middle: Bone, left: Vector | None, rest: Places) -> str | None:
    """`l` or `r`: where `bone` lies, seen from a joint of the trunk."""
    place, centre = rest(bone.controls[MAIN]), rest(middle.controls[MAIN])
    if left is None or place is None or centre is None:
        return None
    lean = cosine(place - centre, left)
    return None if abs(lean) < _CLEAR else "l" if lean > 0 else "r"
