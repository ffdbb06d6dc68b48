"""What a call works with: its caller's side, and the parts that all calls share."""

import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Self, TypeVar

import anyio
import anyio.to_thread

from motion_broker.apps import App
from motion_broker.base.home import Home
from motion_broker.calls.hearing import Hearing
from motion_broker.calls.intake import Intake
from motion_broker.calls.outcomes import Outcomes
from motion_broker.calls.router import Router
from motion_broker.calls.scene_guard import SceneGuard
from motion_broker.hosts.attempt import Attempt
from motion_broker.hosts.mailbox import AttemptIds, Mailbox, lane_of
from motion_broker.ledger import viewers
from motion_broker.ledger.identity import Identity
from motion_broker.ledger.records import Caller, Sender, WriteRecord
from motion_broker.ledger.store import Ledger

T = TypeVar("T")

Progress = Callable[[float, float, str], Awaitable[None]]
"""Tells a caller the seconds waited, the seconds allowed, and what is waited for."""

_PROGRESS_S = 0.5
_THREADS_PER_APP = 8


class Call:
    """The caller's side of one tool call. It ends once: delivered, or abandoned.

    Which of the two decides whether an identical write is a new edit or a retry. Leaving a `with`
    block abandons a call whose delivery was not confirmed.
    """

    def __init__(
        self, client: str, progress: Progress | None = None, conversation: str | None = None
    ) -> None:
        self.client = client
        self.conversation = conversation
        """The agent of a call that names none, if the client tells its conversations apart."""
        self.if_dropped: list[Callable[[], None]] = []
        """For when the caller turns out to have dropped a reply that it was sent."""
        self.unheard: dict[Mailbox, str] = {}
        """On each host, its agent's oldest request that was unanswered when this call arrived."""
        self.arrived_at = time.monotonic()
        self.attempt: Attempt | None = None
        """The request that the call sent, once it has."""
        self.is_abandoned = False
        self.is_cancelled = False
        """Whether the caller asked to stop it. One that merely went away may still want it done."""
        self.stage: Callable[[], str | None] = lambda: None
        """Says how far the host has come, if it tells."""
        self._progress = progress
        self._waited_s = 0.0
        self._if_delivered: list[Callable[[], None]] = []
        self._if_abandoned: list[Callable[[], None]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.abandon()

    def on_delivery(self, listener: Callable[[], None]) -> None:
        self._if_delivered.append(listener)

    def on_abandon(self, listener: Callable[[], None]) -> None:
        """If the call is abandoned already, the listener runs at once."""
        self._if_abandoned.append(listener)
        if self.is_abandoned:
            self.abandon()

    def confirm_delivery(self) -> None:
        """The reply has reached the caller."""
        self._end([] if self.is_abandoned else self._if_delivered)

    def abandon(self) -> None:
        """The caller will hear nothing more. All that follows is done before this returns."""
        self.is_abandoned = True
        self._end(self._if_abandoned)

    def _end(self, listeners: list[Callable[[], None]]) -> None:
        self._if_delivered, self._if_abandoned = [], []
        for listener in listeners:
            listener()

    async def wait(self, event: anyio.Event, until: float, host: str) -> None:
        """Wait for an event or a time on the event loop's clock, reporting progress."""
        while not event.is_set() and (left_s := until - anyio.current_time()) > 0:
            with anyio.move_on_after(min(left_s, _PROGRESS_S)):
                await event.wait()
            if self._progress is not None and not event.is_set() and left_s > _PROGRESS_S:
                total_s = self._waited_s + left_s
                self._waited_s += _PROGRESS_S
                await self._progress(self._waited_s, total_s, self.stage() or f"Waiting for {host}")


@dataclass
class Context:
    home: Home
    identity: Identity
    ledger: Ledger
    router: Router
    intake: Intake
    outcomes: Outcomes
    scenes: SceneGuard
    hearing: Hearing
    attempt_ids: AttemptIds
    read_only: bool
    simulated: bool
    """Whether the server was told to run on simulators, so that every reply must say so."""
    _home_is_ready: bool = False
    _viewers: dict[str, str] = field(default_factory=dict)
    _threads: dict[App, anyio.CapacityLimiter] = field(
        default_factory=lambda: defaultdict(partial(anyio.CapacityLimiter, _THREADS_PER_APP))
    )

    def prepare_home(self) -> None:
        """Raises Refusal until the home folder is safe to use."""
        if not self._home_is_ready:
            self.home.prepare()
            self._home_is_ready = True

    def sender(self, call: Call, agent: str | None) -> Sender:
        return self.identity.sender(agent or call.conversation, call.client)

    def viewer(self, sender: Sender) -> str:
        """The name under which the hosts keep what the sender has seen."""
        if sender.client is None:
            return lane_of(sender.agent)
        if sender.agent not in self._viewers:
            find = partial(viewers.inheritance, identity=self.identity, sender=sender)
            inherited = self.ledger.peek(find)
            viewer = self._viewers[sender.agent] = inherited or lane_of(sender.agent)
            self.ledger.write_soon(partial(viewers.claim, sender=sender, viewer=viewer))
            self.ledger.catch_up()  # Before another broker takes the same.
        return self._viewers[sender.agent]

    def note_receipt_on_delivery(self, call: Call, write: WriteRecord) -> None:
        """The call's reply tells the write's own agent how it ended."""
        if write.caller != Caller.RECEIVED:
            call.on_delivery(partial(self.outcomes.note_received, write.attempt))
            is_late = write.caller == Caller.MISSED or write.broker != self.identity.broker
            if is_late and self.router.serves(write.host):
                mailbox = self.router.channel(write.host).mailbox
                call.on_delivery(partial(mailbox.unmark_missed, write.attempt))
            call.if_dropped.append(
                partial(self.outcomes.note_missed, write.attempt, after_all=True)
            )

    async def in_thread(self, app: App, work: Callable[[], T]) -> T:
        """Each app has threads of its own, so that a slow disk under one holds up no other."""
        limiter = self._threads[app]
        return await anyio.to_thread.run_sync(work, abandon_on_cancel=True, limiter=limiter)
