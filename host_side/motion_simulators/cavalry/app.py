"""The application: one scene and one main thread, shared by every open script."""

import os
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from random import Random
from typing import Any, Literal, NoReturn, Protocol, TypeVar

from .loop import Alarm, Loop
from .model.making import new_scene
from .model.scene import Scene
from .switches import Switches

T = TypeVar("T")
CRASH_EXIT_CODE = 70


@dataclass
class Dialog:
    kind: str
    text: str
    blocking: bool
    open: bool
    accepted: bool = False


@dataclass
class Fault:
    """An injected fault. Spoils `count` scene-changing calls, starting with the `nth` from now."""

    nth: int = 0
    mode: Literal["throw", "ignore"] = "throw"
    count: int = 1
    name: str = ""

    def strikes(self, name: str) -> bool:
        if self.name not in ("", name):
            return False
        self.nth -= 1
        return -self.count < self.nth <= 0


class Window:
    def __init__(self, title: str) -> None:
        self.title = title
        self.shown = False
        self.widgets: list[Any] = []


class OpenScript(Protocol):
    """What the app needs of a running `Script`."""

    path: str
    window: Window

    def fire(self, handle: int, method: str, *args: str) -> None: ...
    def close(self) -> None: ...


class App:
    def __init__(self, switches: Switches, port: int, tick_s: float) -> None:
        self.switches = switches
        self.port = port
        self.tick_s = tick_s
        self.loop = Loop()
        self.running = True
        self.scripts: list[OpenScript] = []
        self.listeners: list[tuple[OpenScript, int]] = []
        self.lines: deque[dict[str, str]] = deque(maxlen=10_000)
        self.left_out: dict[str, None] = {}
        self.dialogs: list[Dialog] = []
        self.answering_http = threading.Event()
        self.answering_http.set()
        self.calls: defaultdict[str, int] = defaultdict(int)
        self.edit_calls = 0
        self.serialised_bytes = 0
        self.side_effects = 0
        self.dice = Random(switches.side_effects)
        self.fault: Fault | None = None
        self.longest_turn_s = 0.0
        self.trust_prompts: dict[str, Dialog] = {}
        self.renders: list[Alarm] = []
        self.renders_broken = False
        self.after_turn: deque[Callable[[], object]] = deque()
        self.in_turn = False
        self.scene = new_scene(self)

    def run(self) -> None:
        while self.running:
            self.loop.wait(for_alarms=self.switches.background == "runs")
            self.process_events()

    def process_events(self) -> None:
        if self.switches.background == "runs":
            self.loop.ring()

    def turn(self, action: Callable[..., T], *args: object) -> T:
        """Run script code. The app catches up only when the outermost script has returned."""
        if self.in_turn:
            return action(*args)
        self.in_turn = True
        started, edits = time.perf_counter(), self.edit_calls
        try:
            return action(*args)
        finally:
            while self.after_turn:
                self.after_turn.popleft()()
            self.in_turn = False
            self.scene.wiring.unevaluated.clear()
            self.longest_turn_s = max(self.longest_turn_s, time.perf_counter() - started)
            if self.edit_calls != edits and self.switches.refresh_ms:
                time.sleep(self.switches.refresh_ms / 1000)

    def emit(self, event: str, *args: str) -> None:
        if not self.listeners:
            return
        if self.switches.callbacks == "deferred" and self.in_turn:
            self.after_turn.append(lambda: self._deliver(event, args))
        else:
            self._deliver(event, args)

    def _deliver(self, event: str, args: tuple[str, ...]) -> None:
        for script, handle in tuple(self.listeners):
            script.fire(handle, event, *args)

    def log(self, text: str, level: str = "error") -> None:
        self.lines.append({"level": level, "text": text})

    def leave_out(self, what: str) -> None:
        self.left_out[what] = None
        self.log(f"{what} is not simulated", "warn")

    def take_left_out(self) -> list[str]:
        """What was not drawn or evaluated since the last time."""
        taken, self.left_out = list(self.left_out), {}
        return taken

    def ask(self, kind: str, text: str) -> bool:
        self.dialogs.append(Dialog(kind, text, blocking=True, open=True))
        return self.wait_for(self.dialogs[-1])

    def wait_for(self, dialog: Dialog, fires_timers: bool = False) -> bool:
        """Block until a control command answers the dialog, and give the answer."""
        while dialog.open and self.running:
            with self.blocked():
                self.loop.wait(for_alarms=fires_timers)
            if fires_timers and dialog.open:
                self.process_events()
        return dialog.accepted

    @contextmanager
    def blocked(self) -> Iterator[None]:
        if not self.switches.http_while_blocked:
            self.answering_http.clear()
        try:
            yield
        finally:
            self.answering_http.set()

    def replace_scene(self, scene: Scene) -> None:
        self.scene = scene
        self.emit("onSceneChanged")

    def crash(self) -> NoReturn:
        os._exit(CRASH_EXIT_CODE)

    def crash_soon(self) -> None:
        if not self.switches.late_crash:
            self.crash()
        self.after_turn.append(self.crash)
