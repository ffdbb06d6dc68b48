"""`get` and `set`, with the ways in which they fail without a word."""

import re
from typing import Any

from ..errors import NativeError
from ..model import edits
from ..model.moment import Moment
from ..model.nodes import Node
from ..model.scene import Scene
from ..model.schema import CHANNELS, NUMBERS, TEXTS, Attr
from ..registry import edit, native
from .fonts import font_exists
from .keys import key_attribute, set_key_data

_HEX = re.compile(r"#?((?:[0-9a-f]{2}){3,4})", re.IGNORECASE)
_COLOUR_ALIASES = ("fill.color", "fontColor")


def _not_found(scene: Scene, layer: str, path: str, reading: bool) -> None:
    text, mode = f"Attribute not found: {layer}.{path}", scene.switches.unknown_attribute
    if mode == "throw":
        raise NativeError(text)
    if reading and mode == "crash":
        scene.app.crash()
    if reading and mode == "logged":
        scene.app.log(text)


@native
def get(scene: Scene, layer: str, path: str) -> Any:
    if layer in scene.keys:
        return key_attribute(scene, layer, path)
    found = scene.locate(layer, path)
    if found is None:
        _not_found(scene, layer, path, reading=True)
        return None
    node, path, attr = found
    switches = scene.switches
    if path in ("uuid", "niceName"):
        return node.uuid if path == "uuid" else node.name
    if node.type == "compNode" and path == "time":
        return node.playhead
    if node.type == "compNode" and path == "frameRange":
        span = {"x": scene.stored(node, "startFrame"), "y": scene.stored(node, "endFrame")}
        return span if switches.comp_frame_range == "readable" else None
    if switches.driven_get == "null" and attr.type in NUMBERS and path in node.inputs:
        return None
    value = Moment.now(scene, node).read(node, path, attr)
    if path == "position" and switches.position_channels == 2:
        del value["z"]
    return {"text": value, "overrides": []} if attr.type == "richText" else value


def _channels(path: str, attr: Attr, value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        return value
    if attr.type == "color":
        digits = _HEX.fullmatch(value) if isinstance(value, str) else None
        return dict(zip("rgba", [*bytes.fromhex(digits[1]), 255], strict=False)) if digits else {}
    if isinstance(value, list):
        return dict(zip(attr.children, value, strict=False))
    if not isinstance(value, int | float):
        return {}
    return {"z": value} if path in ("rotation", "shapeRotation") else {"x": 0, "y": 0}


def _write(scene: Scene, node: Node, path: str, attr: Attr, value: Any) -> None:
    if attr.type in CHANNELS:
        for name, number in _channels(path, attr, value).items():
            if name in attr.children:
                _write(scene, node, f"{path}.{name}", attr.children[name], number)
    elif attr.type in NUMBERS and isinstance(value, int | float):
        if path == "cameraType" and value != scene.stored(node, path):
            scene.app.crash_soon()
        if path in node.keys:
            edits.put_key(scene, node, path, int(Moment.now(scene, node).frame), attr.fit(value))
        else:
            scene.store(node, path, attr, attr.fit(value))
    elif attr.type in TEXTS:
        if attr.type == "richText" and isinstance(value, dict):
            value = value.get("text")
        if isinstance(value, list | dict):
            raise NativeError(f"type must be string, but is {type(value).__name__}")
        if isinstance(value, str) and path == "niceName":
            node.name = value
        elif isinstance(value, str):
            scene.store(node, path, attr, value)
    elif attr.type == "font" and isinstance(value, dict):
        font = {field: str(value.get(field, "")) for field in ("font", "style")}
        kept = scene.switches.missing_font == "kept" or font_exists(*font.values())
        scene.store(node, path, attr, font if kept else attr.default)


@edit
def set_(scene: Scene, layer: str, values: dict[str, Any]) -> None:
    if layer in scene.keys and "data" in values:
        set_key_data(scene, layer, values["data"])
        return
    for name, value in values.items():
        aliased = scene.switches.colour_aliases and name in _COLOUR_ALIASES
        found = scene.locate(layer, "material.materialColor" if aliased else name)
        if found is None:
            _not_found(scene, layer, name, reading=False)
            continue
        node, path, attr = found
        if attr.read_only or path == "uuid" or (node.type, path[:10]) == ("compNode", "frameRange"):
            continue
        _write(scene, node, path, attr, value)
        scene.app.emit("onAttrChanged", node.id, path)


@edit
def reset_attribute(scene: Scene, layer: str, path: str) -> None:
    if found := scene.locate(layer, path):
        node, path, attr = found
        for leaf, _ in edits.leaves(path, attr):
            node.values.pop(leaf, None)
        scene.app.emit("onAttrChanged", node.id, path)


@native
def is_attr_default(scene: Scene, layer: str, path: str) -> bool:
    found = scene.locate(layer, path)
    return bool(found and Moment.now(scene, found[0]).read(*found) == found[2].default)
