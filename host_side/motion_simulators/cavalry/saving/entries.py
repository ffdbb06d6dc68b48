"""One node as the app saves it."""

import json
from typing import Any

import msgspec

from ..model import key_data, rich_text, schema
from ..model.moment import Moment
from ..model.nodes import Key, Lists, Node, inner_uuid
from ..model.scene import Scene, members
from ..model.schema import Attr
from .layout import Connection, Meta, Saved


class Value(msgspec.Struct, rename="camel", gc=False):
    value: Any
    var_type: str = "string"


Attributes = dict[str, Any]
_PLUG = msgspec.Raw(b'{"varType":"nodeId"}')
_FOLDER_NAME = Value("subUINodes")
_PLAIN_KEY = {"numValue": 0}
_ENCODER = msgspec.json.Encoder(order="deterministic")
encode, _lines = _ENCODER.encode, _ENCODER.encode_lines
_as_new: dict[str, Attributes] = {}


def _holds_value(attr: Attr) -> bool:
    """A plug does not."""
    return attr.default is not None or attr.type == schema.PATH


def _attribute(at: Moment, node: Node, path: str, attr: Attr) -> object:
    """None for one at its default."""
    if attr.item:
        slots = [
            _attribute(at, node, f"{path}.{index}", slot)
            or ({} if slot.type == "compound" else {"varType": slot.type})
            for index, slot in members(node, path, attr).items()
        ]
        return {"list": slots} if slots else None
    if attr.type == "compound":
        inner = attr.children.items()
        fields = {n: saved for n, a in inner if (saved := _attribute(at, node, f"{path}.{n}", a))}
        return {"compound": fields} if fields else None
    if not _holds_value(attr):
        return None
    value = at.read(node, path, attr)
    if value == attr.default and f"{path}.overrides" not in node.values:
        return None
    is_rich = attr.type == "richText"
    return Value(rich_text.with_runs(node, path, value) if is_rich else value, attr.type)


def _changed(scene: Scene, node: Node) -> Attributes:
    at, attributes = Moment.now(scene, node), {}
    paths = (*node.values, *node.slots, *node.inputs, *node.curves)
    for name in {path.partition(".")[0] for path in paths}:
        found = scene.resolve(node, name)
        if found and (saved := _attribute(at, *found)):
            attributes[name] = saved
    return attributes


def as_new(scene: Scene, kind: str) -> Attributes:
    """The attributes of a node that nobody has touched, ready encoded."""
    if kind not in _as_new:
        outfit = schema.outfit(kind)
        node = Node("", kind, values=outfit.values, slots=outfit.slots)
        data = msgspec.to_builtins(_changed(scene, node) if outfit.slots else {})
        _as_new[kind] = {name: msgspec.Raw(encode(saved)) for name, saved in data.items()}
    return _as_new[kind]


def _attributes(scene: Scene, node: Node) -> Attributes:
    outfit = schema.outfit(node.type)
    if node.inputs or node.curves or node.values != outfit.values or node.slots != outfit.slots:
        return _changed(scene, node)
    return as_new(scene, node.type)


class Entries:
    """What one node adds to a document, besides the entries of its hidden nodes."""

    def __init__(self) -> None:
        self.nodes: list[Saved] = []
        self.connections: list[Connection] = []
        self.meta: list[Meta] = []

    def add(self, node_id: str, attributes: Attributes, children: list[str]) -> Saved:
        kind = node_id.rpartition("#")[0]
        saved = Saved(attributes=attributes, node_id=node_id, node_type=kind)
        self.nodes.append(saved)
        if children:
            self.meta.append(Meta(children, node_id))
        return saved

    def add_node(self, scene: Scene, node: Node) -> None:
        attributes = node.foreign | _attributes(scene, node)
        if node.name:
            attributes["niceName"] = Value(node.name)
        if node.uuid:
            attributes["uuid"] = Value(node.uuid)
        if node.user_data:
            attributes["userData"] = Value(json.dumps(node.user_data, sort_keys=True))
        if node.playhead:
            attributes["time"] = Value(float(node.playhead), "double")
        connect = self.connections.append
        for path, (source, source_path) in node.inputs.items():
            connect(Connection(f"{source}.{source_path}", f"{node.id}.{path}"))
        for slot, part in node.parts.items():
            connect(Connection(f"{part.id}.id", f"{node.id}.{slot}"))
        for leaf, curve in node.curves.items():
            connect(Connection(f"{curve.id}.out", f"{node.id}.{leaf}"))
        children = node.children.top_first()
        if node.owned or node.visibility_ids:
            children += self._add_hidden(scene, node)
        if node.is_a("animationCurveBase"):
            attributes.setdefault("animationLayers", {"list": [_PLUG]})
            children = self._add_keys(scene, node, node.id, node.keys, attributes)
        self.add(node.id, attributes, children).expressions = node.expressions

    def _add_hidden(self, scene: Scene, node: Node) -> list[str]:
        """Adds the nodes that show only in files. Gives the ids that go directly under the node."""
        direct: list[str] = []
        foldered: list[str] = []
        for hidden in reversed(node.owned.values()):
            (foldered if node.folder_id and hidden.is_a("molecule") else direct).append(hidden.id)
        if node.visibility_ids:
            curve, first, last = node.visibility_ids
            keys = [Key(first, node.in_frame, 1.0), Key(last, node.out_frame + 1, -1.0)]
            attributes: Attributes = {}
            self.add(curve, attributes, self._add_keys(scene, node, curve, keys, attributes))
            self.connections.append(Connection(f"{curve}.out", f"{node.id}.on"))
            foldered.append(curve)
        if foldered:
            uuid = inner_uuid(node, node.folder_id)
            self.add(node.folder_id, {"niceName": _FOLDER_NAME, "uuid": Value(uuid)}, foldered)
            direct.append(node.folder_id)
        return direct

    def _add_keys(
        self, scene: Scene, node: Node, curve: str, keys: list[Key], attributes: Attributes
    ) -> list[str]:
        layer, connect = node.layer, self.connections.append
        comp = scene.comp_of(layer).id
        for path, output in schema.outfit("animationCurveBase").from_comp.items():
            if curve != node.id or path not in node.inputs:
                connect(Connection(f"{comp}.{output}", f"{curve}.{path}"))
        attributes["keyframes"] = {"list": [_PLUG] * len(keys)}
        for index, key in enumerate(keys):
            saved = {"uuid": Value(inner_uuid(layer, key.id))}
            if key.frame:
                saved["timeOffset"] = Value(float(key.frame), "double")
            if (data := key_data.data_of(key)) != _PLAIN_KEY:
                saved["data"] = Value(data, "keyData")
            self.nodes.append(Saved(attributes=saved, node_id=key.id, node_type="keyframe"))
            connect(Connection(f"{key.id}.id", f"{curve}.keyframes.{index}"))
        return [key.id for key in reversed(keys)]

    def lines(self) -> Lists:
        nodes, connections, meta = _lines(self.nodes), _lines(self.connections), _lines(self.meta)
        return nodes.splitlines(), connections.splitlines(), meta.splitlines()


def is_driven(scene: Scene, node: Node) -> bool:
    """Whether other layers have a say in its values."""
    for path in node.inputs:
        found = scene.resolve(node, path)
        if not found or _holds_value(found[2]):
            return True
    return any(curve.inputs for curve in node.curves.values())
