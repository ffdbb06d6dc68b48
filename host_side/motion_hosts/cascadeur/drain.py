"""Takes requests from the mailbox and answers them, in short slices on the main thread."""

import json
import os
import time
import traceback
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from .failures import Failure, Refusal, State
from .host import Host
from .inbox import Inbox
from .mailbox import Entry, exists, read_json
from .recent_answers import RecentAnswers

Answer = dict[str, Any]

_to_json = json.JSONEncoder(allow_nan=False, separators=(",", ":")).encode
_UNREADABLE_FOR_S = 1.0
_WITHDRAWN = Refusal("BRIDGE_TIMEOUT", "Timeout: it was withdrawn before it began.")
_VANISHED = Refusal("INVALID_REQUEST", "Its mailbox file vanished before it was taken. Call again.")
_FORGOTTEN = Failure(
    "outcome_unknown",
    "WRITE_OUTCOME_UNKNOWN",
    "Cascadeur has no record of how it ended: the app was restarted, or the mailbox was deleted.",
)


@dataclass
class _Job:
    """The request being served, which may take several turns of the event loop."""

    entry: Entry
    started: float
    steps: Generator[None, None, Answer]


class Drain:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._mailbox = host.mailbox
        self._inbox = Inbox(self._mailbox)
        self._recent = RecentAnswers(self._mailbox)
        self._unreadable_since: dict[Entry, float] = {}
        self._job: _Job | None = None
        self.served_at = float("-inf")

    def run(self, budget_s: float) -> bool:
        """Serve until the inbox is empty or the time is used. True if work is left."""
        until = time.perf_counter() + budget_s
        blocked_lanes: set[str] = set()
        if self._job is not None:
            self._advance(self._job)
        took_s = 0.0
        # The next request is likely to take as long as the last.
        while self._job is None and (began := time.perf_counter()) + took_s < until:
            entry = self._inbox.next(blocked_lanes)
            if entry is None:
                return bool(blocked_lanes)
            try:
                if not self._serve(entry):
                    blocked_lanes.add(entry.lane)
            except OSError:
                blocked_lanes.add(entry.lane)
            took_s = time.perf_counter() - began
        return True

    def _serve(self, entry: Entry) -> bool:
        """False if the entry has to wait, and its lane with it."""
        request = read_json(self._mailbox.inbox + entry.name)
        if request is None and not self._stays_unreadable(entry):
            return not exists(self._mailbox.inbox + entry.name)
        if entry.kind != "write":
            self._inbox.take(entry)
        if entry.kind == "recall":
            if request is not None:
                self._mailbox.deliver(entry.attempt, "recalled", self._recall(entry, request))
        elif entry.kind == "read" or self._claim(entry):
            self.served_at = time.monotonic()
            self._job = _Job(entry, time.time(), self._host.perform(entry, request))
            self._advance(self._job)
        return True

    def _stays_unreadable(self, entry: Entry) -> bool:
        """On Windows a file that another process has open may fail to read, for a moment."""
        if len(self._unreadable_since) > 1024:
            self._unreadable_since.clear()
        now = time.monotonic()
        return now - self._unreadable_since.setdefault(entry, now) > _UNREADABLE_FOR_S

    def _claim(self, entry: Entry) -> bool:
        """The host's half of the fence: mark, then look for a withdrawal, then for the request."""
        if entry.attempt in self._recent.by_attempt or not self._mailbox.mark_started(
            entry.attempt
        ):
            self._inbox.take(entry)
            return False
        withdrawn, cleared = True, False  # If either look fails, the write must not run.
        with suppress(OSError):
            withdrawn, cleared = (
                exists(self._mailbox.mark(entry.attempt, "withdrawn")),
                not exists(self._mailbox.inbox + entry.name),
            )
        self._inbox.take(entry)
        if not withdrawn and not cleared:
            return True
        declined = self._encode(_WITHDRAWN.as_answer())
        self._recent.keep(entry.attempt, declined)
        if cleared:
            os.unlink(self._mailbox.mark(entry.attempt, "started"))
        else:
            self._mailbox.deliver(entry.attempt, "json", declined)
        return False

    def _recall(self, entry: Entry, asked: dict[str, Any]) -> str:
        """For a broker that lost an answer. One told `not_started` is kept, so it never runs."""
        if asked.get("launch") == self._host.launch and self._recent.never_saw(entry.attempt):
            self._recent.keep(entry.attempt, self._encode(_VANISHED.as_answer()))
        return self._recent.by_attempt.get(entry.attempt) or self._encode(_FORGOTTEN.as_answer())

    def _advance(self, job: _Job) -> None:
        """A handler that yields gets a later turn, and nothing else runs in between."""
        writes = job.entry.kind == "write"
        try:
            try:
                next(job.steps)
                return
            except StopIteration as finished:
                took_ms = (time.time() - job.started) * 1000
                timing = {"started_ms": job.started * 1000, "host_ms": took_ms}
                text = self._encode(finished.value | timing)
        except BaseException as error:  # noqa: BLE001 - even SystemExit must not end the app
            traceback.print_exc()
            state: State = "recovery_required" if writes else "read_failed"
            text = self._encode(Failure(state, "HOST_ERROR", repr(error)[:2000]).as_answer())
        self._job = None
        if writes:
            self._recent.keep(job.entry.attempt, text)
        self._mailbox.deliver(job.entry.attempt, "json", text)

    def _encode(self, answer: Answer) -> str:
        stamp = {"launch": self._host.launch, "simulated": self._host.simulated}
        return _to_json(answer | stamp)
