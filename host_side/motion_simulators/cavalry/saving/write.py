"""Saved documents. Only the nodes asked for are visited, and only changed ones are written anew."""

import random
from collections.abc import Iterable
from operator import attrgetter

import msgspec

from ..model.nodes import Lists, Node, Text
from ..model.scene import Scene
from .entries import Entries, Value, encode, is_driven
from .layout import Asset, Meta

_OTHER = msgspec.Raw(encode({"viewport": {"backgroundMode": 0, "rulers": {}}}))
_state_of = msgspec.json.Encoder().encode
# All that can change in a node's text, besides the fields that hold other nodes.
_OF_ANY_NODE = ("name", "uuid", "values", "slots", "inputs", "expressions", "keys", "folder_id")
_hidden_fields = attrgetter(*_OF_ANY_NODE)
_layer_fields = attrgetter(
    *_OF_ANY_NODE, "user_data", "playhead", "visibility_ids", "in_frame", "out_frame"
)


def _text(scene: Scene, node: Node, setting: object) -> Text:
    """A node with its hidden nodes, and without its child layers.

    The text is kept with all that went into it, and serves for as long as that is the same.
    So nothing that changes a node needs to know of it.
    """
    fields = _hidden_fields(node) if node.owner else (_layer_fields(node), [*node.children])
    state: tuple[object, ...] = _state_of(fields), setting
    hidden = []
    if node.owned:
        for each in reversed(node.owned.values()):
            hidden.append(_text(scene, each, setting))
        state += *hidden, *node.parts, *node.parts.values(), *node.curves, *node.curves.values()
        if node.curves:
            switches, playhead = scene.switches, scene.comp_of(node).playhead
            state += playhead, switches.easing_power, switches.unequal_paths_morph
            state += (switches.position_handles_need_speed,)
    if (text := node.text) and text.state == state:
        return text
    entries = Entries()
    entries.add_node(scene, node)
    text = Text(entries.lines(), state)
    if hidden:
        text.lists = _joined([each.lists for each in (*hidden, text)])
    node.text = None if (node.inputs or node.curves) and is_driven(scene, node) else text
    return text


def _joined(lists: list[Lists]) -> Lists:
    nodes: list[bytes] = []
    connections: list[bytes] = []
    meta: list[bytes] = []
    for its_nodes, its_connections, its_meta in lists:
        nodes += its_nodes
        connections += its_connections
        meta += its_meta
    return nodes, connections, meta


def _layer_lists(scene: Scene, layer: Node) -> Lists:
    setting = scene.comp_of(layer).id, layer.uuid, scene.switches.shape_rotation_channels
    return _text(scene, layer, setting).lists


def _document(scene: Scene, lists: Lists, kind: str, **fields: object) -> bytes:
    varies = scene.switches.saved_order == "varies"
    for name, entries in zip(("nodes", "connections", "nodeMeta"), lists, strict=True):
        fields[name] = [msgspec.Raw(b",".join(_shuffled(entries) if varies else entries))]
    if assets := scene.roots["asset"].values():
        fields["assets"] = [
            Asset({"filePath": a.file}, a.id, "sequence" if a.is_sequence else "file")
            for a in assets
        ]
    return encode(
        {
            "labelColors": "Pastel",
            "other": _OTHER,
            "referenceData": {},
            "resourceType": kind,
            "version": "1.0.62",
            **fields,
        }
    )


def _shuffled(listed: list[bytes]) -> list[bytes]:
    """Several times as fast as random.shuffle, and it too leaves no order to rely on."""
    cut = int(random.random() * len(listed))
    return listed[cut::2] + listed[:cut][::-1] + listed[cut + 1 :: 2]


def _top_first(*roots: dict[str, Node]) -> list[str]:
    return [node_id for nodes in roots for node_id in reversed(nodes)]


def layers(scene: Scene, tops: Iterable[Node], with_sources: bool = False) -> bytes:
    """Links from nodes that are left out are listed too."""
    texts, pending = {}, list(tops)
    while pending:
        node = pending.pop()
        if node.id not in texts:
            texts[node.id] = _layer_lists(scene, node)
            if node.children:
                pending += (scene.nodes[child] for child in node.children)
            for holder in node.with_owned() if with_sources else ():
                sources = (scene.every[source].layer for source, _ in holder.inputs.values())
                pending += (source for source in sources if source.id != node.comp)
    listed = _top_first(scene.roots["asset"], scene.roots["compNode"])
    lists = _joined([*texts.values(), ([], [], [encode(Meta(listed, "asset#1"))])])
    return _document(scene, lists, "cavalry.component.export", activeComp="")


def whole(scene: Scene) -> bytes:
    fixtures = Entries()
    fixtures.add("asset#1", {}, _top_first(scene.roots["asset"], scene.roots["compNode"]))
    fixtures.add("renderQueue#1", {}, _top_first(scene.roots["renderQueueItem"]))
    fixtures.add("dynamicIndexManager#1", {"niceName": Value("Render Manager")}, [])
    if "colorArray#1" not in scene.nodes:
        fixtures.add("paletteContainer#1", {}, ["colorArray#1"])
        fixtures.add("colorArray#1", {"niceName": Value("Default Scene Palette")}, [])
    texts = [_layer_lists(scene, node) for node in scene.nodes.values()]
    comps = _top_first(scene.roots["compNode"])
    graph = {"tabs": [{"compId": comp, "name": "", "positions": []} for comp in comps]}
    lists = _joined([*texts, fixtures.lines()])
    return _document(
        scene, lists, "cavalry.scenefile", activeComp=scene.active, dependencyGraph=graph
    )
