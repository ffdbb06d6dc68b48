"""What attributes a layer has."""

from typing import Any

from ..model import schema
from ..model.nodes import Node
from ..model.scene import Scene
from ..model.schema import Attr
from ..registry import native
from .slots import get_array_count

_UNLISTED = {*schema.attributes("element"), "motionBlurFilter", "on", "out", "polyMesh"}
_UNLISTED -= {"frozen", "hidden", "id"}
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
def get_dropdown_nice_name(scene: Scene, layer: str, path: str, value: float) -> str:
    attr = _attr(scene, layer, path)
    return attr.labels.get(int(value), "") if attr else ""
