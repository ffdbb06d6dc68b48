"""One object's transform channels and track."""

import math
from difflib import get_close_matches
from typing import Any

from .faults import Refusal


class SceneObject:
    def __init__(self, scene: Any, name: str) -> None:
        self.scene = scene
        self.name = name
        self.id = _find(scene.model_viewer(), name)
        behaviours = scene.behaviour_viewer()
        transform = behaviours.get_behaviour_by_name(self.id, "Transform")
        if transform.is_null():
            raise Refusal("NO_TRANSFORM", f"{name} has no transform. Choose another object.")
        self.position_id = behaviours.get_behaviour_data(transform, "global_position")
        self.rotation_id = behaviours.get_behaviour_data(transform, "global_rotation")
        self.track_id = scene.layers_viewer().layer_id_by_obj_id_or_null(self.id)

    def transform(self, frame: int) -> dict[str, Any]:
        position, rotation = (
            self._value(self.position_id, frame),
            self._value(self.rotation_id, frame),
        )
        if position is not None:
            position = [float(part) for part in position]
        if rotation is not None:
            parts = rotation.to_quaternion()
            rotation = [float(part) for part in (parts.w(), parts.x(), parts.y(), parts.z())]
        if not all(map(math.isfinite, (position or []) + (rotation or []))):
            raise Refusal(
                "NONFINITE_HOST_DATA", f"{self.name} has no finite pose at frame {frame}."
            )
        tracked = not self.track_id.is_null()
        return {
            "object": self.name,
            "object_id": self.id.to_string(),
            "frame": frame,
            "space": "world",
            "position": position,
            "rotation_wxyz": rotation,
            "layer_id": self.track_id.to_string() if tracked else None,
            "is_key": tracked and bool(self._track().is_key(frame)),
        }

    def require_own_track(self) -> None:
        """Keys belong to a track, so keying a shared one would key its other objects too."""
        if self.track_id.is_null():
            raise Refusal("NO_TRACK", f"{self.name} is on no track. Add it to one in Cascadeur.")
        track = self._track()
        if track.is_locked:  # The API itself ignores the lock.
            raise Refusal("LOCKED_TRACK", f"The track of {self.name} is locked. Unlock it first.")
        if len(track.obj_ids) > 1:
            raise Refusal(
                "SHARED_TRACK",
                f"{self.name} shares its track with other objects. Give it a track of its own.",
            )

    def is_animated(self, data_id: Any) -> bool:
        return not data_id.is_null() and int(self.scene.data_viewer().get_data(data_id).mode) == 1

    def _track(self) -> Any:
        return self.scene.layers_viewer().layer(self.track_id)

    def _value(self, data_id: Any, frame: int) -> Any:
        if data_id.is_null():
            return None
        # Reading static data with a frame raises.
        at = (frame,) if self.is_animated(data_id) else ()
        return self.scene.data_viewer().get_data_value(data_id, *at)


def _find(model: Any, name: str) -> Any:
    found = model.get_objects(name)
    if len(found) == 1:
        return found[0]
    if found:
        problem = f"{len(found)} objects are called {name}. Rename all but one in Cascadeur."
    else:
        nearest = get_close_matches(name, {model.get_object_name(o) for o in model.get_objects()})
        hint = f"The nearest names are {', '.join(nearest)}." if nearest else "See get_objects."
        problem = f"No object is called {name}. {hint}"
    raise Refusal("OBJECT_NOT_UNIQUE", problem)
