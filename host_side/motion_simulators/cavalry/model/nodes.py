"""What a scene is made of. A node holds its values by leaf path, and names its sources by id."""

import uuid
from collections.abc import Iterator
from operator import attrgetter
from typing import Any
from zlib import crc32

import msgspec

from .schema import supertypes
from .stack import Stack

BEZIER, LINEAR, STEP = 0, 1, 2
Lists = tuple[list[bytes], list[bytes], list[bytes]]  # nodes, connections and their hierarchy


class Vector(msgspec.Struct):
    x: float
    y: float


class Key(msgspec.Struct, omit_defaults=True, gc=False):
    id: str
    frame: float
    value: Any  # a number, or a path object
    interpolation: int = LINEAR
    easing: str = ""
    formula: str = ""
    left: tuple[float, float] | None = None  # Bezier handles, as offsets in frames and value
    right: tuple[float, float] | None = None
    settings: dict[str, Any] = {}  # the rest of its data: locks, speeds and influences


frame_of = attrgetter("frame")


class Text(msgspec.Struct, eq=False, gc=False):
    """What a node adds to the three lists of a saved document, as the JSON of each entry."""

    lists: Lists
    state: object  # what it was written from


class Node(msgspec.Struct, eq=False):
    """A layer, comp, asset or render item; or one of the hidden nodes that such a node owns."""

    id: str
    type: str
    name: str = ""
    uuid: str = ""
    comp: str = ""  # set on layers alone
    parent: str = ""
    children: Stack = msgspec.field(default_factory=Stack)
    values: dict[str, Any] = {}  # only those that differ from the default
    slots: dict[str, list[str]] = {}  # per list, each entry's type; "" for the list's own
    inputs: dict[str, tuple[str, str]] = {}  # but for its own parts and curves
    expressions: dict[str, str] = {}
    user_data: dict[str, Any] = {}
    foreign: dict[str, Any] = {}  # a file's attributes that the tables lack, kept as they came
    owned: dict[str, "Node"] = {}  # its hidden nodes by id, oldest first, in use or not
    parts: dict[str, "Node"] = {}  # those in use as generator, fill or stroke
    curves: dict[str, "Node"] = {}  # those that animate a leaf
    owner: "Node | None" = None
    place: str = ""  # the attribute of its owner that a hidden node serves, or last served
    keys: list[Key] = []  # of a curve, in frame order
    folder_id: str = ""  # these two name nodes that show only in files
    visibility_ids: tuple[str, ...] = ()  # the curve, its in key and its out key
    in_frame: int = 0
    out_frame: int = 0  # the last visible frame
    playhead: int = 0
    file: str = ""
    is_sequence: bool = False  # an asset whose file is one of a numbered series
    content: bytes | None = None  # of an asset's file, as last read
    text: Text | None = None  # as it was last saved

    def is_a(self, kind: str) -> bool:
        return kind in supertypes(self.type)

    @property
    def layer(self) -> "Node":
        """The node itself, or the one that it is hidden in."""
        return self.owner.layer if self.owner else self

    def with_owned(self) -> Iterator["Node"]:
        yield self
        for node in self.owned.values():
            yield from node.with_owned()

    def with_parts(self, prefix: str = "") -> Iterator[tuple[str, "Node"]]:
        """Itself and its parts in use, each with the prefix under which its attributes show."""
        yield prefix, self
        for slot, part in self.parts.items():
            yield from part.with_parts(f"{prefix}{slot}.")

    def shown_as(self, path: str) -> tuple[str, str]:
        """A part's attribute, as the id of its layer and the path from there."""
        if self.owner and self.owner.parts.get(self.place) is self and path not in ("id", "out"):
            return self.owner.shown_as(f"{self.place}.{path}")
        return self.id, path

    def driving_input(self, leaf: str) -> str | None:
        """The connected path that drives a leaf: its own, or that of its vector or colour."""
        if leaf in self.inputs:
            return leaf
        whole, _, channel = leaf.rpartition(".")
        return whole if whole in self.inputs and len(channel) == 1 and channel.isalpha() else None


def new_uuid() -> str:
    return str(uuid.uuid4())


def inner_uuid(owner: Node, node_id: str) -> str:
    """Hidden nodes are many, so theirs are worked out from their owner's and not kept."""
    return owner.layer.uuid[:24].rjust(24, "0") + crc32(node_id.encode()).to_bytes(6).hex()
