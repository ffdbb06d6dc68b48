"""A made-up walk as BVH text, with the flaws of a capture and the habits of exporters."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

SPEED, CYCLE_S, STANCE = 90.0, 1.2, 0.6
"""In cm a second along +Z. The left foot lands at time zero, and stays for that share of it."""
BONE_CM = 42.0

_ANKLE_HEIGHT, _HIP_HEIGHT, _LIFT = 8.0, 83.0, 11.0
_TRUNK = {
    "Hips": ("", (0, 0, 0)),
    "Spine": ("Hips", (0, 12, 0)),
    "Spine1": ("Spine", (0, 16, 0)),
    "Neck": ("Spine1", (0, 24, 0)),
    "Head": ("Neck", (0, 10, 0)),
    "HeadEnd": ("Head", (0, 17, 0)),
}
_LEFT = {
    "Shoulder": ("Spine1", (3, 19, 0)),
    "Arm": ("Shoulder", (14, 0, 0)),
    "ForeArm": ("Arm", (28, 0, 0)),
    "Hand": ("ForeArm", (25, 0, 0)),
    "HandEnd": ("Hand", (16, 0, 0)),
    "UpLeg": ("Hips", (10, 0, 0)),
    "Leg": ("UpLeg", (0, -BONE_CM, 0)),
    "Foot": ("Leg", (0, -BONE_CM, 0)),
    "Toe": ("Foot", (0, -7, 13)),
    "ToeEnd": ("Toe", (0, 0, 7)),
}
JOINTS = _TRUNK | {
    side + name: (parent if parent in _TRUNK else side + parent, (sign * x, y, z))
    for side, sign in (("Left", 1), ("Right", -1))
    for name, (parent, (x, y, z)) in _LEFT.items()
}
"""Each one's parent and offset. A name that ends in `End` is an End Site."""


def turn(axis: int, radians: Any) -> Array:
    angles, (one, other) = np.atleast_1d(radians), ((axis + 1) % 3, (axis + 2) % 3)
    turns = np.tile(np.eye(3), (len(angles), 1, 1))
    turns[:, one, one] = turns[:, other, other] = np.cos(angles)
    turns[:, other, one], turns[:, one, other] = np.sin(angles), -np.sin(angles)
    return turns


@dataclass(frozen=True, kw_only=True)
class Walk:
    """The left elbow is bent by 60 degrees and the right by 20, which tells the sides apart."""

    seconds: float = 2.4
    fps: float = 30
    slide_cm: float = 0
    """How far each planted foot creeps."""
    uneven_cm: float = 0
    """How far the floor rises and falls."""
    noise_degrees: float = 0
    t_poses_first: int = 0
    units_per_cm: float = 1
    up: str = "Y"
    order: str = "ZXY"
    positions_everywhere: bool = False
    rename: Callable[[str], str] = str

    def text(self) -> str:
        times = np.arange(round(self.seconds * self.fps) + 1) / self.fps
        hips, turns = self._motion(times)
        axes = {"Y": np.eye(3), "Z": turn(0, np.pi / 2)[0], "X": turn(2, -np.pi / 2)[0]}[self.up]
        chance, lines, columns = np.random.default_rng(0), ["HIERARCHY"], []

        def add(name: str, depth: int) -> None:
            parent, offset = JOINTS[name][0], axes @ JOINTS[name][1] * self.units_per_cm
            is_end, tabs = name.endswith("End"), "\t" * depth
            title = "End Site" if is_end else f"{'JOINT' if parent else 'ROOT'} {self.rename(name)}"
            lines.extend(
                [tabs + title, tabs + "{", f"{tabs}\tOFFSET " + " ".join(map(str, offset))]
            )
            if not is_end:
                channels = [f"{axis}rotation" for axis in self.order]
                if self.positions_everywhere or not parent:
                    channels[:0] = ["Xposition", "Yposition", "Zposition"]
                    columns.append(offset + (not parent) * hips @ axes.T * self.units_per_cm)
                own = axes @ turns.get(name, turn(0, 0 * times)) @ axes.T
                angles = self._angles(own) + chance.normal(0, self.noise_degrees, hips.shape)
                columns.append(angles * (np.arange(len(times)) >= self.t_poses_first)[:, None])
                lines.append(f"{tabs}\tCHANNELS {len(channels)} {' '.join(channels)}")
            for child in (child for child, (above, _) in JOINTS.items() if above == name):
                add(child, depth + 1)
            lines.append(tabs + "}")

        add("Hips", 0)
        lines += ["MOTION", f"Frames: {len(times)}", f"Frame Time: {1 / self.fps:.7f}"]
        lines += [" ".join(f"{value:.6g}" for value in row) for row in np.hstack(columns).tolist()]
        return "\n".join(lines) + "\n"

    def _motion(self, times: Array) -> tuple[Array, dict[str, Array]]:
        times = times - self.t_poses_first / self.fps
        swing = np.cos(2 * np.pi * times / CYCLE_S)
        height = _HIP_HEIGHT - 2 * (2 * swing**2 - 1)
        turns = {"Spine": turn(0, 0.1 + 0 * times), "Spine1": turn(1, 0.1 * swing)}
        for side, sign, elbow in (("Left", 1, 60), ("Right", -1, 20)):
            phase = (times / CYCLE_S + (sign < 0) / 2) % 1
            share = ((phase - STANCE) / (1 - STANCE)).clip(0)
            eased = share * share * (3 - 2 * share)
            ahead = SPEED * CYCLE_S * (STANCE / 2 - phase + eased)
            ahead += self.slide_cm * (np.minimum(phase / STANCE, 1) - eased)
            below = height - _ANKLE_HEIGHT - _LIFT * np.sin(np.pi * share) ** 2
            lean = np.arctan2(ahead, below)
            bend = np.arccos((np.hypot(ahead, below) / (2 * BONE_CM)).clip(max=1))
            turns[f"{side}UpLeg"], turns[f"{side}Leg"] = turn(0, -lean - bend), turn(0, 2 * bend)
            turns[f"{side}Foot"] = turn(0, lean - bend)
            turns[f"{side}Arm"] = turn(0, 0.4 * sign * swing) @ turn(2, -1.35 * sign)
            turns[f"{side}ForeArm"] = turn(1, -sign * np.radians(elbow) + 0 * times)
        floor = self.uneven_cm * np.sin(2 * times)
        return np.stack([0 * times, height + floor, SPEED * times], axis=1), turns

    def _angles(self, turns: Array) -> Array:
        first, second, third = map("XYZ".index, self.order)
        sign = 1 if (second - first) % 3 == 1 else -1
        angles = (
            np.arctan2(-sign * turns[:, second, third], turns[:, third, third]),
            np.arcsin((sign * turns[:, first, third]).clip(-1, 1)),
            np.arctan2(-sign * turns[:, first, second], turns[:, first, first]),
        )
        degrees: Array = np.degrees(np.stack(angles, axis=1))
        return degrees
