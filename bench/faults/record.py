"""What a run leaves for the checker: what the agents were told, and what the apps really did."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import NamedTuple

NO_REPLY = "no_reply"
INTERRUPTED = "interrupted"
"""The artist took a step before a character edit had been read back, and the reply says so."""


class Cell(NamedTuple):
    """One value in a scene."""

    place: str
    layer: str
    part: Hashable


class Applied(NamedTuple):
    cell: Cell
    old: Hashable
    new: Hashable
    by_artist: bool
    at: float


class Sighting(NamedTuple):
    """A reply that may have shown an agent a layer, or with no `layer` any in the place."""

    place: str
    layer: str | None
    sent: float
    received: float
    is_sure: bool = False


class Lock(NamedTuple):
    place: str
    layer: str
    since: float
    until: float


@dataclass(slots=True, eq=False)
class Edit:
    """One intended write, however many calls it took. No two write the same value."""

    kind: str
    agent: int
    place: str
    cells: dict[Cell, Hashable] = field(default_factory=dict)
    undoes: "Edit | None" = None
    told: list[str] = field(default_factory=list)
    """The state that each call for it ended with."""
    sent: float = 0
    request_id: str | None = None
    looked_up: str | None = None
    """What get_outcome said of it in the end."""
    app_died: bool = False
    follows: "Edit | None" = field(default=None, repr=False)
    """An edit that the same agent sent just before it, without waiting."""

    @property
    def heard(self) -> set[str]:
        return {*self.told, *filter(None, [self.looked_up])}

    @property
    def never_started(self) -> bool:
        return self.looked_up == "not_started" or {*self.told} == {"not_started"}


@dataclass
class Record:
    edits: list[Edit] = field(default_factory=list)
    applied: list[Applied] = field(default_factory=list)
    """Each app's in its own order."""
    sightings: dict[int, list[Sighting]] = field(default_factory=dict)
    """By agent."""
    locks: list[Lock] = field(default_factory=list)
    torn_files: list[str] = field(default_factory=list)
