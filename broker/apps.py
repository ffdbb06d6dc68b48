"""What an adapter gives the broker, and how adapters are found."""

import hashlib
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from msgspec import Struct

from broker.errors import Refusal
from broker.home import Home
from broker.mailbox import Mailbox
from broker.messages import Descriptor
from broker.tools import Tool

if TYPE_CHECKING:
    from broker.cli.demo import Demo
    from broker.install.maintenance import Maintenance
    from broker.selfcheck.trial import Selfcheck


class Presence(Struct):
    """What can be told about a host without waiting for it."""

    announced: Descriptor | None
    down_because: str | None = None
    """Why the host cannot be reached, with the next step. None while it may answer."""
    launch: str | None = None
    """The running launch, where that is known for sure."""
    notice: str | None = None
    """Something about a running host that the user should put right."""
    stalled: bool = False
    patience_s: float = 0.25
    """How long a host that is not busy may take to answer."""


class Link(ABC):
    """Finds and wakes one host."""

    first_route = "mailbox"
    """How a host is reached before it has announced itself."""

    def __init__(self, home: Home, name: str, build: str) -> None:
        self.name = name
        self.build = build
        self.mailbox = Mailbox(home, name)

    @abstractmethod
    def presence(self) -> Presence:
        """Runs on the event loop before every call, so it must not wait."""

    def wake(self, *, overdue: bool) -> None:  # noqa: B027 - some hosts watch their mailbox
        """Called after each post, and at intervals while a request is unanswered."""

    async def run(self) -> None:  # noqa: B027
        """Background work, for as long as the broker runs."""


class App(ABC):
    """One adapter. Name its class in the `motion_broker.apps` entry-point group."""

    name: ClassVar[str]
    tools: ClassVar[Sequence[type[Tool]]]
    resources: ClassVar[Mapping[str, Path]] = {}
    """Markdown files to offer as MCP resources, by URI."""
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

    @staticmethod
    async def demonstrate(demo: "Demo") -> None:
        """This app's part of `motion-broker demo`."""
        demo.say("It has nothing to show.")

    @staticmethod
    def maintenance() -> "type[Maintenance] | None":
        """How the app is set up and diagnosed. Import it in here, as `serve` has no use for it."""
        return None

    @staticmethod
    def selfcheck() -> "type[Selfcheck] | None":
        """This app's part of `motion-broker selfcheck`, also imported in here."""
        return None


def installed_apps(only: str | None = None) -> list[type[App]]:
    found = {point.name: point for point in entry_points(group="motion_broker.apps")}
    if only is not None and only not in found:
        raise Refusal("INVALID_PARAMS", f"No app is called {only}. Use one of: {', '.join(found)}.")
    return [found[name].load() for name in sorted(found) if only in (None, name)]


def open_apps(only: str | None = None, environ: Mapping[str, str] = os.environ) -> list[App]:
    home = Home(environ)
    return [app(home, environ) for app in installed_apps(only)]


def digest_sources(paths: Iterable[Path]) -> str:
    """Names one version of an app's host-side code, whatever its line endings."""
    digest = hashlib.sha256()
    for path in sorted(paths, key=Path.as_posix):
        digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()
