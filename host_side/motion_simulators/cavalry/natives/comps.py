"""Comps, references to them, and the playhead."""

from ..model import making, schema
from ..model.nodes import Node
from ..model.scene import Scene
from ..registry import edit, native

_INHERITED = ("resolution", "fps", "startFrame", "endFrame", "playback")


@native
def get_active_comp(scene: Scene) -> str:
    return scene.active


@native
def get_comps(scene: Scene) -> list[str]:
    return list(scene.roots["compNode"])


@edit
def create_comp(scene: Scene, name: str) -> str:
    return making.add_node(scene, "compNode", name).id if scene.switches.comps_by_script else ""


@native
def set_active_comp(scene: Scene, comp: str) -> None:
    if comp in scene.roots["compNode"] and comp != scene.active:
        scene.active, scene.selection = comp, {}
        scene.app.emit("onCompChanged")


@edit
def create_comp_reference(scene: Scene, comp: str) -> str:
    inner = scene.roots["compNode"].get(comp)
    if inner is None or comp == scene.active:
        return ""
    reference = making.add_layer(scene, "compositionReference", inner.name)
    reference.out_frame = scene.stored(inner, "endFrame")
    scene.wiring.link((comp, "id"), reference, "composition")
    return reference.id


@native
def get_comp_from_reference(scene: Scene, layer: str) -> str:
    node = scene.nodes.get(layer)
    return node.inputs["composition"][0] if node and "composition" in node.inputs else ""


def _rehome(scene: Scene, node: Node, comp: Node) -> None:
    """What its former comp fed, the new one now feeds."""
    for holder in node.with_owned():
        for path, output in schema.outfit(holder.type).from_comp.items():
            if holder.inputs.get(path) == (node.comp, output):
                scene.wiring.unlink(holder, path)
                scene.wiring.attach((comp.id, output), holder, path)
    node.comp = comp.id


@edit
def pre_compose(scene: Scene, name: str = "") -> str:
    """Move the selection into a new comp, and give the reference that takes its place."""
    if not scene.switches.comps_by_script:
        return ""
    selected = scene.selection
    moved = [
        node
        for node in map(selected.__getitem__, scene.top_first(selected))
        if node.comp == scene.active and not any(a.id in selected for a in scene.ancestors(node))
    ]
    inner = making.add_node(scene, "compNode", f"Composition {scene.counters['compNode'] + 1}")
    inner.values = {
        leaf: value for leaf, value in scene.comp.values.items() if leaf.startswith(_INHERITED)
    }
    scene.put(inner, "backgroundColor.a", 0)
    scene.selection = {node.id: node for node in moved[:1]}
    reference = scene.nodes[create_comp_reference(scene, inner.id)]
    reference.name, scene.selection = name or inner.name, {}
    for node in reversed(moved):
        scene.siblings(node).remove(node.id)
        node.parent = ""
        inner.children.put_on_top(node.id)
    for node in scene.descendants(inner):
        _rehome(scene, node, inner)
    return reference.id


@native
def get_active_camera(scene: Scene) -> str:
    return scene.comp.inputs.get("cameraTransform.0", [""])[0]


@native
def has_active_camera(scene: Scene) -> bool:
    return bool(get_active_camera(scene))


@native
def get_frame(scene: Scene) -> int:
    return scene.comp.playhead


@native
def set_frame(scene: Scene, frame: float) -> None:
    comp = scene.comp
    first, last = scene.stored(comp, "startFrame"), scene.stored(comp, "endFrame")
    comp.playhead = max(first, min(int(frame), last))
