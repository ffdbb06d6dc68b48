"""One request to a host, as the broker keeps track of it. `lifecycle.py` has its states."""

import time
from dataclasses import dataclass, field

import anyio

from motion_broker.base.messages import Answer, ErrorInfo
from motion_broker.hosts.lifecycle import Custody, Phase


@dataclass(eq=False, slots=True)
class Attempt:
    id: str
    agent: str
    writes: bool
    launch: str | None = None
    """The only launch of the app that may run it, where that is known."""
    last_launch: str | None = None
    """If this launch still runs, no other can have taken the request."""
    request_id: str | None = None
    makes_files: bool = False
    """Its agent's next request waits for its end, as its files are in place only then."""
    is_finishing: bool = False
    """The host is done with it, and a thread sees to its files."""
    phase: Phase = Phase.HELD
    custody: Custody = Custody.CALLER
    request: bytes | None = None
    """Only in HELD, from when it is ready to be posted."""
    withdrawal: ErrorInfo | None = None
    """Only in UNKNOWN: why it was to be withdrawn. The fence is tried again for that reason."""
    answer: Answer | None = None
    """Only in SETTLED and LOST, where `ended` is set too."""
    ended: anyio.Event = field(default_factory=anyio.Event)
    was_chased: bool = False
    """Whether any broker may have withdrawn or recalled it, which leaves more files to remove."""
    posted_at: float = 0.0
    """When the broker first tried to post it."""
    ended_at: float = 0.0

    def timing(self) -> dict[str, float]:
        """Milliseconds from post to start, in the host, and from its answer to our reading it."""
        if self.answer is None or not self.answer.started_ms:
            return {}
        started = self.answer.started_ms / 1000 - time.time() + time.monotonic()
        return {
            "queue": (started - self.posted_at) * 1000,
            "host": self.answer.host_ms,
            "delivery": (self.ended_at - started) * 1000 - self.answer.host_ms,
        }
