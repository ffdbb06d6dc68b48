"""The app's `events` package: one manager for each event."""

import itertools
import sys
import traceback
from collections.abc import Callable
from types import ModuleType

from .process import crash, gate

EVENTS = (
    "application_started",
    "event_message",
    "scene_activated",
    "scene_before_removed",
    "scene_created",
    "scene_idle",
    "scene_opened",
    "scene_removed",
    "scene_saved",
)
Callback = Callable[..., object]


def run_script(callback: Callback, *arguments: object) -> None:
    with gate.acting(artist=False):
        try:
            callback(*arguments)
        except Exception:  # noqa: BLE001 - the app logs a script's error and carries on
            traceback.print_exc()


class Events:
    def __init__(self) -> None:
        self.subscribers: dict[str, dict[int, Callback]] = {event: {} for event in EVENTS}
        self.scripts: dict[str, list[Callback]] = {event: [] for event in EVENTS}
        self.commands: dict[str, Callback] = {}
        self.bundled = True
        """Whether the app's own `events` package is called, which is what drives the managers."""
        self._when_idle: list[Callback] = []
        self._ids = itertools.count(1)
        self._idling = False

    def emit(self, event: str, *arguments: object) -> None:
        subscribers = self.subscribers[event].values() if self.bundled else ()
        for callback in [*self.scripts[event], *subscribers]:
            run_script(callback, *arguments)

    def idle(self, scene: object) -> None:
        waiting, self._when_idle = self._when_idle, []
        for callback in waiting if self.bundled else ():
            run_script(callback)
        self._idling = True
        self.emit("scene_idle", scene)
        self._idling = False

    def install(self) -> None:
        package = sys.modules["events"] = ModuleType("events")
        package.__path__ = []
        for event in EVENTS:
            manager = self._manager(event)
            sys.modules[manager.__name__] = manager
            setattr(package, f"{event}_manager", manager)

    def _manager(self, event: str) -> ModuleType:
        subscribers = self.subscribers[event]

        def subscribe(callback: Callback) -> int:
            if self._idling and event == "scene_idle":
                crash("a scene_idle subscriber was added while the subscribers were being called")
            subscribers[token := next(self._ids)] = callback
            return token

        def unsubscribe(token: int) -> None:
            subscribers.pop(token, None)

        def execute_when_idle(callback: Callback) -> None:
            self._when_idle.append(callback)

        manager = ModuleType(f"events.{event}_manager")
        vars(manager).update(
            subscribe=subscribe, unsubscribe=unsubscribe, unsubscribe_all=subscribers.clear
        )
        if event == "scene_idle":
            vars(manager).update(execute_when_idle=execute_when_idle)
        return manager
