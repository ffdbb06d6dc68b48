"""One call's way to a host and back. That is all of a read; `write_dispatch.py` adds the ledger."""

import secrets
import time
from functools import partial
from typing import TYPE_CHECKING

import anyio
import msgspec

from motion_broker.apps import App
from motion_broker.base.errors import Refusal
from motion_broker.base.messages import RESULT_LIMIT, Answer, ErrorInfo, Focus, Request
from motion_broker.hosts.channel import Attempt
from motion_broker.ledger import records
from motion_broker.tools.declaration import DEFAULT_TIMEOUT_S, SHARED_ARGUMENTS, HostTool, name_of
from motion_broker.tools.replies import Receipt, Reply, failure_reply

if TYPE_CHECKING:
    from motion_broker.core import Broker, Call

CANCELLED = ErrorInfo("CANCELLED", "The call was cancelled before the app took it.")


class Dispatch:
    def __init__(self, broker: "Broker", app: App, tool: HostTool, call: "Call") -> None:
        self._broker = broker
        self._tool = tool
        self._name = name_of(type(tool))
        self._call = call
        self._sender = broker.identity.sender(tool.agent, call.client)
        self._timeout_s = tool.timeout_s or DEFAULT_TIMEOUT_S
        self._ends = anyio.current_time() + self._timeout_s
        self._deadline = time.time() + self._timeout_s
        self._arguments = {
            name: value
            for name, value in msgspec.to_builtins(tool).items()
            if name not in SHARED_ARGUMENTS and value is not None
        }
        self._route = broker.router.route(app, tool.host, tool.scene_id)
        self._channel = self._route.channel

    async def run(self) -> Reply:
        attempt = self._reserve()
        await self._send_and_wait(attempt)
        assert attempt.answer is not None
        if attempt.answer.focus is not None:
            self._remember(attempt.answer.focus)
        return await self._reply(attempt.answer, secrets.token_hex(16))

    def _reserve(self) -> Attempt:
        agent, presence = self._sender.agent, self._route.presence
        attempt = Attempt(self._broker.attempt_ids.mint(agent), agent, self._tool.writes)
        if attempt.writes:  # Any launch may serve a read.
            attempt.launch = presence.launch
            attempt.last_launch = presence.announced.launch if presence.announced else None
        self._channel.reserve(attempt)
        return attempt

    async def _send_and_wait(self, attempt: Attempt, expect: Focus | None = None) -> None:
        why = CANCELLED
        attempt.awaited, self._call.attempt = True, attempt
        try:
            if self._route.presence.down_because is not None:
                raise Refusal("BRIDGE_UNAVAILABLE", self._route.presence.down_because)
            request = Request(
                tool=self._name,
                args=self._tool.for_host(self._arguments, self._broker.home),
                deadline_ms=int(self._deadline * 1000),
                build=self._channel.link.build,
                result_limit=RESULT_LIMIT,
                launch=attempt.launch,
                scene_id=self._tool.scene_id,
                expect=expect,
            )
            self._channel.send(attempt, msgspec.json.encode(request))
            await self._call.wait(attempt.ended, self._ends, self._channel.name)
            why = self._timed_out()
        except Refusal as refusal:
            why = ErrorInfo(refusal.code, refusal.message, refusal.details)
        finally:
            attempt.awaited = False
            self._channel.give_up(attempt, why)

    def _timed_out(self) -> ErrorInfo:
        return ErrorInfo(
            "BRIDGE_TIMEOUT",
            f"Timeout: {self._channel.name} did not answer within {self._timeout_s:g} s. It is "
            "busy or showing a dialog. Call again once it responds, or raise timeout_s.",
        )

    def _remember(self, focus: Focus) -> None:
        ledger, host = self._broker.ledger, self._channel.name
        known = ledger.peek(partial(records.own_focus, agent=self._sender.agent))
        if known is None or known.get(host) != focus:
            ledger.write_soon(lambda db: records.set_focus(db, self._sender, host, focus))
            ledger.catch_up()

    async def _reply(self, answer: Answer, request_id: str, *, replayed: bool = False) -> Reply:
        announced = self._route.presence.announced
        receipt: Receipt = {
            "execution_state": answer.state.value,
            "request_id": request_id,
            "session": answer.launch,
            "host": self._channel.name,
        }
        if answer.focus is not None:
            receipt["scene_id"] = answer.focus.scene_id
        if replayed:
            receipt["replayed"] = True
        if answer.simulated or (answer.launch is None and announced and announced.simulated):
            receipt["simulated"] = True
        if answer.error is not None:
            return failure_reply(self._name, answer, receipt)
        return await self._tool.present(answer.result, receipt)
