"""What an edit can alter: a whole character, whose solver ties it together, or one object."""

import hashlib
import re
from collections.abc import Iterable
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
from ..rig.names import FINGERS, part_named
from ..scene_objects import SceneObject
from ..tracks import Track, track_holding

VECTOR, ROTATION, INTEGER = 3, 9, 1
"""Kinds of attribute, and their widths. A rotation's matrix takes one call, and is unique."""

_TOLERANCES = {VECTOR: 0.01, ROTATION: 4e-4, INTEGER: 0.0}
_PLAIN_TOLERANCE = 1e-4
_PLAIN_ATTRIBUTES = (  # The name, the kind, and whether it is authored.
    ("local_position", VECTOR, True),
    ("local_rotation", ROTATION, True),
    ("local_scale", VECTOR, True),
    ("global_position", VECTOR, False),
    ("global_rotation", ROTATION, False),
)
_FINGER = re.compile("|".join(FINGERS))


class Attribute(NamedTuple):
    """One animated value of one object, such as a Point's position."""

    node: Node
    data_id: Any
    kind: int
    is_source: bool
    """Whether it is authored. The app works out the others from those."""
    every_frame: bool
    """Whether it is watched between keys as well, where Undo has been seen to leave it stale."""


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
        edges = accumulate((attribute.kind for attribute in self.attributes), initial=0)
        return [slice(start, end) for start, end in pairwise(edges)]

    @cached_property
    def width(self) -> int:
        return sum(attribute.kind for attribute in self.attributes)

    @cached_property
    def tolerances(self) -> NDArray[np.float64]:
        """By column. Undo regenerates a solver's output, which then differs a little."""
        exact = self.character is None
        each = [_PLAIN_TOLERANCE if exact else _TOLERANCES[a.kind] for a in self.attributes]
        return np.repeat(each, [attribute.kind for attribute in self.attributes])

    @cached_property
    def is_source(self) -> NDArray[np.bool_]:
        """By column."""
        each = np.array([attribute.is_source for attribute in self.attributes], bool)
        return np.repeat(each, [attribute.kind for attribute in self.attributes])

    @cached_property
    def layout(self) -> str:
        """Differs once attributes or tracks have been added, removed or rearranged."""
        parts = [f"{a.data_id.to_string()} {self.track_of[a.node]}" for a in self.attributes]
        return hashlib.sha256(" ".join([*parts, *sorted(self.track_ids)]).encode()).hexdigest()[:16]

    def attribute_columns(self) -> Iterable[tuple[Attribute, slice]]:
        return zip(self.attributes, self.columns, strict=True)

    def read_tracks(self, scene: Any) -> dict[str, Track]:
        return {key: Track(scene, track_id) for key, track_id in self.track_ids.items()}


def character_subject(character: Character) -> Subject:
    attributes, track_id_of = _character_attributes(character), character.track_ids()
    keys = {
        track_id: track_id.to_string()
        for track_id in set(track_id_of.values())
        if not track_id.is_null()
    }
    track_ids = dict(sorted((key, track_id) for track_id, key in keys.items()))
    track_of = {
        attribute.node: keys.get(track_id_of[attribute.node.id]) for attribute in attributes
    }
    return Subject(character.key, attributes, track_ids, track_of, character)


def object_subject(node: Node, track: Track | None) -> Subject:
    """For an object that no character owns; `subjects_of` finds that out."""
    attributes = [
        Attribute(node, data_id, kind, is_source, every_frame=False)
        for name, kind, is_source in _PLAIN_ATTRIBUTES
        if (data_id := node.data_id(name)) is not None
    ]
    track_ids = {track.key: track.id} if track else {}
    return Subject(node.key, attributes, track_ids, {node: track.key if track else None})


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


@once_per_rig
def _character_attributes(character: Character) -> list[Attribute]:
    # The rig leaves alone the rotation of a joint that has no Point, such as a finger.
    main_point_of = {binding["joint"]: binding["main_point"] for binding in character.bindings}
    free_joints = [
        joint
        for key, joint in character.joints.items()
        if not main_point_of.get(key)
        and (key in main_point_of or _FINGER.match(part_named(joint.name) or ""))
    ]
    points, joints = character.points.values(), character.joints.values()
    owners = map(character.owner_of, character.behaviours("RigidBody"))
    bodies = sorted((Node(character.scene, owner) for owner in owners), key=lambda body: body.key)
    attributes = [
        *(Attribute(p, p.data_id("global_position"), VECTOR, True, True) for p in points),
        *(Attribute(j, j.data_id("global_position"), VECTOR, False, True) for j in joints),
        *(Attribute(b, b.data_id("global_position"), VECTOR, False, False) for b in bodies),
        *(Attribute(j, j.data_id("local_rotation"), ROTATION, True, False) for j in free_joints),
        *(
            Attribute(p, p.data_id("fulcrum_state", "FulcrumPoint"), INTEGER, True, False)
            for p in points
        ),
    ]
    return [attribute for attribute in attributes if attribute.data_id is not None]
