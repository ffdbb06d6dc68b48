"""Generators, fills, strokes and list entries: the calls that add or swap attributes."""

from ..model import edits, making, schema
from ..model.scene import Found, Scene, members
from ..registry import edit, native
from .values import write


@native
def get_generators(scene: Scene, layer: str) -> list[str]:
    """The slots that can hold a part, whether or not they do."""
    return [slot for slot in ("generator", *making.PAINTS) if scene.locate(layer, slot)]


@native
def get_current_generator(scene: Scene, layer: str, slot: str) -> str:
    part = scene.part(scene.every[layer], slot) if layer in scene.every else None
    return part.id if part else ""


@native
def get_current_generator_type(scene: Scene, layer: str, slot: str) -> str:
    return get_current_generator(scene, layer, slot).rpartition("#")[0]


@edit
def set_generator(scene: Scene, layer: str, slot: str, kind: str) -> None:
    found = scene.locate(layer, slot) if slot == "generator" else None
    if found and schema.is_generator(kind) and found[2].accepts & {*schema.supertypes(kind)}:
        edits.replace_generator(scene, found[0], kind)
        if found[0].type == "renderQueueItem":
            scene.switches.last_render_format = kind


def _set_paint(scene: Scene, layer: str, slot: str, wanted: bool) -> None:
    node = scene.nodes.get(layer)
    if not (node and node.is_a("shape")) or bool(scene.part(node, slot)) == wanted:
        return
    if wanted:
        making.use_paint(scene, node, slot)
    elif slot in node.inputs:
        scene.wiring.unlink(node, slot)
    elif scene.switches.unused_paint_stays:
        del node.parts[slot]
    else:
        edits.discard(scene, node.parts.pop(slot))
    scene.app.emit("onAttrChanged", layer, slot)


@edit
def set_fill(scene: Scene, layer: str, wanted: bool) -> None:
    _set_paint(scene, layer, "material", wanted)


@edit
def set_stroke(scene: Scene, layer: str, wanted: bool) -> None:
    _set_paint(scene, layer, "stroke", wanted)


@native
def has_fill(scene: Scene, layer: str) -> bool:
    return bool(get_current_generator(scene, layer, "material"))


@native
def has_stroke(scene: Scene, layer: str) -> bool:
    return bool(get_current_generator(scene, layer, "stroke"))


def _list(scene: Scene, layer: str, path: str) -> Found | None:
    found = scene.locate(layer, path)
    return found if found and found[2].item else None


@native
def get_array_count(scene: Scene, layer: str, path: str) -> int:
    found = scene.locate(layer, path)
    return len(found[0].slots.get(found[1], [])) if found else 0


@edit
def add_array_index(scene: Scene, layer: str, path: str) -> int:
    found = _list(scene, layer, path)
    return making.add_slot(*found[:2]) if found else -1


@edit
def add_dynamic(scene: Scene, layer: str, path: str, kind: str) -> None:
    known = kind in schema.NUMBERS or kind in schema.CHANNELS or kind == "string"
    found = scene.locate(layer, path)
    if known and found and found[2].type == "dynamic":
        making.add_slot(found[0], found[1], "" if kind == "double" else kind)


@edit
def remove_array_index(scene: Scene, layer: str, path: str, index: int | None = None) -> None:
    found = scene.locate(layer, path if index is None else f"{path}.{index}")
    name, _, number = found[1].rpartition(".") if found else ("", "", "")
    if found and number.isdecimal():
        edits.remove_slot(scene, found[0], name, int(number))


@edit
def reorder_array_attr(scene: Scene, layer: str, path: str, old: int, new: int) -> None:
    found = _list(scene, layer, path)
    if found and old != new and {str(old), str(new)} <= members(*found).keys():
        edits.move_slot(scene, found[0], found[1], old, new)


@edit
def set_gradient_from_colors(scene: Scene, layer: str, path: str, colours: list[str]) -> None:
    """Even stops, in place of those that were there."""
    if not (found := _list(scene, layer, path)):
        return
    node, path, _ = found
    for index in reversed(range(len(node.slots.get(path, [])))):
        edits.remove_slot(scene, node, path, index)
    for colour in colours:
        index = making.add_slot(node, path)
        for field, value in (("color", colour), ("position", index / max(len(colours) - 1, 1))):
            if stop := scene.resolve(node, f"{path}.{index}.{field}"):
                write(scene, *stop, value)


@edit
def set_gradient_interpolation(scene: Scene, layer: str, path: str, interpolation: int) -> None:
    for index in range(get_array_count(scene, layer, path)):
        if stop := scene.locate(layer, f"{path}.{index}.interpolation"):
            write(scene, *stop, interpolation)
