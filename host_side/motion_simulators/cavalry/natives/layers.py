"""Making and finding layers. An unknown id gives an empty result, never an error."""

from typing import Any

from ..errors import NativeError
from ..facts import LAYER_TYPES, NOT_CREATABLE, PRIMITIVES
from ..model import edits, making, schema
from ..model.scene import Scene
from ..registry import edit, native
from .timing import remove_time_marker


@edit
def create(scene: Scene, kind: str, name: str = "", allow_preset: bool = False) -> str:
    if kind in NOT_CREATABLE:
        return ""
    if kind not in LAYER_TYPES and not schema.is_generator(kind):
        if scene.switches.unknown_type == "throw":
            raise NativeError(f"Type does not exist: {kind}")
        scene.app.log(f"Type does not exist: {kind}")
        return ""
    node = making.add_layer(scene, kind, name)
    if kind == "autoAnimate":
        edits.put_key(scene, node, "progress", 0, 0.0)
        edits.put_key(scene, node, "progress", 24, 100.0)
    if kind == "cameraGuide":
        scene.app.crash_soon()
    return node.id


@edit
def primitive(scene: Scene, kind: str, name: str) -> str:
    if kind not in PRIMITIVES:
        return ""
    node = making.add_layer(scene, "basicShape", name)
    edits.replace_generator(scene, node, PRIMITIVES[kind])
    making.select_new(scene, node)
    return node.id


@edit
def delete_layer(scene: Scene, layer: str) -> None:
    if node := scene.nodes.get(layer):
        if layer == scene.active or (node.type == "asset" and scene.switches.delete_asset_crashes):
            scene.app.crash()
        edits.delete(scene, node)
    else:
        remove_time_marker(scene, layer)


@native
def layer_exists(scene: Scene, layer: str) -> bool:
    return layer in scene.every or layer in scene.keys


@native
def get_layer_type(scene: Scene, layer: str) -> str:
    return layer.rpartition("#")[0] if layer_exists(scene, layer) else ""


@native
def get_super_types(scene: Scene, layer: str) -> list[str]:
    kind = get_layer_type(scene, layer)
    return list(schema.supertypes(kind)) if kind else []


@native
def is_shape(scene: Scene, layer: str) -> bool:
    return "shape" in get_super_types(scene, layer)


@native
def is_transform(scene: Scene, layer: str) -> bool:
    return "transform" in get_super_types(scene, layer)


@native
def get_all_layer_types(experimental: bool) -> list[dict[str, str]]:
    return [{"name": schema.label(kind), "type": kind} for kind in LAYER_TYPES]


@native
def get_nice_name(scene: Scene, layer: str) -> str:
    node = scene.every.get(layer)
    return node.name if node and node.uuid else schema.label(get_layer_type(scene, layer))


@edit
def rename(scene: Scene, layer: str, name: str) -> None:
    if node := scene.nodes.get(layer):
        node.name = name
        scene.app.emit("onAttrChanged", layer, "niceName")


@native
def select(scene: Scene, layers: list[str]) -> None:
    scene.selection = {layer: scene.nodes[layer] for layer in layers if layer in scene.nodes}
    scene.app.emit("onSelectionChanged")


@native
def get_selection(scene: Scene, by_hierarchy: bool = False) -> list[str]:
    return scene.top_first(scene.selection) if by_hierarchy else list(scene.selection)


@native
def solo_layers(scene: Scene, layers: list[str]) -> None:
    scene.soloed = {layer: scene.nodes[layer] for layer in layers if layer in scene.nodes}


@native
def get_all_scene_layers(scene: Scene) -> list[str]:
    return list(scene.nodes)


@native
def get_layer_from_uuid(scene: Scene, uuid: str) -> str:
    return next(iter(scene.by_uuid.get(uuid, [])), "")


@edit
def set_user_data(scene: Scene, layer: str, key: str, value: Any) -> None:
    if node := scene.nodes.get(layer):
        node.user_data[key] = value


@native
def has_user_data_key(scene: Scene, layer: str, key: str) -> bool:
    return layer in scene.nodes and key in scene.nodes[layer].user_data


@native
def get_user_data_key(scene: Scene, layer: str, key: str) -> Any:
    return scene.nodes[layer].user_data.get(key) if layer in scene.nodes else None
