"""The open scene: its nodes, their hierarchy and values, and the indexes that keep calls cheap."""

import uuid
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager
from typing import Any, NoReturn, Protocol

from ..switches import Switches
from . import schema
from .nodes import Key, Node, Part, SceneFile
from .schema import Attr
from .stack import Stack
from .wiring import Plug, Wiring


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
        self.nodes: dict[str, Node] = {}
        # Comps, assets and render items, by type and id.
        self.roots: defaultdict[str, dict[str, Node]] = defaultdict(dict)
        self.parts: dict[str, Plug] = {}
        self.keys: dict[str, tuple[Node, str, Key]] = {}
        self.by_uuid: defaultdict[str, dict[str, Node]] = defaultdict(dict)
        self.wiring = Wiring(app.emit)
        self.counters = Counter(asset=1)
        self.selection: dict[str, Node] = {}
        self.soloed: dict[str, Node] = {}
        self.active = ""
        self.path = ""
        self.unsaved = False

    @classmethod
    def new(cls, app: Surroundings) -> "Scene":
        scene = cls(app)
        comp = Node(scene.mint("compNode"), "compNode", "Composition 1", str(uuid.uuid4()))
        scene.register(comp)
        scene.active = comp.id
        return scene

    @classmethod
    def load(cls, app: Surroundings, saved: SceneFile) -> "Scene":
        scene = cls(app)
        scene.active = saved.active
        for node in saved.nodes:
            scene.register(node)
        for taken in (*scene.nodes, *scene.parts, *scene.keys):
            kind, _, number = taken.rpartition("#")
            scene.counters[kind] = max(scene.counters[kind], int(number))
        return scene

    @property
    def comp(self) -> Node:
        return self.nodes[self.active]

    def mint(self, kind: str) -> str:
        self.counters[kind] += 1
        return f"{kind}#{self.counters[kind]}"

    def register(self, node: Node) -> None:
        self.nodes[node.id] = self.by_uuid[node.uuid][node.id] = node
        if not node.comp:
            self.roots[node.type][node.id] = node
        for slot, part in node.parts.items():
            self.parts[part.id] = (node.id, slot)
        for leaf, keys in node.keys.items():
            self.keys.update((key.id, (node, leaf, key)) for key in keys)
        for path, source in node.inputs.items():
            self.wiring.attach(source, node, path)

    def add_node(self, kind: str, name: str, comp: str = "") -> Node:
        node = Node(self.mint(kind), kind, name, str(uuid.uuid4()), comp)
        self.register(node)
        self._furnish(node, "", kind)
        if node.is_a("shape"):
            self.counters["keyframe"] += 2  # its hidden visibility keys
            if kind not in ("group", "duplicator", "compositionReference", "basicLine"):
                self.set_part(node, "material", "colorMaterial")
        if comp:
            node.in_frame = self.stored(self.nodes[comp], "startFrame")
            node.out_frame = self.stored(self.nodes[comp], "endFrame")
            self.nodes[comp].children.put_on_top(node.id)
        self.app.emit("onAssetAdded" if kind == "asset" else "onLayerAdded", node.id)
        return node

    def add_layer(self, kind: str, name: str = "") -> Node:
        """A new layer lands at the top, or just above the selection, wherever that is."""
        node = self.add_node(kind, name or schema.label(kind), self.active)
        beside = next(reversed(self.selection.values()), None)
        if beside and beside.comp == self.active:
            self.move_above(node, beside)
        return node

    def _furnish(self, node: Node, prefix: str, kind: str) -> None:
        for name, attr in schema.furnished(kind).items():
            if attr.generator:
                self.set_part(node, prefix + name, attr.generator)
            else:
                node.slots[prefix + name] = [""] * attr.first_slots

    def set_part(self, node: Node, slot: str, kind: str | None) -> None:
        if old := node.parts.get(slot):
            self.forget(node, slot)
            del node.parts[slot], self.parts[old.id]
            self.app.emit("onLayerRemoved", old.id)
        if kind:
            part = node.parts[slot] = Part(self.mint(kind), kind)
            self.parts[part.id] = (node.id, slot)
            self._furnish(node, f"{slot}.", kind)
            self.app.emit("onLayerAdded", part.id)

    def forget(self, node: Node, prefix: str) -> None:
        """Drop everything that is held at or below a path."""
        for path in self.paths_from(node, prefix):
            if path in node.inputs:
                self.wiring.unlink(node, path)
            for target, target_path in self.wiring.targets(node.id, path):
                self.wiring.unlink(target, target_path)
            if path in node.keys:
                self.drop_keys(node, path)
            for table in (node.values, node.slots, node.expressions):
                table.pop(path, None)

    def drop_keys(self, node: Node, leaf: str) -> None:
        for key in node.keys.pop(leaf):
            del self.keys[key.id]

    def remove(self, node: Node) -> None:
        """Remove a node that has no children or outputs left."""
        for path in list(node.inputs):
            self.wiring.unlink(node, path)
        for leaf in list(node.keys):
            self.drop_keys(node, leaf)
        for part in node.parts.values():
            del self.parts[part.id]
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

    def locate(self, node_id: str, path: str) -> tuple[Node, str, Attr] | None:
        """Find an attribute by a layer's id, or by the id of one of its parts."""
        if node_id in self.parts:
            node_id, slot = self.parts[node_id]
            path = f"{slot}.{path}"
        node = self.nodes.get(node_id)
        attr = self.find(node, path) if node else None
        return (node, path, attr) if node and attr else None

    def find(self, node: Node, path: str) -> Attr | None:
        walked, *names = path.split(".")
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
            elif walked in node.parts:
                attr = schema.own_attributes(node.parts[walked].type).get(name)
            else:
                attr = attr.children.get(name)
            walked = f"{walked}.{name}"
        return attr

    def paths_from(self, node: Node, path: str) -> list[str]:
        """A path, and every path below it."""
        attr = self.find(node, path)
        return list(_paths(node, path, attr)) if attr else []

    def keyed_leaves(self, node: Node, path: str) -> list[str]:
        return [leaf for leaf in self.paths_from(node, path) if leaf in node.keys]

    def stored(self, node: Node, leaf: str) -> Any:
        """A leaf's own value, whatever keys or drives it."""
        if leaf in node.values:
            return node.values[leaf]
        attr = self.find(node, leaf)
        return attr.default if attr else None

    def store(self, node: Node, leaf: str, attr: Attr, value: object) -> None:
        if value == attr.default:
            node.values.pop(leaf, None)
        else:
            node.values[leaf] = value


def _paths(node: Node, path: str, attr: Attr) -> Iterator[str]:
    yield path
    below = attr.children
    if attr.item:
        slots = enumerate(node.slots.get(path, []))
        below = {str(index): schema.plain(kind) if kind else attr.item for index, kind in slots}
    elif path in node.parts:
        below = schema.own_attributes(node.parts[path].type)
    for name, child in below.items():
        yield from _paths(node, f"{path}.{name}", child)
