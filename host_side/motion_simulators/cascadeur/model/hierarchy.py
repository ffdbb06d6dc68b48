"""Plain objects and bare joints, whose global values follow from their local ones."""

from collections.abc import Collection

import numpy as np

from ..geometry import IDENTITY, Array, from_euler, inverse, multiply, rotate, to_euler
from .document import TRANSFORM, Attribute, Document, Node, Unit
from .tracks import IK, Section

_LOCAL = {"local_position": (0, 0, 0), "local_rotation": (0, 0, 0), "local_scale": (1, 1, 1)}


class Hierarchy(Unit):
    def derive(self, rows: Array, frames: Array) -> None:
        self.update(rows, ())

    def update(self, rows: Array, written: Collection[Attribute]) -> None:
        """Take global attributes in `written` as given, and local ones everywhere else."""
        world: dict[Node | None, tuple[Array, Array, Array]] = {
            None: (np.zeros(3), IDENTITY, np.ones(3))
        }
        for node in self.nodes:
            origin, turn, scale = world[node.parent]
            position, rotation, local_position, local_rotation, local_scale = (
                rows[:, node.data[name].columns] for name in (*TRANSFORM, "local_scale")
            )
            if node.data["global_position"] in written:
                local_position[:] = rotate(inverse(turn), position - origin) / scale
            else:
                position[:] = origin + rotate(turn, local_position * scale)
            if node.data["global_rotation"] in written:
                local_rotation[:] = to_euler(multiply(inverse(turn), rotation))
            else:
                rotation[:] = multiply(turn, from_euler(local_rotation))
            world[node] = position.astype(float), rotation.astype(float), scale * local_scale


def add_object(
    document: Document, name: str, kind: str, parent_id: str | None = None, ik_fk: int = IK
) -> Node:
    """Add an object at its parent's origin, on a track of its own."""
    arguments = {"name": name, "kind": kind, "parent_id": parent_id, "ik_fk": ik_fk}
    parent = document.nodes[parent_id] if parent_id else None
    unit = parent.unit if parent else Hierarchy()
    if not isinstance(unit, Hierarchy):
        raise ValueError("a plain object cannot be the child of a character's object")
    if parent is None:
        document.units.append(unit)
    node = document.add_node(unit, name, kind, None, parent)
    node.track = document.add_track(f"{node.id} {len(document.recipe)}", name)
    node.track.put(0, Section(interval_ik_fk=ik_fk, key_ik_fk=ik_fk))
    document.add_transform(node, (*TRANSFORM, "local_scale"), _LOCAL)
    if kind == "Mesh Object":
        document.add_behaviour(node, "MeshObject", linked_objects=("ObjectRangeType", []))
    document.recipe.append(("add_object", arguments))
    return node


def delete_object(document: Document, object_id: str) -> None:
    """Remove a plain object and its descendants. Their tracks stay, empty."""
    node = document.nodes[object_id]
    if not isinstance(node.unit, Hierarchy):
        raise ValueError("only plain objects can be deleted")
    doomed = {node}
    for other in node.unit.nodes:
        if other.parent in doomed:
            doomed.add(other)
    node.unit.nodes = [other for other in node.unit.nodes if other not in doomed]
    for gone in doomed:
        del document.nodes[gone.id]
        for behaviour in gone.behaviours.values():
            del document.behaviours[behaviour.id]
            del document.behaviours_named[behaviour.name][behaviour.id]
        for attribute in gone.data.values():
            del document.data[attribute.id]
    if not node.unit.nodes:
        document.units.remove(node.unit)
        document.stale.pop(node.unit, None)
    document.recipe.append(("delete_object", {"object_id": object_id}))
