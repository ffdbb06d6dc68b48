"""The broker: one task group that owns every channel and watcher, and the way in for a call."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

import anyio
from anyio.abc import TaskGroup

from motion_broker.apps import App
from motion_broker.base.errors import Refusal
from motion_broker.base.messages import Answer, ErrorInfo, State
from motion_broker.calls.housekeeping import keep_house
from motion_broker.calls.outcomes import Outcomes
from motion_broker.calls.read import Dispatch
from motion_broker.calls.router import Router
from motion_broker.calls.write import WriteDispatch
from motion_broker.catalogue import Catalogue
from motion_broker.hosts.channel import Attempt, Channel
from motion_broker.hosts.collector import Collector
from motion_broker.hosts.link import Link
from motion_broker.hosts.mailbox import AttemptIds
from motion_broker.ledger.identity import Identity
from motion_broker.ledger.store import Ledger
from motion_broker.tools.arguments import parse
from motion_broker.tools.declaration import HostTool, LocalTool, Write
from motion_broker.tools.replies import Reply, failure_reply, refused

log = logging.getLogger(__name__)

_PROGRESS_S = 0.5
_LAST_FLUSH_S = 1.0

Progress = Callable[[float, float, str], Awaitable[None]]
"""Tells a caller the seconds waited, the seconds allowed, and what is waited for."""


@dataclass(frozen=True)
class Timing:
    look_s: float = 0.02
    """How long to look for a result directly before leaving it to watchfiles."""
    check_s: float = 0.1
    """How often a channel with unanswered requests checks on its host."""
    sweep_s: float = 2.0
    """How often to look for writes that dead brokers left behind."""


@dataclass(slots=True)
class Call:
    """The caller's side of one tool call."""

    client: str
    progress: Progress | None = None
    attempt: Attempt | None = None
    """The request that the call sent, once it has."""
    _waited_s: float = 0.0

    async def wait(self, event: anyio.Event, until: float, host: str) -> None:
        """Wait for an event or a time on the event loop's clock, reporting progress."""
        while not event.is_set() and (left_s := until - anyio.current_time()) > 0:
            with anyio.move_on_after(min(left_s, _PROGRESS_S)):
                await event.wait()
            if self.progress is not None and not event.is_set() and left_s > _PROGRESS_S:
                total_s = self._waited_s + left_s
                self._waited_s += _PROGRESS_S
                await self.progress(self._waited_s, total_s, f"Waiting for {host}")


class Broker:
    def __init__(
        self, apps: Sequence[App], tasks: TaskGroup, timing: Timing, *, read_only: bool
    ) -> None:
        self.home = apps[0].home
        self.timing = timing
        self.catalogue = Catalogue(apps, read_only=read_only)
        self.identity = Identity(self.home)
        self.attempt_ids = AttemptIds(self.identity.broker)
        self.ledger = Ledger(self.home, on_open=self.identity.announce)
        self.router = Router(apps, self._open_channel)
        self.outcomes = Outcomes(self.ledger, self.identity, self.router)
        self._collector = Collector(self.home.results, timing.look_s)
        self._tasks = tasks
        self._home_is_ready = False
        tasks.start_soon(self._collector.look)
        tasks.start_soon(self._collector.watch)
        tasks.start_soon(self.ledger.run)
        tasks.start_soon(keep_house, self)

    async def call(self, name: str, arguments: dict[str, Any], call: Call) -> Reply:
        """Run a tool. Every failure comes back as a reply; pass its delivery to `on_delivery`."""
        request_id = arguments.get("request_id")
        receipt = {"request_id": request_id[:200] if isinstance(request_id, str) else None}
        was_dispatched = False
        try:
            app, tool_type = self.catalogue.find(name)
            tool = parse(tool_type, arguments)
            if isinstance(tool, LocalTool):
                return await tool.run(self, call)
            assert app is not None and isinstance(tool, HostTool)
            self.prepare_home()
            was_dispatched = True
            dispatch = WriteDispatch if isinstance(tool, Write) else Dispatch
            return await dispatch(self, app, tool, call).run()
        except Refusal as refusal:
            return failure_reply(name[:100], refused(refusal), receipt)
        except Exception as error:
            log.exception("%s failed", name)
            state = State.UNKNOWN if was_dispatched and tool.writes else State.READ_FAILED
            message = f"motion-broker failed: {error!r}. get_outcome lists recent writes."
            answer = Answer(state, error=ErrorInfo("INTERNAL_ERROR", message))
            return failure_reply(name, answer, receipt)

    def prepare_home(self) -> None:
        """Raises Refusal until the home folder is safe to use."""
        if not self._home_is_ready:
            self.home.prepare()
            self._home_is_ready = True

    def _open_channel(self, link: Link) -> Channel:
        with suppress(OSError, Refusal):  # The first post tries again, and reports it.
            link.mailbox.prepare()
        channel = Channel(
            link,
            self._collector,
            self.timing.check_s,
            self.outcomes.store_end,
            self.outcomes.fetch_end,
        )
        self._tasks.start_soon(channel.run)
        self._tasks.start_soon(link.run)
        return channel


@asynccontextmanager
async def open_broker(
    apps: Sequence[App], *, read_only: bool = False, timing: Timing | None = None
) -> AsyncIterator[Broker]:
    async with anyio.create_task_group() as tasks:
        broker = Broker(apps, tasks, timing or Timing(), read_only=read_only)
        try:
            yield broker
        finally:
            tasks.cancel_scope.cancel()
            with anyio.move_on_after(_LAST_FLUSH_S, shield=True):
                await broker.ledger.flush()
            broker.ledger.close()
            broker.identity.close()
