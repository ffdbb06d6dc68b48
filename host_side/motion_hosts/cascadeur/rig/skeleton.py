"""A character's joints, tracks, rig objects, bindings and constraints, a page at a time."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..nodes import parent_of
from ..replies import note_omitted, size, take_fitting
from ..tracks import Track
from ..values import plain
from .character import Character

_PARTS = ("joints", "tracks", "rig_objects", "bindings", "constraints")
_CONSTRAINTS = ("AngleConstraints", "ConnectionPointTwoBody", "AttractionPoint")
_SECTIONS_PER_ITEM = 16
_KEYS_PER_ITEM = 500

Item = dict[str, Any]


def skeleton_page(
    character: Character, parts: list[str] | None, with_sections: bool, offset: int, room: int
) -> Item:
    makers = [
        (part, make)
        for part in _PARTS
        if parts is None or part in parts
        for make in _makers(character, part, with_sections)
    ]
    page: Item = {part: {} if part == "tracks" else [] for part in _PARTS}
    items = take_fitting(((part, make()) for part, make in makers[offset:]), room - size(page))
    for part, item in items:
        if part != "tracks":
            page[part].append(item)
        elif (earlier := page[part].setdefault(item.pop("id"), item)) is not item:
            earlier["keys"] += item["keys"]
            earlier.get("sections", {}).update(item.get("sections", {}))
    end = offset + len(items)
    page["next_offset"] = end if end < len(makers) else None
    for part in dict.fromkeys(part for part, _ in makers[end:]):
        note_omitted(page, part, f"Call again with offset {end}.")
    return page


def _makers(character: Character, part: str, with_sections: bool) -> list[Callable[[], Item]]:
    scene = character.scene
    if part == "bindings":
        return [binding.copy for binding in character.bindings]
    if part == "constraints":
        found = (own for kind in _CONSTRAINTS for own in character.behaviours(kind))
        return [partial(_constraint, scene, own) for own in sorted(found, key=plain)]
    if part == "tracks":
        step = _SECTIONS_PER_ITEM if with_sections else _KEYS_PER_ITEM
        return [
            partial(_track, character, track, track.starts[first : first + step], with_sections)
            for track in sorted(character.tracks(), key=lambda track: track.key)
            for first in range(0, len(track.starts), step)
        ]
    object_ids = character.joint_ids if part == "joints" else character.owned - character.joint_ids
    return [partial(_object, scene, object_id) for object_id in sorted(object_ids, key=plain)]


def _object(scene: Any, object_id: Any) -> Item:
    model, viewer = scene.model_viewer(), scene.behaviour_viewer()
    return {
        "id": object_id.to_string(),
        "name": model.get_object_name(object_id),
        "type": model.get_object_type_name(object_id),
        "parent_id": plain(parent_of(viewer, object_id)),
        "behaviours": sorted(map(viewer.get_behaviour_name, viewer.get_behaviours(object_id))),
    }


def _track(character: Character, track: Track, starts: list[int], with_sections: bool) -> Item:
    """A stretch of a track. A long one goes on over several pages."""
    members = set(track.layer.obj_ids)
    item = {
        "id": track.key,
        "name": track.name,
        "objects": sorted(plain(members)),
        "locked": bool(track.layer.is_locked),
        "keys": [start for start in starts if track.is_key(start)],
        "contains_outside_character": not members <= character.owned,
    }
    return item | ({"sections": track.describe_sections(starts)} if with_sections else {})


def _constraint(scene: Any, behaviour: Any) -> Item:
    viewer, data = scene.behaviour_viewer(), scene.data_viewer()
    stores = {
        "DataType": (viewer.get_behaviour_data, data.has_data, data.get_data, data.get_data_value),
        "SettingType": (
            *(viewer.get_behaviour_setting, data.has_setting),
            *(data.get_setting, data.get_setting_value),
        ),
    }
    properties: Item = {}
    for name in viewer.get_behaviour_property_names(behaviour):
        kind = viewer.get_property_type(behaviour, name).name
        if kind == "BehaviourType":
            other = viewer.get_behaviour_reference(behaviour, name)
            owner = None if other.is_null() else viewer.get_behaviour_owner(other)
            properties[name] = {"behaviour_id": plain(other), "object_id": plain(owner)}
        elif kind in stores:
            id_of, exists, describe, read = stores[kind]
            key = id_of(behaviour, name)
            properties[name] = own = {"id": plain(key), "stored": bool(exists(key))}
            if own["stored"]:
                own["mode"] = (mode := describe(key).mode).name
                if int(mode) == 0:
                    own["value"] = plain(read(key))
    return {
        "id": behaviour.to_string(),
        "type": viewer.get_behaviour_name(behaviour),
        "owner_id": viewer.get_behaviour_owner(behaviour).to_string(),
        "properties": properties,
    }
