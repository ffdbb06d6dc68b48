"""`get` and `set`, with the ways in which they fail without a word."""

import re
from typing import Any

from ..errors import NativeError
from ..model import edits, path_objects, rich_text, schema, sheets
from ..model.moment import Moment
from ..model.nodes import Node
from ..model.scene import Scene, below
from ..model.schema import CHANNELS, NUMBERS, PATH, TEXTS, Attr
from ..registry import edit, native
from .fonts import font_exists
from .keys import key_attribute, set_key_data
from .timing import place_marker

_HEX = re.compile(r"#?((?:[0-9a-f]{2}){3,4})", re.IGNORECASE)
_COLOUR_ALIASES = ("fill.color", "fontColor")
_PLAYBACK = {"startFrame": ("playbackStart", max), "endFrame": ("playbackEnd", min)}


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
    if node.type == "spreadsheet" and path in ("rowCount", "columnCount"):
        return sheets.size(scene, node)[path]
    if node.type == "textShape" and path == "fontScale":
        from ..drawing.text import lay_out, setting_of

        return lay_out(setting_of(Moment.now(scene, node), node)).scale
    if node.type == "compositionReference" and path == "length" and "composition" in node.inputs:
        inner = scene.every[node.inputs["composition"][0]]
        return scene.stored(inner, "endFrame") - scene.stored(inner, "startFrame") + 1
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
    return rich_text.with_runs(node, path, value) if attr.type == "richText" else value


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


def _set_comp_end(scene: Scene, comp: Node, path: str, frame: int) -> None:
    """The playback range stays inside the comp's, and an end that they share moves as one."""
    old, (playback, inward) = scene.stored(comp, path), _PLAYBACK[path]
    held = scene.stored(comp, playback)
    scene.put(comp, playback, frame if held == old else inward(held, frame))
    if path == "endFrame" and frame > old and scene.switches.out_frames_follow_comp:
        for layer in scene.descendants(comp):
            layer.out_frame = frame if layer.out_frame == old else layer.out_frame


def _hold(scene: Scene, node: Node, path: str, attr: Attr, value: Any) -> None:
    if path in node.curves:
        keyed = value if attr.type == PATH else float(value)
        edits.put_key(scene, node, path, int(Moment.now(scene, node).frame), keyed)
    else:
        scene.store(node, path, attr, value)


def _write_number(scene: Scene, node: Node, path: str, attr: Attr, value: float) -> None:
    one_sided = (attr.low is None) != (attr.high is None)
    unclamped = one_sided and not scene.switches.one_sided_limits_clamp
    value = (schema.plain(attr.type) if unclamped else attr).fit(value)
    if path == "cameraType" and value != scene.stored(node, path):
        # A new camera was recorded taking Freeform, and living.
        if value or path in node.values or scene.switches.new_camera_crashes:
            scene.app.crash_soon()
    elif node.type == "compNode" and path in _PLAYBACK:
        _set_comp_end(scene, node, path, int(value))
    elif node.type == "timeMarker" and path == "absTime":
        place_marker(scene, node, value)
    elif node.type == "timeMarker" and path == "relTime":
        first, last = (scene.stored(node.layer, end) for end in _PLAYBACK)
        place_marker(scene, node, first + value * (last - first))
    _hold(scene, node, path, attr, value)


def _write_text(scene: Scene, node: Node, path: str, attr: Attr, value: Any) -> None:
    runs = node.values.get(f"{path}.overrides") if scene.switches.string_keeps_runs else None
    if attr.type == "richText" and isinstance(value, dict):
        value, runs = value.get("text"), value.get("overrides")
    if isinstance(value, list | dict):
        raise NativeError(f"type must be string, but is {type(value).__name__}")
    if isinstance(value, str) and path == "niceName":
        node.name = value
    elif isinstance(value, str):
        scene.store(node, path, attr, value)
        rich_text.store_runs(node, path, value, runs)


def write(scene: Scene, node: Node, path: str, attr: Attr, value: Any) -> None:
    if attr.type in CHANNELS:
        for name, number in _channels(path, attr, value).items():
            if name in attr.children:
                write(scene, node, f"{path}.{name}", attr.children[name], number)
    elif attr.type in NUMBERS and isinstance(value, int | float):
        _write_number(scene, node, path, attr, value)
    elif attr.type in TEXTS:
        _write_text(scene, node, path, attr, value)
    elif attr.type == PATH and (checked := path_objects.checked(value)):
        _hold(scene, node, path, attr, checked)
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
        fixed = path == "uuid" or (node.type, path[:10]) == ("compNode", "frameRange")
        if not (fixed or attr.read_only or edits.lock_stops(scene, node, path)):
            write(scene, node, path, attr, value)
            scene.app.emit("onAttrChanged", node.id, path)


@edit
def reset_attribute(scene: Scene, layer: str, path: str) -> None:
    if found := scene.locate(layer, path):
        node, path, attr = found
        for leaf, _ in below(node, path, attr) if not attr.item else ():
            node.values.pop(leaf, None)
        node.values.pop(f"{path}.overrides", None)
        scene.app.emit("onAttrChanged", node.id, path)


@native
def is_attr_default(scene: Scene, layer: str, path: str) -> bool:
    found = scene.locate(layer, path)
    return bool(found and Moment.now(scene, found[0]).read(*found) == found[2].default)
