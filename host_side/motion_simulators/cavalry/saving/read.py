"""Builds nodes from the app's saved form."""

import json
from collections import defaultdict
from typing import Any

import msgspec

from ..model import key_data, making, path_objects, rich_text, schema
from ..model.nodes import Key, Node, frame_of
from ..model.scene import Scene, Surroundings, members
from ..model.schema import CHANNELS, NUMBERS, TEXTS, Attr
from . import entries, first_format
from .layout import Asset, Connection, Meta

DAMAGED = (msgspec.MsgspecError, ValueError, LookupError, TypeError, AttributeError, RecursionError)
_ROOT_TYPES = ("compNode", "asset", "renderQueueItem")
_CURVES = ("animationCurve", "animationPath")
_MADE_BY_CONNECTION = {*_CURVES, "visibilityCurve", "keyframe"}
# Every file has these. They and their children, such as the palette, are not part of the scene.
_FIXTURES = ("paletteContainer", "dynamicIndexManager", "renderQueue")


class _Saved(msgspec.Struct, rename="camel", gc=False):
    """A node whose attributes are decoded later, by its type, and only if they are needed."""

    node_id: str
    node_type: str
    attributes: msgspec.Raw = msgspec.Raw(b"{}")
    expressions: dict[str, str] = {}


class _Name(msgspec.Struct, gc=False):
    value: Any = ""


class _Frame(msgspec.Struct, frozen=True, gc=False):
    value: Any = 0


class _Data(msgspec.Struct, gc=False):
    value: Any = {}


class _KeyAttributes(msgspec.Struct, rename="camel", gc=False):
    time_offset: _Frame = _Frame()
    data: _Data = msgspec.field(default_factory=_Data)


class _File(msgspec.Struct, rename="camel"):
    nodes: list[_Saved]
    active_comp: str
    connections: list[Connection] = []
    node_meta: list[Meta] = []
    assets: list[Asset] = []


_decode = msgspec.json.Decoder().decode
_decode_attributes = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_decode_name = msgspec.json.Decoder(_Name).decode
_decode_key = msgspec.json.Decoder(_KeyAttributes).decode


def _take_text(attributes: dict[str, msgspec.Raw], name: str) -> str:
    return str(_decode_name(attributes.pop(name)).value) if name in attributes else ""


def _number(node_id: str) -> int:
    return int(node_id.rpartition("#")[2])


class _Reader:
    def __init__(self, scene: Scene, file: _File, new_ids: bool) -> None:
        self.scene = scene
        self.saved = {saved.node_id: saved for saved in file.nodes}
        self.saved.pop("asset#1", None)
        self.ids = {
            old: scene.mint(self.saved[old].node_type) if new_ids else old
            for old in sorted(self.saved, key=_number)
        }
        self.children = {m.node_id: m.children for m in file.node_meta if m.node_id in self.saved}
        self.files = {asset.node_id: asset.data.get("filePath", "") for asset in file.assets}
        self.sequences = {asset.node_id for asset in file.assets if asset.type == "sequence"}
        self.inputs: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for connection in file.connections:
            target, _, path = connection.to.partition(".")
            self.inputs[target][path] = connection.source
        self.made: dict[str, Node] = {}  # by the id in the file

    def build(self) -> list[Node]:
        """Make the nodes, and give those at the top. Layers without a comp join the active one."""
        inner = {child for children in self.children.values() for child in children}
        tops = [
            old
            for old in self.ids
            if (kind := self.saved[old].node_type) in _ROOT_TYPES
            or (old not in inner and kind not in _FIXTURES)
        ]
        pending: list[tuple[str, Node | None]] = [(old, None) for old in reversed(tops)]
        while pending:
            old, above = pending.pop()
            node = self._make(old, above)
            pending += ((child, node) for child in self._take_children(old, node))
        for old in [old for old in self.made if old in self.inputs]:
            self._connect(old)
        return [self.made[old] for old in tops]

    def _make(self, old: str, above: Node | None, hidden: bool = False) -> Node:
        saved, scene = self.saved[old], self.scene
        attributes = _decode_attributes(saved.attributes)
        name, uuid = _take_text(attributes, "niceName"), _take_text(attributes, "uuid")
        node = self.made[old] = Node(self.ids[old], saved.node_type, name, uuid)
        node.expressions, node.file = saved.expressions, self.files.get(old, "")
        node.is_sequence = old in self.sequences
        if hidden:
            node.owner = above
        elif node.type not in _ROOT_TYPES:
            node.comp = (above.comp or above.id) if above else scene.active
            node.parent = above.id if above and above.comp else ""
            making.span_comp(scene, node)
        scene.register(node)
        attributes.pop("keyframes", None)  # the connections tell of both
        attributes.pop("animationLayers", None)
        if attributes == entries.as_new(scene, node.type):  # as most hidden nodes are
            making.give_first_slots(node)
            return node
        for field, encoded in attributes.items():
            given = _decode(encoded)
            if field == "userData":
                node.user_data = dict(json.loads(given.get("value") or "{}"))
            elif field == "time" and node.type == "compNode":
                node.playhead = int(given["value"])
            elif found := scene.resolve(node, field):
                self._store(*found, given)
            else:
                node.foreign[field] = given
        return node

    def _take_children(self, old: str, node: Node) -> list[str]:
        """Make a node's hidden nodes, and give its child layers."""
        layers = []
        for child in self._children(old):
            kind = self.saved[child].node_type
            if kind == "hiddenFolder":
                node.folder_id = self.ids[child]
                self._make_hidden(self._children(child), node)
            elif kind == "timeMarkerFolder" or node.owner:
                self._make_hidden([child], node)
            elif kind not in _ROOT_TYPES:
                layers.append(child)
        return layers[::-1]

    def _children(self, old: str) -> list[str]:
        """Bottom first. Curves are made where they are connected."""
        listed = map(self.saved.get, reversed(self.children.pop(old, ())))
        return [s.node_id for s in listed if s and s.node_type not in _MADE_BY_CONNECTION]

    def _make_hidden(self, listed: list[str], owner: Node) -> None:
        for old in listed:
            node = self._make(old, owner, hidden=True)
            if old in self.children:
                self._take_children(old, node)

    def _store(self, node: Node, path: str, attr: Attr, given: dict[str, Any]) -> None:
        value, inner = given.get("value"), given.get("compound", {})
        if attr.item:
            inner = dict(enumerate(given.get("list", [])))
            kinds = (slot.get("varType", "") for slot in inner.values())
            typed = attr.type == "dynamic"
            node.slots[path] = [kind if typed and kind != attr.item.type else "" for kind in kinds]
        elif attr.type in CHANNELS and isinstance(value, dict):
            for channel, number in value.items():
                if number is not None and (leaf := attr.children.get(channel)):
                    held = schema.plain(leaf.type).fit(number)
                    self.scene.store(node, f"{path}.{channel}", leaf, held)
            return
        elif value is not None:
            self.scene.store(node, path, attr, _checked(node, path, attr, value))
        known = members(node, path, attr)
        for name, member in inner.items():
            if str(name) in known:
                self._store(node, f"{path}.{name}", known[str(name)], member)

    def _connect(self, old: str) -> None:
        node, scene = self.made[old], self.scene
        for path, output in self.inputs[old].items():
            source, _, source_path = output.partition(".")
            kind, made = source.rpartition("#")[0], self.made.get(source)
            if kind == "visibilityCurve":
                self._take_range(node, source)
            elif kind in _CURVES and source in self.saved and not made:
                self._take_curve(node, path, source)
            elif made and made.owner is node and source_path == "id" and "." not in path:
                node.parts[path], made.place = made, path
            elif made:
                scene.wiring.attach((made.id, source_path), node, path)
            elif source in scene.every and source not in self.saved:
                scene.wiring.attach((source, source_path), node, path)

    def _keys(self, curve: str) -> list[Key]:
        keys, holds_path = [], curve.startswith("animationPath")
        for output in self.inputs[curve].values():
            if output.startswith("keyframe#") and (
                saved := self.saved.get(output.partition(".")[0])
            ):
                given = _decode_key(saved.attributes)
                frame = float(given.time_offset.value)
                key = Key(self.ids[saved.node_id], int(frame) if frame % 1 == 0 else frame, 0.0)
                key_data.fill(key, given.data.value, holds_path)
                keys.append(key)
        keys.sort(key=frame_of)
        return keys

    def _take_range(self, node: Node, curve: str) -> None:
        if node.is_a("drawable") and len(keys := self._keys(curve)) > 1:
            first, last = keys[0], keys[-1]
            if first.value < 0:  # the layer ends before it starts
                first, last = last, first
            node.visibility_ids = (self.ids[curve], first.id, last.id)
            node.in_frame, node.out_frame = int(first.frame), int(last.frame) - 1
            node.folder_id = node.folder_id or self.scene.mint("hiddenFolder")

    def _take_curve(self, node: Node, leaf: str, old: str) -> None:
        if keys := self._keys(old):
            curve = node.curves[leaf] = self._make(old, node, hidden=True)
            curve.place, curve.keys = leaf, keys
            for key in keys:
                self.scene.keys[key.id] = curve, key
            self.inputs[old] = {
                path: output
                for path, output in self.inputs[old].items()
                if not output.startswith(("keyframe#", "compNode#"))
            }
            self._connect(old)


def _checked(node: Node, path: str, attr: Attr, value: Any) -> Any:
    if attr.type == "richText":
        rich_text.store_runs(node, path, value["text"], value.get("overrides"))
        value = value["text"]
    if attr.type in NUMBERS:
        return schema.plain(attr.type).fit(value)
    if attr.type == "font":
        return {field: str(value[field]) for field in ("font", "style")}
    if attr.type in TEXTS:
        return str(value)
    return path_objects.checked(value) if attr.type == schema.PATH else value


def scene_from(app: Surroundings, data: bytes) -> Scene:
    """Raises one of DAMAGED."""
    scene = Scene(app)
    if data.startswith(first_format.OPENING):
        first_format.rebuild(scene, json.loads(data))
    else:
        file = msgspec.json.decode(data, type=_File)
        scene.reserve(saved.node_id for saved in file.nodes)
        scene.active = file.active_comp
        _Reader(scene, file, new_ids=False).build()
    if scene.active not in scene.roots["compNode"]:
        raise ValueError("it has no active comp")
    return scene


def add_copies(scene: Scene, data: bytes, outside_links: bool = True) -> list[Node]:
    """Add what is saved under new ids, and give the nodes at the top. Raises one of DAMAGED.

    Links from outside go to whatever has that id now. Those from a comp are always made.
    """
    file = msgspec.json.decode(data, type=_File)
    if not outside_links:
        inside = {saved.node_id for saved in file.nodes} | scene.roots["compNode"].keys()
        inside |= scene.roots["asset"].keys()
        file.connections = [c for c in file.connections if c.source.partition(".")[0] in inside]
    reader = _Reader(scene, file, new_ids=True)
    tops = reader.build()
    for node in reader.made.values():
        scene.app.emit("onLayerAdded", node.id)
    return tops
