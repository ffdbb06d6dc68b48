"""New nodes, with the parts, slots and connections that the app gives them."""

from . import schema
from .nodes import Node, inner_uuid, new_uuid
from .scene import Scene, Surroundings

PAINTS = {"material": "colorMaterial", "stroke": "strokeMaterial"}
_PART_NAMES = {"colorMaterial": "Fill", "strokeMaterial": "Stroke"}


def new_scene(app: Surroundings) -> Scene:
    scene = Scene(app)
    comp = Node(scene.mint("compNode"), "compNode", "Composition 1", new_uuid())
    scene.register(comp)
    scene.active = comp.id
    return scene


def add_node(scene: Scene, kind: str, name: str, comp: str = "") -> Node:
    return set_up(scene, Node(scene.mint(kind), kind, name, new_uuid(), comp))


def set_up(scene: Scene, node: Node) -> Node:
    scene.register(node)
    if node.comp:
        span_comp(scene, node)
        if node.is_a("drawable"):
            hidden = ("visibilityCurve", "keyframe", "keyframe")
            node.visibility_ids = tuple(map(scene.mint, hidden))
            node.folder_id = scene.mint("hiddenFolder")
    if node.is_a("shape") or node.type == "subMesh":
        for slot, paint in PAINTS.items():
            add_hidden(scene, node, slot, paint)
            if slot in schema.outfit(node.type).parts:
                use_paint(scene, node, slot)
    if node.is_a("shape"):
        add_hidden(scene, node, "motionBlurFilter", "motionBlurFilter")
    _furnish(scene, node)
    if node.type == "planarCamera":
        plug_into_list(scene, node.id, scene.nodes[node.comp], "cameraTransform")
    scene.app.emit("onAssetAdded" if node.type == "asset" else "onLayerAdded", node.id)
    return node


def span_comp(scene: Scene, node: Node) -> None:
    comp = scene.nodes[node.comp]
    node.in_frame, node.out_frame = scene.stored(comp, "startFrame"), scene.stored(comp, "endFrame")


def add_slot(node: Node, path: str, kind: str = "") -> int:
    slots = node.slots.setdefault(path, [])
    slots.append(kind)
    return len(slots) - 1


def plug_into_list(scene: Scene, source: str, node: Node, path: str) -> None:
    if found := scene.resolve(node, f"{path}.{add_slot(node, path)}"):
        scene.wiring.attach((source, "id"), node, found[2].plug(found[1]))


def add_layer(scene: Scene, kind: str, name: str = "") -> Node:
    node = add_node(scene, kind, name or schema.label(kind), scene.active)
    land(scene, node)
    return node


def land(scene: Scene, node: Node) -> None:
    """A new layer stays at the top, or goes just above the selection, wherever that is."""
    beside = next(reversed(scene.selection.values()), None)
    if beside and node.comp and beside.comp == node.comp:
        scene.move_above(node, beside)


def select_new(scene: Scene, node: Node) -> None:
    if scene.switches.primitive_selects:
        scene.selection = {node.id: node}
        scene.app.emit("onSelectionChanged")


def add_hidden(scene: Scene, owner: Node, place: str, kind: str) -> Node:
    """A node that serves no attribute yet."""
    node = Node(scene.mint(kind), kind, owner=owner, place=place)
    if node.is_a("molecule"):
        name = _PART_NAMES.get(kind) or schema.label(kind.removesuffix("Shape"))
        node.name = name if scene.counters[kind] == 1 else f"{name} {scene.counters[kind]}"
        node.uuid = inner_uuid(owner, node.id)
        _furnish(scene, node)
        if owner.type != "compNode":
            owner.folder_id = owner.folder_id or scene.mint("hiddenFolder")
    scene.register(node)
    scene.app.emit("onLayerAdded", node.id)
    return node


def use_paint(scene: Scene, node: Node, slot: str) -> None:
    """Plug in a shape's own fill or stroke, as it was when last in use."""
    unused = (part for part in reversed(node.owned.values()) if part.type == PAINTS[slot])
    part = node.parts[slot] = next(unused, None) or add_hidden(scene, node, slot, PAINTS[slot])
    part.place = slot


def give_first_slots(node: Node) -> None:
    outfit = schema.outfit(node.type)
    node.values.update(outfit.values)
    for path, slots in outfit.slots.items():
        node.slots[path] = slots.copy()


def _furnish(scene: Scene, node: Node) -> None:
    give_first_slots(node)
    outfit = schema.outfit(node.type)
    for slot, kind in outfit.parts.items():
        if slot not in node.parts:
            node.parts[slot] = add_hidden(scene, node, slot, kind)
    for path, output in outfit.from_comp.items():
        scene.wiring.attach((scene.comp_of(node).id, output), node, path)
