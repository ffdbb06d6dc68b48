"""The life of one request, with no I/O and no clock.

A request is HELD in the broker until its file is POSTED. From then on the host may take it
at any moment, so the broker alone can no longer say that a write will not run. It needs the
fence: it marks the request withdrawn and then looks for the host's start mark, while the host
marks it started and then looks for the withdrawal. Whichever way the four steps interleave,
one side sees the other.

A write that the fence missed is UNKNOWN, and is followed until the host answers.
If the host goes first, it is LOST. Reads change nothing, so they can be dropped in any phase.

Apart from its phase, a request is in someone's custody, which says who may withdraw it.
"""

from enum import Enum, auto

from motion_broker.base.messages import State


class Phase(Enum):
    HELD = auto()
    POSTED = auto()
    UNKNOWN = auto()
    LOST = auto()
    SETTLED = auto()


class Event(Enum):
    POSTED = auto()
    DROPPED = auto()
    FENCE_HELD = auto()
    FENCE_MISSED = auto()
    ANSWERED = auto()
    HOST_LOST = auto()


TRANSITIONS = {
    (Phase.HELD, Event.POSTED): Phase.POSTED,
    (Phase.HELD, Event.DROPPED): Phase.SETTLED,
    (Phase.POSTED, Event.ANSWERED): Phase.SETTLED,
    (Phase.POSTED, Event.FENCE_HELD): Phase.SETTLED,
    (Phase.POSTED, Event.FENCE_MISSED): Phase.UNKNOWN,
    (Phase.UNKNOWN, Event.ANSWERED): Phase.SETTLED,
    # The fence also misses when a mark cannot be written, so a later try may hold.
    (Phase.UNKNOWN, Event.FENCE_HELD): Phase.SETTLED,
    (Phase.UNKNOWN, Event.FENCE_MISSED): Phase.UNKNOWN,
    (Phase.UNKNOWN, Event.HOST_LOST): Phase.LOST,
}


class Custody(Enum):
    """Who decides when to withdraw a request. It only ever passes to BROKER, and stays there."""

    CALLER = auto()
    """A call in this broker waits for it, and withdraws it on a timeout or a cancel."""
    OTHER_BROKER = auto()
    """A call in another broker waits for it. This one only watches, and touches no file of it."""
    BROKER = auto()
    """Nobody waits any more. This broker follows it to its end, and a retry may withdraw it."""


def advance(phase: Phase, event: Event) -> Phase:
    """The next phase. A pair outside the table is a bug in the broker, never in a host."""
    return TRANSITIONS[phase, event]


def judge_fence(*, found_start: bool, found_request: bool) -> Event:
    """What a withdrawal achieved, from two looks made in this order once its mark was written.

    A missing start mark alone proves nothing: clean-up after a finished write removes it too.
    Clean-up removes the request first, so a request found afterwards rules that out.
    """
    return Event.FENCE_HELD if found_request and not found_start else Event.FENCE_MISSED


def state_when_dropped(*, writes: bool, timed_out: bool) -> State:
    """What to tell the caller of a request that the broker gave up and that changed nothing."""
    return State.READ_FAILED if timed_out and not writes else State.NOT_STARTED
