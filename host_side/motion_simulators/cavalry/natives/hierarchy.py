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
def get_comp_layers_of_type(scene: Scene, top_level: bool, kind: str) -> list[str]:
    return [layer for layer in get_comp_layers(scene, top_level) if scene.nodes[layer].type == kind]


@native
def sort_layer_ids_by_hierarchy(scene: Scene, layers: list[str]) -> list[str]:
    return scene.top_first(layers)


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


def _restack(scene: Scene, upward: bool, all_the_way: bool) -> None:
    """Selected siblings move without passing each other."""
    move = scene.move_above if upward else scene.move_below
    layers = [layer for layer in scene.top_first(scene.selection) if scene.nodes[layer].comp]
    for node in (scene.nodes[layer] for layer in (layers if upward else layers[::-1])):
        while (
            other := scene.siblings(node).beside(node.id, upward)
        ) and other not in scene.selection:
            move(node, scene.nodes[other])
            if not all_the_way:
                break


@edit
def bring_to_front(scene: Scene) -> None:
    _restack(scene, upward=True, all_the_way=True)


@edit
def bring_forward(scene: Scene) -> None:
    _restack(scene, upward=True, all_the_way=False)


@edit
def move_backward(scene: Scene) -> None:
    _restack(scene, upward=False, all_the_way=False)


@edit
def move_to_back(scene: Scene) -> None:
    _restack(scene, upward=False, all_the_way=True)
