"""An object of a scene, and the ids under which the app keeps its animated attributes."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from .values import is_animated, plain

POSE_PARTS = {"position": "position", "rotation_wxyz": "rotation"}
"""The parts of a pose, and how the names of their attributes end."""


class Node:
    """A joint, a Point or any other object. `key` is its id as text."""

    def __init__(self, scene: Any, object_id: Any) -> None:
        self.scene, self.id = scene, object_id
        self.key: str = object_id.to_string()
        self.name: str = scene.model_viewer().get_object_name(object_id)
        self._behaviours, self._data = scene.behaviour_viewer(), scene.data_viewer()
        self._behaviour_ids: dict[str, Any] = {}
        self._data_ids: dict[tuple[str, str], Any] = {}

    @cached_property
    def parent_key(self) -> str | None:
        key: str | None = plain(parent_of(self._behaviours, self.id))
        return key

    def data_id(self, name: str, behaviour: str = "Transform") -> Any:
        """The id of an animated attribute, or None."""
        if (behaviour, name) not in self._data_ids:
            behaviour_id = self._behaviour_id(behaviour)
            found = (
                None
                if behaviour_id is None
                else self._behaviours.get_behaviour_data(behaviour_id, name)
            )
            animated = found is not None and is_animated(self._data, found)
            self._data_ids[behaviour, name] = found if animated else None
        return self._data_ids[behaviour, name]

    def read(self, name: str, frame: int) -> Any:
        data_id = self.data_id(name)
        return None if data_id is None else plain(self._data.get_data_value(data_id, frame))

    def values(self, name: str, frames: Sequence[int]) -> list[Any]:
        """As the app gives them, also of a static attribute. Empty if it has no such attribute."""
        if (data_id := self.data_id(name)) is not None:
            read = self._data.get_data_value
            return [read(data_id, frame) for frame in frames]
        transform = self._behaviour_id("Transform")
        if transform is None:
            return []
        data_id = self._behaviours.get_behaviour_data(transform, name)
        # With a frame, this raises.
        return [] if data_id.is_null() else [self._data.get_data_value(data_id)] * len(frames)

    def state(self, frame: int) -> dict[str, Any]:
        """`name`, and `local` and `global` with the parts of a pose that are animated."""
        state: dict[str, Any] = {"name": self.name}
        for space in ("local", "global"):
            for part, name in POSE_PARTS.items():
                if (value := self.read(f"{space}_{name}", frame)) is not None:
                    state.setdefault(space, {})[part] = value
        return state

    def _behaviour_id(self, behaviour: str) -> Any:
        """The id of the object's behaviour of that name, or None."""
        if behaviour not in self._behaviour_ids:
            found = self._behaviours.get_behaviour_by_name(self.id, behaviour)
            self._behaviour_ids[behaviour] = None if found.is_null() else found
        return self._behaviour_ids[behaviour]


def parent_of(behaviours: Any, object_id: Any) -> Any:
    """The parent's id, or None."""
    basic = behaviours.get_behaviour_by_name(object_id, "Basic")
    if basic.is_null():
        return None
    parent = behaviours.get_behaviour_object(basic, "parent")
    return None if parent.is_null() else parent
