"""What an adapter gives the broker, and how adapters are found."""

import hashlib
import os
from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Mapping, Sequence
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from motion_broker.base.errors import Refusal
from motion_broker.base.home import Home
from motion_broker.hosts.link import Link
from motion_broker.tools.declaration import Tool
from motion_broker.tools.replies import Reply


class Prompt(NamedTuple):
    """A common job, which a client offers to its user."""

    name: str
    title: str
    text: str
    """With `{name}` for each argument."""
    arguments: Mapping[str, str]
    """What to ask the user for."""
    also_needs: str | None = None
    """Another app, without which it is not offered."""


class App(ABC):
    """One adapter. Name its class in the `motion_broker.apps` entry-point group."""

    name: ClassVar[str]
    tools: ClassVar[Sequence[type[Tool]]]
    arguments: ClassVar[Mapping[str, str]] = {}
    """What each argument of its tools means; see tools/wording.py."""
    core_tools: ClassVar[Container[str] | None] = None
    """Those that whole jobs need, if not all."""
    jobs: ClassVar[Mapping[str, Sequence[str]]] = {}
    """Its tools to `read`, `edit`, `open` and so on, best first, for a call to the wrong app."""
    scene_suffix: ClassVar[str] = ""
    guide: ClassVar[str] = ""
    """Its line in the server's instructions."""
    prompts: ClassVar[Sequence[Prompt]] = ()
    resources: ClassVar[Mapping[str, Path]] = {}
    """Markdown files to offer as MCP resources, by URI."""
    keeps_history: ClassVar[bool] = False
    """Whether its hosts answer `get_changes` and `undo_edit`; see docs/mailbox.md."""
    simulator_options: ClassVar[Sequence[str]] = ()
    """Starts a private simulator, which collides with nothing else on the machine."""

    def __init__(self, home: Home, environ: Mapping[str, str]) -> None:
        self.home = home
        self.environ = environ

    @abstractmethod
    def host_names(self) -> list[str]:
        """Every host that may exist, running or not; at least one."""

    @abstractmethod
    def link(self, host: str) -> Link: ...

    def default_host(self) -> str | None:
        """The host for calls that name none, where the user has chosen one."""
        return None

    @staticmethod
    def simulator_environment(ready_line: str) -> dict[str, str]:
        """What leads a broker to the simulator that printed this line, besides its private home."""
        return {}


class LocalTool(Tool):
    """A tool of an app that needs no running host."""

    def run(self, app: App) -> Reply:
        """Runs in a worker thread, so it may touch the disk."""
        raise NotImplementedError


def installed_apps(only: str | None = None) -> list[type[App]]:
    found: dict[str, EntryPoint] = {}
    for point in entry_points(group="motion_broker.apps"):
        if (first := found.setdefault(point.name, point)) is not point:
            raise Refusal(
                "NAME_CONFLICT",
                f"Both {first.value} and {point.value} are installed as the app {point.name}. "
                "Uninstall one of them.",
            )
    if only is not None and only not in found:
        raise Refusal("INVALID_PARAMS", f"No app is called {only}. Use one of: {', '.join(found)}.")
    return [found[name].load() for name in sorted(found) if only in (None, name)]


def optional_part(group: str, app: str) -> Any:
    """What an adapter names in the entry-point group `motion_broker.<group>`, or None.

    Such parts are loaded only by the command that uses them, so `serve` never pays for them.
    """
    points = entry_points(group=f"motion_broker.{group}", name=app)
    return next((point.load() for point in points), None)


def open_apps(only: str | None = None, environ: Mapping[str, str] = os.environ) -> list[App]:
    home = Home(environ)
    return [app(home, environ) for app in installed_apps(only)]


def notes_in(folder: Path) -> dict[str, Path]:
    """The topics of an Agent Skill's folder, to offer as resources too."""
    return {path.stem: path for path in sorted(folder.glob("*.md")) if path.stem != "SKILL"}


def digest_sources(paths: Iterable[Path]) -> str:
    """Names one version of an app's host-side code, whatever its line endings."""
    digest = hashlib.sha256()
    for path in sorted(paths, key=Path.as_posix):
        digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()
