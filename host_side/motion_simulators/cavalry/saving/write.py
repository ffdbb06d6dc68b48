"""Saved documents. Only the nodes asked for are visited, and only changed ones are written anew."""

import random
from collections.abc import Iterable
from itertools import chain
from operator import attrgetter
from typing import TypeVar

import msgspec

from ..model.nodes import PLAIN_FIELDS, Node, Text
from ..model.scene import Scene
from .entries import Entries, Value, encode, is_driven
from .layout import Asset, Meta

T = TypeVar("T")
_state_of = msgspec.json.Encoder().encode
_plain_fields = attrgetter(*PLAIN_FIELDS)


def _text(scene: Scene, node: Node, setting: bytes) -> Text:
    """A node with its hidden nodes, and without its child layers.

    The text is kept with all that went into it, and serves for as long as that is the same.
    So nothing that changes a node needs to know of it.
    """
    state: object = setting + _state_of(_plain_fields(node))
    hidden = []
    if node.owned or not node.owner:
        hidden = [_text(scene, each, setting) for each in reversed(node.owned.values())]
        moment = (scene.comp_of(node).playhead, scene.switches.easing_power) if node.curves else ()
        in_use = *node.parts, *node.parts.values(), *node.curves, *node.curves.values()
        state = state, hidden, in_use, node.children.top_first(), moment
    if (text := node.text) and text.state == state:
        return text
    entries = Entries()
    entries.add_node(scene, node)
    text = Text.of([*hidden, entries.encoded()]) if hidden else entries.encoded()
    text.state = state
    node.text = None if (node.inputs or node.curves) and is_driven(scene, node) else text
    return text


def _layer_text(scene: Scene, layer: Node) -> Text:
    setting = scene.comp_of(layer).id, layer.uuid, scene.switches.shape_rotation_channels
    return _text(scene, layer, _state_of(setting))


def _document(scene: Scene, lists: Iterable[Iterable[bytes]], kind: str, **fields: object) -> bytes:
    for name, entries in zip(("nodes", "connections", "nodeMeta"), lists, strict=True):
        fields[name] = [msgspec.Raw(b",".join(entries))]
    if assets := scene.roots["asset"].values():
        fields["assets"] = [Asset({"filePath": asset.file}, asset.id, "file") for asset in assets]
    return encode(
        {
            "labelColors": "Pastel",
            "other": {"viewport": {"backgroundMode": 0, "rulers": {}}},
            "referenceData": {},
            "resourceType": kind,
            "version": "1.0.62",
            **fields,
        }
    )


def _in_order(scene: Scene, listed: list[T]) -> list[T]:
    """Several times as fast as random.shuffle, and it too leaves no order to rely on."""
    if scene.switches.saved_order == "fixed":
        return listed
    cut = random.randrange(len(listed) or 1)
    return listed[cut::2] + listed[:cut][::-1] + listed[cut + 1 :: 2]


def _top_first(*roots: dict[str, Node]) -> list[str]:
    return [node_id for nodes in roots for node_id in reversed(nodes)]


def layers(scene: Scene, tops: Iterable[Node], with_sources: bool = False) -> bytes:
    """Links from nodes that are left out are listed too."""
    texts, pending = {}, list(tops)
    while pending:
        node = pending.pop()
        if node.id not in texts:
            texts[node.id] = _layer_text(scene, node)
            if node.children:
                pending += (scene.nodes[child] for child in node.children)
            for holder in node.with_owned() if with_sources else ():
                sources = (scene.every[source].layer for source, _ in holder.inputs.values())
                pending += (source for source in sources if source.id != node.comp)
    text = Text.of(texts.values())
    listed = _top_first(scene.roots["asset"], scene.roots["compNode"])
    text.meta.append(encode(Meta(listed, "asset#1")))
    lists = [_in_order(scene, entries) for entries in text.lists()]
    return _document(scene, lists, "cavalry.component.export", activeComp="")


def whole(scene: Scene) -> bytes:
    fixtures = Entries()
    fixtures.add("asset#1", {}, _top_first(scene.roots["asset"], scene.roots["compNode"]))
    fixtures.add("renderQueue#1", {}, _top_first(scene.roots["renderQueueItem"]))
    fixtures.add("dynamicIndexManager#1", {"niceName": Value("Render Manager")}, [])
    if "colorArray#1" not in scene.nodes:
        fixtures.add("paletteContainer#1", {}, ["colorArray#1"])
        fixtures.add("colorArray#1", {"niceName": Value("Default Scene Palette")}, [])
    texts = [_layer_text(scene, node).lists() for node in scene.nodes.values()]
    comps = _top_first(scene.roots["compNode"])
    graph = {"tabs": [{"compId": comp, "name": "", "positions": []} for comp in comps]}
    by_layer = zip(*texts, fixtures.encoded().lists(), strict=True)
    lists = [chain.from_iterable(_in_order(scene, [*groups])) for groups in by_layer]
    return _document(
        scene, lists, "cavalry.scenefile", activeComp=scene.active, dependencyGraph=graph
    )
