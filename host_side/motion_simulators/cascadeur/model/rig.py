"""A character's evaluation: Points drive the body, and the body drives everything else."""

from collections.abc import Iterable

import numpy as np

from ..switches import switches
from . import body
from .document import TRANSFORM, Node, Unit, columns_of
from .geometry import IDENTITY, Array, from_matrices, inverse, multiply, rotate, transform
from .skeletons import Joint
from .tracks import Track

BODY_OFFSET = np.array([0.0, 1.0, 2.0])  # of a rigid body, in its bone's space
_SETTLED = 2e-4  # a smaller correction is roundoff, and the Point stays as it is
_UNDO_GRID = 2.0**13  # rounding to this gives the app's largest Undo error, 6.1e-5


def _columns(nodes: Iterable[Node], name: str) -> Array:
    return columns_of((node.data[name] for node in nodes), 4 if name.endswith("rotation") else 3)


class Rig(Unit):
    def __init__(self, skeleton: dict[str, Joint]) -> None:
        super().__init__()
        self.joints: dict[str, Node] = {}
        self.boxes: dict[str, Node] = {}
        self.bodies: dict[str, Node] = {}
        self.points: list[Node] = []
        self.centres: list[Node] = []
        parts = list(skeleton)
        joints = list(skeleton.values())
        # Index -1 is the world, which `_pose_joints` keeps after the last joint.
        self._parents = np.array([parts.index(j.parent) if j.parent else -1 for j in joints])
        rest = np.array([*(joint.position for joint in joints), np.zeros(3)])
        self._offsets = rest[:-1] - rest[self._parents]
        self._driven = np.array([parts.index(part) for part in body.PARTS])
        depths = dict.fromkeys(["", *body.PARTS], 0)
        for part, joint in skeleton.items():
            depths.setdefault(part, depths[joint.parent] + 1)
        depth = np.array([depths[part] for part in parts])
        self._followers = [np.flatnonzero(depth == level) for level in range(1, depth.max() + 1)]
        self._fingers = np.flatnonzero([joint.bends for joint in joints])

    def index_sources(self) -> None:
        super().index_sources()
        self.point_columns = _columns(self.points, "global_position")
        self.point_attributes = {node.data["global_position"] for node in self.points}
        self._joint_columns = [_columns(self.joints.values(), name) for name in TRANSFORM]
        self._box_columns = [_columns(self.boxes.values(), name) for name in TRANSFORM]
        self._boxed = np.array([list(self.joints).index(part) for part in self.boxes])
        self._body_columns = [_columns(self.bodies.values(), name) for name in TRANSFORM[:2]]
        self._centre_columns = np.concatenate(
            [_columns(self.centres, name) for name in ("global_position", "pos_global_target")]
        )

    def derive(self, rows: Array, held: dict[Track | None, Array]) -> None:
        pinned = np.stack([held[node.track] for node in self.points], axis=1)
        self._solve(rows, pinned[:, body.TORSO], pinned)

    def update(self, rows: Array, earlier_points: Array, solve_points: Array) -> None:
        """Solve after an edit. The torso follows those of its Points that the edit moved."""
        moved = (rows[:, self.point_columns] != earlier_points).any(axis=-1)
        self._solve(rows, moved[:, body.TORSO], ~solve_points[:, None])

    def round_off(self, frames: Array) -> None:
        columns = np.concatenate([self.point_columns, self._joint_columns[0]]).ravel()
        cells = np.ix_(frames, columns)
        self.values[cells] = np.round(self.values[cells] * _UNDO_GRID) / _UNDO_GRID

    def _solve(self, rows: Array, leading: Array, pinned: Array) -> None:
        targets = rows[:, self.point_columns].astype(float)
        pose = body.solve(targets, leading)
        stays = pinned | (np.abs(pose.points - targets).max(axis=-1) < _SETTLED)
        rows[:, self.point_columns] = np.where(stays[..., None], targets, pose.points)
        origins, rotations = pose.points[:, : len(body.PARTS)], from_matrices(pose.turns)
        self._pose_joints(rows, origins, rotations)
        centres = origins + transform(pose.turns, BODY_OFFSET)
        if switches["connections"] == "gap":
            centres[:, body.point("hand_l"), 0] += 0.5
        rows[:, self._body_columns[0]], rows[:, self._body_columns[1]] = centres, rotations
        rows[:, self._centre_columns] = (body.MASSES @ centres / body.MASSES.sum())[:, None]

    def _pose_joints(self, rows: Array, origins: Array, rotations: Array) -> None:
        shape = len(rows), len(self._parents) + 1
        position, local_position = np.zeros((2, *shape, 3))
        rotation, local_rotation = np.tile(IDENTITY, (2, *shape, 1))
        position[:, self._driven], rotation[:, self._driven] = origins, rotations
        local_position[:, :-1] = self._offsets
        local_rotation[:, self._fingers] = rows[:, self._joint_columns[3][self._fingers]]
        for level in self._followers:
            above = self._parents[level]
            turn = rotation[:, above]
            position[:, level] = position[:, above] + rotate(turn, self._offsets[level])
            rotation[:, level] = multiply(turn, local_rotation[:, level])
        above = self._parents[self._driven]
        back = inverse(rotation[:, above])
        local_position[:, self._driven] = rotate(back, origins - position[:, above])
        local_rotation[:, self._driven] = multiply(back, rotations)
        for index, values in enumerate((position, rotation, local_position, local_rotation)):
            rows[:, self._joint_columns[index]] = values[:, :-1]
            rows[:, self._box_columns[index]] = values[:, self._boxed]
