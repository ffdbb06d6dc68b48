"""A skeleton as plain data, from which its parts are worked out without the app."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from .slots import MAIN
from .vectors import Vector

Places = Callable[[str], Vector | None]
"""From an object's id to its position in the rest pose, if that is known."""


@dataclass(eq=False)
class Bone:
    """A joint. `controls` has the ids of what its Box binds, by kind, such as `main_point`."""

    key: str
    name: str
    controls: dict[str, str] = field(default_factory=dict)
    has_box: bool = False
    parent: "Bone | None" = field(default=None, repr=False)
    children: "list[Bone]" = field(default_factory=list, repr=False)

    def hang_from(self, parent: "Bone") -> None:
        self.parent = parent
        parent.children.append(self)

    @property
    def has_point(self) -> bool:
        return MAIN in self.controls

    @cached_property
    def ancestors(self) -> "list[Bone]":
        """From the root down."""
        return [*self.parent.ancestors, self.parent] if self.parent else []

    @cached_property
    def line(self) -> "list[Bone]":
        """The joints with a Point from the root down to this one, past twist and helper joints."""
        return [bone for bone in (*self.ancestors, self) if bone.has_point]

    def descendants(self) -> "Iterator[Bone]":
        for child in self.children:
            yield child
            yield from child.descendants()

    def next_below(self, counts: "Callable[[Bone], bool]") -> "list[Bone]":
        """The first joint that counts on each branch beneath this one."""
        return [
            bone
            for child in self.children
            for bone in ([child] if counts(child) else child.next_below(counts))
        ]


Parts = dict[str, Bone]
"""By the part of the body, such as `forearm_l`."""


class Unclear(Exception):
    """Why a skeleton's parts cannot be told. `found` has those that could."""

    def __init__(self, reason: str, is_tie: bool = False) -> None:
        super().__init__(reason)
        self.reason, self.is_tie = reason, is_tie
        self.found: Parts = {}


def tie(bones: Iterable[Bone], what: str) -> Unclear:
    names = " and ".join(sorted(bone.name for bone in bones))
    return Unclear(f"The joints {names} could each be {what}.", is_tie=True)
