"""Files brought into the scene."""

import io
import os
from pathlib import Path

from ..model import assets, making, path_objects
from ..model.nodes import Node
from ..model.scene import Scene
from ..registry import edit, native

_READERS = {"svg": ("svgShape", "input"), "spreadsheet": ("spreadsheet", "file")}


@edit
def load_asset(scene: Scene, path: str, is_sequence: bool) -> str:
    if not os.path.isfile(path):
        scene.app.log(f"Could not load {path}")
        return ""
    for node in scene.roots["asset"].values():
        if node.file == path:
            return node.id
    node = making.add_node(scene, "asset", Path(path).stem)
    node.file, node.is_sequence = path, is_sequence
    assets.read_file(node)
    return node.id


@edit
def replace_asset(scene: Scene, asset: str, path: str) -> None:
    node = scene.roots["asset"].get(asset)
    if node and os.path.isfile(path):
        node.file = path
        reload_asset(scene, asset)


@native
def reload_asset(scene: Scene, asset: str) -> None:
    if node := scene.roots["asset"].get(asset):
        assets.read_file(node)
        for shader, _ in scene.wiring.targets(asset, "id"):
            for footage, plug in scene.wiring.targets(shader.id, "id"):
                if plug == "footageShader":
                    _take_size(scene, footage, node)
        scene.app.emit("onAssetUpdated", asset)


@native
def text_from_asset(scene: Scene, asset: str) -> str:
    node = scene.roots["asset"].get(asset)
    return assets.content_of(scene, node).decode("utf-8-sig", "replace") if node else ""


@native
def get_asset_file_path(scene: Scene, asset: str) -> str:
    node = scene.roots["asset"].get(asset)
    return node.file if node else ""


@native
def get_asset_type(scene: Scene, asset: str) -> str:
    return assets.type_of(get_asset_file_path(scene, asset))


@native
def get_asset_window_layers(scene: Scene, top_level: bool) -> list[str]:
    return [*scene.roots["compNode"], *scene.roots["asset"]]


def _take_size(scene: Scene, footage: Node, asset: Node) -> None:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(assets.content_of(scene, asset))) as image:
            footage.values["resolution.x"], footage.values["resolution.y"] = image.size
    except OSError:
        scene.app.log(f"Could not decode {asset.file}")


def _add_footage(scene: Scene, asset: Node) -> Node:
    footage = making.add_layer(scene, "footageShape", asset.name)
    shader = making.add_layer(scene, "imageShader")
    scene.move_into(shader, footage.id)
    making.plug_into_list(scene, shader.id, footage.parts["material"], "colorShaders")
    scene.wiring.link((asset.id, "id"), shader, "image")
    scene.wiring.link((shader.id, "id"), footage, "footageShader")
    _take_size(scene, footage, asset)
    return footage


def _add(scene: Scene, asset: str) -> str:
    kind = get_asset_type(scene, asset)
    if kind in ("image", "movie"):
        return _add_footage(scene, scene.nodes[asset]).id
    if kind in _READERS:
        layer_type, plug = _READERS[kind]
        layer = making.add_layer(scene, layer_type, scene.nodes[asset].name)
        scene.wiring.link((asset, "id"), layer, plug)
        return layer.id
    return making.add_layer(scene, "sound", scene.nodes[asset].name).id if kind == "audio" else ""


@edit
def add_asset_to_comp(scene: Scene, given: str | list[str]) -> str | list[str]:
    return _add(scene, given) if isinstance(given, str) else [_add(scene, a) for a in given]


@edit
def convert_svg_to_layers(scene: Scene, path: str) -> list[str]:
    """One shape, or else a group named after the file and then its shapes."""
    from ..drawing.svg_in import read_svg

    shapes = read_svg(Path(path).read_bytes()) if os.path.isfile(path) else []
    if not shapes:
        scene.app.log(f"Could not convert {path}")
        return []
    group = making.add_layer(scene, "group", Path(path).stem) if len(shapes) > 1 else None
    for shape in shapes:
        layer = making.add_layer(scene, "editableShape", shape.name)
        layer.values["inputPath"] = path_objects.from_contours(shape.contours)
        if group:
            scene.move_into(layer, group.id)
        for channel, value in (shape.fill or {}).items():
            scene.put(layer, f"material.materialColor.{channel}", value)
        if not shape.fill:
            del layer.parts["material"]
    return [group.id, *group.children] if group else [layer.id]
