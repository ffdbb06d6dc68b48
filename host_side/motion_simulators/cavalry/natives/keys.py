"""Keyframes. Only single numbers can be keyed, and a missing key is never an error."""

import math
from collections.abc import Iterator
from typing import Any, TypeVar

import msgspec

from ..errors import NativeError
from ..model import edits
from ..model.curves import EASINGS
from ..model.nodes import BEZIER, LINEAR, STEP, Key, Vector
from ..model.scene import Scene
from ..model.schema import NUMBERS
from ..registry import edit, native


class KeyChange(msgspec.Struct, rename="camel"):
    frame: float
    new_frame: float | None = None
    new_value: float | None = None
    type: int | None = None


class TangentChange(msgspec.Struct, rename="camel"):
    frame: float
    angle: float = 0
    weight: float = 5
    in_handle: bool | None = None
    out_handle: bool | None = None
    x_value: float | None = None
    y_value: float | None = None


Change = TypeVar("Change", KeyChange, TangentChange)


class KeyData(msgspec.Struct, rename="camel"):
    num_value: float
    interpolation: int = LINEAR
    easing: int = 0
    expr_easing: str = ""
    left_bez: Vector | None = None
    right_bez: Vector | None = None


def _keys(scene: Scene, layer: str, path: str) -> list[Key]:
    found = scene.locate(layer, path)
    return found[0].keys.get(found[1], []) if found else []


def _key(scene: Scene, layer: str, path: str, frame: float) -> Key | None:
    found = scene.locate(layer, path)
    return edits.key_at(found[0], found[1], int(frame)) if found else None


def key_attribute(scene: Scene, key_id: str, path: str) -> Any:
    key = scene.keys[key_id][2]
    if path != "data" or not scene.switches.key_data:
        return key.frame if path == "frame" else None
    data: dict[str, Any] = {"numValue": key.value}
    if key.interpolation != LINEAR:
        data["interpolation"] = key.interpolation
    if key.easing:
        data["easing"] = EASINGS[key.easing]
    if key.formula:
        data["exprEasing"] = key.formula
    for name, handle in (("leftBez", key.left), ("rightBez", key.right)):
        if handle:
            data[name] = {"x": handle[0], "y": handle[1]}
    return data


def set_key_data(scene: Scene, key_id: str, given: object) -> None:
    try:
        data = msgspec.convert(given, KeyData)
    except msgspec.ValidationError as error:
        raise NativeError(f"Bad key data: {error}") from error
    key = scene.keys[key_id][2]
    key.value, key.interpolation, key.formula = data.num_value, data.interpolation, data.expr_easing
    key.easing = next((name for name in EASINGS if EASINGS[name] == data.easing != 0), "")
    key.left, key.right = ((h.x, h.y) if h else None for h in (data.left_bez, data.right_bez))


@edit
def keyframe(scene: Scene, layer: str, frame: float, values: dict[str, Any]) -> str:
    made = ""
    for name, value in values.items():
        found = scene.locate(layer, name)
        if found is None:
            continue
        node, leaf, attr = found
        if leaf == "inputPath":
            scene.app.crash_soon()
        keyable = attr.type in NUMBERS and attr.keyable and not attr.read_only
        if keyable and isinstance(value, int | float) and not node.driving_input(leaf):
            made = edits.put_key(scene, node, leaf, int(frame), float(attr.fit(value))).id
            scene.app.emit("onAttrChanged", node.id, leaf)
    return made


@edit
def resync_path_keyframes(scene: Scene, layer: str, path: str) -> None:
    if path == "inputPath" and scene.locate(layer, path):
        scene.app.crash_soon()


def _remove(scene: Scene, key: Key) -> None:
    node, leaf, _ = scene.keys[key.id]
    keys = node.keys[leaf]
    if len(keys) == 1:
        edits.delete_keys(scene, node, leaf)
    else:
        del keys[edits.key_index(keys, key.frame)], scene.keys[key.id]
    scene.app.emit("onLayerRemoved", key.id)


def _move(scene: Scene, key: Key, frame: int) -> None:
    """It replaces a key that is at `frame` already."""
    node, leaf, _ = scene.keys[key.id]
    displaced = edits.key_at(node, leaf, frame)
    if displaced and displaced is not key:
        _remove(scene, displaced)
    keys = node.keys[leaf]
    del keys[edits.key_index(keys, key.frame)]
    key.frame = frame
    keys.insert(edits.key_index(keys, frame), key)


@edit
def delete_keyframe(scene: Scene, layer: str, path: str, frame: float) -> None:
    if key := _key(scene, layer, path, frame):
        _remove(scene, key)


@edit
def delete_animation(scene: Scene, layer: str, path: str) -> None:
    found = scene.locate(layer, path)
    if found and found[1] in found[0].keys:
        edits.delete_keys(scene, found[0], found[1])


def _existing(scene: Scene, layer: str, changes: dict[str, Change]) -> Iterator[tuple[Key, Change]]:
    for path, change in changes.items():
        if key := _key(scene, layer, path, change.frame):
            yield key, change


@edit
def modify_keyframe(scene: Scene, layer: str, changes: dict[str, KeyChange]) -> None:
    for key, change in _existing(scene, layer, changes):
        if change.new_value is not None:
            key.value = change.new_value
        if change.type is not None and change.type in (BEZIER, LINEAR, STEP):
            key.interpolation = change.type
        if change.new_frame is not None:
            _move(scene, key, int(change.new_frame))


@edit
def modify_keyframe_tangent(scene: Scene, layer: str, changes: dict[str, TangentChange]) -> None:
    for key, change in _existing(scene, layer, changes):
        angle = math.radians(change.angle)
        right = (change.weight * math.cos(angle), change.weight * math.sin(angle))
        left = (-right[0], -right[1])
        if change.x_value is not None and change.y_value is not None:
            left = right = (change.x_value - key.frame, change.y_value - key.value)
        both = change.in_handle is None and change.out_handle is None
        if both or change.in_handle:
            key.left = left
        if both or change.out_handle:
            key.right = right
        key.interpolation = BEZIER


@edit
def magic_easing(
    scene: Scene, layer: str, path: str, frame: float, name: str, formula: str = ""
) -> None:
    key = _key(scene, layer, path, frame)
    if key and name in EASINGS:
        key.easing = "" if name == "None" else name
        key.formula = formula if name == "Custom" else ""


@native
def get_magic_easing(scene: Scene, layer: str, path: str, frame: float) -> dict[str, str]:
    key = _key(scene, layer, path, frame)
    if key is None:
        raise NativeError(f"There is no key at frame {frame:g}")
    return {"easingName": key.easing or "None", "expression": key.formula}


@native
def get_keyframe_times(scene: Scene, layer: str, path: str) -> list[int]:
    return [key.frame for key in _keys(scene, layer, path)]


@native
def get_keyframe_ids_for_attribute(scene: Scene, layer: str, path: str) -> list[str]:
    return [key.id for key in _keys(scene, layer, path)]


@native
def get_animated_attributes(scene: Scene, layer: str) -> list[str]:
    return list(scene.nodes[layer].keys) if layer in scene.nodes else []


@native
def is_animated_attribute(scene: Scene, layer: str, path: str) -> bool:
    found = scene.locate(layer, path)
    return bool(found and scene.keyed_leaves(found[0], found[1]))
