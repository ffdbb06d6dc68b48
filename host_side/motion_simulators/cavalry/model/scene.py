"""The open scene: its nodes, their hierarchy and values, and the indexes that keep calls cheap."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import Any, NoReturn, Protocol

from ..switches import Switches
from . import schema
from .nodes import Key, Node
from .schema import Attr
from .stack import Stack
from .wiring import Wiring

Found = tuple[Node, str, Attr]  # the node that holds an attribute, and its path there
_PART_SLOTS = ("generator", "material", "stroke")


class Surroundings(Protocol):
    """What a scene, and the code that changes or draws it, needs of the app that holds it."""

    switches: Switches

    def emit(self, event: str, *args: str) -> None: ...
    def log(self, text: str, level: str = "error") -> None: ...
    def leave_out(self, what: str) -> None: ...
    def ask(self, kind: str, text: str) -> bool: ...
    def blocked(self) -> AbstractContextManager[None]: ...
    def crash(self) -> NoReturn: ...
    def crash_soon(self) -> None: ...


class Scene:
    def __init__(self, app: Surroundings) -> None:
        self.app = app
        self.switches = app.switches
        self.nodes: dict[str, Node] = {}  # but for the hidden ones
        self.every: dict[str, Node] = {}
        # Comps, assets and render items, by type and id.
        self.roots: defaultdict[str, dict[str, Node]] = defaultdict(dict)
        self.keys: dict[str, tuple[Node, Key]] = {}  # each with its curve
        self.by_uuid: defaultdict[str, dict[str, Node]] = defaultdict(dict)
        self.wiring = Wiring(app.emit)
        self.counters = defaultdict(int, asset=1, colorArray=1)  # the Assets Window and the palette
        self.selection: dict[str, Node] = {}
        self.soloed: dict[str, Node] = {}
        self.active = ""
        self.path = ""
        self.unsaved = False

    def __del__(self) -> None:
        """Without these cycles its nodes are freed at once, and need no garbage collection."""
        for node in self.every.values():
            node.owner = None

    @property
    def comp(self) -> Node:
        return self.nodes[self.active]

    def mint(self, kind: str) -> str:
        number = self.counters[kind] = self.counters[kind] + 1
        return f"{kind}#{number}"

    def reserve(self, taken: Iterable[str]) -> None:
        for node_id in taken:
            kind, _, number = node_id.rpartition("#")
            if int(number) > self.counters[kind]:
                self.counters[kind] = int(number)

    def register(self, node: Node) -> None:
        self.every[node.id] = node
        if node.owner:
            node.owner.owned[node.id] = node
            return
        self.nodes[node.id] = self.by_uuid[node.uuid][node.id] = node
        if node.comp:
            self.siblings(node).put_on_top(node.id)
        else:
            self.roots[node.type][node.id] = node

    def unregister(self, node: Node) -> None:
        """Remove a node that has no children, hidden nodes or connections left."""
        del self.every[node.id]
        for key in node.keys:
            del self.keys[key.id]
        if node.owner:
            del node.owner.owned[node.id]
        else:
            if node.comp:
                self.siblings(node).remove(node.id)
            indexes = self.roots[node.type], self.by_uuid[node.uuid], self.selection, self.soloed
            for index in (self.nodes, *indexes):
                index.pop(node.id, None)
        if self.switches.reuse_ids and node.id == f"{node.type}#{self.counters[node.type]}":
            self.counters[node.type] -= 1
        self.app.emit("onAssetRemoved" if node.type == "asset" else "onLayerRemoved", node.id)

    def siblings(self, node: Node) -> Stack:
        return self.nodes[node.parent or node.comp].children

    def move_into(self, node: Node, parent: str) -> None:
        self._lift(node, parent).put_on_top(node.id)

    def move_above(self, node: Node, other: Node) -> None:
        self._lift(node, other.parent).put_above(node.id, other.id)

    def move_below(self, node: Node, other: Node) -> None:
        self._lift(node, other.parent).put_below(node.id, other.id)

    def _lift(self, node: Node, parent: str) -> Stack:
        """Take a layer out of its stack, and give the one that it is to join."""
        self.siblings(node).remove(node.id)
        node.parent = parent
        return self.siblings(node)

    def descendants(self, node: Node) -> Iterator[Node]:
        """In the order of the Scene Window: top first, each layer before its children."""
        pending = list(node.children)
        while pending:
            child = self.nodes[pending.pop()]
            if child.children:
                pending += child.children
            yield child

    def top_first(self, layers: Collection[str]) -> list[str]:
        """In the order of the Scene Window, with any that are not in the active comp last."""
        every = self.descendants(self.comp) if len(layers) > 1 else ()
        places = {node.id: place for place, node in enumerate(every)}
        return sorted(layers, key=lambda layer: places.get(layer, len(places)))

    def ancestors(self, node: Node) -> Iterator[Node]:
        while node.parent:
            node = self.nodes[node.parent]
            yield node

    def comp_of(self, node: Node) -> Node:
        """The comp whose playhead a node follows."""
        layer = node.layer
        return layer if layer.type == "compNode" else self.nodes[layer.comp or self.active]

    def part(self, node: Node, slot: str) -> Node | None:
        """The generator, fill or stroke in use: a built-in one, or a layer that is plugged in."""
        if slot in node.inputs and slot in _PART_SLOTS:
            return self.every[node.inputs[slot][0]]
        return node.parts.get(slot)

    def locate(self, node_id: str, path: str) -> Found | None:
        node = self.every.get(node_id)
        return self.resolve(node, path) if node else None

    def resolve(self, node: Node, path: str) -> Found | None:
        """Follow a path, into a part if it leads there."""
        if attr := schema.fixed_paths(node.type).get(path):
            return node, path, attr
        walked, *names = path.split(".")
        if names and (part := self.part(node, walked)):
            return self.resolve(part, path[len(walked) + 1 :])
        attr = schema.attributes(node.type).get(walked)
        if attr and walked == "shapeRotation" and self.switches.shape_rotation_channels == 3:
            attr = schema.plain("double3")
        for name in names:
            if attr is None:
                break
            if attr.item:
                slots = node.slots.get(walked, [])
                if not (name.isdecimal() and int(name) < len(slots)):
                    return None
                attr = schema.plain(slots[int(name)]) if slots[int(name)] else attr.item
            else:
                attr = attr.children.get(name)
        return (node, path, attr) if attr else None

    def keyed_leaves(self, node: Node, path: str, attr: Attr) -> list[str]:
        return [leaf for leaf, _ in below(node, path, attr) if leaf in node.curves]

    def stored(self, node: Node, leaf: str) -> Any:
        """A leaf's own value, whatever keys or drives it."""
        if leaf in node.values:
            return node.values[leaf]
        found = self.resolve(node, leaf)
        return found[0].values.get(found[1], found[2].default) if found else None

    def store(self, node: Node, leaf: str, attr: Attr, value: object) -> None:
        if value == attr.default:
            node.values.pop(leaf, None)
        else:
            node.values[leaf] = value

    def put(self, node: Node, leaf: str, value: object) -> None:
        """Store a value, if the node has such a leaf."""
        if found := self.resolve(node, leaf):
            self.store(*found, value)


def members(node: Node, path: str, attr: Attr) -> dict[str, Attr]:
    """The channels, fields or slots of an attribute."""
    if attr.item is None:
        return attr.children
    slots = enumerate(node.slots.get(path, []))
    return {str(index): schema.plain(kind) if kind else attr.item for index, kind in slots}


def below(node: Node, path: str, attr: Attr) -> Iterator[tuple[str, Attr]]:
    """An attribute, and all that it is made of."""
    yield path, attr
    for name, child in members(node, path, attr).items():
        yield from below(node, f"{path}.{name}", child)
