"""The open scene: its nodes, their hierarchy and wiring, and the indexes that keep calls cheap."""

import uuid
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from . import schema
from .nodes import Key, Node, Part, SceneFile, under
from .schema import Attr

if TYPE_CHECKING:
    from ..app import App

Plug = tuple[str, str]  # node id, attribute path


class Scene:
    def __init__(self, app: "App") -> None:
        self.app = app
        self.switches = app.switches
        self.nodes: dict[str, Node] = {}
        self.roots: dict[str, Node] = {}  # comps, assets and render items
        self.parts: dict[str, Plug] = {}
        self.keys: dict[str, tuple[Node, str, Key]] = {}
        self.outputs: dict[str, dict[Plug, str]] = {}  # source id -> target -> source path
        self.by_uuid: dict[str, list[str]] = {}
        self.unevaluated: set[Plug] = set()  # connections made in the present turn
        self.counters = Counter(asset=1)
        self.selection: list[str] = []
        self.soloed: list[str] = []
        self.active = ""
        self.path = ""
        self.unsaved = False

    @classmethod
    def new(cls, app: "App") -> "Scene":
        scene = cls(app)
        comp = Node(scene.mint("compNode"), "compNode", "Composition 1", str(uuid.uuid4()))
        scene.register(comp)
        scene.active = comp.id
        return scene

    @classmethod
    def load(cls, app: "App", saved: SceneFile) -> "Scene":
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
        self.nodes[node.id] = node
        if not node.comp:
            self.roots[node.id] = node
        self.by_uuid.setdefault(node.uuid, []).append(node.id)
        self.index(node)

    def index(self, node: Node) -> None:
        for slot, part in node.parts.items():
            self.parts[part.id] = (node.id, slot)
        for leaf, keys in node.keys.items():
            self.keys.update((key.id, (node, leaf, key)) for key in keys)
        for path, (source, source_path) in node.inputs.items():
            self.outputs.setdefault(source, {})[node.id, path] = source_path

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
            self.nodes[comp].children.append(node.id)
        self.app.emit("onAssetAdded" if kind == "asset" else "onLayerAdded", node.id)
        return node

    def add_layer(self, kind: str, name: str = "") -> Node:
        """A new layer lands at the top, or just above the selection, wherever that is."""
        node = self.add_node(kind, name or schema.label(kind), self.active)
        beside = self.nodes.get(self.selection[-1]) if self.selection else None
        if beside and beside.comp == self.active:
            self.move(node, beside.parent, self.siblings(beside).index(beside.id) + 1)
        return node

    def _furnish(self, node: Node, prefix: str, kind: str) -> None:
        for name, attr in schema.furnished(kind).items():
            if attr.generator:
                self.set_part(node, prefix + name, attr.generator)
            else:
                node.slots[prefix + name] = [""] * attr.first_slots

    def set_part(self, node: Node, slot: str, kind: str | None) -> None:
        if old := node.parts.pop(slot, None):
            del self.parts[old.id]
            self.forget(node, slot)
            self.app.emit("onLayerRemoved", old.id)
        if kind:
            part = node.parts[slot] = Part(self.mint(kind), kind)
            self.parts[part.id] = (node.id, slot)
            self._furnish(node, f"{slot}.", kind)
            self.app.emit("onLayerAdded", part.id)

    def forget(self, node: Node, prefix: str) -> None:
        """Drop everything that is held at or below a path."""
        for path in [path for path in node.inputs if under(path, prefix)]:
            self.unlink(node, path)
        for (target, path), source_path in list(self.outputs.get(node.id, {}).items()):
            if under(source_path, prefix):
                self.unlink(self.nodes[target], path)
        for leaf in [leaf for leaf in node.keys if under(leaf, prefix)]:
            self.drop_keys(node, leaf)
        for table in (node.values, node.slots, node.expressions):
            for path in [path for path in table if under(path, prefix)]:
                del table[path]

    def drop_keys(self, node: Node, leaf: str) -> None:
        for key in node.keys.pop(leaf):
            del self.keys[key.id]

    def remove(self, node: Node) -> None:
        """Remove a node that has no children or outputs left."""
        for path in list(node.inputs):
            self.unlink(node, path)
        for leaf in list(node.keys):
            self.drop_keys(node, leaf)
        for part in node.parts.values():
            del self.parts[part.id]
        if node.comp:
            _take(self.siblings(node), node.id)
        del self.nodes[node.id]
        self.roots.pop(node.id, None)
        self.by_uuid[node.uuid].remove(node.id)
        for chosen in (self.selection, self.soloed):
            if node.id in chosen:
                chosen.remove(node.id)
        if self.switches.reuse_ids and node.id == f"{node.type}#{self.counters[node.type]}":
            self.counters[node.type] -= 1
        self.app.emit("onAssetRemoved" if node.type == "asset" else "onLayerRemoved", node.id)

    def siblings(self, node: Node) -> list[str]:
        return self.nodes[node.parent or node.comp].children

    def move(self, node: Node, parent: str, position: int | None = None) -> None:
        _take(self.siblings(node), node.id)
        node.parent = parent
        siblings = self.siblings(node)
        siblings.insert(len(siblings) if position is None else position, node.id)

    def descendants(self, node: Node) -> Iterator[Node]:
        """In the order of the Scene Window: top first, each layer before its children."""
        pending = list(node.children)
        while pending:
            child = self.nodes[pending.pop()]
            pending += child.children
            yield child

    def ancestors(self, node: Node) -> Iterator[Node]:
        while node.parent:
            node = self.nodes[node.parent]
            yield node

    def link(self, source: Plug, node: Node, path: str) -> None:
        node.inputs[path] = source
        self.outputs.setdefault(source[0], {})[node.id, path] = source[1]
        self.unevaluated.add((node.id, path))
        self.app.emit("onAttrConnected", ".".join(source), f"{node.id}.{path}")

    def unlink(self, node: Node, path: str) -> None:
        source = node.inputs.pop(path)
        del self.outputs[source[0]][node.id, path]
        self.app.emit("onAttrDisconnected", ".".join(source), f"{node.id}.{path}")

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


def _take(ids: list[str], node_id: str) -> None:
    if ids[-1] == node_id:  # usual for a new layer, and it spares a search of a long list
        ids.pop()
    else:
        ids.remove(node_id)
