"""How an adapter finds and wakes one host."""

from abc import ABC, abstractmethod
from typing import Any

from msgspec import Struct

from motion_broker.base.home import Home
from motion_broker.base.messages import Descriptor, ErrorInfo
from motion_broker.hosts.mailbox import Mailbox
from motion_broker.hosts.outputs import Staged


class Obstacle(Struct, frozen=True):
    """Why a running host takes no requests until the user acts."""

    error: ErrorInfo
    seen_at: float
    """By `time.monotonic`. A request posted later waits for a new look: the user may have acted."""


class Presence(Struct):
    """What can be told about a host without waiting for it."""

    announced: Descriptor | None
    down_because: str | None = None
    """Why the host cannot be reached, with the next step. None while it may answer."""
    launch: str | None = None
    """The running launch, where that is known for sure."""
    notice: str | None = None
    """Something about a running host that the user should put right."""
    obstacle: Obstacle | None = None
    if_silent: str | None = None
    """Advice for when it does not answer, where being busy is not the only likely cause."""
    stalled: bool = False
    patience_s: float = 0.25
    """How long a host that is not busy may take to answer."""


class Link(ABC):
    """Finds and wakes one host."""

    first_route = "mailbox"
    """How a host is reached before it has announced itself."""

    def __init__(self, home: Home, name: str, build: str) -> None:
        """An app's first links are made before the server answers, so read any files here."""
        self.name = name
        self.build = build
        self.mailbox = Mailbox(home, name)

    @abstractmethod
    def presence(self) -> Presence:
        """Runs on the event loop before every call, so it must not wait."""

    def wake(self, *, overdue: bool) -> None:  # noqa: B027 - some hosts watch their mailbox
        """Called after each post, and at intervals while a request is unanswered."""

    def make_files(self, staged: Staged, recipe: dict[str, Any]) -> None:  # noqa: B027
        """In a thread, make the staged files that a host has left a recipe for."""

    async def run(self) -> None:  # noqa: B027
        """Background work, for as long as the broker runs."""

    def close(self) -> None:  # noqa: B027
        """Let go of any socket or file, as the broker stops."""
