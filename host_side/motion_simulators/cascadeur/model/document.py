"""A scene's contents. Each unit's animated values sit in one float32 table, a row per frame."""

import functools
import hashlib
import uuid
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from ..geometry import IDENTITY, Array, from_euler, to_matrix
from .tracks import Track

SCALARS: dict[str, type] = {"float": float, "int": int, "bool": bool}
TRANSFORM = ("global_position", "global_rotation", "local_position", "local_rotation")


@functools.lru_cache(maxsize=1 << 14)
def stable_id(key: str) -> str:
    """Equal in every tab and launch, like the ids of scenes that descend from one file."""
    return str(uuid.UUID(bytes=hashlib.sha256(key.encode()).digest()[:16], version=4))


@dataclass(eq=False, slots=True)
class Attribute:
    """A data or a setting. A source is interpolated; other animated attributes are derived.

    An authored rotation is of the kind `angles`, and so keeps its winding. Others are quaternions.
    """

    id: str
    owner: "Node"
    name: str
    kind: str
    animated: bool
    source: bool
    columns: slice  # in its unit's table
    value: Array  # if it is static

    @property
    def values(self) -> Array:
        """A view of its columns on every frame."""
        return self.owner.unit.values[:, self.columns]

    def read(self, frame: int) -> Array:
        if not self.animated:
            return self.value
        if self.kind != "matrix":
            return self.owner.unit.values[frame, self.columns]
        matrix = np.eye(4, dtype=np.float32)
        matrix[:3, :3] = to_matrix(self.owner.data["global_rotation"].read(frame))
        matrix[:3, 3] = self.owner.data["global_position"].read(frame)
        return matrix

    def listed(self, value: Array) -> Any:
        """For JSON, with every rotation as a quaternion."""
        return (from_euler(value) if self.kind == "angles" else value).tolist()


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
    data: dict[str, Attribute] = field(default_factory=dict)
    settings: dict[str, Attribute] = field(default_factory=dict)

    @property
    def attributes(self) -> list[Attribute]:
        return [*self.data.values(), *self.settings.values()]


def columns_of(attributes: Iterable[Attribute], width: int) -> Array:
    starts = np.array([attribute.columns.start for attribute in attributes], dtype=np.intp)
    return starts[:, None] + np.arange(width)


class Sources(NamedTuple):
    """The columns of one unit that one track interpolates."""

    vectors: Array
    angles: Array
    steps: Array
    every: Array


class Unit(ABC):
    """Objects whose derived values depend on each other: a character, or a plain hierarchy."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.values: Array = np.zeros((1, 0), np.float32)
        self.defaults: list[float] = []  # by column
        self.sources: dict[Track | None, Sources] = {}

    def index_sources(self) -> None:
        by_track: dict[Track | None, list[Attribute]] = {}
        for node in self.nodes:
            by_track.setdefault(node.track, []).extend(a for a in node.attributes if a.source)
        self.sources = {}
        for track, attributes in by_track.items():
            vectors = columns_of((a for a in attributes if a.kind == "vector"), 3).ravel()
            angles = columns_of((a for a in attributes if a.kind == "angles"), 3)
            steps = columns_of((a for a in attributes if a.kind in SCALARS), 1).ravel()
            every = np.concatenate([vectors, angles.ravel(), steps])
            self.sources[track] = Sources(vectors, angles, steps, every)

    @abstractmethod
    def derive(self, rows: Array, frames: Array) -> None:
        """Fill the derived columns of `rows`, which are at `frames`. Keyed sources stay."""


class Document:
    def __init__(self, count: int, fps: float = 30.0) -> None:
        self.count = count  # of stored frames
        self.fps = fps
        # The frames, ascending, that still show their values from before an edit.
        self.stale: dict[Unit, Array] = {}
        self.nodes: dict[str, Node] = {}
        self.nodes_by_name: dict[str, list[Node]] | None = None  # None: to be built on next use
        self.behaviours: dict[str, Behaviour] = {}
        self.behaviours_named: defaultdict[str, dict[str, Behaviour]] = defaultdict(dict)
        self.data: dict[str, Attribute] = {}
        self.settings: dict[str, Attribute] = {}
        self.tracks: dict[str, Track] = {}
        self.units: list[Unit] = []
        self.root_folder = stable_id("root folder")
        self.additive_layers = 0
        # The calls that built the structure; a saved file replays them.
        self.recipe: list[tuple[str, dict[str, Any]]] = []
        # Also those that have left the track, which `units_on` passes over.
        self._units_by_track: defaultdict[Track | None, dict[Unit, None]] = defaultdict(dict)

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
        self.behaviours_named[name][behaviour.id] = behaviour

    def add_attribute(
        self, node: Node, name: str, kind: str, value: Any, mode: str, *, setting: bool = False
    ) -> tuple[str, str]:
        """Add a `static`, `source` or `derived` attribute; return it as a behaviour property."""
        start = len(node.unit.defaults)
        if mode != "static":
            node.unit.defaults.extend(np.ravel(value))
        attribute = Attribute(
            stable_id(f"{node.id} has {name}"),
            node,
            name,
            kind,
            animated=mode != "static",
            source=mode == "source",
            columns=slice(start, len(node.unit.defaults)),
            value=np.array(value, np.float32).ravel(),
        )
        (node.settings if setting else node.data)[name] = attribute
        (self.settings if setting else self.data)[attribute.id] = attribute
        return "SettingType" if setting else "DataType", attribute.id

    def share(self, original: Attribute, node: Node) -> None:
        """Give `node` a transform channel of its own id that reads and writes the same values."""
        key = stable_id(f"{node.id} has {original.name}")
        shared = replace(original, id=key, owner=node, source=False)
        node.data[shared.name] = self.data[key] = shared
        node.behaviours["Transform"].properties[shared.name] = "DataType", key

    def add_transform(
        self, node: Node, names: Iterable[str], sources: Mapping[str, Any] | None = None
    ) -> None:
        """`sources` has the first value of each that is authored."""
        properties = {}
        for name in names:
            turns = name.endswith("rotation")
            if sources and name in sources:
                made = "angles" if turns else "vector", sources[name], "source"
            else:
                made = (
                    ("rotation", IDENTITY, "derived") if turns else ("vector", [0] * 3, "derived")
                )
            properties[name] = self.add_attribute(node, name, *made)
        self.add_behaviour(node, "Transform", **properties)
        if node.type == "Joint":
            matrix = self.add_attribute(node, "global_matrix", "matrix", [], "derived")
            self.add_behaviour(node, "Joint", global_matrix=matrix)

    def allocate(self, unit: Unit) -> None:
        """After a unit's structure changes: give new attributes columns, and note its tracks."""
        known = unit.values.shape[1]
        values = np.empty((self.count, len(unit.defaults)), np.float32)
        values[:, :known] = unit.values
        values[:, known:] = unit.defaults[known:]
        unit.values = values
        unit.index_sources()
        self.nodes_by_name = None
        for track in unit.sources:
            self._units_by_track[track][unit] = None

    def resize(self, count: int) -> None:
        if count != self.count:
            frames = np.arange(count).clip(max=self.count - 1)
            for unit in self.units:
                unit.values = unit.values[frames]
            self.count = count
            self.stale = {unit: frames[frames < count] for unit, frames in self.stale.items()}

    def mark_stale(self, unit: Unit, frames: Array) -> None:
        if len(frames := frames[frames < self.count]):
            self.stale[unit] = np.union1d(self.stale.get(unit, frames), frames)

    def take_stale(self, last: int) -> list[tuple[Unit, Array]]:
        """The stale frames up to `last`, which the caller is to regenerate."""
        due = []
        for unit, frames in list(self.stale.items()):
            if not len(frames) or frames[-1] <= last:
                due.append((unit, self.stale.pop(unit)))
            elif frames[0] <= last:
                reached, self.stale[unit] = np.split(frames, [frames.searchsorted(last, "right")])
                due.append((unit, reached))
        return due

    def named(self, name: str) -> list[Node]:
        if self.nodes_by_name is None:
            self.nodes_by_name = {}
            for node in self.nodes.values():
                self.nodes_by_name.setdefault(node.name, []).append(node)
        return self.nodes_by_name.get(name, [])

    def units_on(self, tracks: Iterable[Track | None]) -> set[Unit]:
        return {u for track in tracks for u in self._units_by_track[track] if track in u.sources}

    def members(self, track: Track) -> list[Node]:
        nodes = (node for unit in self.units_on([track]) for node in unit.nodes)
        return [node for node in nodes if node.track is track]
