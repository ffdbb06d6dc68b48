"""Who serves a Cavalry's mailbox, and what each party does about it. No I/O, and no clock.

Three parties meet in the descriptor: the broker, the resident script in its window, and the
doorbell that Stallion runs. Each reads the same `State` from it and takes the step in its own
column of `TABLE`. The scripts are handed their columns, and presence.js mirrors `state_of`.
docs/cavalry-presence.md shows the table.

Cavalry's scripts can neither lock a file nor learn their process id. That leaves two signs of
life: the resident script's beat, which a busy app misses too, and Stallion's open port.
"""

from enum import StrEnum, auto
from typing import NamedTuple

import msgspec
from msgspec import Struct

from motion_broker.base.messages import Descriptor

SILENCE_MS = 1200
"""A resident script beats twice a second; after this long without a beat it may be gone."""
DOUBT_MS = 300
"""How long it then has to beat, once a doorbell has shown that the app is not busy."""
START_MS = 500
"""How long after its window opens its first tick is still expected."""
BUSY_MS = 10_000
BUSY_WRITING_MS = 600_000
"""Without Stallion, only time tells a busy app from a dead one."""


class SavedAs(Struct, frozen=True):
    first: str
    now: str


class Notes(Struct, frozen=True):
    """The `notes` of a Cavalry's descriptor."""

    epoch: str | None = None
    """Goes into each scene id. Whoever takes over keeps it, so that the ids stay."""
    saved_as: SavedAs | None = None
    """After a Save As: the scene's `first` path, which its id goes by, and its path `now`."""
    via_stallion: bool = False
    """Stallion started this resident script, so a closed port suggests that the app has gone."""
    resident_starting: bool = False
    """A window has opened, and its timer has yet to tick."""
    waited_for: bool = False
    """A doorbell has already left one turn to that window."""
    doubted_ms: float | None = None
    """When a doorbell ran, so that the app was not busy, and yet found no recent beat."""
    keeps_globals: bool = False
    """Stallion's globals last between posts, so a doorbell that finds none is in a new app."""
    draining: bool = False
    """A doorbell that found no globals is in the middle of its drain."""
    unsupported_version: str | None = None
    """Cavalry's version, if that is too old for the script to take requests."""

    @classmethod
    def of(cls, announced: Descriptor) -> "Notes":
        """Damaged notes read as empty ones."""
        try:
            return msgspec.convert(announced.notes, cls)
        except msgspec.ValidationError:
            return cls()


class PresenceState(StrEnum):
    UNANNOUNCED = auto()
    UNREADABLE = auto()
    STARTING = auto()
    BEATING = auto()
    SILENT = auto()
    DOUBTED = auto()
    GONE = auto()
    VACANT = auto()
    DOORBELL = auto()


class ServedBy(StrEnum):
    """Who the broker expects to take a request."""

    RESIDENT = auto()
    EITHER = auto()
    DOORBELL = auto()


class BrokerStep(StrEnum):
    """What a broker does while a request is unanswered."""

    WAIT = auto()
    RING = auto()
    FORGET_AND_RING = auto()


class DoorbellStep(StrEnum):
    SERVE = auto()
    LEAVE = auto()
    LEAVE_ONCE = auto()
    DOUBT = auto()
    REPLACE = auto()


class WindowStep(StrEnum):
    """What a resident script does about a descriptor that is not its own."""

    SERVE = auto()
    WAIT = auto()
    SERVE_WHEN_ANSWERED = auto()


class Row(NamedTuple):
    server: ServedBy
    broker: BrokerStep
    doorbell: DoorbellStep
    window: WindowStep


_S, _B, _D, _W = ServedBy, BrokerStep, DoorbellStep, WindowStep
TABLE = {
    PresenceState.UNANNOUNCED: Row(_S.DOORBELL, _B.RING, _D.SERVE, _W.SERVE),
    PresenceState.UNREADABLE: Row(_S.DOORBELL, _B.RING, _D.REPLACE, _W.SERVE_WHEN_ANSWERED),
    PresenceState.STARTING: Row(_S.DOORBELL, _B.RING, _D.LEAVE_ONCE, _W.SERVE),
    PresenceState.BEATING: Row(_S.RESIDENT, _B.WAIT, _D.LEAVE, _W.WAIT),
    PresenceState.SILENT: Row(_S.EITHER, _B.RING, _D.DOUBT, _W.SERVE),
    PresenceState.DOUBTED: Row(_S.EITHER, _B.WAIT, _D.LEAVE, _W.SERVE),
    PresenceState.GONE: Row(_S.EITHER, _B.FORGET_AND_RING, _D.LEAVE, _W.SERVE),
    PresenceState.VACANT: Row(_S.DOORBELL, _B.RING, _D.SERVE, _W.SERVE),
    PresenceState.DOORBELL: Row(_S.DOORBELL, _B.RING, _D.SERVE, _W.SERVE_WHEN_ANSWERED),
}


def state_of(announced: Descriptor | None, now_ms: float) -> PresenceState:
    """Never UNREADABLE: a broker's mailbox gives the last whole descriptor in its place."""
    if announced is None:
        return PresenceState.UNANNOUNCED
    beat_age_ms = age_ms(announced.beat_ms, now_ms)
    if announced.route == "mailbox":
        if beat_age_ms < SILENCE_MS:
            return PresenceState.BEATING
        if (doubted_ms := Notes.of(announced).doubted_ms) is None:
            return PresenceState.SILENT
        return (
            PresenceState.DOUBTED if age_ms(doubted_ms, now_ms) < DOUBT_MS else PresenceState.GONE
        )
    notes = Notes.of(announced)
    if notes.resident_starting and not notes.waited_for and beat_age_ms < START_MS:
        return PresenceState.STARTING
    return PresenceState.DOORBELL if announced.launch else PresenceState.VACANT


def age_ms(stamp_ms: float, now_ms: float) -> float:
    """A stamp in the future, after the clock was set back, counts as old too."""
    return abs(now_ms - stamp_ms)


class Observations(Struct, frozen=True, kw_only=True):
    """What a broker can tell about a Cavalry without waiting for it."""

    state: PresenceState
    beat_age_ms: float
    port_is_open: bool
    post_just_failed: bool
    ends_with_stallion: bool
    """Stallion started the resident script, which has shown no life since the port closed."""
    write_is_running: bool
    """A write has begun since the last beat, and its start mark is still there."""


class Reach(StrEnum):
    """What a broker concludes before a call."""

    RESIDENT = auto()
    BUSY = auto()
    STALLION = auto()
    DOWN = auto()


def reach_of(seen: Observations) -> Reach:
    server = TABLE[seen.state].server
    if server is ServedBy.RESIDENT:
        return Reach.RESIDENT
    if seen.port_is_open:
        return Reach.DOWN if seen.post_just_failed else Reach.STALLION
    may_run_alone = server is ServedBy.EITHER and not seen.ends_with_stallion
    limit_ms = BUSY_WRITING_MS if seen.write_is_running else BUSY_MS
    return Reach.BUSY if may_run_alone and seen.beat_age_ms < limit_ms else Reach.DOWN
