"""What attributes a layer has, and the calls that add or swap them."""

import re
from typing import Any

from ..model import schema
from ..model.nodes import Node, under
from ..model.scene import Scene
from ..model.schema import Attr
from ..registry import edit, native

_UNLISTED = {*schema.attributes("element"), "motionBlurFilter", "on", "out", "polyMesh"}
_UNLISTED -= {"frozen", "hidden", "id"}
_GENERATOR_FAMILIES = {
    "basicLine": {"lineGenerator"},
    "basicShape": {"primitive"},
    "duplicator": {"distribution", "connectDistribution"},
    "gradientShader": {"gradientOperator"},
    "renderQueueItem": {"renderFormat", "renderFormatWithAudio"},
    "stringGenerator": {"textEngine"},
}
_PERCENTAGES = ("opacity", "alpha", "shapeOpacity")


def _attr(scene: Scene, layer: str, path: str) -> Attr | None:
    found = scene.locate(layer, path)
    return found[2] if found else None


def _listed(node: Node, table: dict[str, Attr], prefix: str) -> list[str]:
    paths = []
    for name in table:
        if name not in _UNLISTED:
            paths.append(prefix + name)
            if part := node.parts.get(prefix + name):
                paths += _listed(node, schema.own_attributes(part.type), f"{prefix}{name}.")
    return paths


@native
def get_attributes(scene: Scene, layer: str) -> list[str]:
    if layer in scene.parts:
        return [n for n in schema.own_attributes(layer.rpartition("#")[0]) if n not in _UNLISTED]
    node = scene.nodes.get(layer)
    return _listed(node, schema.attributes(node.type), "") if node else []


@native
def has_attribute(scene: Scene, layer: str, path: str) -> bool:
    if layer in scene.keys:
        return path in schema.own_attributes("keyframe")
    return path != "uuid" and scene.locate(layer, path) is not None


@native
def get_attr_type(scene: Scene, layer: str, path: str) -> str:
    attr = _attr(scene, layer, path)
    return attr.type if attr else ""


@native
def get_attr_children(scene: Scene, layer: str, path: str) -> list[str]:
    attr = _attr(scene, layer, path)
    if attr and attr.item:
        return [f"{path}.{index}" for index in range(get_array_count(scene, layer, path))]
    return [f"{path}.{name}" for name in attr.children] if attr else []


@native
def get_attr_parent(scene: Scene, layer: str, path: str) -> str:
    return path.rpartition(".")[0] if _attr(scene, layer, path) else ""


def _definition(name: str, attr: Attr) -> dict[str, Any]:
    limits = {"hardMin": attr.low, "hardMax": attr.high}
    limits = {limit: value for limit, value in limits.items() if value is not None}
    return {
        "attrId": name,
        "type": attr.type,
        "prefix": "%" if name in _PERCENTAGES else "",
        "placeholder": "",
        "isArray": attr.item is not None,
        "isCompound": bool(attr.children),
        "isDynamic": attr.type == "dynamic",
        "default": attr.default,
        "isAttrReadOnly": attr.read_only,
        "allowsConstrainProportions": False,
        "multiline": attr.type == "richText",
        "numericInfo": {**limits, "step": 1, "isBound": bool(limits)},
        "enumValues": list(attr.labels),
        "children": [_definition(*child) for child in attr.children.items()],
    }


@native
def get_attribute_definition(scene: Scene, layer: str, path: str) -> Any:
    attr = _attr(scene, layer, path)
    return _definition(path.rpartition(".")[2], attr) if attr else None


@native
def get_effective_attribute_definition(scene: Scene, layer: str, path: str) -> Any:
    return get_attribute_definition(scene, layer, path)


@native
def get_dropdown_nice_name(scene: Scene, layer: str, path: str, value: float) -> str:
    attr = _attr(scene, layer, path)
    return attr.labels.get(int(value), "") if attr else ""


@native
def get_custom_attribute_name(scene: Scene, layer: str, path: str) -> str:
    found = scene.locate(layer, path)
    return found[0].attribute_names.get(found[1], "") if found else ""


@native
def has_custom_attribute_name(scene: Scene, layer: str, path: str) -> bool:
    return bool(get_custom_attribute_name(scene, layer, path))


@native
def get_attribute_nice_name(scene: Scene, layer: str, path: str) -> str:
    standard = schema.label(path.rpartition(".")[2]) if _attr(scene, layer, path) else ""
    return get_custom_attribute_name(scene, layer, path) or standard


@edit
def rename_attribute(scene: Scene, layer: str, path: str, name: str) -> None:
    if found := scene.locate(layer, path):
        found[0].attribute_names[found[1]] = name


@native
def get_generators(scene: Scene, layer: str) -> list[str]:
    return ["generator"] if get_current_generator(scene, layer, "generator") else []


@native
def get_current_generator(scene: Scene, layer: str, slot: str) -> str:
    part = scene.nodes[layer].parts.get(slot) if layer in scene.nodes else None
    return part.id if part else ""


@native
def get_current_generator_type(scene: Scene, layer: str, slot: str) -> str:
    return get_current_generator(scene, layer, slot).rpartition("#")[0]


@edit
def set_generator(scene: Scene, layer: str, slot: str, kind: str) -> None:
    node = scene.nodes.get(layer)
    if not (node and slot == "generator" and schema.is_generator(kind)):
        return
    if _GENERATOR_FAMILIES.get(node.type, set()).intersection(schema.supertypes(kind)):
        scene.set_part(node, slot, kind)
        if node.type == "renderQueueItem":
            scene.switches.last_render_format = kind


def _set_paint(scene: Scene, layer: str, slot: str, kind: str, wanted: bool) -> None:
    node = scene.nodes.get(layer)
    if node and node.is_a("shape") and (slot in node.parts) != wanted:
        scene.set_part(node, slot, kind if wanted else None)


@edit
def set_fill(scene: Scene, layer: str, wanted: bool) -> None:
    _set_paint(scene, layer, "material", "colorMaterial", wanted)


@edit
def set_stroke(scene: Scene, layer: str, wanted: bool) -> None:
    _set_paint(scene, layer, "stroke", "strokeMaterial", wanted)


@native
def has_fill(scene: Scene, layer: str) -> bool:
    return bool(get_current_generator(scene, layer, "material"))


@native
def has_stroke(scene: Scene, layer: str) -> bool:
    return bool(get_current_generator(scene, layer, "stroke"))


@native
def get_array_count(scene: Scene, layer: str, path: str) -> int:
    found = scene.locate(layer, path)
    return len(found[0].slots.get(found[1], [])) if found else 0


def _add_slot(scene: Scene, layer: str, path: str, kind: str) -> int:
    found = scene.locate(layer, path)
    if not (found and found[2].item):
        return -1
    slots = found[0].slots.setdefault(found[1], [])
    slots.append(kind)
    return len(slots) - 1


@edit
def add_array_index(scene: Scene, layer: str, path: str) -> int:
    return _add_slot(scene, layer, path, "")


@edit
def add_dynamic(scene: Scene, layer: str, path: str, kind: str) -> None:
    known = kind in schema.NUMBERS or kind in schema.CHANNELS or kind == "string"
    if known and get_attr_type(scene, layer, path) == "dynamic":
        _add_slot(scene, layer, path, kind)


@edit
def remove_array_index(scene: Scene, layer: str, path: str, index: int | None = None) -> None:
    """Later entries move down, with their values, keys and connections."""
    found = scene.locate(layer, path if index is None else f"{path}.{index}")
    array, _, number = found[1].rpartition(".") if found else ("", "", "")
    if not (found and number.isdecimal()):
        return
    node = found[0]
    scene.forget(node, found[1])
    del node.slots[array][int(number)]

    def lower(entry: re.Match[str]) -> str:
        return f"{array}.{int(entry[1]) - (int(entry[1]) > int(number))}"

    def moved(old: str) -> str:
        return re.sub(rf"^{re.escape(array)}\.(\d+)", lower, old) if under(old, array) else old

    for old, (source, _) in node.inputs.items():
        del scene.outputs[source][node.id, old]
    for field in ("values", "keys", "inputs", "expressions", "attribute_names"):
        setattr(node, field, {moved(old): held for old, held in getattr(node, field).items()})
    scene.index(node)
    for (target, target_path), old in scene.outputs.get(node.id, {}).items():
        scene.nodes[target].inputs[target_path] = (node.id, moved(old))
        scene.outputs[node.id][target, target_path] = moved(old)
