"""What an import does to a scene."""

import numpy as np

from ..geometry import IDENTITY, Array, inverse, multiply, rotate, to_euler
from .document import Document, Node
from .hierarchy import Hierarchy, add_object, delete_object
from .import_files import Item
from .interpolation import regenerate
from .rig import Rig
from .tracks import FIXED, Section
from .transaction import Transaction


class Added:
    """A file's objects as part of an Undo step, which sets `present`."""

    def __init__(self, document: Document, items: list[Item], skips_known: bool = False) -> None:
        self._document, self._items, self._skips_known = document, items, skips_known
        self._nodes: dict[int, Node] = {}
        self.count = max((len(own) for item in items for own in item[3:]), default=1)

    @property
    def present(self) -> bool:
        return bool(self._nodes)

    @present.setter
    def present(self, wanted: bool) -> None:
        document = self._document
        for node in self._nodes.values():
            if node.id in document.nodes:
                delete_object(document, node.id)
        self._nodes = {}
        if wanted:
            known = {node.name for node in document.nodes.values() if self._skips_known}
            for place, item in enumerate(self._items):
                if item.name not in known:
                    self._add(place, known)
        for unit in {node.unit for node in self._nodes.values()}:
            document.allocate(unit)
        for place, node in self._nodes.items():
            self._animate(node, self._items[place])
        for unit in {node.unit for node in self._nodes.values()}:
            regenerate(unit, np.arange(document.count))
        document.nodes_by_name = None

    def _add(self, place: int, known: set[str]) -> Node:
        if place not in self._nodes:
            name, kind, parent, *_ = self._items[place]
            is_top = parent is None or self._items[parent].name in known
            parent_id = None if parent is None or is_top else self._add(parent, known).id
            self._nodes[place] = add_object(self._document, name, kind, parent_id)
        return self._nodes[place]

    def _animate(self, node: Node, item: Item) -> None:
        assert node.track
        frames = np.arange(self._document.count)
        node.data["local_position"].values[:] = _held(item.positions, frames)
        node.data["local_rotation"].values[:] = to_euler(_held(item.rotations, frames))
        if (last := min(max(len(item.positions), len(item.rotations)), len(frames)) - 1) > 0:
            node.track.put(0, Section(FIXED) if last > 1 else Section())
            node.track.put(last, Section())


def detach_namesakes(transaction: Transaction, items: list[Item]) -> None:
    """Importing a prop's GLB again puts a prop that has gained a parent back, at another size."""
    for item in items:
        for node in transaction.document.named(item.name):
            if isinstance(node.unit, Hierarchy) and node.parent and item.parent is None:
                basic = node.behaviours["Basic"]
                transaction.assign(node, "parent", None)
                transaction.assign(basic, "properties", {"parent": ("ObjectType", None)})
                for frame in node.track.keys if node.track else ():
                    transaction.write(node.data["local_scale"], frame, np.full(3, 100))
                    transaction.run_update([node.data["local_scale"]], [frame])


def matching_rig(document: Document, items: list[Item]) -> Rig | None:
    """The character whose joints the file has, by name and parent."""
    listed = {(item.name, item.parent is not None and items[item.parent].name) for item in items}
    for rig in (unit for unit in document.units if isinstance(unit, Rig)):
        if all(
            (j.name, j.parent is not None and j.parent.name) in listed for j in rig.joints.values()
        ):
            return rig
    return None


def animate(transaction: Transaction, rig: Rig, items: list[Item]) -> None:
    """Bake a file's motion onto a character's Points and free joints."""
    frames = np.arange(max(len(item.rotations) for item in items))
    transaction.resize(max(transaction.document.count, len(frames)))
    places = {item.name: place for place, item in enumerate(items)}

    def world(place: int | None) -> tuple[Array, Array]:
        if place is None:
            return np.zeros(3), IDENTITY
        (origin, turn), item = world(items[place].parent), items[place]
        position = origin + rotate(turn, _held(item.positions, frames))
        return position, multiply(turn, _held(item.rotations, frames))

    values, order = {}, [*rig.joints]
    for (part, _), point, rest in zip(
        rig.body.points, rig.points, rig.blueprint.t_points, strict=True
    ):
        rest_origin, rest_turn = (own[order.index(part)] for own in rig.blueprint.t_joints)
        origin, turn = world(places[rig.joints[part].name])
        offset = rotate(inverse(rest_turn), rest - rest_origin)
        values[point.data["global_position"]] = origin + rotate(turn, offset)
    for joint in rig.joints.values():
        if (attribute := joint.data["local_rotation"]).source:
            values[attribute] = to_euler(_held(items[places[joint.name]].rotations, frames))
    for track in filter(None, rig.sources):
        for frame in frames.tolist():
            transaction.add_key(track, frame)
    for attribute, own in values.items():
        for frame, value in enumerate(own):
            transaction.write(attribute, frame, value)
    transaction.needs_spare_frame = False
    transaction.run_update(values, frames.tolist())


def _held(values: Array, frames: Array) -> Array:
    held: Array = values[frames.clip(max=len(values) - 1)]
    return held
