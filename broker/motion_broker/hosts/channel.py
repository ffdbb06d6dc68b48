"""One host's requests, from arrival to answer.

A channel owns a request, not the call that made it, so a write is followed to its end after
its caller has timed out or gone. Every method but `run` returns without waiting, which is what
keeps an agent's calls in order and one host from delaying another.
"""

import time
from collections import deque
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

import anyio
import anyio.to_thread
from anyio.abc import TaskGroup

from motion_broker.base.errors import Refusal
from motion_broker.base.home import Home
from motion_broker.base.messages import Answer, ErrorInfo, State
from motion_broker.base.wakeup import Wakeup
from motion_broker.hosts import outputs
from motion_broker.hosts.attempt import Attempt
from motion_broker.hosts.collector import Collector
from motion_broker.hosts.lifecycle import Custody, Event, Phase, advance, state_when_dropped
from motion_broker.hosts.link import Link

QUEUE_LIMIT = 2000
"""Unanswered calls that one agent may have on one host."""
_POSTED_LIMIT = 64
"""The host lists its inbox before each request, so the rest of a flood waits in the broker."""

_POST_PATIENCE_S = 1.0
"""How long a post is tried again that Windows denies, as it does while a scanner has the file."""

_FINISHING_THREADS = 4

_RESTARTED = "The app was restarted."


@dataclass(slots=True)
class _Lane:
    held: deque[Attempt] = field(default_factory=deque)
    posted: set[Attempt] = field(default_factory=set)


class Keeper(Protocol):
    """What a channel needs of the ledger."""

    def store_end(self, channel: "Channel", attempt: Attempt) -> None: ...

    def fetch_end(self, attempt: Attempt) -> Answer | None: ...

    def note_running(self, channel: "Channel", attempt: Attempt) -> None: ...


class Channel:
    def __init__(
        self, link: Link, collector: Collector, check_s: float, keeper: Keeper, tasks: TaskGroup
    ) -> None:
        self.link = link
        self.name = link.name
        self.mailbox = link.mailbox
        self.attempts: dict[str, Attempt] = {}
        self._collector = collector
        self._check_s = check_s
        self._keeper = keeper
        self._tasks = tasks
        self._threads = anyio.CapacityLimiter(_FINISHING_THREADS)
        self._lanes: dict[str, _Lane] = {}
        self._work = Wakeup()

    @property
    def held(self) -> int:
        return sum(len(lane.held) for lane in self._lanes.values())

    def reserve(self, attempt: Attempt) -> None:
        """Take the next place in the agent's queue. Nothing behind it moves until `send`."""
        lane = self._lanes.setdefault(attempt.agent, _Lane())
        if len(lane.held) + len(lane.posted) >= QUEUE_LIMIT:
            raise Refusal(
                "QUEUE_FULL",
                f"This agent already has {QUEUE_LIMIT} calls waiting for {self.name}. "
                "Let some finish, then call again.",
            )
        lane.held.append(attempt)
        self.attempts[attempt.id] = attempt

    def send(self, attempt: Attempt, request: bytes) -> None:
        attempt.request = request
        self._post_ready(attempt.agent)

    def follow(self, attempt: Attempt) -> None:
        """Take up a write that another broker posted."""
        attempt.was_chased, attempt.posted_at = True, time.monotonic()
        self._await_answer(attempt)
        self._collect(attempt)

    def stop_waiting(self, attempt: Attempt, why: ErrorInfo) -> None:
        """The call that sent a request has ended, so the broker takes it over."""
        if attempt.custody is Custody.CALLER:
            attempt.custody = Custody.BROKER
            self.withdraw(attempt, why)

    def withdraw(self, attempt: Attempt, why: ErrorInfo) -> None:
        """Stop a request if that is still possible. A write that has started goes on."""
        if attempt.answer is not None or attempt.custody is Custody.OTHER_BROKER:
            return
        if attempt.phase is Phase.HELD:
            event = Event.DROPPED
        elif self._collect(attempt):
            return
        else:
            attempt.was_chased = True
            event = self.mailbox.withdraw(attempt.id) if attempt.writes else Event.FENCE_HELD
        if event is Event.FENCE_MISSED:
            attempt.phase, attempt.withdrawal = advance(attempt.phase, event), why
        else:
            timed_out = why.code == "BRIDGE_TIMEOUT"
            state = state_when_dropped(writes=attempt.writes, timed_out=timed_out)
            self._end(attempt, event, Answer(state, error=why))

    async def run(self) -> None:
        while True:
            await self._work.wait()
            while self.attempts:
                await anyio.sleep(self._check_s)
                await self.mailbox.wait_for_descriptor()
                if self.attempts:
                    self.check()

    def check(self) -> None:
        """Deal with whatever a watcher cannot report: a dead host, a lost or damaged file."""
        # Looked at first: an answer written before the host died is then sure to be found.
        presence = self.link.presence()
        try:
            waiting = self.mailbox.waiting()
        except OSError:
            return
        overdue, obstacle = time.monotonic() - self._check_s, presence.obstacle
        for attempt in list(self.attempts.values()):
            if presence.down_because is not None:
                self._lose(attempt, presence.down_because)
            elif attempt.launch and presence.launch not in (None, attempt.launch):
                self._lose(attempt, _RESTARTED)
            elif obstacle and attempt.id in waiting and attempt.posted_at < obstacle.seen_at:
                self.withdraw(attempt, obstacle.error)
            elif attempt.phase is not Phase.HELD and attempt.posted_at < overdue:
                self._chase(attempt, still_waiting=attempt.id in waiting)
        for agent in list(self._lanes):
            self._post_ready(agent)
        if self.attempts:
            self.link.wake(overdue=True)

    def _chase(self, attempt: Attempt, *, still_waiting: bool) -> None:
        if attempt.answer is not None:
            return
        if still_waiting:
            if attempt.withdrawal is not None:
                self.withdraw(attempt, attempt.withdrawal)
        elif not self._find_answer(attempt) and attempt.custody is not Custody.OTHER_BROKER:
            self._keeper.note_running(self, attempt)
            attempt.was_chased = True
            self.mailbox.recall(attempt.id, attempt.last_launch)

    def _lose(self, attempt: Attempt, reason: str) -> None:
        if attempt.phase is not Phase.HELD and self._find_answer(attempt):
            return
        self.withdraw(attempt, ErrorInfo("BRIDGE_UNAVAILABLE", reason))
        if attempt.phase is Phase.UNKNOWN:
            message = f"The app exited or crashed before it answered this write. {reason}"
            lost = Answer(State.UNKNOWN, error=ErrorInfo("WRITE_OUTCOME_UNKNOWN", message))
            self._conclude(attempt, Event.HOST_LOST, lost)

    def _find_answer(self, attempt: Attempt) -> bool:
        # Files first: a broker stores an answer before it removes them.
        if self._collect(attempt):
            return True
        if attempt.writes and (stored := self._keeper.fetch_end(attempt)) is not None:
            self._end(attempt, Event.ANSWERED, stored)
        return attempt.answer is not None

    def _collect(self, attempt: Attempt) -> bool:
        """Whether the host is done with it."""
        if attempt.answer is not None or attempt.is_finishing:
            return True
        if (answer := self.mailbox.answer(attempt.id)) is not None:
            if answer.state is State.UNKNOWN and not attempt.writes:
                answer.state = State.READ_FAILED
            self._conclude(attempt, Event.ANSWERED, answer)
        return answer is not None

    def _conclude(self, attempt: Attempt, event: Event, answer: Answer) -> None:
        if attempt.writes and outputs.is_unfinished(answer, self.mailbox.files_note(attempt.id)):
            attempt.is_finishing = True
            self._tasks.start_soon(self._finish_files, attempt, event, answer)
        else:
            self._end(attempt, event, answer)

    async def _finish_files(self, attempt: Attempt, event: Event, answer: Answer) -> None:
        marks = self.mailbox.files_note(attempt.id), self.mailbox.verified_mark(attempt.id)
        finish = partial(outputs.finish, answer, *marks, self.link.make_files)
        answer = await anyio.to_thread.run_sync(
            finish, abandon_on_cancel=True, limiter=self._threads
        )
        # Another broker may have finished first, and cleared the marks that this one went by.
        stored = self._keeper.fetch_end(attempt)
        is_settled = stored is not None and stored.state is not State.UNKNOWN
        self._end(attempt, event, stored if stored and is_settled else answer)

    def _post_ready(self, agent: str) -> None:
        lane = self._lanes.get(agent)
        while lane and lane.held and len(lane.posted) < _POSTED_LIMIT:
            attempt = lane.held[0]
            if attempt.request is None or any(ahead.makes_files for ahead in lane.posted):
                break
            attempt.posted_at = attempt.posted_at or time.monotonic()
            try:
                self.mailbox.post(attempt.id, attempt.request, writes=attempt.writes)
            except (OSError, Refusal) as error:
                tried_s = time.monotonic() - attempt.posted_at
                if isinstance(error, PermissionError) and tried_s < _POST_PATIENCE_S:
                    self._work.set()  # The next check tries again.
                    break
                self._finish(
                    lane.held.popleft(), Event.DROPPED, _not_posted(error, self.mailbox.home)
                )
            else:
                attempt.request = None
                lane.posted.add(lane.held.popleft())
                self._await_answer(attempt)
                self.link.wake(overdue=False)
        if lane and not lane.held and not lane.posted:
            self._lanes.pop(agent, None)

    def _await_answer(self, attempt: Attempt) -> None:
        attempt.phase = advance(attempt.phase, Event.POSTED)
        self.attempts[attempt.id] = attempt
        self._collector.expect(attempt.id, partial(self._collect, attempt))
        self._work.set()

    def _end(self, attempt: Attempt, event: Event, answer: Answer) -> None:
        if lane := self._lanes.get(attempt.agent):
            if attempt.phase is Phase.HELD:
                lane.held.remove(attempt)
            lane.posted.discard(attempt)
        self._finish(attempt, event, answer)
        self._post_ready(attempt.agent)

    def _finish(self, attempt: Attempt, event: Event, answer: Answer) -> None:
        attempt.phase = advance(attempt.phase, event)
        attempt.answer, attempt.ended_at = answer, time.monotonic()
        del self.attempts[attempt.id]
        self._collector.forget(attempt.id)
        attempt.ended.set()
        if attempt.writes:
            self._keeper.store_end(self, attempt)
        else:
            self.clear(attempt)
            if attempt.was_chased:
                self._collector.discard(attempt.id)

    def clear(self, attempt: Attempt) -> None:
        if attempt.custody is not Custody.OTHER_BROKER:
            self.mailbox.clear(
                attempt.id,
                writes=attempt.writes,
                was_chased=attempt.was_chased,
                made_files=attempt.is_finishing,
            )


def _not_posted(error: OSError | Refusal, home: Home) -> Answer:
    if isinstance(error, OSError):
        message = f"Cannot write to the mailbox: {error}. Check its permissions. {home.if_full()}"
        error = Refusal("FILESYSTEM_ERROR", message)
    return Answer.of(error)
