"""Keyframes. Only single numbers and paths can be keyed, and a missing key is never an error."""

import math
from collections.abc import Iterator
from typing import Any, TypeVar

import msgspec

from ..errors import NativeError
from ..model import edits, key_data, path_objects
from ..model.curves import EASINGS
from ..model.nodes import BEZIER, LINEAR, STEP, Key
from ..model.scene import Scene
from ..model.schema import NUMBERS, PATH
from ..registry import edit, native

_VELOCITY = ("leftSpeed", "rightSpeed", "leftInfluence", "rightInfluence")
Handle = tuple[float, float]


class AtFrame(msgspec.Struct, rename="camel"):
    frame: float


class KeyChange(AtFrame):
    new_frame: float | None = None
    new_value: float | None = None
    type: int | None = None


class TangentChange(AtFrame):
    angle: float = 0
    weight: float = 5
    in_handle: bool = False
    out_handle: bool = False
    angle_locked: bool | None = None
    weight_locked: bool | None = None
    x_value: float | None = None
    y_value: float | None = None


class Velocity(AtFrame, omit_defaults=True):
    left_speed: float | None = None
    right_speed: float | None = None
    left_influence: float | None = None
    right_influence: float | None = None


Change = TypeVar("Change", bound=AtFrame)


def _keys(scene: Scene, layer: str, path: str) -> list[Key]:
    found = scene.locate(layer, path)
    curve = found[0].curves.get(found[1]) if found else None
    return curve.keys if curve else []


def _key(scene: Scene, layer: str, path: str, frame: float) -> Key | None:
    found = scene.locate(layer, path)
    return edits.key_at(found[0], found[1], frame) if found else None


def key_attribute(scene: Scene, key_id: str, path: str) -> Any:
    key = scene.keys[key_id][1]
    if path == "data":
        return key_data.data_of(key) if scene.switches.key_data else None
    return key.frame if path in ("frame", "timeOffset") else None


def set_key_data(scene: Scene, key_id: str, given: object) -> None:
    curve, key = scene.keys[key_id]
    try:
        key_data.fill(key, given, holds_path=curve.type == "animationPath")
    except msgspec.ValidationError as error:
        raise NativeError(f"Bad key data: {error}") from error
    scene.app.emit("onAttrChanged", curve.id, "out")


def _crash_on_path(scene: Scene, layer: str, path: str) -> None:
    if path == "path" and layer in scene.nodes and scene.nodes[layer].type == "editableShape":
        scene.app.crash_soon()


@edit
def keyframe(scene: Scene, layer: str, frame: float, values: dict[str, Any]) -> str:
    made = ""
    for name, value in values.items():
        _crash_on_path(scene, layer, name)
        found = scene.locate(layer, name)
        if found is None or edits.lock_stops(scene, *found[:2]):
            continue
        node, leaf, attr = found
        held: Any = path_objects.checked(value) if attr.type == PATH else None
        if attr.type in NUMBERS and isinstance(value, int | float):
            held = float(attr.fit(value))
        taken = node.driving_input(leaf) or (leaf == "on" and node.visibility_ids)
        if held is not None and attr.keyable and not attr.read_only and not taken:
            made = edits.put_key(scene, node, leaf, int(frame), held).id
    return made


@edit
def resync_path_keyframes(scene: Scene, layer: str, path: str) -> None:
    _crash_on_path(scene, layer, path)


def _move(scene: Scene, key: Key, frame: int) -> None:
    """Its id goes stale."""
    curve, _ = scene.keys[key.id]
    displaced = curve.owner and edits.key_at(curve.owner, curve.place, frame)
    if displaced is key or (displaced and not scene.switches.moved_key_replaces):
        return
    if displaced:
        edits.take_key(scene, displaced)
    edits.take_key(scene, key)
    key.frame = frame
    edits.insert_key(scene, curve, key)


@edit
def delete_keyframe(scene: Scene, layer: str, path: str, frame: float) -> None:
    if key := _key(scene, layer, path, frame):
        edits.delete_key(scene, key)


@edit
def delete_animation(scene: Scene, layer: str, path: str) -> None:
    found = scene.locate(layer, path)
    if found and found[1] in found[0].curves:
        edits.delete_keys(scene, found[0], found[1])


def _existing(scene: Scene, layer: str, changes: dict[str, Change]) -> Iterator[tuple[Key, Change]]:
    for path, change in changes.items():
        if key := _key(scene, layer, path, change.frame):
            yield key, change
            scene.app.emit("onAttrChanged", scene.keys[key.id][0].id, "out")


@edit
def modify_keyframe(scene: Scene, layer: str, changes: dict[str, KeyChange]) -> None:
    for key, change in _existing(scene, layer, changes):
        if change.new_value is not None and isinstance(key.value, float):
            key.value = change.new_value
        if change.type is not None and change.type in (BEZIER, LINEAR, STEP):
            key.interpolation = change.type
        if change.new_frame is not None:
            _move(scene, key, int(change.new_frame))


def _opposite(moved: Handle, other: Handle | None, key: Key) -> Handle | None:
    """Where a key's locks leave its other handle."""
    length, keeps_length = math.hypot(*moved), other and not key.settings.get("weightLocked")
    if not key.settings.get("locked") or (keeps_length and not length):
        return other
    share = math.hypot(*other) / length if other and keeps_length else 1
    return -moved[0] * share, -moved[1] * share


@edit
def modify_keyframe_tangent(scene: Scene, layer: str, changes: dict[str, TangentChange]) -> None:
    """Handles start locked, and moving both at once locks them whatever is asked."""
    for key, change in _existing(scene, layer, changes):
        both, is_first = change.in_handle == change.out_handle, not (key.left or key.right)
        for lock, asked in (
            ("locked", change.angle_locked),
            ("weightLocked", change.weight_locked),
        ):
            if both or asked or (asked is None and is_first):
                key.settings[lock] = True
            elif asked is not None:
                key.settings.pop(lock, None)
        inward = change.in_handle and not both
        angle, reach = math.radians(change.angle), -change.weight if inward else change.weight
        moved = (reach * math.cos(angle), reach * math.sin(angle))
        if change.x_value is not None and change.y_value is not None:
            height = key.value if isinstance(key.value, float) else 0
            moved = (change.x_value - key.frame, change.y_value - height)
            inward = inward or (both and moved[0] < 0)
        if inward:
            key.left, key.right = moved, _opposite(moved, key.right, key)
        else:
            key.right, key.left = moved, _opposite(moved, key.left, key)
        key.interpolation = BEZIER


@edit
def set_keyframe_velocity(scene: Scene, layer: str, changes: dict[str, Velocity]) -> None:
    for key, change in _existing(scene, layer, changes):
        key.settings |= {n: v for n, v in msgspec.to_builtins(change).items() if n in _VELOCITY}


@edit
def clear_keyframe_velocity(scene: Scene, layer: str, changes: dict[str, AtFrame]) -> None:
    for key, _ in _existing(scene, layer, changes):
        key.settings = {name: v for name, v in key.settings.items() if name not in _VELOCITY}


@edit
def magic_easing(
    scene: Scene, layer: str, path: str, frame: float, name: str, formula: str | None = None
) -> None:
    """Any fifth argument makes the easing Custom."""
    for key, _ in _existing(scene, layer, {path: AtFrame(frame)} if name in EASINGS else {}):
        key.settings.pop("easing", None)
        key.easing = "Custom" if formula is not None else "" if name == "None" else name
        key.formula = formula or ""


@native
def get_magic_easing(scene: Scene, layer: str, path: str, frame: float) -> dict[str, str] | None:
    key = _key(scene, layer, path, frame)
    return {"easingName": key.easing, "expression": key.formula} if key and key.easing else None


@native
def get_keyframe_times(scene: Scene, layer: str, path: str) -> list[float]:
    return [key.frame for key in _keys(scene, layer, path)]


@native
def get_keyframe_ids_for_attribute(scene: Scene, layer: str, path: str) -> list[str]:
    return [key.id for key in _keys(scene, layer, path)]


@native
def get_animated_attributes(scene: Scene, layer: str) -> list[str]:
    holders = scene.every[layer].with_parts() if layer in scene.every else ()
    return [prefix + leaf for prefix, node in holders for leaf in node.curves]


@native
def is_animated_attribute(scene: Scene, layer: str, path: str) -> bool:
    found = scene.locate(layer, path)
    return bool(found and scene.keyed_leaves(*found))
