"""A scene's contents. All animated values sit in one float32 table with a row per frame."""

import hashlib
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from .geometry import IDENTITY, Array, to_matrix
from .tracks import Track

FPS = 30.0
WIDTHS = {"vector": 3, "rotation": 4, "float": 1, "int": 1, "bool": 1, "matrix": 0}
SCALARS: dict[str, type] = {"float": float, "int": int, "bool": bool}
TRANSFORM = ("global_position", "global_rotation", "local_position", "local_rotation")


def stable_id(key: str) -> str:
    """Equal in every tab and launch, like the ids of scenes that descend from one file."""
    return str(uuid.UUID(bytes=hashlib.sha256(key.encode()).digest()[:16], version=4))


@dataclass(eq=False, slots=True)
class Channel:
    """A data or a setting. A source is interpolated; other animated channels are derived."""

    id: str
    owner: "Node"
    name: str
    kind: str
    animated: bool
    source: bool
    columns: slice
    value: Any


@dataclass(eq=False, slots=True)
class Behaviour:
    id: str
    name: str
    owner: "Node"
    properties: dict[str, tuple[str, Any]]  # name -> (property type, ids or text)


@dataclass(eq=False, slots=True)
class Node:
    id: str
    name: str
    type: str
    parent: "Node | None"
    track: Track | None
    unit: "Unit"
    behaviours: dict[str, Behaviour] = field(default_factory=dict)
    data: dict[str, Channel] = field(default_factory=dict)
    settings: dict[str, Channel] = field(default_factory=dict)


def columns_of(channels: Iterable[Channel], width: int) -> Array:
    starts = np.array([channel.columns.start for channel in channels], dtype=np.intp)
    return starts[:, None] + np.arange(width)


class Sources(NamedTuple):
    """The columns of one unit that one track interpolates."""

    vectors: Array
    rotations: Array
    steps: Array
    every: Array


class Unit(ABC):
    """Objects whose derived values depend on each other: a character, or a plain hierarchy."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.sources: dict[Track | None, Sources] = {}

    def index_sources(self) -> None:
        by_track: dict[Track | None, list[Channel]] = {}
        for node in self.nodes:
            channels = [*node.data.values(), *node.settings.values()]
            by_track.setdefault(node.track, []).extend(c for c in channels if c.source)
        self.sources = {}
        for track, channels in by_track.items():
            vectors = columns_of((c for c in channels if c.kind == "vector"), 3).ravel()
            rotations = columns_of((c for c in channels if c.kind == "rotation"), 4)
            steps = columns_of((c for c in channels if c.kind in SCALARS), 1).ravel()
            every = np.concatenate([vectors, rotations.ravel(), steps])
            self.sources[track] = Sources(vectors, rotations, steps, every)

    @abstractmethod
    def derive(self, rows: Array, held: dict[Track | None, Array]) -> None:
        """Fill the derived columns of `rows`, leaving the sources of `held` frames as they are."""


class Document:
    def __init__(self, count: int) -> None:
        self.values: Array = np.zeros((count, 0), np.float32)
        self.nodes: dict[str, Node] = {}
        self.behaviours: dict[str, Behaviour] = {}
        self.data: dict[str, Channel] = {}
        self.settings: dict[str, Channel] = {}
        self.tracks: dict[str, Track] = {}
        self.units: list[Unit] = []
        self.root_folder = stable_id("root folder")
        self.additive_layers = 0
        # The calls that built the structure; a saved file replays them.
        self.recipe: list[tuple[str, dict[str, Any]]] = []
        self._defaults: list[float] = []

    @property
    def count(self) -> int:
        return len(self.values)

    def add_track(self, key: str, name: str) -> Track:
        track = Track(stable_id(f"track {key}"), name)
        self.tracks[track.id] = track
        return track

    def add_node(
        self, unit: Unit, name: str, kind: str, track: Track | None, parent: Node | None = None
    ) -> Node:
        key = f"object {name}"
        while stable_id(key) in self.nodes:
            key += "+"
        node = Node(stable_id(key), name, kind, parent, track, unit)
        self.nodes[node.id] = node
        unit.nodes.append(node)
        self.add_behaviour(node, "Basic", parent=("ObjectType", parent.id if parent else None))
        return node

    def add_behaviour(self, node: Node, name: str, **properties: tuple[str, Any]) -> None:
        behaviour = Behaviour(stable_id(f"{node.id} is {name}"), name, node, properties)
        node.behaviours[name] = self.behaviours[behaviour.id] = behaviour

    def add_channel(
        self, node: Node, name: str, kind: str, value: Any, mode: str, *, setting: bool = False
    ) -> tuple[str, str]:
        """Add a `static`, `source` or `derived` channel; return it as a behaviour property."""
        start = len(self._defaults)
        if mode != "static":
            self._defaults.extend(np.ravel(value))
        channel = Channel(
            stable_id(f"{node.id} has {name}"),
            node,
            name,
            kind,
            animated=mode != "static",
            source=mode == "source",
            columns=slice(start, len(self._defaults)),
            value=np.array(value, np.float32).ravel(),
        )
        (node.settings if setting else node.data)[name] = channel
        (self.settings if setting else self.data)[channel.id] = channel
        return "SettingType" if setting else "DataType", channel.id

    def add_transform(self, node: Node, names: Iterable[str], sources: Iterable[str] = ()) -> None:
        properties = {}
        for name in names:
            kind = "rotation" if name.endswith("rotation") else "vector"
            value = IDENTITY if kind == "rotation" else [float(name == "local_scale")] * 3
            mode = "source" if name in sources else "derived"
            properties[name] = self.add_channel(node, name, kind, value, mode)
        self.add_behaviour(node, "Transform", **properties)
        if node.type == "Joint":
            matrix = self.add_channel(node, "global_matrix", "matrix", [], "derived")
            self.add_behaviour(node, "Joint", global_matrix=matrix)

    def allocate(self) -> None:
        """Give columns to the channels added since the last call."""
        known = self.values.shape[1]
        values = np.empty((self.count, len(self._defaults)), np.float32)
        values[:, :known] = self.values
        values[:, known:] = self._defaults[known:]
        self.values = values
        for unit in self.units:
            unit.index_sources()

    def resize(self, count: int) -> None:
        if count != self.count:
            self.values = self.values[np.arange(count).clip(max=self.count - 1)]

    def read(self, channel: Channel, frame: int) -> Array:
        if not channel.animated:
            value: Array = channel.value
            return value
        if channel.kind != "matrix":
            return self.values[frame, channel.columns]
        matrix = np.eye(4, dtype=np.float32)
        matrix[:3, :3] = to_matrix(self.read(channel.owner.data["global_rotation"], frame))
        matrix[:3, 3] = self.read(channel.owner.data["global_position"], frame)
        return matrix

    def members(self, track: Track) -> list[Node]:
        return [node for node in self.nodes.values() if node.track is track]
