"""Running code, timers, the console, and what the app says about itself."""

import sys
import uuid as uuids

from ..app import App
from ..loop import Alarm
from ..registry import NATIVES, Native, call_of, native, native_class
from ..script import Script
from ..trust import may_start
from ..versions import is_older


@native_class("api.Timer")
class Timer:
    def __init__(self, script: Script) -> None:
        self.script = script
        self.loop = script.app.loop

    def new(self, callbacks: int) -> None:
        self.alarm = Alarm(lambda: self.script.fire(callbacks, "onTimeout"), 0)
        self.script.on_end.append(self.stop)

    def start(self) -> None:
        if not self.script.ended:
            self.loop.start(self.alarm)

    def stop(self) -> None:
        self.loop.stop(self.alarm)

    def is_active(self) -> bool:
        return self.alarm in self.loop.due

    def set_interval(self, milliseconds: float) -> None:
        self.alarm.interval_s = max(0, int(milliseconds)) / 1000
        if self.is_active():
            self.start()

    def set_repeating(self, repeats: bool) -> None:
        self.alarm.repeats = repeats


@native
def exec_(script: Script, script_id: str, source: str) -> bool:
    app = script.app
    if not may_start(app, script_id, asks=app.switches.exec_asks == "at_start"):
        return False
    scope = script if app.switches.exec_keeps_globals else Script(app, script.path, script.artist)
    outer_id, scope.exec_id = scope.exec_id, script_id
    failure = scope.run(source)
    scope.exec_id = outer_id
    if scope is not script:
        scope.end()
    return failure is None


@native
def process_events(app: App) -> None:
    app.process_events()


def _console(level: str) -> Native:
    def write(app: App, *texts: str) -> None:
        app.log(" ".join(texts), level)

    return Native(write, edits=False)


for _level in ("log", "info", "warn", "error", "debug"):
    NATIVES[f"console.{_level}"] = _console(_level)


@native
def uuid() -> str:
    return str(uuids.uuid4())


@native
def get_cavalry_version(app: App) -> str:
    return app.switches.version


@call_of("cavalry")
def version_less_than(app: App, version: str) -> bool:
    return is_older(app.switches.version, version)


@native
def compare_versions(first: str, second: str) -> bool:
    return is_older(first, second)


@native
def get_platform() -> str:
    return "Windows" if sys.platform == "win32" else "macOS"


@native
def run_process(app: App, command: str, arguments: list[str]) -> dict[str, str]:
    app.ask("process", f"Allow this script to run {command}?")
    return {"output": "", "error": "Starting a process is not simulated"}


@native
def play(app: App) -> None:
    if app.switches.play_blocks:
        app.ask("playback", "Playback holds the main thread")


@native
def stop() -> None:
    """Playback never outlasts `play` here, so there is nothing to stop."""
