"""An object that a caller names: finding it, and reading, writing and checking its pose."""

import math
from difflib import get_close_matches
from typing import Any

import csc
import numpy as np

from .failures import Mismatch, Refusal
from .nodes import POSE_PARTS, Node
from .tracks import Track, track_holding

Pose = dict[str, Any]
"""`position`, `rotation_wxyz` or both. A Point has no rotation, which reads as None."""


class SceneObject(Node):
    """For one request only, since it keeps its track as first read."""

    def __init__(self, scene: Any, object_id: Any) -> None:
        super().__init__(scene, object_id)
        if self._behaviour_id("Transform") is None:
            raise Refusal("NO_TRANSFORM", f"{self.name} has no transform. Choose another object.")
        self.track = track_holding(scene, object_id)

    def numbers(self, name: str, frame: int) -> list[float] | None:
        """As `read`, but also of a static attribute, and with the app's own sign on a rotation."""
        if not (found := self.values(name, [frame])):
            return None
        [value] = found
        if name.endswith("rotation"):
            parts = value.to_quaternion()
            numbers = [float(parts.w()), float(parts.x()), float(parts.y()), float(parts.z())]
        else:
            numbers = value.tolist()
        if not all(map(math.isfinite, numbers)):
            raise Refusal(
                "NONFINITE_HOST_DATA", f"{self.name} has no finite pose at frame {frame}."
            )
        return numbers

    def pose(self, frame: int, space: str = "global") -> Pose:
        return {part: self.numbers(f"{space}_{end}", frame) for part, end in POSE_PARTS.items()}

    def transform(self, frame: int) -> dict[str, Any]:
        return {
            "object": self.name,
            "object_id": self.key,
            "frame": frame,
            "space": "world",
            **self.pose(frame),
            "layer_id": self.track and self.track.key,
            "is_key": self.track is not None and bool(self.track.layer.is_key(frame)),
        }

    def native_values(self, pose: Pose, space: str = "global") -> dict[Any, Any]:
        """A pose as the data editor takes it, by data id."""
        values = {}
        for part, numbers in pose.items():
            if (data_id := self.data_id(f"{space}_{POSE_PARTS[part]}")) is None:
                raise Refusal(
                    "UNSUPPORTED_TRANSFORM",
                    f"{self.name} has no animated {space} {POSE_PARTS[part]}. Leave `{part}` out.",
                )
            values[data_id] = native_value(numbers)
        return values

    def ids_set_by(self, pose: Pose) -> list[Any]:
        """Of the data that writing `pose` changes, in either space."""
        spaces = ("local", "global")
        return [self.data_id(f"{space}_{POSE_PARTS[part]}") for part in pose for space in spaces]

    def verified_pose(self, frame: int, wanted: Pose, space: str = "global") -> Pose:
        if not pose_matches(actual := self.pose(frame, space), wanted):
            raise Mismatch(
                "READBACK_MISMATCH",
                f"Cascadeur did not keep the pose of {self.name}, but gave {actual}. A rig or "
                "constraint may drive it.",
            )
        return actual

    def own_track(self) -> Track:
        if self.track is None:
            raise Refusal("NO_TRACK", f"{self.name} is on no track. Add it to one in Cascadeur.")
        return self.track

    def keyable_track(self) -> Track:
        """Keys belong to a track, so it may hold only this object."""
        track = self.own_track()
        track.require_unlocked()
        if not set(track.layer.obj_ids) <= {self.id}:
            raise Refusal(
                "SHARED_TRACK",
                f"{self.name} shares its track with other objects. Give it a track of its own; "
                "for a character, use set_semantic_pose or set_hand_pose_sequence.",
            )
        return track


def object_named(scene: Any, name: str) -> SceneObject:
    return SceneObject(scene, find_id(scene.model_viewer(), name))


def find_id(model: Any, name: str, code: str = "OBJECT_NOT_UNIQUE") -> Any:
    found = model.get_objects(name)
    if len(found) == 1:
        return found[0]
    if found:
        problem = f"{len(found)} objects are called {name}. Rename all but one in Cascadeur."
    else:
        nearest = get_close_matches(name, {model.get_object_name(o) for o in model.get_objects()})
        hint = f"The nearest names are {', '.join(nearest)}." if nearest else "See get_objects."
        problem = f"No object is called {name}. {hint}"
    raise Refusal(code, problem)


def native_value(numbers: list[float]) -> Any:
    """A position, or a quaternion with w first, as the data editor takes it."""
    if len(numbers) == 3:
        return np.array(numbers, np.float32)
    return csc.math.Rotation.from_quaternion(*_unit(numbers))


def pose_matches(actual: Pose, wanted: Pose) -> bool:
    """Whether `actual` has the parts that `wanted` gives, as nearly as float32 allows."""
    if wanted.get("position") is not None:
        pairs = zip(actual["position"], wanted["position"], strict=True)
        if not all(math.isclose(a, b, rel_tol=1e-5, abs_tol=1e-4) for a, b in pairs):
            return False
    if wanted.get("rotation_wxyz") is None:
        return True
    # q and -q are the same rotation.
    rotation = _unit(wanted["rotation_wxyz"])
    either_sign = (rotation, [-part for part in rotation])
    return min(math.dist(actual["rotation_wxyz"], q) for q in either_sign) ** 2 <= 1e-7


def _unit(rotation: list[float]) -> list[float]:
    length = math.hypot(*rotation)
    return [part / length for part in rotation]
