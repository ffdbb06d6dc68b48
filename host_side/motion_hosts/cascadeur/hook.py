"""What Cascadeur calls from one of its events. Any number of calls start one pump."""

import importlib
import importlib.util
import sys
from pathlib import Path
from typing import Any

from PySide6.QtCore import QTimer

_PACKAGE = "motion_broker_host"
_WAIT_FOR_IDLE_MS = 3000


def run(scene: object = None, home: str | None = None, event: str = "") -> None:
    if (pump := _running_pump()) is not None:
        if event == "scene_opened":  # The pump's own subscription needs the app's events.
            pump.note_scene_opened(scene)
        return
    # No idle callback comes if another plug-in has left the app's own events off the user's list.
    QTimer.singleShot(_WAIT_FOR_IDLE_MS, lambda: _start(home))
    from events import scene_idle_manager

    scene_idle_manager.execute_when_idle(lambda: _start_when_idle(home))


def _running_pump() -> Any:
    """It is kept on `sys`, because "Reload scripts" drops modules."""
    return getattr(sys, "motion_broker_pump", None)


def _start_when_idle(home: str | None) -> None:
    _start(home)
    _running_pump().note_events_work()


def _start(home: str | None) -> None:
    if _running_pump() is not None:
        return
    if _PACKAGE not in sys.modules:
        spec = importlib.util.spec_from_file_location(
            _PACKAGE, Path(__file__).with_name("__init__.py")
        )
        assert spec is not None
        sys.modules[_PACKAGE] = importlib.util.module_from_spec(spec)
    vars(sys)["motion_broker_pump"] = importlib.import_module(f"{_PACKAGE}.pump").Pump(home)
