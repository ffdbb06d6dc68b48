"""Copies of layers. Each goes through the saved form."""

from ..app import App
from ..model import making
from ..model.scene import Scene
from ..registry import edit, native
from ..saving import read, write
from ..script import Script


@native
def serialise(script: Script, layers: list[str], with_sources: bool) -> str:
    scene = script.app.scene
    data = write.layers(scene, filter(None, map(scene.nodes.get, layers)), with_sources)
    if not script.artist:
        script.app.serialised_bytes += len(data)
    return data.decode()


@edit
def deserialise(app: App, text: str) -> None:
    try:
        copies = read.add_copies(app.scene, text.encode())
    except read.DAMAGED:
        app.log("Could not deserialise the text")
        return
    for copy in copies:
        copy.name += " 1"
        making.land(app.scene, copy)


@edit
def duplicate(scene: Scene, layer: str, with_inputs: bool) -> None:
    node = scene.nodes.get(layer)
    if node and (node.comp or node.type == "compNode"):
        active, scene.active = scene.active, scene.comp_of(node).id
        [copy] = read.add_copies(scene, write.layers(scene, [node]), with_inputs)
        scene.active = active
        copy.name += " 1"
        if node.comp:
            scene.move_above(copy, node)
