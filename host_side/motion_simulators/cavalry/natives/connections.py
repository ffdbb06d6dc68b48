"""Connections and attribute expressions."""

from ..model import edits, schema
from ..model.nodes import Node
from ..model.scene import Scene
from ..model.schema import CHANNELS, NUMBERS, TEXTS, Attr
from ..registry import edit, native

Found = tuple[Node, str, Attr]


def _main(path: str) -> str:
    return "id" if path == "out" else path


def _compatible(source: Found, target: Found) -> bool:
    (node, source_path, source_attr), (_, path, attr) = source, target
    main_output = _main(source_path) == "id"
    if accepted := schema.ACCEPTS.get(path.partition(".")[0]):
        kind = (attr.item or attr).type
        if kind in ("nodeId", "compound"):
            return main_output and not accepted.isdisjoint(schema.supertypes(node.type))
    if attr.type in NUMBERS or attr.type in CHANNELS:
        if main_output:
            return not (node.is_a("drawable") and node.type != "falloff") and node.type != "asset"
        return source_attr.type in NUMBERS or source_attr.type in CHANNELS
    return not (attr.type in TEXTS and main_output and node.is_a("shape"))


@edit
def connect(
    scene: Scene, from_id: str, from_path: str, to_id: str, to_path: str, force: bool = False
) -> None:
    source, target = scene.locate(from_id, from_path), scene.locate(to_id, to_path)
    if not (source and target):
        return
    node, path, attr = target
    if attr.read_only or attr.type == "dynamic" or source[:2] == target[:2]:
        return
    if not _compatible(source, target):
        if not force:
            scene.app.ask("connect", f"{from_id}.{from_path} does not fit {to_id}.{to_path}")
        return
    if attr.item:
        slots = node.slots.setdefault(path, [])
        slots.append("")
        path = f"{path}.{len(slots) - 1}"
    path = path.removesuffix(".id")
    keyed = scene.keyed_leaves(node, path)
    if (path in node.inputs or keyed) and not force:
        return
    for leaf in keyed:
        edits.delete_keys(scene, node, leaf)
    if path in node.inputs:
        edits.disconnect(scene, node, path)
    scene.wiring.link((source[0].id, _main(source[1])), node, path)


def _input(scene: Scene, layer: str, path: str) -> tuple[Node, str] | None:
    found = scene.locate(layer, path)
    return (found[0], found[1].removesuffix(".id")) if found else None


def _targets(scene: Scene, layer: str, path: str) -> list[tuple[Node, str]]:
    found = scene.locate(layer, path)
    return scene.wiring.targets(found[0].id, _main(found[1])) if found else []


@edit
def disconnect(scene: Scene, from_id: str, from_path: str, to_id: str, to_path: str) -> None:
    source, target = scene.locate(from_id, from_path), _input(scene, to_id, to_path)
    if not (source and target):
        return
    node, path = target
    if node.inputs.get(path) == (source[0].id, _main(source[1])):
        edits.disconnect(scene, node, path)
    elif path in node.slots and _main(from_path) == "id":
        # Naming a list removes the source from whichever slots hold it.
        for holder, slot in _targets(scene, from_id, from_path):
            if holder is node and slot.rpartition(".")[0] == path:
                edits.disconnect(scene, node, slot)


@edit
def disconnect_input(scene: Scene, layer: str, path: str) -> None:
    if target := _input(scene, layer, path):
        node, path = target
        if path in node.inputs:
            edits.disconnect(scene, node, path)
        elif scene.switches.disconnect_deletes_keys:
            for leaf in scene.keyed_leaves(node, path):
                edits.delete_keys(scene, node, leaf)


@edit
def disconnect_outputs(scene: Scene, layer: str, path: str) -> None:
    for target, target_path in _targets(scene, layer, path):
        edits.disconnect(scene, target, target_path)


def _shown(scene: Scene, path: str) -> str:
    return scene.switches.connection_names if path == "id" else path


@native
def get_in_connection(scene: Scene, layer: str, path: str) -> str:
    target = _input(scene, layer, path)
    if target is None:
        return ""
    node, path = target
    if path in node.keys and scene.switches.keys_show_as_input:
        return f"animationCurve#{node.keys[path][0].id.rpartition('#')[2]}.out"
    in_list = path.rpartition(".")[2].isdecimal()
    if path not in node.inputs or (in_list and scene.switches.connection_names == "out"):
        return ""
    source, source_path = node.inputs[path]
    return f"{source}.{_shown(scene, source_path)}"


@native
def get_out_connections(scene: Scene, layer: str, path: str) -> list[str]:
    return [f"{target.id}.{plug}" for target, plug in _targets(scene, layer, path)]


@native
def get_in_connected_attributes(scene: Scene, layer: str) -> list[str]:
    node = scene.nodes.get(layer)
    return [*node.inputs, *(node.keys if scene.switches.keys_show_as_input else ())] if node else []


@native
def get_out_connected_attributes(scene: Scene, layer: str) -> list[str]:
    return [_shown(scene, path) for path in scene.wiring.outputs(layer)]


@edit
def set_attribute_expression(scene: Scene, layer: str, path: str, text: str) -> None:
    if found := scene.locate(layer, path):
        node, path, _ = found
        if text:
            node.expressions[path] = text
        else:
            node.expressions.pop(path, None)
        scene.app.emit("onAttrChanged", node.id, path)


@native
def get_attribute_expression(scene: Scene, layer: str, path: str) -> str:
    found = scene.locate(layer, path)
    return found[0].expressions.get(found[1], "") if found else ""


@native
def has_attribute_expression(scene: Scene, layer: str, path: str) -> bool:
    return bool(get_attribute_expression(scene, layer, path))
