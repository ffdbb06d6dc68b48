"""Connections and attribute expressions."""

from ..facts import HIDE_THEIR_SOURCE
from ..model import edits, making, schema
from ..model.nodes import Node
from ..model.scene import Found, Scene
from ..model.schema import CHANNELS, NUMBERS, TEXTS
from ..registry import edit, native

_MAIN = ("id", "out")
_CHARACTERS = 3  # a Sub-Mesh's level


def _source(scene: Scene, layer: str, path: str) -> Found | None:
    as_one = scene.switches.connection_names == "out" and path == "out"
    return scene.locate(layer, "id" if as_one else path)


def _input(scene: Scene, layer: str, path: str) -> Found | None:
    found = scene.locate(layer, path)
    if found and scene.switches.loose_plugs:
        return scene.resolve(found[0], found[2].plug(found[1]))
    return found


def _same_output(scene: Scene, stored: str, given: str) -> bool:
    as_one = scene.switches.loose_plugs or scene.switches.connection_names == "out"
    return stored == given or (as_one and stored in _MAIN and given in _MAIN)


def _compatible(source: Found, attr: schema.Attr) -> bool:
    node, source_path, source_attr = source
    if attr.accepts:
        return source_path in _MAIN and not attr.accepts.isdisjoint(schema.supertypes(node.type))
    if attr.type in NUMBERS or attr.type in CHANNELS:
        if source_path in _MAIN:
            return not (node.is_a("drawable") and node.type != "falloff") and node.type != "asset"
        return source_attr.type in NUMBERS or source_attr.type in CHANNELS
    return not (attr.type in TEXTS and source_path in _MAIN and node.is_a("shape"))


def _next_slot(scene: Scene, layer: str, path: str) -> Found | None:
    """The list, if the path names the slot that it would get next."""
    names = path.split(".")
    at = next((place for place, name in enumerate(names) if name.isdecimal()), 0)
    found = scene.locate(layer, ".".join(names[:at])) if scene.switches.connect_adds_slot else None
    is_next = found and found[2].item and int(names[at]) == len(found[0].slots.get(found[1], []))
    return found if is_next else None


@edit
def connect(
    scene: Scene, from_id: str, from_path: str, to_id: str, to_path: str, force: bool = False
) -> None:
    source = _source(scene, from_id, from_path)
    target = _input(scene, to_id, to_path) or _next_slot(scene, to_id, to_path)
    if not (source and target) or source[:2] == target[:2]:
        return
    node, path, attr = target
    plug = attr
    if attr.item:
        plug = next((field for field in attr.item.children.values() if field.accepts), attr.item)
    if attr.read_only or not attr.connectable or attr.type == "dynamic" or plug.type == "compound":
        return
    if not _compatible(source, plug):
        if not force:
            scene.app.ask("connect", f"{from_id}.{from_path} does not fit {to_id}.{to_path}")
        return
    if attr.item:
        path = attr.item.plug(f"{path}.{making.add_slot(node, path)}")
    elif not _make_room(scene, target, force):
        return
    if source[0].owner is node and source[0].place == path and source[1] == "id":
        node.parts[path] = source[0]
    else:
        scene.wiring.link((source[0].id, source[1]), node, path)
        _adapt_source(scene, source[0], node, path.partition(".")[0])


def _make_room(scene: Scene, target: Found, force: bool) -> bool:
    node, path, _ = target
    keyed = scene.keyed_leaves(*target)
    if (path in node.inputs or path in node.parts or keyed) and not force:
        return False
    for leaf in keyed:
        edits.delete_keys(scene, node, leaf)
    node.parts.pop(path, None)
    if path in node.inputs:
        if scene.switches.disconnect_keeps_value:
            edits.bake(scene, node, path)
        scene.wiring.unlink(node, path)  # a slot stays in its place
    return True


def _adapt_source(scene: Scene, source: Node, target: Node, name: str) -> None:
    if name in HIDE_THEIR_SOURCE and source.is_a("shape"):
        scene.put(source, "hidden", True)
        scene.app.emit("onAttrChanged", source.id, "hidden")
    elif (source.type, target.type, name) == ("subMesh", "textShape", "deformers"):
        source.values.setdefault("levelMode", _CHARACTERS)


def _disconnect(scene: Scene, node: Node, path: str) -> None:
    if scene.switches.disconnect_unhides and path.partition(".")[0] in HIDE_THEIR_SOURCE:
        scene.put(scene.every[node.inputs[path][0]], "hidden", False)
    edits.disconnect(scene, node, path, scene.switches.disconnect_keeps_value)


def _targets(scene: Scene, layer: str, path: str) -> list[tuple[Node, str]]:
    found = _source(scene, layer, path)
    if found is None:
        return []
    node, path, _ = found
    outputs = (
        out for out in (_MAIN if path in _MAIN else [path]) if _same_output(scene, out, path)
    )
    return [target for out in outputs for target in scene.wiring.targets(node.id, out)]


@edit
def disconnect(scene: Scene, from_id: str, from_path: str, to_id: str, to_path: str) -> None:
    source, target = _source(scene, from_id, from_path), _input(scene, to_id, to_path)
    if not (source and target):
        return
    node, path, attr = target
    if node.parts.get(path) is source[0]:
        del node.parts[path]
    plugs = [path]
    if attr.item and scene.switches.loose_plugs:
        plugs = [attr.item.plug(f"{path}.{n}") for n in range(len(node.slots.get(path, [])))]
    for plug in reversed(plugs):
        stored_id, stored_path = node.inputs.get(plug, ("", ""))
        if stored_id == source[0].id and _same_output(scene, stored_path, source[1]):
            _disconnect(scene, node, plug)


@edit
def disconnect_input(scene: Scene, layer: str, path: str) -> None:
    if target := _input(scene, layer, path):
        node, path, _ = target
        if path in node.inputs:
            _disconnect(scene, node, path)
        elif not node.parts.pop(path, None) and scene.switches.disconnect_deletes_keys:
            for leaf in scene.keyed_leaves(*target):
                edits.delete_keys(scene, node, leaf)


@edit
def disconnect_outputs(scene: Scene, layer: str, path: str) -> None:
    while targets := _targets(scene, layer, path):  # each may renumber the others' slots
        _disconnect(scene, *targets[-1])


def _shown(scene: Scene, node: Node, path: str) -> tuple[str, str]:
    if path == "id":
        return node.id, scene.switches.connection_names
    return node.shown_as(path) if scene.switches.part_names == "layer" else (node.id, path)


@native
def get_in_connection(scene: Scene, layer: str, path: str) -> str:
    target = _input(scene, layer, path)
    if target is None:
        return ""
    node, path, attr = target
    if path in node.curves:
        return f"{node.curves[path].id}.out" if scene.switches.curve_is_named else ""
    if path in node.parts:
        return ".".join(_shown(scene, node.parts[path], "id"))
    if path == "on" and node.visibility_ids:
        return f"{node.visibility_ids[0]}.out"
    if path not in node.inputs:
        return f"{scene.comp_of(node).id}.{attr.from_comp}" if node.keys and attr.from_comp else ""
    if scene.switches.connection_names == "out" and path.rpartition(".")[2].isdecimal():
        return ""
    source, source_path = node.inputs[path]
    return ".".join(_shown(scene, scene.every[source], source_path))


@native
def get_out_connections(scene: Scene, layer: str, path: str) -> list[str]:
    return [".".join(_shown(scene, *target)) for target in _targets(scene, layer, path)]


@native
def get_in_connected_attributes(scene: Scene, layer: str) -> list[str]:
    holders = scene.every[layer].with_parts() if layer in scene.every else ()
    with_keys = scene.switches.keys_show_as_input
    return [
        prefix + path
        for prefix, node in holders
        for path in (*node.inputs, *(node.curves if with_keys else ()))
    ]


@native
def get_out_connected_attributes(scene: Scene, layer: str) -> list[str]:
    holders = scene.every[layer].with_parts() if layer in scene.every else ()
    return [
        prefix + (scene.switches.connection_names if path == "id" else path)
        for prefix, node in holders
        for path in scene.wiring.outputs(node.id)
    ]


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
