"""Opens the scenes and checkpoints that the simulator once saved in a format of its own."""

from typing import Any

from ..model import edits, making, path_objects
from ..model.nodes import Node
from ..model.scene import Scene

OPENING = b'{"active":'


def rebuild(scene: Scene, saved: dict[str, Any]) -> None:
    listed = {old["id"]: old for old in saved["nodes"]}
    scene.reserve(listed)
    scene.active = saved["active"]
    pending = [old for old in reversed(listed.values()) if "comp" not in old]
    while pending:
        old = pending.pop()
        node = Node(
            *(old.get(field, "") for field in ("id", "type", "name", "uuid", "comp", "parent"))
        )
        _fill(scene, making.set_up(scene, node), old)
        pending += (listed[child] for child in reversed(old.get("children", [])))
    for old in listed.values():
        for path, source in old.get("inputs", {}).items():
            output, plug = scene.locate(*source), scene.locate(old["id"], path)
            if output and plug:
                scene.wiring.attach((output[0].id, output[1]), plug[0], plug[2].plug(plug[1]))


def _fill(scene: Scene, node: Node, old: dict[str, Any]) -> None:
    parts = old.get("parts", {})
    if "generator" in parts:
        edits.replace_generator(scene, node, parts["generator"]["type"])
    for slot in making.PAINTS if node.is_a("shape") else ():
        node.parts.pop(slot, None)
        if slot in parts:
            making.use_paint(scene, node, slot)
    for path, slots in old.get("slots", {}).items():
        if found := scene.resolve(node, path):
            found[0].slots[found[1]] = slots
    for leaf, value in old.get("values", {}).items():
        scene.put(node, leaf, value)
    for path, text in old.get("expressions", {}).items():
        if found := scene.resolve(node, path):
            found[0].expressions[found[1]] = text
    for path, keys in old.get("keys", {}).items():
        if found := scene.resolve(node, path):
            for given in keys:
                key = edits.put_key(scene, *found[:2], given["frame"], float(given["value"]))
                for field in given.keys() - {"id", "frame", "value"}:
                    setattr(key, field, given[field])
    if "contours" in old:
        node.values["inputPath"] = path_objects.from_contours(old["contours"])
    if node.type == "renderQueueItem" and node.values.get("compId") in scene.nodes:
        making.plug_into_list(scene, node.values["compId"], node, "targets")
    node.in_frame, node.out_frame = old.get("in_frame", 0), old.get("out_frame", 0)
    node.playhead, node.file = old.get("playhead", 0), old.get("file", "")
    node.user_data = old.get("user_data", {})
