"""The broker: one task group that owns every channel and watcher, and the way in for a call."""

import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

import anyio
import anyio.to_thread
from anyio.abc import TaskGroup

from motion_broker.apps import App, LocalTool
from motion_broker.base import reserve
from motion_broker.base.errors import Failure, Refusal
from motion_broker.base.messages import Answer, State
from motion_broker.builtin.tool import BuiltinTool, SharedTool
from motion_broker.calls.context import Call, Context
from motion_broker.calls.hearing import Hearing
from motion_broker.calls.housekeeping import keep_house
from motion_broker.calls.intake import Intake
from motion_broker.calls.outcomes import Outcomes
from motion_broker.calls.read import Dispatch
from motion_broker.calls.router import Router
from motion_broker.calls.scene_guard import SceneGuard
from motion_broker.calls.write import WriteDispatch
from motion_broker.calls.wrong_app import with_right_tool
from motion_broker.catalogue import Catalogue
from motion_broker.hosts.channel import Channel
from motion_broker.hosts.collector import Collector
from motion_broker.hosts.link import Link
from motion_broker.hosts.mailbox import AttemptIds
from motion_broker.ledger.identity import Identity
from motion_broker.ledger.store import Ledger
from motion_broker.tools.declaration import Write
from motion_broker.tools.replies import Reply, failure_reply, json_reply, to_json

log = logging.getLogger(__name__)

_LAST_FLUSH_S = 1.0


@dataclass(frozen=True)
class Timing:
    look_s: float = 0.02
    """How long to look for a result directly before leaving it to watchfiles."""
    check_s: float = 0.1
    """How often a channel with unanswered requests checks on its host."""
    sweep_s: float = 2.0
    """How often to look for writes that dead brokers left behind."""


class Broker:
    def __init__(
        self,
        apps: Sequence[App],
        tasks: TaskGroup,
        timing: Timing,
        *,
        read_only: bool,
        simulated: bool,
    ) -> None:
        self.home = apps[0].home
        self.catalogue = Catalogue(apps, read_only=read_only)
        self.router = Router(apps, self._open_channel)
        identity = Identity(self.home)
        ledger = Ledger(self.home, on_open=identity.announce)
        self._context = Context(
            home=self.home,
            identity=identity,
            ledger=ledger,
            router=self.router,
            intake=Intake(self.router),
            outcomes=Outcomes(ledger, identity, self.router),
            scenes=SceneGuard(ledger, identity),
            hearing=Hearing(),
            attempt_ids=AttemptIds(identity.broker),
            read_only=read_only,
            simulated=simulated,
        )
        self._collector = Collector(self.home.results, timing.look_s)
        self._tasks = tasks
        self._timing = timing

    async def start(self) -> None:
        await anyio.to_thread.run_sync(self._open_files)
        self._tasks.start_soon(self._collector.look)
        self._tasks.start_soon(self._collector.watch)
        self._tasks.start_soon(self._context.ledger.run)
        self._tasks.start_soon(keep_house, self._context, self._timing.sweep_s)

    async def stop(self) -> None:
        self._tasks.cancel_scope.cancel()
        with anyio.move_on_after(_LAST_FLUSH_S, shield=True):
            await self._context.ledger.flush()
        self.router.close()
        self._context.ledger.close()
        self._context.identity.close()

    async def call(self, name: str, arguments: dict[str, Any], call: Call) -> Reply:
        """Run a tool. Every failure comes back as a reply; tell `call` what became of that."""
        reply = await self._run(name, arguments, call)
        if reply.is_error and (app := self.catalogue.app_of(name)):
            return with_right_tool(reply, self.router, app, arguments)
        return reply

    async def _run(self, name: str, arguments: dict[str, Any], call: Call) -> Reply:
        context, state_after_a_bug = self._context, State.READ_FAILED
        marks = {"simulated": True} if context.simulated else {}
        try:
            app, tool_type = self.catalogue.find(name)
            sender = context.sender(call, _agent_in(arguments))
            call.unheard = context.hearing.unheard(sender.agent)
            with ExitStack() as whole_call:
                switching = None
                try:
                    checked = await context.intake.check(app, tool_type, arguments)
                finally:  # In its turn among the agent's calls, and with bad arguments too.
                    if app and issubclass(tool_type, Write) and tool_type.switches_scene:
                        guard = context.scenes.switching(sender, app.name, name)
                        switching = whole_call.enter_context(guard)
                tool = checked.tool
                if isinstance(tool, BuiltinTool):
                    return json_reply(await tool.run(context, call) | marks)
                if isinstance(tool, LocalTool) and app:
                    return _with_marks(await anyio.to_thread.run_sync(tool.run, app), marks)
                if isinstance(tool, Write) and tool.only_saves:
                    reserve.release_if_needed(self.home)
                context.prepare_home()
                if isinstance(tool, SharedTool):
                    dispatch = await tool.dispatch(context, checked, call)
                elif isinstance(tool, Write) and app:
                    dispatch = WriteDispatch(context, app, checked, call, switching)
                else:
                    assert app is not None
                    dispatch = Dispatch(context, app, checked, call)
                state_after_a_bug = State.UNKNOWN if tool.writes else State.READ_FAILED
                return await dispatch.run()
        except Failure as failure:
            answer = Answer.of(failure)
        except Exception as error:
            log.exception("%s failed", name)
            message = f"motion-broker failed: {error!r}. get_outcome lists recent writes."
            answer = Answer.of(Failure(state_after_a_bug, "INTERNAL_ERROR", message))
        request_id = arguments.get("request_id")
        receipt = {"request_id": request_id[:200] if isinstance(request_id, str) else None}
        return failure_reply(name[:100], answer, receipt | marks)

    def prepare_home(self) -> None:
        """Raises Refusal until the home folder is safe to use."""
        self._context.prepare_home()

    def _open_files(self) -> None:
        """The slow steps of first use, so that no call takes them on the event loop."""
        with suppress(Refusal):  # Each call tries again, and reports it.
            self.prepare_home()
            reserve.keep(self.home)
        self._context.ledger.open()
        self.router.make_links()

    def _open_channel(self, link: Link) -> Channel:
        with suppress(OSError, Refusal):  # The first post tries again, and reports it.
            link.mailbox.prepare()
        channel = Channel(
            link, self._collector, self._timing.check_s, self._context.outcomes, self._tasks
        )
        self._tasks.start_soon(channel.run)
        self._tasks.start_soon(link.run)
        return channel


def _agent_in(unchecked: dict[str, Any]) -> str | None:
    agent = unchecked.get("agent")
    return agent[:200] if agent and isinstance(agent, str) else None


def _with_marks(reply: Reply, marks: dict[str, bool]) -> Reply:
    if not marks:
        return reply
    if reply.structured is None:
        return Reply([*reply.blocks, to_json(marks)])
    return json_reply(reply.structured | marks)


@asynccontextmanager
async def open_broker(
    apps: Sequence[App],
    *,
    read_only: bool = False,
    simulated: bool = False,
    timing: Timing | None = None,
) -> AsyncIterator[Broker]:
    async with anyio.create_task_group() as tasks:
        broker = Broker(apps, tasks, timing or Timing(), read_only=read_only, simulated=simulated)
        try:
            await broker.start()
            yield broker
        finally:
            await broker.stop()
