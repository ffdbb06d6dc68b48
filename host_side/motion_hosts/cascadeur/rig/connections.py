"""How far a rig's rigid bodies have come apart at their connections."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ..failures import Refusal
from ..nodes import Node
from ..values import is_animated
from .character import Character, once_per_rig


def connection_gaps(character: Character, frames: Iterable[int]) -> Iterator[dict[str, Any]]:
    """For each frame: `frame`, `connection_count` and `max_connection_anchor_error`."""
    anchors = _anchors(character)
    read = character.scene.data_viewer().get_data_value
    bodies = list(dict.fromkeys(body for body, _, _ in anchors))
    owners = [bodies.index(body) for body, _, _ in anchors]
    position_ids = [body.data_id("global_position") for body in bodies]
    rotation_ids = [body.data_id("global_rotation") for body in bodies]
    offsets = np.array([(0, 0, 0) if moves else read(data) for _, data, moves in anchors], float)
    moving = [(index, data) for index, (_, data, moves) in enumerate(anchors) if moves]
    for frame in frames:
        worst = 0.0
        if anchors:
            for index, data_id in moving:
                offsets[index] = read(data_id, frame)
            positions = np.array([read(data_id, frame) for data_id in position_ids])
            turns = np.array(
                [read(data_id, frame).to_rotation_matrix() for data_id in rotation_ids]
            )
            ends = positions[owners] + np.einsum("aij,aj->ai", turns[owners], offsets)
            worst = float(np.linalg.norm(ends[::2] - ends[1::2], axis=1).max())
        if not np.isfinite(worst):
            raise Refusal("NONFINITE_RIG", f"The rig has no finite pose at frame {frame}.")
        count = len(anchors) // 2
        yield {"frame": frame, "connection_count": count, "max_connection_anchor_error": worst}


@once_per_rig
def _anchors(character: Character) -> list[tuple[Node, Any, bool]]:
    """Both ends of each connection: the body, its offset's data id, and whether that moves."""
    scene = character.scene
    viewer, data = scene.behaviour_viewer(), scene.data_viewer()
    bodies: dict[Any, Node] = {}
    anchors = []
    for connection in character.behaviours("ConnectionPointTwoBody"):
        for end in ("first", "second"):
            body = viewer.get_behaviour_reference(connection, f"rigid_body_{end}")
            if body not in bodies:
                bodies[body] = Node(scene, character.owner_of(body))
            offset = viewer.get_behaviour_data(connection, f"pos_local_{end}")
            anchors.append((bodies[body], offset, is_animated(data, offset)))
    return anchors
