"""An arm or a leg: two bones, and the hinge between them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .rotations import Array, basis, length, square_to, unit


class Reach(NamedTuple):
    middle: Array
    end: Array
    """On the target, or as near as the bones allow."""
    upper: Array
    lower: Array
    """Each bone's rotation, with X along it and Y along the hinge."""


def reach(
    root: Array,
    target: Array,
    hinge: Array,
    bones: tuple[ArrayLike, ArrayLike],
    span: tuple[ArrayLike, ArrayLike] = (0, np.inf),
) -> Reach:
    """Bend a limb whose `bones` have these lengths, so that it ends on `target`.

    It closes right-handedly about the axis nearest to `hinge`, so it never bends backwards. `span`
    is the least and the most distance from root to end. Lengths have no axis for x, y and z.
    """
    upper, lower, least, most = (np.asarray(each, float)[..., None] for each in (*bones, *span))
    distance = (
        length(target - root).clip(least, most).clip(abs(upper - lower) + 1e-6, upper + lower)
    )
    line = unit(target - root + (0, -1e-7, 0))
    axis = square_to(line, hinge)
    along = (upper**2 - lower**2 + distance**2) / (2 * distance)
    out = np.sqrt(np.maximum(upper**2 - along**2, 0))
    middle, end = root + along * line + out * np.cross(line, axis), root + distance * line
    return Reach(middle, end, basis(middle - root, axis), basis(end - middle, axis))
