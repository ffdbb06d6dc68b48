"""A BVH file's skeleton and channels, as the broker has read them."""

import base64
from typing import Any

import numpy as np

from ..motion.rotations import Array, about, blend, rotate

_AXES = "xyz"


class Take:
    """Joints are numbered with parents first. An End Site counts as one, with no name."""

    def __init__(
        self, joints: list[dict[str, Any]], frame_time: float, frames: int, values: str
    ) -> None:
        self.names: list[str] = [joint["name"] for joint in joints]
        self.parents: list[int] = [joint["parent"] for joint in joints]
        self.frame_time, self.frames = frame_time, frames
        self._offsets = np.array([joint["offset"] for joint in joints], float)
        columns = iter(np.frombuffer(base64.b64decode(values), "<f4").reshape(frames, -1).T)
        self._channels = [[(name, next(columns)) for name in j["channels"]] for j in joints]
        self._drop_empty_positions()

    def at(self, times: Array, joints: list[int] | None = None) -> tuple[Array, Array]:
        """World positions and rotations, by time and joint. A time is in frames, whole or not."""
        wanted = list(range(len(self.names))) if joints is None else joints
        earlier = np.floor(times + 1e-6).astype(int)
        later, share = (earlier + 1).clip(max=self.frames - 1), times - earlier
        done = {-1: (np.zeros(3), np.eye(3))}
        for joint in sorted(set().union(*map(self.line, wanted))):
            offset, turn = self._local(joint, earlier)
            if share.max() > 1e-3:
                next_offset, next_turn = self._local(joint, later)
                offset = offset + share[:, None] * (next_offset - offset)
                turn = blend(turn, next_turn, share)
            origin, above = done[self.parents[joint]]
            done[joint] = origin + rotate(above, offset), above @ turn
        places, turns = zip(*(done[joint] for joint in wanted), strict=True)
        return np.stack(places, axis=1), np.stack(turns, axis=1)

    def zero_pose(self) -> Array:
        """Each joint's position when no joint is turned. It need not be a pose that a body has."""
        frames = np.linspace(0, self.frames - 1, 9).astype(int)
        places = np.zeros((len(self.names), 3))
        for joint, parent in enumerate(self.parents[1:], 1):
            places[joint] = places[parent] + np.median(self._local(joint, frames)[0], axis=0)
        return places

    def line(self, joint: int) -> list[int]:
        """From the root down to this joint."""
        found = [joint]
        while self.parents[found[-1]] >= 0:
            found.append(self.parents[found[-1]])
        return found[::-1]

    def _local(self, joint: int, frames: Array) -> tuple[Array, Array]:
        offset = np.tile(self._offsets[joint], (len(frames), 1))
        turn = np.tile(np.eye(3), (len(frames), 1, 1))
        for name, column in self._channels[joint]:
            axis = _AXES.index(name[0])
            if name.endswith("position"):
                offset[:, axis] = column[frames]
            elif name.endswith("rotation"):
                turn = turn @ about(np.eye(3)[axis], np.radians(column[frames].astype(float)))
        return offset, turn

    def _drop_empty_positions(self) -> None:
        """Position channels mostly replace a joint's offset. Some exporters write zeros there."""
        for channels in self._channels[1:]:
            if not any(column.any() for name, column in channels if name.endswith("position")):
                channels[:] = [each for each in channels if not each[0].endswith("position")]
