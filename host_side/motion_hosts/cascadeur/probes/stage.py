"""The stretch of a scratch clip on which a character is probed."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from ..native import Apply, in_front, interpolate, run_action, set_values
from ..nodes import Node
from ..rig.character import Character
from ..rig.roles import roles_of
from ..tab import Tab
from ..tabs import Tabs
from ..tracks import Section, Track, track_holding

LABEL = "motion-broker: Self-check"

_NUDGE = np.array([0, 2, 0], np.float32)


class DeliberateError(Exception):
    """Raised inside a transaction, to see what the app does with it."""


class NotApplicable(Exception):
    """The scene lacks what a probe needs. The message says what."""


class Stage:
    """`keys` are seven keys of every track, BEZIER and evenly spaced, with frames after them."""

    def __init__(self, tabs: Tabs, tab: Tab, character: Character, keys: list[int]) -> None:
        self.tabs, self.tab, self.scene = tabs, tab, tab.scene
        self.character, self.roles, self.keys = character, roles_of(character), keys
        self.hand = self.roles.point("right_hand", "center")

    def middle(self, interval: int) -> int:
        return (self.keys[interval] + self.keys[interval + 1]) // 2

    def position(self, frame: int, node: Node | None = None) -> Any:
        """Of the hand, by default."""
        return np.array((node or self.hand).read("global_position", frame), np.float32)

    def positions(self, frame: int, nodes: Iterable[Node]) -> dict[Node, Any]:
        return {node: self.position(frame, node) for node in nodes}

    def track(self, node: Node | None = None) -> Track:
        if (track := track_holding(self.scene, (node or self.hand).id)) is None:
            raise NotApplicable("A Point of the sample is on no track.")
        return track

    def section(self, frame: int) -> Section:
        return self.track().section(frame)

    def commit(self, *steps: Apply, refreshes: bool = True) -> None:
        errors: list[Exception] = []

        def run(model: Any, update: Any, updater: Any) -> None:
            try:
                for step in steps:
                    step(model, updater)
                if refreshes:
                    interpolate(updater)
            except Exception as error:
                errors.append(error)
                raise

        if self.scene.modify_update(LABEL, run) is not True:
            raise errors[0] if errors else RuntimeError("Cascadeur turned the edit down.")

    def abort(self, *steps: Apply) -> None:
        reached: list[bool] = []

        def fail(model: Any, updater: Any) -> None:
            reached.append(True)
            raise DeliberateError

        try:
            self.commit(*steps, fail)
        except Exception:  # The app may wrap ours in an error of its own.
            if not reached:
                raise

    def placing(self, frame: int, places: Mapping[Node, Any]) -> Apply:
        values = {node.data_id("global_position"): place for node, place in places.items()}
        return lambda model, updater: set_values(model, updater, frame, values)

    def nudging(self, frame: int) -> Apply:
        """The whole hand, upwards from where it is now."""
        now = self.positions(frame, self.roles.slots("right_hand").values())
        return self.placing(frame, {node: place + _NUDGE for node, place in now.items()})

    def changing(self, frames: Iterable[int], change: Callable[[Any], None]) -> Apply:
        """Sections of the hand's track."""

        def apply(model: Any, updater: Any) -> None:
            for frame in frames:
                model.layers_editor().change_section(frame, self.track().id, change)

        return apply

    def travel(self, action: str) -> None:
        """Undo or Redo."""
        with in_front(self.tab):
            run_action(f"Scene.{action}")


def is_near(one: Any, other: Any) -> bool:
    return bool(np.allclose(one, other, rtol=0, atol=0.01))
