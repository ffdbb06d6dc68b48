"""What a handler gets first: its request's view of the app."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from .nodes import Node
from .replies import size
from .seen.changes import Author
from .seen.viewers import Viewer
from .tab import Tab
from .tabs import Tabs
from .tracks import Track

_FOR_PAGE_MARKS_AND_NOTES = 300


class EditPhase(Enum):
    """How far a request's edit has come, which decides the state that an error leaves."""

    PREPARING = auto()
    BEGUN = auto()
    VERIFIED = auto()


class Shown(NamedTuple):
    """What a reply lists of one track. With no `frames`, it is about the clip."""

    track: Track
    nodes: list[Node]
    frames: set[int]


@dataclass(kw_only=True)
class AppContext:
    """For a tool that needs no scene. It lasts for one request."""

    tabs: Tabs
    home: Path
    attempt: str
    author: Author
    arguments: dict[str, Any]
    build: str
    result_limit: int
    """Characters of JSON that the result may take."""
    announce: Callable[[], None]
    """Tells brokers which tabs are open, without waiting for the pump's timer."""
    opened: Tab | None = None
    """Set by a handler that opens a scene, which then counts as the one its caller last used."""

    def room_in(self, result: object) -> int:
        """The characters that can still be added to `result`."""
        return self.result_limit - _FOR_PAGE_MARKS_AND_NOTES - size(result)

    def in_tab(self, tab: Tab) -> "TabContext":
        return TabContext(**vars(self), tab=tab)


@dataclass(kw_only=True)
class TabContext(AppContext):
    """For a tool that works in one scene."""

    tab: Tab
    edit_phase: EditPhase = EditPhase.PREPARING
    has_record: bool = False
    look_again: Callable[[], Any] = tuple
    """Set by an edit: a generator of its checks in later turns, which returns its notes."""
    shown: dict[str, Shown] = field(default_factory=dict)
    """By track id. See `watching.showing`."""

    @property
    def viewer(self) -> Viewer:
        return self.tab.watch.viewer(self.author.viewer)
