"""Changes that several calls share."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from operator import itemgetter
from typing import Any

from . import making, schema
from .moment import Moment
from .nodes import Key, Node, frame_of
from .scene import Scene, below
from .schema import NUMBERS, PATH, TEXTS, Attr
from .transform import IDENTITY, decompose, local_matrix, world_matrix

_SLOT = re.compile(r"\w+\.(\d+)")
_GAP_UNVERIFIED = ("shapes", "colorShaders")


def key_index(keys: list[Key], frame: float) -> int:
    """Where a key at `frame` is, or belongs."""
    return bisect_left(keys, frame, key=frame_of)


def key_at(node: Node, leaf: str, frame: float) -> Key | None:
    keys = node.curves[leaf].keys if leaf in node.curves else []
    index = key_index(keys, frame)
    return keys[index] if index < len(keys) and keys[index].frame == frame else None


def put_key(scene: Scene, node: Node, leaf: str, frame: int, value: Any) -> Key:
    key = key_at(node, leaf, frame)
    if key is None:
        if leaf not in node.curves:
            kind = "animationPath" if isinstance(value, dict) else "animationCurve"
            idle = (old for old in node.owned.values() if (old.type, old.place) == (kind, leaf))
            node.curves[leaf] = next(idle, None) or making.add_hidden(scene, node, leaf, kind)
        key = Key("", frame, value)
        insert_key(scene, node.curves[leaf], key)
    key.value = value
    scene.app.emit("onAttrChanged", node.curves[leaf].id, "out")
    return key


def insert_key(scene: Scene, curve: Node, key: Key) -> None:
    """It gets a new id."""
    key.id = scene.mint("keyframe")
    curve.keys.insert(key_index(curve.keys, key.frame), key)
    scene.keys[key.id] = (curve, key)
    scene.app.emit("onLayerAdded", key.id)


def take_key(scene: Scene, key: Key) -> Node:
    """Take a key off its curve, and give the curve."""
    curve, _ = scene.keys.pop(key.id)
    del curve.keys[key_index(curve.keys, key.frame)]
    scene.app.emit("onLayerRemoved", key.id)
    return curve


def delete_key(scene: Scene, key: Key) -> None:
    curve, _ = scene.keys[key.id]
    if len(curve.keys) > 1:
        take_key(scene, key)
    elif curve.owner:
        delete_keys(scene, curve.owner, curve.place)


def delete_keys(scene: Scene, node: Node, leaf: str) -> None:
    bake(scene, node, leaf)
    curve = node.curves.pop(leaf)
    if scene.switches.curve_outlives_keys:
        for key in curve.keys[::-1]:
            take_key(scene, key)
    else:
        discard(scene, curve)
    scene.app.emit("onAttrChanged", node.id, leaf)


def lock_stops(scene: Scene, node: Node, path: str) -> bool:
    stops = scene.switches.locks_stop_scripts and path != "locked"
    return stops and bool(scene.stored(node.layer, "locked"))


def bake(scene: Scene, node: Node, path: str) -> None:
    """Make the value that shows now the attribute's own."""
    found = scene.resolve(node, path)
    for leaf, attr in below(*found) if found else ():
        if attr.type in NUMBERS or attr.type in TEXTS or attr.type == PATH:
            scene.store(node, leaf, attr, Moment.now(scene, node).read(node, leaf, attr))


def disconnect(scene: Scene, node: Node, path: str, keep_value: bool) -> None:
    """In most lists the slot goes with its connection."""
    if keep_value:
        bake(scene, node, path)
    scene.wiring.unlink(node, path)
    name, _, rest = path.partition(".")
    number = rest.partition(".")[0]
    found = scene.resolve(node, name) if number.isdecimal() else None
    if found and found[2].closes_gap and found[2].item:
        closes = scene.switches.every_list_closes_gap or name not in _GAP_UNVERIFIED
        if closes and path == found[2].item.plug(f"{name}.{number}"):
            remove_slot(scene, node, name, int(number))


def forget(scene: Scene, node: Node, path: str, attr: Attr) -> None:
    """Drop everything that is held at or below a path."""
    for inner, _ in below(node, path, attr):
        if inner in node.inputs:
            scene.wiring.unlink(node, inner)
        for target, target_path in scene.wiring.targets(node.id, inner):
            scene.wiring.unlink(target, target_path)
        if inner in node.curves:
            discard(scene, node.curves.pop(inner))
        node.values.pop(inner, None)
        node.expressions.pop(inner, None)


def _renumber(scene: Scene, node: Node, name: str, moves: Iterable[tuple[int, int]]) -> None:
    """In turn, move what one list entry holds to another, which holds nothing by then."""
    slots, item = node.slots[name], schema.fixed_paths(node.type)[name].item
    assert item, name
    ends = {
        kind: [end for end, _ in below(node, "", schema.plain(kind) if kind else item)]
        for kind in set(slots)
    }
    paths = []
    for old, new in moves:
        slots[new] = slots[old]
        for end in ends[slots[old]]:
            paths.append((f"{name}.{old}{end}", f"{name}.{new}{end}"))
    scene.wiring.follow(node, paths)
    tables: list[dict[str, Any]] = [node.values, node.curves, node.expressions]
    for table in filter(None, tables):
        for path, moved in paths:
            if path in table:
                table[moved] = table.pop(path)
    for leaf, curve in node.curves.items():
        curve.place = leaf


def remove_slot(scene: Scene, node: Node, name: str, index: int) -> None:
    """Later entries move down, with their values, keys and connections."""
    if found := scene.resolve(node, f"{name}.{index}"):
        forget(scene, *found)
        if index + 1 < (count := len(node.slots[name])):
            _renumber(scene, node, name, ((n + 1, n) for n in range(index, count - 1)))
        node.slots[name].pop()


def move_slot(scene: Scene, node: Node, name: str, old: int, new: int) -> None:
    slots, step = node.slots[name], 1 if old < new else -1
    spare, between = len(slots), ((index + step, index) for index in range(old, new, step))
    slots.append("")
    _renumber(scene, node, name, [(old, spare), *between, (spare, new)])
    slots.pop()


def cut_off(scene: Scene, node: Node) -> None:
    """End a node's connections. What it drove keeps its last value."""
    while fed := scene.wiring.last_target(node.id):
        disconnect(scene, *fed, keep_value=True)
    for path in list(node.inputs):
        scene.wiring.unlink(node, path)


def discard(scene: Scene, node: Node) -> None:
    """Remove a node that has no children, with the hidden nodes that it owns."""
    doomed = list(node.with_owned())
    for each in doomed:
        cut_off(scene, each)
    for each in reversed(doomed):
        if each.id in scene.every:  # a curve may have gone with a slot
            scene.unregister(each)


def delete(scene: Scene, node: Node) -> None:
    """The slots that they fill go from the last, so that none moves down only to go next."""
    doomed = [node, *scene.descendants(node)]
    if node.children:
        wiring = scene.wiring
        fed = (t for n in doomed for out in ("id", "out") for t in wiring.targets(n.id, out))
        slots = [
            (int(slot[1]), target, path) for target, path in fed if (slot := _SLOT.match(path))
        ]
        for _, target, path in sorted(slots, key=itemgetter(0), reverse=True):
            if path in target.inputs:
                disconnect(scene, target, path, keep_value=True)
    for each in reversed(doomed):
        discard(scene, each)


def replace_generator(scene: Scene, node: Node, kind: str) -> None:
    """The old one stays behind unused, without its keys and connections."""
    if old := node.parts.get("generator"):
        if old.type == kind:
            return
        cut_off(scene, old)
        while old.curves:
            discard(scene, old.curves.popitem()[1])
    elif "generator" in node.inputs:
        scene.wiring.unlink(node, "generator")
    node.parts["generator"] = making.add_hidden(scene, node, "generator", kind)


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
        scene.put(node, leaf, round(value, 9))
