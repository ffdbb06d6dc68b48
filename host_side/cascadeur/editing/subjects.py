"""What an edit can alter: a whole character, whose solver ties it together, or one object."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import csc
import numpy as np
from numpy.typing import NDArray

from ..faults import Refusal
from ..rig.character import Character, Node, find_character, members, rig_infos
from ..rig.names import FINGERS, part_named
from ..tabs import Tab

VECTOR, ROTATION, WHOLE = 3, 9, 1
"""A channel's kind is also its width. A rotation is kept as a matrix: one call, and no sign."""

_TOLERANCES = {VECTOR: 0.01, ROTATION: 4e-4, WHOLE: 0.0}
_PLAIN_TOLERANCE = 1e-4
_FINGER = re.compile("|".join(FINGERS))


class Channel(NamedTuple):
    node: Node
    data_id: Any
    kind: int
    is_source: bool
    """Whether it is authored. The app works out the others from those."""
    every_frame: bool
    """Whether it is watched between keys as well, where Undo has been seen to leave it stale."""


@dataclass(eq=False)
class Subject:
    key: str
    channels: list[Channel]
    track_ids: dict[str, Any]
    track_of: dict[Node, str | None]
    character: Character | None = None

    @cached_property
    def columns(self) -> list[slice]:
        ends = np.cumsum([channel.kind for channel in self.channels]).tolist()
        return [slice(end - c.kind, end) for c, end in zip(self.channels, ends, strict=True)]

    @cached_property
    def tolerances(self) -> NDArray[np.float64]:
        """By column. Undo regenerates a solver's output, which then differs a little."""
        exact = self.character is None
        each = [_PLAIN_TOLERANCE if exact else _TOLERANCES[c.kind] for c in self.channels]
        return np.repeat(each, [channel.kind for channel in self.channels])

    @cached_property
    def is_source(self) -> NDArray[np.bool_]:
        """By column."""
        each = np.array([channel.is_source for channel in self.channels], bool)
        return np.repeat(each, [channel.kind for channel in self.channels])

    @cached_property
    def layout(self) -> str:
        """Differs once channels or tracks have been added, removed or rearranged."""
        parts = [f"{c.data_id.to_string()} {self.track_of[c.node]}" for c in self.channels]
        return hashlib.sha256(" ".join([*parts, *sorted(self.track_ids)]).encode()).hexdigest()[:16]

    def column_of(self, data_id: Any) -> slice:
        return self._columns_by_id[data_id]

    @cached_property
    def _columns_by_id(self) -> dict[Any, slice]:
        return {c.data_id: columns for c, columns in zip(self.channels, self.columns, strict=True)}


def character_subject(character: Character) -> Subject:
    if "channels" not in character.derived:
        character.derived["channels"] = _character_channels(character)
    channels: list[Channel] = character.derived["channels"]
    track_ids, homes = {}, {}
    for track_id, layer in character.scene.layers_viewer().layers_map().items():
        if own := character.owned.intersection(layer.obj_ids):
            track_ids[key := track_id.to_string()] = track_id
            homes.update(dict.fromkeys(own, key))
    track_of = {channel.node: homes.get(channel.node.id) for channel in channels}
    return Subject(character.key, channels, track_ids, track_of, character)


def object_subject(scene: Any, object_id: Any) -> Subject:
    """For an object that no character owns; `subjects_of` finds that out."""
    node = Node(scene, object_id)
    channels = [
        Channel(node, data_id, ROTATION if "rotation" in name else VECTOR, "local" in name, False)
        for name in (
            *("local_position", "local_rotation", "local_scale"),
            *("global_position", "global_rotation"),
        )
        if (data_id := node.channel(name)) is not None
    ]
    track_id = scene.layers_viewer().layer_id_by_obj_id_or_null(object_id)
    track_ids = {} if track_id.is_null() else {track_id.to_string(): track_id}
    return Subject(node.key, channels, track_ids, {node: next(iter(track_ids), None)})


def subjects_of(tab: Tab, object_ids: Iterable[Any]) -> list[Subject]:
    """The characters that own any of these objects, and then the other objects, in order."""
    loose = list(dict.fromkeys(object_ids))
    subjects = []
    for key, info in rig_infos(tab.scene).items():
        if not (owned := members(tab.scene, info)[1]).isdisjoint(loose):
            subjects.append(character_subject(find_character(tab, key)))
            loose = [object_id for object_id in loose if object_id not in owned]
    return subjects + [object_subject(tab.scene, object_id) for object_id in loose]


def find_subject(tab: Tab, key: str, layout: str) -> Subject:
    """A subject of an earlier capture, if it is still built the same way."""
    subject = None
    if key in rig_infos(tab.scene):
        subject = character_subject(find_character(tab, key))
    elif (object_id := csc.model.ObjectId(key)) in tab.scene.model_viewer().get_objects():
        subject = object_subject(tab.scene, object_id)
    if subject is None or subject.layout != layout:
        raise structure_changed()
    return subject


def structure_changed() -> Refusal:
    return Refusal(
        "SNAPSHOT_STRUCTURE_CHANGED",
        "Objects or tracks that the snapshot covers have been added, removed or rearranged. "
        "Put them back in Cascadeur, or set the poses anew.",
    )


def _character_channels(character: Character) -> list[Channel]:
    # The rig leaves alone the rotation of a joint that has no Point, such as a finger.
    boxed = {binding["joint"]: binding["main_point"] for binding in character.bindings}
    free = [
        joint
        for key, joint in character.joints.items()
        if not boxed.get(key) and (key in boxed or _FINGER.match(part_named(joint.name) or ""))
    ]
    points, joints = character.points.values(), character.joints.values()
    owner_of = character.scene.behaviour_viewer().get_behaviour_owner
    bodies = [Node(character.scene, owner_of(body)) for body in character.behaviours("RigidBody")]
    bodies.sort(key=lambda body: body.key)
    channels = [
        *(Channel(p, p.channel("global_position"), VECTOR, True, True) for p in points),
        *(Channel(j, j.channel("global_position"), VECTOR, False, True) for j in joints),
        *(Channel(b, b.channel("global_position"), VECTOR, False, False) for b in bodies),
        *(Channel(j, j.channel("local_rotation"), ROTATION, True, False) for j in free),
        *(
            Channel(p, p.channel("fulcrum_state", "FulcrumPoint"), WHOLE, True, False)
            for p in points
        ),
    ]
    return [channel for channel in channels if channel.data_id is not None]
