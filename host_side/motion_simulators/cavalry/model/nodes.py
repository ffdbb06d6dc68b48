"""What a scene file holds. Nodes refer to each other by id, and to values by leaf path."""

from typing import Any, TypeVar

import msgspec

from .schema import supertypes
from .stack import Stack

T = TypeVar("T")
BEZIER, LINEAR, STEP = 0, 1, 2


class Vector(msgspec.Struct):
    x: float
    y: float


class Key(msgspec.Struct, omit_defaults=True):
    id: str
    frame: int
    value: float
    interpolation: int = LINEAR
    easing: str = ""
    formula: str = ""
    left: tuple[float, float] | None = None  # Bezier handles, as offsets in frames and value
    right: tuple[float, float] | None = None


class Part(msgspec.Struct):
    """A built-in generator, material or stroke. Its values live on its owner, under its slot."""

    id: str
    type: str


class Node(msgspec.Struct, omit_defaults=True, eq=False):
    id: str
    type: str
    name: str
    uuid: str
    comp: str = ""  # empty for comps, assets and render items
    parent: str = ""
    children: Stack = msgspec.field(default_factory=Stack)
    values: dict[str, Any] = {}  # only those that differ from the default
    parts: dict[str, Part] = {}
    slots: dict[str, list[str]] = {}  # per list, each entry's type; "" for the list's own
    keys: dict[str, list[Key]] = {}  # in frame order
    inputs: dict[str, tuple[str, str]] = {}
    expressions: dict[str, str] = {}
    user_data: dict[str, Any] = {}
    in_frame: int = 0
    out_frame: int = 0  # the last visible frame
    playhead: int = 0
    file: str = ""
    contours: list[dict[str, Any]] = []

    def is_a(self, kind: str) -> bool:
        return kind in supertypes(self.type)

    def driving_input(self, leaf: str) -> str | None:
        """The connected path that drives a leaf: its own, or that of its vector or colour."""
        if leaf in self.inputs:
            return leaf
        whole, _, channel = leaf.rpartition(".")
        return whole if whole in self.inputs and len(channel) == 1 and channel.isalpha() else None


class SceneFile(msgspec.Struct):
    active: str
    nodes: list[Node]


def to_json(saved: SceneFile | list[Node]) -> bytes:
    return msgspec.json.encode(saved, enc_hook=list)


def from_json(data: bytes, kind: type[T]) -> T:
    return msgspec.json.decode(data, type=kind, dec_hook=lambda _, layers: Stack(layers))
