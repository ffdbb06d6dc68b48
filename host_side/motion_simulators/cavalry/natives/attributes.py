"""What attributes a layer has."""

from typing import Any

from ..model import codecs, schema
from ..model.nodes import Node
from ..model.scene import Scene, members
from ..model.schema import Attr
from ..registry import native

_UNLISTED = {*schema.attributes("element"), "motionBlurFilter", "on", "out", "outOn"}
_UNLISTED |= {"isTransformBoundary", "renderStatus"}
_UNLISTED -= {"frozen", "hidden", "id"}
_CACHES = ("polyMesh", "transform", "transform44")
_PERCENTAGES = ("opacity", "alpha", "shapeOpacity")


def _attr(scene: Scene, layer: str, path: str) -> Attr | None:
    found = scene.locate(layer, path)
    return found[2] if found else None


def _listed(scene: Scene, node: Node, prefix: str = "") -> list[str]:
    """A part shows without what every node has."""
    paths = []
    for name, attr in schema.attributes(node.type).items():
        common = (prefix or node.owner) and name in schema.attributes("element")
        if not (name in _UNLISTED or attr.type in _CACHES or common):
            paths.append(prefix + name)
            if part := scene.part(node, name):
                paths += _listed(scene, part, f"{prefix}{name}.")
    return paths


@native
def get_attributes(scene: Scene, layer: str) -> list[str]:
    return _listed(scene, scene.every[layer]) if layer in scene.every else []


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
    found = scene.locate(layer, path)
    return [f"{path}.{name}" for name in members(*found)] if found else []


@native
def get_attr_parent(scene: Scene, layer: str, path: str) -> str:
    return path.rpartition(".")[0] if scene.locate(layer, path) else ""


def _definition(name: str, attr: Attr) -> dict[str, Any]:
    is_bound = attr.low is not None and attr.high is not None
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
        "numericInfo": {"hardMin": attr.low, "hardMax": attr.high, "step": 1, "isBound": is_bound},
        "enumValues": list(attr.labels),
        "children": [_definition(*child) for child in attr.children.items()],
    }


@native
def get_attribute_definition(scene: Scene, layer: str, path: str) -> Any:
    attr = _attr(scene, layer, path)
    return _definition(path.rpartition(".")[2], attr) if attr else None


@native
def get_dropdown_nice_name(scene: Scene, layer: str, path: str, value: float) -> str:
    if not (found := scene.locate(layer, path)):
        return ""
    node, path, attr = found
    return attr.labels.get(int(value)) or codecs.label(scene.switches, node.type, path, int(value))
