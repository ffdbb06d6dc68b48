"""One call's way to a host and back. That is all of a read; `write.py` adds the ledger."""

import secrets
import time
from functools import partial
from typing import Any

import anyio
import msgspec

from motion_broker.apps import App
from motion_broker.base.errors import Refusal
from motion_broker.base.messages import RESULT_LIMIT, Answer, ErrorInfo, Focus, Request
from motion_broker.calls.context import Call, Context
from motion_broker.calls.hearing import note_unheard
from motion_broker.hosts.attempt import Attempt
from motion_broker.tools.arguments import Checked
from motion_broker.tools.declaration import DEFAULT_TIMEOUT_S, HostTool, Read, Write, name_of
from motion_broker.tools.replies import Receipt, Reply, failure_reply

CANCELLED = ErrorInfo("CANCELLED", "The call was cancelled before the app took it.")


class Dispatch:
    def __init__(self, context: Context, app: App, checked: Checked, call: Call) -> None:
        tool = checked.tool
        assert isinstance(tool, HostTool)
        self._context = context
        self._app = app
        self._checked = checked
        self._tool = tool
        self._name = name_of(type(tool))
        self._call = call
        self._sender = context.sender(call, tool.agent)
        self._timeout_s = tool.timeout_s or DEFAULT_TIMEOUT_S
        left_s = self._timeout_s - (time.monotonic() - call.arrived_at)
        self._ends = anyio.current_time() + left_s
        self._deadline = time.time() + left_s
        self._route = context.router.route(app, tool.host, tool.scene_id)
        self._channel = self._route.channel

    async def run(self) -> Reply:
        attempt, scenes = self._reserve(), self._context.scenes
        unfinished = scenes.unfinished(self._sender, self._app.name)
        await self._send_and_wait(attempt)
        assert attempt.answer is not None and isinstance(self._tool, Read)
        if attempt.answer.focus is not None and (self._tool.shows_scene or self._names_scene()):
            scenes.note_read(self._sender, self._channel.name, attempt.answer.focus, unfinished)
        return await self._reply(attempt.answer, secrets.token_hex(16))

    def _names_scene(self) -> bool:
        return self._tool.scene_id is not None or self._tool.names_scene()

    def _is_about_whole_scene(self) -> bool:
        return isinstance(self._tool, Write) and (
            self._tool.switches_scene or self._tool.only_saves
        )

    def _reserve(self) -> Attempt:
        agent, presence = self._sender.agent, self._route.presence
        attempt = Attempt(self._context.attempt_ids.mint(agent), agent, self._tool.writes)
        if attempt.writes:  # Any launch may serve a read.
            attempt.launch = presence.launch
            attempt.last_launch = presence.announced.launch if presence.announced else None
        self._channel.reserve(attempt)
        return attempt

    async def _send_and_wait(self, attempt: Attempt) -> None:
        self._call.attempt = attempt
        self._call.on_abandon(partial(self._channel.stop_waiting, attempt, CANCELLED))
        self._follow_reply(attempt)
        why = CANCELLED
        try:
            if self._route.presence.down_because is not None:
                raise Refusal("BRIDGE_UNAVAILABLE", self._route.presence.down_because)
            expect = await self._clear_to_send()
            arguments = await self._arguments_for_host(self._checked.own_arguments)
            self._send(attempt, self._name, arguments, expect)
            await self._call.wait(attempt.ended, self._ends, self._channel.name)
            why = self._timed_out()
        except Refusal as refusal:
            why = ErrorInfo(refusal.code, refusal.message, refusal.details)
        finally:
            self._channel.stop_waiting(attempt, why)
        if attempt.answer is None or attempt.answer.launch is None:
            note_unheard(attempt, self._channel.mailbox)

    def _follow_reply(self, attempt: Attempt) -> None:
        call, hearing, mailbox = self._call, self._context.hearing, self._channel.mailbox
        # An earlier call may have still been in the intake when this one arrived.
        call.unheard = hearing.unheard(attempt.agent) | call.unheard
        hearing.expect(attempt, mailbox)
        forget = partial(hearing.forget, attempt, mailbox)
        missed = partial(note_unheard, attempt, mailbox)
        call.on_delivery(forget)
        call.on_abandon(missed)
        call.on_abandon(forget)
        call.if_dropped.append(missed)

    def _send(
        self, attempt: Attempt, tool: str, arguments: dict[str, Any], expect: Focus | None = None
    ) -> None:
        request = Request(
            tool=tool,
            args=arguments,
            deadline_ms=int(self._deadline * 1000),
            build=self._channel.link.build,
            result_limit=RESULT_LIMIT,
            agent=self._sender.agent,
            viewer=self._context.viewer(self._sender),
            request_id=attempt.request_id,
            unheard=self._call.unheard.get(self._channel.mailbox),
            launch=attempt.launch,
            scene_id=self._tool.scene_id,
            expect=expect,
            whole_scene=self._is_about_whole_scene(),
        )
        self._channel.send(attempt, msgspec.json.encode(request))

    async def _clear_to_send(self) -> Focus | None:
        """Gives the scene that the host must find itself in, or raises Refusal."""
        return None

    async def _arguments_for_host(self, arguments: dict[str, Any]) -> dict[str, Any]:
        if self._tool.intrusive and self._context.read_only:
            arguments = arguments | {"read_only": True}
        if type(self._tool).for_host is HostTool.for_host:
            return arguments
        with anyio.CancelScope(deadline=self._ends):
            return await self._context.in_thread(
                self._app, partial(self._tool.for_host, arguments, self._context.home)
            )
        raise Refusal(
            "BRIDGE_TIMEOUT",
            f"Timeout: the arguments could not be checked within {self._timeout_s:g} s. If they "
            "name a file, its disk is not answering. Use another folder, or raise timeout_s.",
        )

    def _timed_out(self) -> ErrorInfo:
        advice = (
            self._route.presence.if_silent or "Call again once it responds, or raise timeout_s."
        )
        return ErrorInfo(
            "BRIDGE_TIMEOUT",
            f"Timeout: {self._channel.name} did not answer within {self._timeout_s:g} s. It is "
            f"busy or showing a dialog. {advice}",
        )

    async def _reply(self, answer: Answer, request_id: str, marks: Receipt | None = None) -> Reply:
        announced = self._route.presence.announced
        receipt: Receipt = {
            "execution_state": answer.state.value,
            "request_id": request_id,
            "session": answer.launch,
            "host": self._channel.name,
        }
        if answer.focus is not None:
            receipt["scene_id"] = answer.focus.scene_id
        receipt |= marks or {}
        by_simulator = answer.simulated or (
            answer.launch is None and announced and announced.simulated
        )
        if by_simulator or self._context.simulated:
            receipt["simulated"] = True
        if answer.error is not None:
            return failure_reply(self._name, answer, receipt)
        return await self._tool.present(answer.result, receipt)
