"""The hashes by which a pose file knows its scene. They follow cascadeur-mcp to the byte."""

import hashlib
import json
from contextlib import suppress
from typing import Any

from ..failures import Refusal
from ..values import plain

_GETTERS = {
    "ObjectType": "get_behaviour_object",
    "ObjectRangeType": "get_behaviour_objects_range",
    "BehaviourType": "get_behaviour_reference",
    "BehaviourRangeType": "get_behaviour_reference_range",
    "DataType": "get_behaviour_data",
    "DataRangeType": "get_behaviour_data_range",
    "SettingType": "get_behaviour_setting",
    "SettingRangeType": "get_behaviour_settings_range",
    "AssetType": "get_behaviour_asset",
    "AssetRangeType": "get_behaviour_asset_range",
    "StringType": "get_behaviour_string",
}


def digest(value: object) -> str:
    text = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()


def scene_digests(scene: Any) -> dict[str, str]:
    model, viewer, data = scene.model_viewer(), scene.behaviour_viewer(), scene.data_viewer()
    stores = (
        ("d", data.get_all_data_id, data.get_data, data.get_data_value),
        ("s", data.get_all_settings_id, data.get_setting, data.get_setting_value),
    )
    objects, static = {}, {}
    kinds: dict[tuple[str, str], str] = {}
    for object_id in model.get_objects():
        objects[object_id.to_string()] = {
            "name": model.get_object_name(object_id),
            "type": model.get_object_type_name(object_id),
            "behaviours": [
                _behaviour(viewer, own, kinds) for own in viewer.get_behaviours(object_id)
            ],
        }
        for prefix, ids_of, describe, read in stores:
            for key in ids_of(object_id):
                if int(describe(key).mode) != 1:
                    static[f"{prefix}:{key.to_string()}"] = plain(read(key))
    return {"static_sha256": digest(static), "objects_sha256": digest(objects)}


def _behaviour(viewer: Any, behaviour: Any, kinds: dict[tuple[str, str], str]) -> list[Any]:
    """`kinds` keeps the type of each property of each kind of behaviour."""
    title = viewer.get_behaviour_name(behaviour)
    properties: dict[str, Any] = {}
    for name in viewer.get_behaviour_property_names(behaviour):
        if not (kind := kinds.get((title, name))):
            kind = kinds[title, name] = viewer.get_property_type(behaviour, name).name
        if kind not in _GETTERS:
            raise Refusal("UNSUPPORTED_PROPERTY", f"Cannot read {name}, a property of type {kind}.")
        read = getattr(viewer, _GETTERS[kind])
        if kind == "StringType":
            value: Any = None
            with suppress(TypeError):  # That call has been seen to refuse its arguments.
                value = hashlib.sha256(read(behaviour, name).encode()).hexdigest()
        elif kind.endswith("RangeType"):
            value = [each.to_string() for each in read(behaviour, name)]
        else:
            value = read(behaviour, name).to_string()
        properties[name] = [kind, value]
    return [behaviour.to_string(), title, properties]
