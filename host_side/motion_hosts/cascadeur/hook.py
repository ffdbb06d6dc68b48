"""What Cascadeur calls from one of its events. Any number of calls start one pump."""

import importlib
import importlib.util
import sys
from pathlib import Path

_PACKAGE = "motion_broker_host"


def run(scene: object = None, home: str | None = None) -> None:
    from events import scene_idle_manager

    # The app is not ready for `csc` calls before its first idle.
    scene_idle_manager.execute_when_idle(lambda: _start(home))


def _start(home: str | None) -> None:
    # "Reload scripts" drops modules, so the running pump is kept on `sys`.
    if getattr(sys, "motion_broker_pump", None) is not None:
        return
    if _PACKAGE not in sys.modules:
        spec = importlib.util.spec_from_file_location(
            _PACKAGE, Path(__file__).with_name("__init__.py")
        )
        assert spec is not None
        sys.modules[_PACKAGE] = importlib.util.module_from_spec(spec)
    vars(sys)["motion_broker_pump"] = importlib.import_module(f"{_PACKAGE}.pump").Pump(home)
