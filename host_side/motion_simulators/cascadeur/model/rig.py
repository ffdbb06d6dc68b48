"""A character's evaluation: Points drive the body, and the body drives everything else."""

from collections.abc import Collection, Iterable

import numpy as np

from ..geometry import Array, from_euler, from_matrices, transform
from ..rigs.blueprint import Blueprint
from ..rigs.posing import settle
from ..switches import switches
from .document import TRANSFORM, Attribute, Node, Unit, columns_of
from .tracks import held_on

BODY_OFFSET = np.array([0.0, 1.0, 2.0])  # of a rigid body, in its bone's space
_LIMB_DIRECTION_CM = 50
_SETTLED = 2e-4  # a smaller correction is roundoff, and the Point stays as it is
_UNDO_GRID = 2.0**13  # rounding to this gives the app's largest Undo error, 6.1e-5


def _columns(nodes: Iterable[Node], name: str, width: int = 0) -> Array:
    width = width or (4 if name.endswith("rotation") else 3)
    return columns_of((node.data[name] for node in nodes), width)


class Rig(Unit):
    def __init__(self, blueprint: Blueprint) -> None:
        super().__init__()
        self.blueprint, self.body = blueprint, blueprint.body
        self.joints: dict[str, Node] = {}
        self.boxes: dict[str, Node] = {}
        self.bodies: dict[str, Node] = {}
        self.points: list[Node] = []
        self.limb_directions: dict[str, Node] = {}
        self.centres: list[Node] = []

    def index_sources(self) -> None:
        super().index_sources()
        skeleton, joints = self.blueprint.skeleton, list(self.joints.values())
        self.point_attributes = [node.data["global_position"] for node in self.points]
        self.point_columns = _columns(self.points, "global_position")
        self._joint_columns = [_columns(joints, name) for name in TRANSFORM[:3]]
        self._box_columns = [_columns(self.boxes.values(), name) for name in TRANSFORM[:3]]
        self._boxed = np.array([joints.index(self.joints[part]) for part in self.boxes])
        self._angle_columns = _columns((joints[i] for i in skeleton.free), "local_rotation", 3)
        self._driven_columns = [
            _columns((nodes[part] for part in self.body.parts), "local_rotation")
            for nodes in (self.joints, self.boxes)
        ]
        self._loose = np.flatnonzero([joint.loose for joint in self.blueprint.joints.values()])
        self._scale_columns = _columns(joints, "local_scale")
        self._body_columns = [_columns(self.bodies.values(), name) for name in TRANSFORM[:2]]
        self._limb_columns = _columns(self.limb_directions.values(), "global_position")
        self._centre_columns = np.concatenate(
            [_columns(self.centres, name) for name in ("global_position", "pos_global_target")]
        )

    def derive(self, rows: Array, frames: Array) -> None:
        held = {track: held_on(track, frames) for track in self.sources}
        pinned = np.stack([held[node.track] for node in self.points], axis=1)
        targets = rows[:, self.point_columns].astype(float)
        swinging = np.zeros((len(frames), len(self.body.ends)), bool)
        for limb, end in enumerate(self.body.ends):
            if track := self.points[end].track:
                swinging[:, limb] = track.curve.in_fk(frames) & ~held[track]
        self._pose(rows, self.body.swung(targets, swinging) if swinging.any() else targets, pinned)

    def update(self, rows: Array, earlier: Array, named: list[Collection[Attribute]]) -> None:
        """Solve `rows`, which were `earlier` before a write. Each update `named` some data."""
        points = rows[:, self.point_columns].astype(float)
        written = np.array([[each in ids for each in self.point_attributes] for ids in named])
        centre = self.centres[0].data["global_position"]
        carried = np.array([centre in ids for ids in named])
        # The centre of mass is a controller too: moving it moves the body, on top of all else.
        points += ((rows - earlier)[:, centre.columns] * carried[:, None])[:, None]
        if (posed := written.any(axis=1) | carried).any():
            before = earlier[:, self.point_columns][posed].astype(float)
            solved = settle(self.body, before, points[posed], written[posed])
            points[posed] = solved.astype(np.float32)
        self._pose(rows, points, np.ones_like(written))

    def round_off(self, frames: Array) -> None:
        columns = np.concatenate([self.point_columns, self._joint_columns[0][self._boxed]]).ravel()
        cells = np.ix_(frames, columns)
        self.values[cells] = np.round(self.values[cells] * _UNDO_GRID) / _UNDO_GRID

    def _pose(self, rows: Array, targets: Array, pinned: Array) -> None:
        body, bones = self.body, len(self.body.parts)
        pose = body.solve(targets, pinned[:, :bones])
        stays = pinned | (np.abs(pose.points - targets).max(axis=-1) < _SETTLED)
        rows[:, self.point_columns] = np.where(stays[..., None], targets, pose.points)
        origins, turns = pose.points[:, :bones], from_matrices(pose.turns)
        self._pose_joints(rows, origins, turns)
        pointing = _LIMB_DIRECTION_CM * body.limb_directions(pose.turns)
        rows[:, self._limb_columns] = origins[:, body.middles] + pointing
        centres = origins + transform(pose.turns, BODY_OFFSET)
        if switches["connections"] == "gap":
            centres[:, body.ends[:1], 0] += 0.5
        rows[:, self._body_columns[0]], rows[:, self._body_columns[1]] = centres, turns
        rows[:, self._centre_columns] = (body.masses @ centres / body.masses.sum())[:, None]

    def _pose_joints(self, rows: Array, origins: Array, turns: Array) -> None:
        skeleton = self.blueprint.skeleton
        local_position = np.tile(skeleton.rest_positions, (len(rows), 1, 1))
        local_position[:, self._loose] = rows[:, self._joint_columns[2][self._loose]]
        local_rotation = np.empty((len(rows), len(self.joints), 4))
        local_rotation[:, skeleton.free] = from_euler(rows[:, self._angle_columns])
        position, rotation = skeleton.pose(origins, turns, local_position, local_rotation)
        for index, values in enumerate((position, rotation, local_position)):
            rows[:, self._joint_columns[index]] = values
            rows[:, self._box_columns[index]] = values[:, self._boxed]
        for columns in self._driven_columns:
            rows[:, columns] = local_rotation[:, skeleton.driven]
        rows[:, self._scale_columns] = 1
