"""Connections and attribute expressions."""

from ..model import edits, schema
from ..model.nodes import Node, under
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
    keyed = [leaf for leaf in node.keys if under(leaf, path)]
    if (path in node.inputs or keyed) and not force:
        return
    for leaf in keyed:
        edits.delete_keys(scene, node, leaf)
    if path in node.inputs:
        edits.disconnect(scene, node, path)
    scene.link((source[0].id, _main(source[1])), node, path)


def _input(scene: Scene, layer: str, path: str) -> tuple[Node, str] | None:
    found = scene.locate(layer, path)
    return (found[0], found[1].removesuffix(".id")) if found else None


@edit
def disconnect(scene: Scene, from_id: str, from_path: str, to_id: str, to_path: str) -> None:
    source, target = scene.locate(from_id, from_path), _input(scene, to_id, to_path)
    if source and target and target[0].inputs.get(target[1]) == (source[0].id, _main(source[1])):
        edits.disconnect(scene, *target)
    elif target and _main(from_path) == "id":
        # Naming a list removes the source from whichever slot holds it.
        for slot in range(len(target[0].slots.get(target[1], []))):
            disconnect(scene, from_id, from_path, to_id, f"{to_path}.{slot}")


@edit
def disconnect_input(scene: Scene, layer: str, path: str) -> None:
    if target := _input(scene, layer, path):
        node, path = target
        if path in node.inputs:
            edits.disconnect(scene, node, path)
        elif scene.switches.disconnect_deletes_keys:
            for leaf in [leaf for leaf in node.keys if under(leaf, path)]:
                edits.delete_keys(scene, node, leaf)


def _targets(scene: Scene, layer: str, path: str) -> list[tuple[str, str]]:
    found = scene.locate(layer, path)
    if found is None:
        return []
    outputs = scene.outputs.get(found[0].id, {})
    return [plug for plug, source in outputs.items() if source == _main(found[1])]


@edit
def disconnect_outputs(scene: Scene, layer: str, path: str) -> None:
    for target, target_path in _targets(scene, layer, path):
        edits.disconnect(scene, scene.nodes[target], target_path)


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
    return [".".join(plug) for plug in _targets(scene, layer, path)]


@native
def get_in_connected_attributes(scene: Scene, layer: str) -> list[str]:
    node = scene.nodes.get(layer)
    return [*node.inputs, *(node.keys if scene.switches.keys_show_as_input else ())] if node else []


@native
def get_out_connected_attributes(scene: Scene, layer: str) -> list[str]:
    return [_shown(scene, path) for path in dict.fromkeys(scene.outputs.get(layer, {}).values())]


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
