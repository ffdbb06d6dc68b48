"""Changes that several calls share."""

from bisect import bisect_left
from collections.abc import Iterator

from .moment import Moment
from .nodes import Key, Node, from_json, to_json
from .scene import Scene
from .schema import CHANNELS, NUMBERS, TEXTS, Attr
from .stack import Stack
from .transform import IDENTITY, decompose, local_matrix, world_matrix


def leaves(path: str, attr: Attr) -> Iterator[tuple[str, Attr]]:
    if attr.type in CHANNELS:
        yield from ((f"{path}.{name}", child) for name, child in attr.children.items())
    else:
        yield path, attr


def key_index(keys: list[Key], frame: int) -> int:
    """Where a key at `frame` is, or belongs."""
    return bisect_left(keys, frame, key=lambda key: key.frame)


def key_at(node: Node, leaf: str, frame: int) -> Key | None:
    keys = node.keys.get(leaf, [])
    index = key_index(keys, frame)
    return keys[index] if index < len(keys) and keys[index].frame == frame else None


def put_key(scene: Scene, node: Node, leaf: str, frame: int, value: float) -> Key:
    key = key_at(node, leaf, frame)
    if key is None:
        key = Key(scene.mint("keyframe"), frame, value)
        keys = node.keys.setdefault(leaf, [])
        keys.insert(key_index(keys, frame), key)
        scene.keys[key.id] = (node, leaf, key)
        scene.app.emit("onLayerAdded", key.id)
    key.value = value
    return key


def bake(scene: Scene, node: Node, path: str) -> None:
    """Make the value that shows now the attribute's own."""
    attr = scene.find(node, path)
    for leaf, child in leaves(path, attr) if attr else ():
        if child.type in NUMBERS | TEXTS:
            scene.store(node, leaf, child, Moment.now(scene, node).read(node, leaf, child))


def delete_keys(scene: Scene, node: Node, leaf: str) -> None:
    bake(scene, node, leaf)
    scene.drop_keys(node, leaf)
    scene.app.emit("onAttrChanged", node.id, leaf)


def disconnect(scene: Scene, node: Node, path: str) -> None:
    if scene.switches.disconnect_keeps_value:
        bake(scene, node, path)
    scene.wiring.unlink(node, path)


def delete(scene: Scene, node: Node) -> None:
    for doomed in reversed([node, *scene.descendants(node)]):
        for output in scene.wiring.outputs(doomed.id):
            for target, path in scene.wiring.targets(doomed.id, output):
                bake(scene, target, path)
                scene.wiring.unlink(target, path)
        scene.remove(doomed)


def reparent(scene: Scene, node: Node, parent: str) -> None:
    """The layer stays where it is on screen, so its local values change."""
    at = Moment.now(scene, node)
    before, after = (
        world_matrix(at, scene.nodes[above]) if above else IDENTITY
        for above in (node.parent, parent)
    )
    scene.move_into(node, parent)
    if before == after or not node.is_a("transform") or not after.determinant:
        return
    change = after.inverse().times(before)
    x, y = change.point(at.pair(node, "position"))
    values = {"position.x": x, "position.y": y}
    if change[:4] != IDENTITY[:4]:
        values |= decompose(change.times(local_matrix(at, node)))
    for leaf, value in values.items():
        if attr := scene.find(node, leaf):
            scene.store(node, leaf, attr, round(value, 9))


def copy_nodes(scene: Scene, originals: list[Node], with_inputs: bool) -> list[Node]:
    """Add copies under new ids. Links among the originals become links among the copies."""
    ids = {node.id: scene.mint(node.type) for node in originals}
    copies = from_json(to_json(originals), list[Node])
    for copy in copies:
        copy.id = ids[copy.id]
        copy.comp, copy.parent = ids.get(copy.comp, copy.comp), ids.get(copy.parent, copy.parent)
        copy.children = Stack(ids[child] for child in copy.children)
        copy.inputs = {
            path: (ids.get(source, source), source_path)
            for path, (source, source_path) in copy.inputs.items()
            if with_inputs or source in ids
        }
        for part in copy.parts.values():
            part.id = scene.mint(part.type)
        for keys in copy.keys.values():
            for key in keys:
                key.id = scene.mint("keyframe")
        scene.register(copy)
    for copy in copies:
        scene.app.emit("onLayerAdded", copy.id)
    return copies
