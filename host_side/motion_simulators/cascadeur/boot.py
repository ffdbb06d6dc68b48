"""Find and register event scripts, as the app does at launch."""

import functools
import importlib
import importlib.util
import json
import pkgutil
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from .events import EVENTS, Events, run_script
from .process import crash
from .switches import switches

DEFAULT_HOOK = Path(__file__).parents[2] / "motion_hosts" / "cascadeur" / "hook.py"


def _load_file(path: Path, name: str) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError(f"{path} is not a Python file")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _register(events: Events, event: str, load: Callable[[], ModuleType]) -> None:
    run_script(lambda: events.scripts[event].append(load().run))


def register_hook(events: Events, path: Path, event: str = "application_started") -> None:
    _register(events, event, lambda: _load_file(path, f"events.{event}.{path.stem}"))


def _python_settings(user_dir: Path | None) -> dict[str, Any]:
    if user_dir is None or not (user_dir / "settings.json").exists():
        return {}
    try:
        settings = json.loads((user_dir / "settings.json").read_text(encoding="utf-8"))
    except ValueError as error:
        crash(f"settings.json is not JSON in UTF-8 with no BOM: {error}")
    if settings.get("ScriptsDir"):
        crash("ScriptsDir replaced the bundled scripts")
    return dict(settings.get("Python", {}))


def _modules_in(package: str) -> list[str]:
    """The modules under a package. A folder with no `__init__.py` is not one."""
    try:
        found = importlib.import_module(package)
    except ModuleNotFoundError:
        return []
    if getattr(found, "__file__", None) is None:
        return []
    return [each.name for each in pkgutil.walk_packages(found.__path__, f"{package}.")]


def register_installed(events: Events, install_dir: Path | None, user_dir: Path | None) -> None:
    settings = _python_settings(user_dir)
    sys.path.extend(settings.get("Path", []))
    packages = settings.get("Events", ["events"])
    events.bundled = "events" in packages or switches["user_events"] == "merge"
    if install_dir:
        scripts = install_dir / "resources" / "scripts" / "python"
        sys.path.append(str(scripts))
        for event in EVENTS if events.bundled else ():
            for path in sorted((scripts / "events" / event).glob("*.py")):
                if path.stem != "__init__":
                    register_hook(events, path, event)

    def register_package(package: str) -> None:
        for name in _modules_in(package):
            event, _, module = name.removeprefix(f"{package}.").partition(".")
            # A user's package was never seen to get application_started.
            if module and event in EVENTS and event != "application_started":
                _register(events, event, functools.partial(importlib.import_module, name))

    def register_commands(package: str) -> None:
        for name in _modules_in(package):
            module = importlib.import_module(name)
            if hasattr(module, "run"):
                events.commands[module.name() if hasattr(module, "name") else name] = module.run

    for package in packages:
        run_script(register_package, package)
    for package in settings.get("Commands", []):
        run_script(register_commands, package)
