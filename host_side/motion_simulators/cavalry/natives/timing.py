"""When layers show, and a comp's time markers."""

from ..model import edits, making
from ..model.moment import Moment
from ..model.nodes import Node
from ..model.scene import Scene
from ..registry import edit, native


def _timed(scene: Scene, layer: str) -> Node | None:
    """Only what can be drawn has an in and an out frame of its own."""
    node = scene.nodes.get(layer)
    return node if node and node.visibility_ids else None


@edit
def set_in_frame(scene: Scene, layer: str, frame: float) -> None:
    if node := _timed(scene, layer):
        node.in_frame = int(frame)


@edit
def set_out_frame(scene: Scene, layer: str, frame: float) -> None:
    if node := _timed(scene, layer):
        node.out_frame = int(frame)


@native
def get_in_frame(scene: Scene, layer: str) -> int:
    return scene.nodes[layer].in_frame if layer in scene.nodes else 0


@native
def get_out_frame(scene: Scene, layer: str) -> int:
    return scene.nodes[layer].out_frame + 1 if layer in scene.nodes else 0


@native
def is_visible(scene: Scene, layer: str, with_ancestors: bool) -> bool:
    node = scene.nodes.get(layer)
    if node is None:
        return False
    tested = [node, *(scene.ancestors(node) if with_ancestors else ())]
    return all(map(Moment.now(scene, node).shows, tested))


@edit
def offset_layer_time(scene: Scene, layer: str, frames: float) -> None:
    top, by = scene.nodes.get(layer), int(frames)
    if not (top and top.comp):
        return
    sign = scene.switches.time_offset_sign
    moved = [top, *(scene.descendants(top) if scene.switches.offset_moves_children else ())]
    if scene.switches.offset_moves_drivers:
        plugs = (plug for n in moved for part in n.with_owned() for plug in part.inputs.values())
        sources = [scene.every[source].layer for source, _ in plugs]
        moved += (source for source in sources if source.is_a("behaviourBase"))
    for node in dict.fromkeys(moved):
        if node.visibility_ids:
            node.in_frame, node.out_frame = node.in_frame + by, node.out_frame + by
        if node.type == "compositionReference":
            scene.put(node, "timeOffset", scene.stored(node, "timeOffset") + by * sign)
        for key in (key for hidden in node.with_owned() for key in hidden.keys):
            key.frame += by


def place_marker(scene: Scene, marker: Node, frame: float) -> None:
    first, last = (scene.stored(marker.layer, end) for end in ("startFrame", "endFrame"))
    scene.put(marker, "absTime", float(frame))
    scene.put(marker, "relTime", (frame - first) / (last - first or 1))


@edit
def create_time_marker(scene: Scene, frame: float) -> str:
    comp = scene.comp
    if "timeMarkers" not in comp.parts:
        comp.parts["timeMarkers"] = making.add_hidden(
            scene, comp, "timeMarkers", "timeMarkerFolder"
        )
    marker = making.add_hidden(scene, comp.parts["timeMarkers"], "", "timeMarker")
    place_marker(scene, marker, frame)
    return marker.id


@native
def get_time_markers(scene: Scene) -> list[str]:
    """The newest first."""
    folder = scene.comp.parts.get("timeMarkers")
    return list(reversed(folder.owned)) if folder else []


@edit
def remove_time_marker(scene: Scene, marker: str) -> None:
    if marker in scene.every and scene.every[marker].type == "timeMarker":
        edits.discard(scene, scene.every[marker])
