"""Mirror a character's controllers across a plane."""

from ..geometry import Array, dot, unit
from ..rigs.anatomy import opposite
from .document import Attribute, Node
from .rig import Rig
from .transaction import Transaction


def _pairs(rig: Rig, nodes: set[Node]) -> dict[Attribute, Attribute]:
    """Each chosen controller's attribute, with the one that it takes its value from."""
    pairs, index = {}, rig.body.index
    for (part, kind), own in index.items():
        if rig.points[own] in nodes:
            partner = index.get((opposite(part), kind), own)
            pairs[rig.point_attributes[own]] = rig.point_attributes[partner]
    for part, box in rig.boxes.items():
        attribute = rig.joints[part].data["local_rotation"]
        if box in nodes and attribute.source and opposite(part) in rig.joints:
            pairs[attribute] = rig.joints[opposite(part)].data["local_rotation"]
    return pairs


def mirror(
    transaction: Transaction, nodes: set[Node], frames: range, normal: Array, origin: Array
) -> None:
    """Partners left out of `nodes` get no value, so a subset lands wrongly, as in the app."""
    normal = unit(normal.astype(float))
    transaction.needs_spare_frame = False
    for rig in {node.unit for node in nodes if isinstance(node.unit, Rig)}:
        pairs = _pairs(rig, nodes)
        for frame in frames:
            row = rig.values[frame].copy()
            for attribute, partner in pairs.items():
                value = row[partner.columns]
                if attribute.kind == "angles":
                    value = value * rig.blueprint.mirrored
                else:
                    value = value - 2 * dot(value - origin, normal) * normal
                transaction.write(attribute, frame, value)
        transaction.run_update(pairs, list(frames))
