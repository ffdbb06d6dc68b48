"""What a handler gets first: its request's view of the app."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any

from .replies import size
from .tab import Tab
from .tabs import Tabs

_FOR_PAGE_MARKS_AND_NOTES = 300


class EditPhase(Enum):
    """How far a request's edit has come, which decides the state that an error leaves."""

    PREPARING = auto()
    BEGUN = auto()
    VERIFIED = auto()


@dataclass(kw_only=True)
class AppContext:
    """For a tool that needs no scene. It lasts for one request."""

    tabs: Tabs
    home: Path
    attempt: str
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
