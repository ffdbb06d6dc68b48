"""Parents, children and stacking order."""

from ..model import edits
from ..model.scene import Scene
from ..registry import edit, native


@native
def get_comp_layers(scene: Scene, top_level: bool) -> list[str]:
    if top_level:
        return get_children(scene, scene.active)
    return [node.id for node in scene.descendants(scene.comp)]


@native
def get_children(scene: Scene, layer: str) -> list[str]:
    return scene.nodes[layer].children.top_first() if layer in scene.nodes else []


@native
def get_parent(scene: Scene, layer: str) -> str:
    return scene.nodes[layer].parent if layer in scene.nodes else ""


@native
def get_parent_comp(scene: Scene, layer: str) -> str:
    return scene.nodes[layer].comp if layer in scene.nodes else ""


def _may_join(scene: Scene, layer: str, other: str) -> bool:
    """Both are in one comp, and `other` is not inside `layer`."""
    node, target = scene.nodes.get(layer), scene.nodes.get(other)
    if not (node and target and node.comp and node.comp == target.comp):
        return False
    return node is not target and node not in scene.ancestors(target)


@edit
def parent(scene: Scene, layer: str, new_parent: str) -> None:
    if _may_join(scene, layer, new_parent):
        edits.reparent(scene, scene.nodes[layer], new_parent)


@edit
def un_parent(scene: Scene, layer: str) -> None:
    if former := scene.nodes.get(get_parent(scene, layer)):
        edits.reparent(scene, scene.nodes[layer], former.parent)
        scene.move_above(scene.nodes[layer], former)


@edit
def reorder(scene: Scene, layer: str, under: str) -> None:
    if _may_join(scene, layer, under):
        node, target = scene.nodes[layer], scene.nodes[under]
        edits.reparent(scene, node, target.parent)
        scene.move_below(node, target)
