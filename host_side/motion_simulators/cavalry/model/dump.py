"""A scene as plain data. Two scenes that are the same to an artist give equal dumps.

The ids of hidden nodes are left out, as are parts that are not in use, and values that a key or a
driver hides.
"""

from collections import defaultdict
from typing import Any

import msgspec

from . import schema
from .nodes import Node
from .scene import Scene

_PLAIN = ("id", "type", "name", "uuid", "comp", "parent", "user_data", "playhead", "file")


def dump(scene: Scene) -> dict[str, Any]:
    return {
        "path": scene.path,
        "active_comp": scene.active,
        "frame": scene.comp.playhead,
        "selection": list(scene.selection),
        "layers": {node.id: _layer(scene, node) for node in scene.nodes.values()},
    }


def _layer(scene: Scene, node: Node) -> dict[str, Any]:
    data = {name: getattr(node, name) for name in _PLAIN} | _authored(scene, node)
    data["children"] = node.children.top_first()
    if node.visibility_ids:
        data |= {"in_frame": node.in_frame, "out_frame": node.out_frame}
    if folder := node.parts.get("timeMarkers"):
        markers = reversed(folder.owned.values())
        data["markers"] = [_authored(scene, marker) for marker in markers]
    return {name: value for name, value in data.items() if value}


def _authored(scene: Scene, node: Node) -> dict[str, Any]:
    data: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for prefix, holder in node.with_parts():
        tables = {
            "parts": {s: part.type for s, part in holder.parts.items() if s != "timeMarkers"},
            "values": _values(scene, holder),
            "slots": {path: list(slots) for path, slots in holder.slots.items() if slots},
            "inputs": {path: _source(scene, *source) for path, source in holder.inputs.items()},
            "expressions": holder.expressions,
            "foreign": holder.foreign,
            "keys": {leaf: _keys(curve) for leaf, curve in holder.curves.items()},
            "curves": {
                leaf: settings
                for leaf, curve in holder.curves.items()
                if (settings := _authored(scene, curve))
            },
        }
        for name, table in tables.items():
            for path, value in table.items():
                data[name][prefix + path] = value
    return dict(data)


def _values(scene: Scene, node: Node) -> dict[str, Any]:
    """Those that differ from a new node's."""
    first = schema.outfit(node.type).values
    held = {leaf: scene.stored(node, leaf) for leaf in first} | node.values
    return {
        leaf: value
        for leaf, value in held.items()
        if value != first.get(leaf) and leaf not in node.curves and not node.driving_input(leaf)
    }


def _source(scene: Scene, source_id: str, path: str) -> str:
    return ".".join(scene.every[source_id].shown_as(path))


def _keys(curve: Node) -> list[dict[str, Any]]:
    keys: list[dict[str, Any]] = msgspec.to_builtins(curve.keys)
    for key in keys:
        del key["id"]
    return keys
