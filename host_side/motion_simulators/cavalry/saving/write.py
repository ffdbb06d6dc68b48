"""Nodes as the app saves them. Only the nodes asked for are visited."""

import json
import random
from collections.abc import Iterable
from typing import Any

import msgspec

from ..model import key_data, rich_text, schema
from ..model.moment import Moment
from ..model.nodes import Key, Node, inner_uuid
from ..model.scene import Scene, members
from ..model.schema import Attr
from .layout import Asset, Connection, Meta, Saved


class _Value(msgspec.Struct, rename="camel"):
    value: Any
    var_type: str = "string"


Attributes = dict[str, Any]
_PLUG = msgspec.Raw(b'{"varType":"nodeId"}')
_encode = msgspec.json.Encoder(order="deterministic").encode
_as_new: dict[str, tuple[Attributes, Attributes]] = {}


def _attribute(at: Moment, node: Node, path: str, attr: Attr) -> object:
    """None for one at its default."""
    inner = members(node, path, attr).items()
    if attr.item:
        slots = [
            _attribute(at, node, f"{path}.{index}", slot)
            or ({} if slot.type == "compound" else {"varType": slot.type})
            for index, slot in inner
        ]
        return {"list": slots} if slots else None
    if attr.type == "compound":
        fields = {n: saved for n, a in inner if (saved := _attribute(at, node, f"{path}.{n}", a))}
        return {"compound": fields} if fields else None
    if attr.default is None and attr.type != schema.PATH:
        return None  # a plug holds no value
    value = at.read(node, path, attr)
    if value == attr.default and f"{path}.overrides" not in node.values:
        return None
    is_rich = attr.type == "richText"
    return _Value(rich_text.with_runs(node, path, value) if is_rich else value, attr.type)


def _changed(scene: Scene, node: Node) -> Attributes:
    at, attributes = Moment.now(scene, node), {}
    paths = (*node.values, *node.slots, *node.inputs, *node.curves)
    for name in {path.partition(".")[0] for path in paths}:
        found = scene.resolve(node, name)
        if found and (saved := _attribute(at, *found)):
            attributes[name] = saved
    return attributes


def as_new(scene: Scene, kind: str) -> tuple[Attributes, Attributes]:
    """The attributes of a node that nobody has touched: as data, and ready encoded."""
    if kind not in _as_new:
        outfit = schema.outfit(kind)
        node = Node("", kind, values=outfit.values, slots=outfit.slots)
        data = msgspec.to_builtins(_changed(scene, node) if outfit.slots else {})
        _as_new[kind] = data, {name: msgspec.Raw(_encode(saved)) for name, saved in data.items()}
    return _as_new[kind]


def _attributes(scene: Scene, node: Node) -> Attributes:
    outfit = schema.outfit(node.type)
    if node.inputs or node.curves or node.values != outfit.values or node.slots != outfit.slots:
        return _changed(scene, node)
    return as_new(scene, node.type)[1]


class _Document:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.nodes: list[Saved] = []
        self.connections: list[Connection] = []
        self.meta: list[Meta] = []
        self.lists: tuple[list[Any], ...] = (self.nodes, self.connections, self.meta)

    def add(self, node_id: str, attributes: Attributes, children: list[str]) -> Saved:
        kind = node_id.rpartition("#")[0]
        self.nodes.append(Saved(attributes=attributes, node_id=node_id, node_type=kind))
        if children:
            self.meta.append(Meta(children, node_id))
        return self.nodes[-1]

    def connect(self, source: str, target: str) -> None:
        self.connections.append(Connection(source, target))

    def add_node(self, node: Node) -> None:
        """With its hidden nodes, and without its child layers."""
        attributes = node.foreign | _attributes(self.scene, node)
        for name, text in (("niceName", node.name), ("uuid", node.uuid)):
            if text:
                attributes[name] = _Value(text)
        if node.user_data:
            attributes["userData"] = _Value(json.dumps(node.user_data, sort_keys=True))
        if node.playhead:
            attributes["time"] = _Value(float(node.playhead), "double")
        for path, (source, source_path) in node.inputs.items():
            self.connect(f"{source}.{source_path}", f"{node.id}.{path}")
        for slot, part in node.parts.items():
            self.connect(f"{part.id}.id", f"{node.id}.{slot}")
        for leaf, curve in node.curves.items():
            self.connect(f"{curve.id}.out", f"{node.id}.{leaf}")
        children = node.children.top_first() if node.children else []
        if node.owned or node.visibility_ids:
            children += self._add_hidden(node)
        if node.is_a("animationCurveBase"):
            attributes.setdefault("animationLayers", {"list": [_PLUG]})
            children = self._add_keys(node, node.id, node.keys, attributes)
        self.add(node.id, attributes, children).expressions = node.expressions

    def add_unless_kept(self, node: Node) -> None:
        """Checkpoints save the whole scene often, and few layers change between two of them."""
        state = _state(self.scene, node)
        if state is None or state != node.last_saved[0]:
            own = _Document(self.scene)
            own.add_node(node)
            node.last_saved = state or b"", [_joined(listed) for listed in own.lists]
        for listed, written in zip(self.lists, node.last_saved[1], strict=True):
            if len(written):
                listed.append(written)

    def _add_hidden(self, node: Node) -> list[str]:
        """Gives the ids that go directly under the node."""
        direct: list[str] = []
        foldered: list[str] = []
        for hidden in reversed(node.owned.values()):
            self.add_node(hidden)
            (foldered if node.folder_id and hidden.is_a("molecule") else direct).append(hidden.id)
        if node.visibility_ids:
            curve, first, last = node.visibility_ids
            keys = [Key(first, node.in_frame, 1.0), Key(last, node.out_frame + 1, -1.0)]
            attributes: Attributes = {}
            self.add(curve, attributes, self._add_keys(node, curve, keys, attributes))
            self.connect(f"{curve}.out", f"{node.id}.on")
            foldered.append(curve)
        if foldered:
            names = {"niceName": _Value("subUINodes")}
            names["uuid"] = _Value(inner_uuid(node, node.folder_id))
            self.add(node.folder_id, names, foldered)
            direct.append(node.folder_id)
        return direct

    def _add_keys(
        self, node: Node, curve: str, keys: list[Key], attributes: Attributes
    ) -> list[str]:
        comp = self.scene.comp_of(node).id
        for path, output in schema.outfit("animationCurveBase").from_comp.items():
            if curve != node.id or path not in node.inputs:
                self.connect(f"{comp}.{output}", f"{curve}.{path}")
        attributes["keyframes"] = {"list": [_PLUG] * len(keys)}
        for index, key in enumerate(keys):
            saved = {"uuid": _Value(inner_uuid(node, key.id))}
            if key.frame:
                saved["timeOffset"] = _Value(float(key.frame), "double")
            if (data := key_data.data_of(key)) != {"numValue": 0}:
                saved["data"] = _Value(data, "keyData")
            self.nodes.append(Saved(attributes=saved, node_id=key.id, node_type="keyframe"))
            self.connect(f"{key.id}.id", f"{curve}.keyframes.{index}")
        return [key.id for key in reversed(keys)]

    def encode(self, resource_type: str, **fields: object) -> bytes:
        scene = self.scene
        if scene.switches.saved_order == "varies":
            for listed in self.lists:
                _shuffle(listed)
        assets = [
            Asset({"filePath": asset.file}, asset.id, "file")
            for asset in scene.roots["asset"].values()
        ]
        return _encode(
            {
                **({"assets": assets} if assets else {}),
                "connections": self.connections,
                "labelColors": "Pastel",
                "nodeMeta": self.meta,
                "nodes": self.nodes,
                "other": {"viewport": {"backgroundMode": 0, "rulers": {}}},
                "referenceData": {},
                "resourceType": resource_type,
                "version": "1.0.62",
                **fields,
            }
        )


def _state(scene: Scene, layer: Node) -> bytes | None:
    """All that a layer's saved form depends on, or None if other nodes have a say in it."""
    state: list[object] = [layer.comp, layer.in_frame, layer.out_frame, list(layer.children)]
    state += scene.comp_of(layer).playhead, scene.switches.easing_power, layer.user_data
    for node in layer.with_owned():
        if node.inputs:
            return None
        state += node.id, node.name, node.values, node.slots, node.expressions, node.keys
        if node.owned:
            in_use = node.parts | node.curves
            state.append({path: hidden.id for path, hidden in in_use.items()})
    return msgspec.json.encode(state)


def _joined(listed: list[Any]) -> msgspec.Raw:
    """The items of a list without its brackets, which encode as several items of another."""
    return msgspec.Raw(_encode(listed)[1:-1])


def _shuffle(listed: list[Any]) -> None:
    """Several times as fast as random.shuffle, and it too leaves no order to rely on."""
    cut = random.randrange(len(listed) or 1)
    listed[:] = listed[cut::2] + listed[:cut][::-1] + listed[cut + 1 :: 2]


def _top_first(*roots: dict[str, Node]) -> list[str]:
    return [node_id for nodes in roots for node_id in reversed(nodes)]


def layers(scene: Scene, tops: Iterable[Node], with_sources: bool = False) -> bytes:
    """Links from nodes that are left out are listed too."""
    document, seen, pending = _Document(scene), set(), list(tops)
    while pending:
        node = pending.pop()
        if node.id not in seen:
            seen.add(node.id)
            document.add_node(node)
            pending += (scene.nodes[child] for child in node.children)
            for holder in node.with_owned() if with_sources else ():
                sources = (scene.every[source].layer for source, _ in holder.inputs.values())
                pending += (source for source in sources if source.id != node.comp)
    listed = _top_first(scene.roots["asset"], scene.roots["compNode"])
    document.meta.append(Meta(listed, "asset#1"))
    return document.encode("cavalry.component.export", activeComp="")


def whole(scene: Scene) -> bytes:
    document = _Document(scene)
    for node in scene.nodes.values():
        document.add_unless_kept(node)
    document.add("asset#1", {}, _top_first(scene.roots["asset"], scene.roots["compNode"]))
    document.add("renderQueue#1", {}, _top_first(scene.roots["renderQueueItem"]))
    document.add("dynamicIndexManager#1", {"niceName": _Value("Render Manager")}, [])
    if "colorArray#1" not in scene.nodes:
        document.add("paletteContainer#1", {}, ["colorArray#1"])
        document.add("colorArray#1", {"niceName": _Value("Default Scene Palette")}, [])
    comps = _top_first(scene.roots["compNode"])
    graph = {"tabs": [{"compId": comp, "name": "", "positions": []} for comp in comps]}
    return document.encode("cavalry.scenefile", activeComp=scene.active, dependencyGraph=graph)
