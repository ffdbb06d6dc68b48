"""Which of a character's Points must stay, and which will follow, when some are moved."""

from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from ..failures import Refusal
from ..nodes import Node
from ..rig.character import Character
from ..rig.roles import roles_of

Marks = NDArray[np.bool_]
"""By frame, then by Point."""

_LIMBS = [
    (f"{side}_{end}", f"{side}_{middle}", root)
    for side in ("left", "right")
    for end, middle, root in (("hand", "elbow", "chest"), ("foot", "knee", "pelvis"))
]


class Limbs:
    """Each has an end, a middle that bends, and a root. A rig with no roles has none."""

    def __init__(self, character: Character, points: list[Node]) -> None:
        self.roles: dict[str, dict[str, Node]] = {}
        with suppress(Refusal):
            self.roles = roles_of(character).points

        def marks(role: str, slot: str | None = None) -> list[bool]:
            own = {p for name, p in self.roles.get(role, {}).items() if slot in (None, name)}
            return [point in own for point in points]

        def by_limb(part: int, slot: str | None = None) -> Marks:
            return np.array([marks(limb[part], slot) for limb in _LIMBS])

        self._ends, self._middles = by_limb(0), by_limb(1)
        self._benders = by_limb(0, "center") | by_limb(2, "center")
        self.is_end: Marks = np.logical_or.reduce(self._ends)
        self.is_end_centre: Marks = np.logical_or.reduce(by_limb(0, "center"))

    def anchors(self, moving: Marks) -> Marks:
        """The hands and feet of which no Point is to move."""
        found: Marks = ~(moving @ self._ends.T) @ self._ends
        return found

    def to_hold(self, moving: Marks) -> Marks:
        """Nothing holds an unwritten hand or foot. Only another hand or foot leaves it in place."""
        return np.outer((moving & ~self.is_end).any(axis=1), self.is_end)

    def followers(self, moving: Marks) -> Marks:
        """The elbows and knees that are sure to move."""
        found: Marks = (moving @ self._benders.T) @ self._middles
        return found

    def within_reach(self, moving: Marks) -> Marks:
        """All that may move: a limb takes only its own Points along, and the trunk any."""
        limbs = self._ends | self._middles
        found: Marks = (moving @ limbs.T) @ limbs | (moving & ~limbs.any(axis=0)).any()
        return found
