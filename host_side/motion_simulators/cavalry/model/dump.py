"""A scene as plain data. Two scenes that look the same to an artist give equal dumps."""

from typing import Any

import msgspec

from .nodes import Node
from .scene import Scene


def dump(scene: Scene) -> dict[str, Any]:
    return {
        "path": scene.path,
        "active_comp": scene.active,
        "frame": scene.comp.playhead,
        "selection": list(scene.selection),
        "layers": {node.id: _layer(node) for node in scene.nodes.values()},
    }


def _layer(node: Node) -> dict[str, Any]:
    """Ids of keys and parts are left out, as are values that a key or a driver hides."""
    data: dict[str, Any] = msgspec.to_builtins(node, enc_hook=list)
    data["children"] = node.children.top_first()
    data["parts"] = {slot: part.type for slot, part in node.parts.items()}
    data["slots"] = {path: slots for path, slots in node.slots.items() if slots}
    data["inputs"] = {path: ".".join(source) for path, source in node.inputs.items()}
    data["values"] = {
        leaf: value
        for leaf, value in node.values.items()
        if leaf not in node.keys and not node.driving_input(leaf)
    }
    for keys in data.get("keys", {}).values():
        for key in keys:
            del key["id"]
    return {name: value for name, value in data.items() if value}
