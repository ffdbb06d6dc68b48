"""Changes that nobody asked for. They stand for the side effects that no one has reported yet."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from random import Random

from . import edits, schema
from .curves import HOLD, LOOP
from .nodes import LINEAR, STEP, Node
from .scene import Scene, below

CHANCE = 0.1
_VALUES = {
    *("opacity", "position", "rotation", "scale", "fontSize", "strength"),
    *("alpha", "materialColor", "strokeColor", "width", "radius", "dimensions", "amount"),
}
Effect = Callable[[], object]


def strike(scene: Scene, dice: Random, named: Iterable[object]) -> bool:
    """By chance, change one of the layers that a call named or made. Says whether it did."""
    if dice.random() >= CHANCE:
        return False
    ids = (name for name in named if isinstance(name, str))
    nodes = (scene.keys[i][0] if i in scene.keys else scene.every.get(i) for i in ids)
    layers = [node.layer for node in nodes if node and node.layer.comp]
    if layers:
        holders = [holder for _, holder in dice.choice(layers).with_parts()]
        kinds = ([e for holder in holders for e in kind(scene, holder)] for kind in _KINDS)
        dice.choice(dice.choice([effects for effects in kinds if effects]))()
    return bool(layers)


def _other(scene: Scene, node: Node, leaf: str, attr: schema.Attr) -> None:
    held = scene.stored(node, leaf)
    others = [not held] if attr.type == "bool" else [attr.fit(held + 7), attr.fit(held - 7)]
    scene.store(node, leaf, attr, others[others[0] == held])
    scene.app.emit("onAttrChanged", node.id, leaf)


def _values(scene: Scene, node: Node) -> Iterator[Effect]:
    for name, attr in schema.attributes(node.type).items():
        if name in _VALUES:
            for leaf, held in below(node, name, attr):
                free = leaf not in node.curves and not node.driving_input(leaf)
                if held.type in schema.NUMBERS and free:
                    yield partial(_other, scene, node, leaf, held)


def _flags(scene: Scene, node: Node) -> Iterator[Effect]:
    for name in ("hidden", "locked") if node.comp else ():
        yield partial(_other, scene, node, name, schema.attributes(node.type)[name])


def _slots(scene: Scene, node: Node) -> Iterator[Effect]:
    """Lists that still hold only their first slots are left alone."""
    for name, slots in node.slots.items():
        if slots != schema.outfit(node.type).slots.get(name):
            for index in range(len(slots)):
                yield partial(edits.remove_slot, scene, node, name, index)
                if index:
                    yield partial(edits.move_slot, scene, node, name, index, 0)
                if found := scene.resolve(node, f"{name}.{index}.enabled"):
                    yield partial(_other, scene, *found)


def _inputs(scene: Scene, node: Node) -> Iterator[Effect]:
    for path in node.inputs:
        yield partial(edits.disconnect, scene, node, path, keep_value=True)


def _keys(scene: Scene, node: Node) -> Iterator[Effect]:
    for curve in node.curves.values():
        loop = HOLD if curve.values.get("postInfinity") else LOOP
        yield partial(scene.put, curve, "postInfinity", loop)
        for key in (curve.keys[0], curve.keys[-1]):
            yield partial(edits.delete_key, scene, key)
            yield partial(
                setattr, key, "interpolation", LINEAR if key.interpolation == STEP else STEP
            )
            if isinstance(key.value, float):
                yield partial(setattr, key, "value", key.value + (-1 if key.value >= 1 else 1))


def _range(scene: Scene, node: Node) -> Iterator[Effect]:
    if node.visibility_ids:
        yield partial(setattr, node, "in_frame", node.in_frame + 1)
        yield partial(setattr, node, "out_frame", node.out_frame - 1)


_KINDS = (_values, _flags, _slots, _inputs, _keys, _range)
