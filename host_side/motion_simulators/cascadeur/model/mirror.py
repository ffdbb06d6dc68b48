"""Mirror a character's controllers across a plane."""

import numpy as np

from . import body
from .document import Attribute, Node
from .geometry import Array, dot, unit
from .rig import Rig
from .skeletons import split_side
from .transaction import Transaction

_MIRRORED_ROTATION = np.array([1, 1, -1, -1], np.float32)


def _opposite(part: str) -> str:
    stem, side = split_side(part)
    return {"l": f"{stem}_r", "r": f"{stem}_l", "": part}[side]


def _pairs(rig: Rig, nodes: set[Node]) -> dict[Attribute, Attribute]:
    """Each chosen controller's attribute, with the one that it takes its value from."""
    pairs = {}
    for (part, kind), node in zip(body.POINTS, rig.points, strict=True):
        if node in nodes:
            partner = rig.points[body.point(_opposite(part), kind)]
            pairs[node.data["global_position"]] = partner.data["global_position"]
    for part, box in rig.boxes.items():
        attribute = rig.joints[part].data["local_rotation"]
        if box in nodes and attribute.source:
            pairs[attribute] = rig.joints[_opposite(part)].data["local_rotation"]
    return pairs


def mirror(
    transaction: Transaction, nodes: set[Node], frames: range, normal: Array, origin: Array
) -> None:
    """Partners left out of `nodes` stay put, so a subset lands wrongly, as in the app."""
    normal = unit(normal.astype(float))
    for rig in {node.unit for node in nodes if isinstance(node.unit, Rig)}:
        pairs = _pairs(rig, nodes)
        for frame in frames:
            row = rig.values[frame].copy()
            for attribute, partner in pairs.items():
                value = row[partner.columns]
                if attribute.kind == "rotation":
                    value = value * _MIRRORED_ROTATION
                else:
                    value = value - 2 * dot(value - origin, normal) * normal
                transaction.write(attribute, frame, value)
        transaction.run_update(pairs, list(frames))
