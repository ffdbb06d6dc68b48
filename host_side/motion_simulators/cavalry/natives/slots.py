"""Generators, fills, strokes and list entries: the calls that add or swap attributes."""

from typing import Any

from ..model import schema
from ..model.nodes import Node
from ..model.scene import Scene
from ..registry import edit, native

_GENERATOR_FAMILIES = {
    "basicLine": {"lineGenerator"},
    "basicShape": {"primitive"},
    "duplicator": {"distribution", "connectDistribution"},
    "gradientShader": {"gradientOperator"},
    "renderQueueItem": {"renderFormat", "renderFormatWithAudio"},
    "stringGenerator": {"textEngine"},
}


@native
def get_generators(scene: Scene, layer: str) -> list[str]:
    return ["generator"] if get_current_generator(scene, layer, "generator") else []


@native
def get_current_generator(scene: Scene, layer: str, slot: str) -> str:
    part = scene.nodes[layer].parts.get(slot) if layer in scene.nodes else None
    return part.id if part else ""


@native
def get_current_generator_type(scene: Scene, layer: str, slot: str) -> str:
    return get_current_generator(scene, layer, slot).rpartition("#")[0]


@edit
def set_generator(scene: Scene, layer: str, slot: str, kind: str) -> None:
    node = scene.nodes.get(layer)
    if not (node and slot == "generator" and schema.is_generator(kind)):
        return
    if _GENERATOR_FAMILIES.get(node.type, set()).intersection(schema.supertypes(kind)):
        scene.set_part(node, slot, kind)
        if node.type == "renderQueueItem":
            scene.switches.last_render_format = kind


def _set_paint(scene: Scene, layer: str, slot: str, kind: str, wanted: bool) -> None:
    node = scene.nodes.get(layer)
    if node and node.is_a("shape") and (slot in node.parts) != wanted:
        scene.set_part(node, slot, kind if wanted else None)


@edit
def set_fill(scene: Scene, layer: str, wanted: bool) -> None:
    _set_paint(scene, layer, "material", "colorMaterial", wanted)


@edit
def set_stroke(scene: Scene, layer: str, wanted: bool) -> None:
    _set_paint(scene, layer, "stroke", "strokeMaterial", wanted)


@native
def has_fill(scene: Scene, layer: str) -> bool:
    return bool(get_current_generator(scene, layer, "material"))


@native
def has_stroke(scene: Scene, layer: str) -> bool:
    return bool(get_current_generator(scene, layer, "stroke"))


@native
def get_array_count(scene: Scene, layer: str, path: str) -> int:
    found = scene.locate(layer, path)
    return len(found[0].slots.get(found[1], [])) if found else 0


def _add_slot(scene: Scene, layer: str, path: str, kind: str) -> int:
    found = scene.locate(layer, path)
    if not (found and found[2].item):
        return -1
    slots = found[0].slots.setdefault(found[1], [])
    slots.append(kind)
    return len(slots) - 1


@edit
def add_array_index(scene: Scene, layer: str, path: str) -> int:
    return _add_slot(scene, layer, path, "")


@edit
def add_dynamic(scene: Scene, layer: str, path: str, kind: str) -> None:
    known = kind in schema.NUMBERS or kind in schema.CHANNELS or kind == "string"
    found = scene.locate(layer, path)
    if known and found and found[2].type == "dynamic":
        _add_slot(scene, layer, path, kind)


def _renumber(scene: Scene, node: Node, old: str, new: str) -> None:
    """Move what one list entry holds to another, which holds nothing."""
    tables: list[dict[str, Any]] = [node.values, node.keys, node.expressions]
    for path in scene.paths_from(node, old):
        moved = new + path.removeprefix(old)
        scene.keys.update((key.id, (node, moved, key)) for key in node.keys.get(path, ()))
        scene.wiring.follow(node, path, moved)
        for table in tables:
            if path in table:
                table[moved] = table.pop(path)


@edit
def remove_array_index(scene: Scene, layer: str, path: str, index: int | None = None) -> None:
    """Later entries move down, with their values, keys and connections."""
    found = scene.locate(layer, path if index is None else f"{path}.{index}")
    array, _, number = found[1].rpartition(".") if found else ("", "", "")
    if not (found and number.isdecimal()):
        return
    node = found[0]
    scene.forget(node, found[1])
    for later in range(int(number) + 1, len(node.slots[array])):
        _renumber(scene, node, f"{array}.{later}", f"{array}.{later - 1}")
    del node.slots[array][int(number)]
