"""One object's transform channels and track."""

import math
from difflib import get_close_matches
from typing import Any

import csc
import numpy as np

from .faults import Refusal

Pose = dict[str, Any]
"""`position`, `rotation_wxyz` or both. A Point has no rotation, which reads as None."""

_CHANNELS = {"position": "position", "rotation_wxyz": "rotation"}


class SceneObject:
    def __init__(self, scene: Any, name: str, object_id: Any = None) -> None:
        self.scene = scene
        self.name = name
        self.id = find_object(scene.model_viewer(), name) if object_id is None else object_id
        self._behaviours = scene.behaviour_viewer()
        self._data = scene.data_viewer()
        self._transform = self._behaviours.get_behaviour_by_name(self.id, "Transform")
        if self._transform.is_null():
            raise Refusal("NO_TRANSFORM", f"{name} has no transform. Choose another object.")
        self.track_id = scene.layers_viewer().layer_id_by_obj_id_or_null(self.id)
        self._channels: dict[str, tuple[Any, bool]] = {}

    @property
    def track(self) -> Any:
        return self.scene.layers_viewer().layer(self.track_id)

    def channel(self, name: str) -> tuple[Any, bool]:
        """The data id of a Transform property, or None, and whether it is animated."""
        if name not in self._channels:
            data_id = self._behaviours.get_behaviour_data(self._transform, name)
            animated = not data_id.is_null() and int(self._data.get_data(data_id).mode) == 1
            self._channels[name] = (None if data_id.is_null() else data_id), animated
        return self._channels[name]

    def read(self, channel: str, frame: int) -> list[float] | None:
        data_id, animated = self.channel(channel)
        if data_id is None:
            return None
        # Reading static data with a frame raises.
        value = self._data.get_data_value(data_id, *((frame,) if animated else ()))
        if channel.endswith("rotation"):
            parts = value.to_quaternion()
            value = parts.w(), parts.x(), parts.y(), parts.z()
        numbers = [float(part) for part in value]
        if not all(map(math.isfinite, numbers)):
            raise Refusal(
                "NONFINITE_HOST_DATA", f"{self.name} has no finite pose at frame {frame}."
            )
        return numbers

    def pose(self, frame: int, space: str = "global") -> Pose:
        return {part: self.read(f"{space}_{name}", frame) for part, name in _CHANNELS.items()}

    def transform(self, frame: int) -> dict[str, Any]:
        tracked = not self.track_id.is_null()
        return {
            "object": self.name,
            "object_id": self.id.to_string(),
            "frame": frame,
            "space": "world",
            **self.pose(frame),
            "layer_id": self.track_id.to_string() if tracked else None,
            "is_key": tracked and bool(self.track.is_key(frame)),
        }

    def native_values(self, pose: Pose, space: str = "global") -> dict[Any, Any]:
        """A pose as the data editor takes it, by data id."""
        values = {}
        for part, numbers in pose.items():
            data_id, animated = self.channel(f"{space}_{_CHANNELS[part]}")
            if not animated:
                raise Refusal(
                    "UNSUPPORTED_TRANSFORM",
                    f"{self.name} has no animated {space} {_CHANNELS[part]}. Leave `{part}` out.",
                )
            if part == "position":
                values[data_id] = np.array(numbers, dtype=np.float32)
            else:
                values[data_id] = csc.math.Rotation.from_quaternion(*_unit(numbers))
        return values

    def require_pose(self, frame: int, wanted: Pose, space: str = "global") -> None:
        if not pose_matches(actual := self.pose(frame, space), wanted):
            raise Refusal(
                "READBACK_MISMATCH",
                f"Cascadeur did not keep the pose of {self.name}, but gave {actual}. A rig or "
                "constraint may drive it.",
            )

    def require_track(self, members: set[Any] | None = None) -> None:
        """Keys belong to a track, so it may hold only `members`: by default, this object."""
        if self.track_id.is_null():
            raise Refusal("NO_TRACK", f"{self.name} is on no track. Add it to one in Cascadeur.")
        track = self.track
        if track.is_locked:  # The API itself ignores the lock.
            raise Refusal("LOCKED_TRACK", f"The track of {self.name} is locked. Unlock it first.")
        if not set(track.obj_ids) <= (members or {self.id}):
            raise Refusal(
                "SHARED_TRACK",
                f"{self.name} shares its track with other objects. Give it a track of its own; "
                "for a character, use set_semantic_pose or set_hand_pose_sequence.",
            )


def given_pose(position: list[float] | None, rotation_wxyz: list[float] | None) -> Pose:
    parts = zip(_CHANNELS, (position, rotation_wxyz), strict=True)
    return {part: numbers for part, numbers in parts if numbers is not None}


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


def parent_of(behaviours: Any, object_id: Any) -> Any:
    """The parent's id, or None."""
    basic = behaviours.get_behaviour_by_name(object_id, "Basic")
    if basic.is_null():
        return None
    parent = behaviours.get_behaviour_object(basic, "parent")
    return None if parent.is_null() else parent


def find_object(model: Any, name: str, code: str = "OBJECT_NOT_UNIQUE") -> Any:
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


def _unit(rotation: list[float]) -> list[float]:
    length = math.hypot(*rotation)
    return [part / length for part in rotation]
