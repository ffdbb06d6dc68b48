"""What an edit can alter: a whole character, whose solver ties it together, or one object."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import csc
import numpy as np
from numpy.typing import NDArray

from ..failures import Refusal
from ..nodes import Node
from ..rig.character import Character, Rigs, memberships, once_per_rig, rig_infos
from ..scene_objects import SceneObject
from ..tracks import Track, track_holding
from .attributes import LOCAL, Attribute, attributes_of, plain_attributes

_PLAIN_TOLERANCE = 1e-4


class Group(NamedTuple):
    """Attributes that are read together: of one track and kind, and alike in all else."""

    track: str | None
    attributes: list[Attribute]
    columns: NDArray[np.intp]

    def is_skipped(self, idle_tracks: Collection[str]) -> bool:
        first = self.attributes[0]
        return self.track in idle_tracks and first.is_source and not first.is_point


@dataclass(eq=False)
class Subject:
    """Its values on one frame form a row, in which each attribute has its `columns`."""

    key: str
    """The character_id, or the object's id."""
    attributes: list[Attribute]
    track_ids: dict[str, Any]
    """The app's ids of its tracks, by their text."""
    track_of: dict[Node, str | None]
    character: Character | None = None

    @cached_property
    def columns(self) -> list[slice]:
        edges = accumulate((attribute.kind.width for attribute in self.attributes), initial=0)
        return [slice(start, end) for start, end in pairwise(edges)]

    @cached_property
    def width(self) -> int:
        return sum(attribute.kind.width for attribute in self.attributes)

    @cached_property
    def attribute_at(self) -> NDArray[np.intp]:
        """By column, the index of its attribute."""
        return np.array(
            [n for n, a in enumerate(self.attributes) for _ in range(a.kind.width)], int
        )

    @cached_property
    def tolerances(self) -> NDArray[np.float64]:
        """By column. A solver's results differ a little from one run to the next."""
        most = np.inf if self.character else _PLAIN_TOLERANCE
        return self.by_column([min(a.kind.tolerance, most) for a in self.attributes], float)

    @cached_property
    def is_source(self) -> NDArray[np.bool_]:
        """By column."""
        return self.by_column([attribute.is_source for attribute in self.attributes])

    @cached_property
    def is_point(self) -> NDArray[np.bool_]:
        """By column."""
        return self.by_column([attribute.is_point for attribute in self.attributes])

    @cached_property
    def point_columns(self) -> NDArray[np.intp]:
        """By Point of its character that it holds, in the character's order, then x, y and z."""
        starts = {a.node: own.start for a, own in self.attribute_columns() if a.is_point}
        points = self.character.points.values() if self.character else ()
        return np.array([starts[p] for p in points if p in starts], np.intp)[:, None] + np.arange(3)

    @cached_property
    def groups(self) -> list[Group]:
        alike: dict[tuple[Any, ...], tuple[list[Attribute], list[int]]]
        alike = defaultdict(lambda: ([], []))
        for a, own in self.attribute_columns():
            traits = self.track_of[a.node], a.kind.name, a.is_source, a.is_setting, a.is_point
            attributes, columns = alike[traits]
            attributes.append(a)
            columns.extend(range(own.start, own.stop))
        return [Group(track, own, np.array(at)) for (track, *_), (own, at) in alike.items()]

    @cached_property
    def layout(self) -> str:
        """Differs once attributes or tracks have been added, removed or rearranged."""
        parts = [f"{a.key} {a.kind.name} {self.track_of[a.node]}" for a in self.attributes]
        return layout_digest([*parts, *sorted(self.track_ids)])

    @property
    def object_ids(self) -> set[Any]:
        """Of its own objects, without others that share a track."""
        return self.character.owned if self.character else {node.id for node in self.track_of}

    @property
    def point_tracks(self) -> set[str | None]:
        """Those that a rig's solver can change."""
        return {g.track for g in self.groups if g.attributes[0].is_point and self.character}

    @property
    def has_guests(self) -> bool:
        return not {node.id for node in self.track_of} <= self.object_ids

    def skipped_columns(self, idle_tracks: Collection[str]) -> NDArray[np.bool_]:
        skipped = np.zeros(self.width, bool)
        for group in self.groups:
            skipped[group.columns] = group.is_skipped(idle_tracks)
        return skipped

    def columns_on(self, track: str | None) -> NDArray[np.bool_]:
        """Marks the authored values of that track, or of the objects that have none."""
        marked = np.zeros(self.width, bool)
        for group in self.groups:
            if group.track == track:
                marked[group.columns] = group.attributes[0].is_source
        return marked

    def by_column(self, by_attribute: list[Any], kind: type = bool) -> NDArray[Any]:
        return np.array(by_attribute, kind)[self.attribute_at]

    def whole_channels(self, cells: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Rows of marks, in which a position or rotation counts as a whole."""
        if not cells.any():
            return cells
        firsts = [own.start for own in self.columns]
        return np.logical_or.reduceat(cells, firsts, axis=1)[:, self.attribute_at]

    def attribute_columns(self) -> Iterable[tuple[Attribute, slice]]:
        return zip(self.attributes, self.columns, strict=True)

    def read_tracks(self, scene: Any) -> dict[str, Track]:
        return {key: Track(scene, track_id) for key, track_id in self.track_ids.items()}


def layout_digest(parts: list[str]) -> str:
    return hashlib.sha256(" ".join(parts).encode()).hexdigest()[:16]


def character_subject(character: Character) -> Subject:
    """With every object of its tracks, so also with a prop that shares one."""
    scene, own = character.scene, _rig_attributes(character)
    track_ids, track_key_of = {}, {}
    for object_id in character.owned:
        if object_id not in track_key_of and (track := track_holding(scene, object_id)):
            track_ids[track.key] = track.id
            track_key_of.update(dict.fromkeys(track.layer.obj_ids, track.key))
    guests = _nodes(scene, track_key_of.keys() - character.owned)
    attributes = own + [attribute for guest in guests for attribute in plain_attributes(guest)]
    track_of = {a.node: track_key_of.get(a.node.id) for a in attributes}
    return Subject(character.key, attributes, dict(sorted(track_ids.items())), track_of, character)


def object_subject(node: Node, track: Track | None) -> Subject:
    """For an object that no character owns; `subjects_of` finds that out."""
    track_ids = {track.key: track.id} if track else {}
    track_of = {node: track.key if track else None}
    return Subject(node.key, plain_attributes(node), track_ids, track_of)


def subjects_of(rigs: Rigs, object_ids: Iterable[Any]) -> list[Subject]:
    """The characters that own any of these objects, and then the other objects, in order."""
    characters, unrigged = _split_by_owner(rigs, object_ids)
    return characters + [_subject_by_id(rigs.scene, object_id) for object_id in unrigged]


def subjects_of_objects(rigs: Rigs, objects: Iterable[SceneObject]) -> list[Subject]:
    """As `subjects_of`, without looking up again what these objects know."""
    by_id = {each.id: each for each in objects}
    characters, unrigged = _split_by_owner(rigs, by_id)
    return characters + [object_subject(by_id[each], by_id[each].track) for each in unrigged]


def subjects_by_key(rigs: Rigs, keys: set[str]) -> dict[str, Subject]:
    """Those of these characters and objects that the scene still has."""
    scene = rigs.scene
    infos = {key: info for key, info in rig_infos(scene).items() if key in keys}
    found = {
        key: character_subject(rigs.with_members(key, members))
        for key, members in memberships(scene, infos).items()
    }
    if unrigged := {csc.model.ObjectId(key) for key in keys - found.keys()}:
        for object_id in unrigged.intersection(scene.model_viewer().get_objects()):
            found[object_id.to_string()] = _subject_by_id(scene, object_id)
    return found


def structure_changed() -> Refusal:
    return Refusal(
        "SNAPSHOT_STRUCTURE_CHANGED",
        "Objects or tracks that the snapshot covers have been added, removed or rearranged. "
        "Put them back in Cascadeur, or set the poses anew.",
    )


def _split_by_owner(rigs: Rigs, object_ids: Iterable[Any]) -> tuple[list[Subject], list[Any]]:
    unrigged, characters = dict.fromkeys(object_ids), []
    for key, members in memberships(rigs.scene, rig_infos(rigs.scene)).items():
        if owned := unrigged.keys() & members.owned:
            characters.append(character_subject(rigs.with_members(key, members)))
            for object_id in owned:
                del unrigged[object_id]
    return characters, list(unrigged)


def _subject_by_id(scene: Any, object_id: Any) -> Subject:
    return object_subject(Node(scene, object_id), track_holding(scene, object_id))


def _nodes(scene: Any, object_ids: Iterable[Any]) -> list[Node]:
    return sorted((Node(scene, object_id) for object_id in object_ids), key=lambda node: node.key)


@once_per_rig
def _rig_attributes(character: Character) -> list[Attribute]:
    """A rig poses the joints that have a Point, and leaves the rest, such as fingers, alone."""
    driven = {binding["joint"] for binding in character.bindings if binding["main_point"]}
    points, joints, place = (
        character.points.values(),
        character.joints.values(),
        ["global_position"],
    )
    rest = character.owned - {node.id for node in (*points, *joints)}
    each = [
        *(attributes_of(point, place) for point in points),
        *(attributes_of(j, ["local_scale"] if j.key in driven else LOCAL, place) for j in joints),
        *(attributes_of(node, ()) for node in _nodes(character.scene, rest)),
    ]
    return [attribute for own in each for attribute in own]
