"""Comps, references to them, and the playhead."""

from ..model.scene import Scene
from ..registry import edit, native


@native
def get_active_comp(scene: Scene) -> str:
    return scene.active


@native
def get_comps(scene: Scene) -> list[str]:
    return list(scene.roots["compNode"])


@edit
def create_comp(scene: Scene, name: str) -> str:
    return scene.add_node("compNode", name).id if scene.switches.comps_by_script else ""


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
    reference = scene.add_layer("compositionReference", inner.name)
    scene.wiring.link((comp, "id"), reference, "composition")
    return reference.id


@native
def get_comp_from_reference(scene: Scene, layer: str) -> str:
    node = scene.nodes.get(layer)
    return node.inputs["composition"][0] if node and "composition" in node.inputs else ""


@edit
def pre_compose(scene: Scene, name: str = "Pre-Comp") -> str:
    """Move the selection into a new comp, and give the reference that takes its place."""
    if not scene.switches.comps_by_script:
        return ""
    selected, scene.selection = scene.selection, {}
    inner = scene.add_node("compNode", name)
    inner.values = dict(scene.comp.values)
    for node in (selected[layer] for layer in reversed(scene.top_first(selected))):
        if node.comp == scene.active and not any(a.id in selected for a in scene.ancestors(node)):
            scene.siblings(node).remove(node.id)
            node.parent = ""
            inner.children.put_on_top(node.id)
    for node in scene.descendants(inner):
        node.comp = inner.id
    return create_comp_reference(scene, inner.id)


@native
def get_frame(scene: Scene) -> int:
    return scene.comp.playhead


@native
def set_frame(scene: Scene, frame: float) -> None:
    comp = scene.comp
    first, last = scene.stored(comp, "startFrame"), scene.stored(comp, "endFrame")
    comp.playhead = max(first, min(int(frame), last))
