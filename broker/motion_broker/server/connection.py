"""One client's connection: the one way into a tool call, for every protocol revision.

Tool calls and their cancels are handled here, since the promises depend on their order and on
whether a reply has left. All else goes to the SDK. A request names its era itself: from revision
2026-07-28 on it carries its version in `_meta`, and before that it follows an `initialize`. A
client may change between the two, as one does whose `server/discover` was answered too late.
"""

from collections import OrderedDict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import anyio
import mcp_types as types
import msgspec
from anyio.abc import TaskGroup
from mcp.server.lowlevel import Server
from mcp.shared.inbound import InboundLadderRejection, classify_inbound_request
from msgspec import Struct

from motion_broker.calls.context import Call
from motion_broker.ledger.identity import conversation_agent
from motion_broker.server import jsonrpc
from motion_broker.server.jsonrpc import Message, ProtocolError, RequestId
from motion_broker.server.sdk import SdkSession
from motion_broker.server.stdio import Input, Output

_LAST_REPLIES_S = 0.5
"""After stdin ends. A client that has stopped reading must not keep us here."""
_CROSSING_S = 2.0
"""A cancel that comes this soon after its reply has crossed it, so the client drops the reply."""
_CONVERSATION_KEYS = ("threadId", "vscode.conversationId")
"""Where Codex and VS Code name the conversation, in a call's `_meta`."""


class ToolParams(Struct):
    name: str
    arguments: dict[str, Any] | None = None
    meta: dict[str, Any] | None = msgspec.field(default=None, name="_meta")


CallTool = Callable[[ToolParams, Call], Awaitable[dict[str, Any]]]
"""Runs a tool and gives its MCP result. It raises nothing."""


@dataclass(slots=True)
class _Running:
    id: RequestId
    call: Call
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)
    is_replying: bool = False

    def abandon(self) -> None:
        # The task unwinds later. The very next line may be a retry, which must find it abandoned.
        self.call.abandon()
        self.scope.cancel()


class Connection:
    def __init__(self, server: Server[Any], call_tool: CallTool, output: Output) -> None:
        self._call_tool = call_tool
        self._output = output
        self._server_info = {types.SERVER_INFO_META_KEY: server.server_info_stamp}
        self._with_handshake = SdkSession(server, self._write)
        self._without_handshake = SdkSession(server, self._write)
        self._initialized_by: str | None = None
        self._running: dict[str, _Running] = {}
        self._just_replied: OrderedDict[str, tuple[float, list[Callable[[], None]]]] = OrderedDict()
        """By request, oldest first: until when a cancel counts, and what it then does."""
        self._lifetime = anyio.CancelScope()

    async def serve(self, requests: Input) -> None:
        """Until the input ends or the output breaks."""
        sessions = (self._with_handshake, self._without_handshake)
        with self._lifetime:
            async with anyio.create_task_group() as tasks:
                for session in sessions:
                    tasks.start_soon(session.run)
                async for line in requests.lines():
                    try:
                        if message := await jsonrpc.decode(line):
                            self._receive(message, tasks)
                    except ProtocolError as error:
                        tasks.start_soon(self._write, error.line)
                self._lifetime.deadline = anyio.current_time() + _LAST_REPLIES_S
                for session in sessions:
                    session.end()
                self._abandon_all(tasks)

    def _receive(self, message: Message, tasks: TaskGroup) -> None:
        params = message.params or {}
        meta = params.get("_meta")
        names_version = isinstance(meta, dict) and types.PROTOCOL_VERSION_META_KEY in meta
        if message.method == "tools/call" and message.id is not None:
            self._start_call(message.id, params, names_version, tasks)
        elif message.method == "notifications/cancelled":
            self._cancel(str(params.get("requestId")))  # Some clients quote a number here.
        elif message.method == "initialize":
            self._initialized_by = _client_name(params.get("clientInfo"))
            self._with_handshake.hand_over(message)
        else:
            (self._without_handshake if names_version else self._with_handshake).hand_over(message)

    def _start_call(
        self, request: RequestId, params: dict[str, Any], names_version: bool, tasks: TaskGroup
    ) -> None:
        try:
            asked = msgspec.convert(params, ToolParams)
        except msgspec.ValidationError as error:
            raise ProtocolError(request, types.INVALID_PARAMS, f"Invalid params: {error}") from None
        client = self._initialized_by
        if names_version or client is None:
            envelope = classify_inbound_request({"params": params})
            if isinstance(envelope, InboundLadderRejection):
                raise ProtocolError(request, envelope.code, envelope.message, envelope.data)
            client = _client_name(envelope.client_info)
        token = asked.meta.get("progressToken") if asked.meta else None
        progress = None if token is None else partial(self._report_progress, token)
        call = Call(client, progress, _conversation(client, asked.meta or {}))
        running = self._running[str(request)] = _Running(request, call)
        tasks.start_soon(self._answer_call, running, asked, names_version)

    async def _answer_call(self, running: _Running, asked: ToolParams, names_version: bool) -> None:
        with running.scope, running.call:
            result = await self._call_tool(asked, running.call)
            if names_version:
                result["resultType"] = "complete"
                result["_meta"] = result.get("_meta", {}) | self._server_info
            running.is_replying = True
            line = jsonrpc.encode(id=running.id, result=result)
            if not running.call.is_abandoned and await self._write(line):
                running.call.confirm_delivery()
                self._allow_crossing_cancel(running)
        if self._running.get(str(running.id)) is running:
            del self._running[str(running.id)]

    def _allow_crossing_cancel(self, running: _Running) -> None:
        now, replied = anyio.current_time(), self._just_replied
        while replied and next(iter(replied.values()))[0] < now:
            replied.popitem(last=False)
        replied.pop(str(running.id), None)
        if running.call.if_dropped:
            replied[str(running.id)] = now + _CROSSING_S, running.call.if_dropped

    def _cancel(self, request: str) -> None:
        if running := self._running.get(request):
            running.call.is_cancelled = True
            running.abandon()
        elif replied := self._just_replied.pop(request, None):
            until, retractions = replied
            for retract in retractions if anyio.current_time() <= until else ():
                retract()

    async def _report_progress(self, token: object, done: float, total: float, text: str) -> None:
        params = {"progressToken": token, "progress": done, "total": total, "message": text}
        await self._write(jsonrpc.encode(method="notifications/progress", params=params))

    def _abandon_all(self, tasks: TaskGroup) -> None:
        for running in self._running.values():
            if not running.is_replying and not running.call.is_abandoned:
                running.abandon()
                closed = ProtocolError(running.id, types.CONNECTION_CLOSED, "Connection closed")
                tasks.start_soon(self._write, closed.line)

    async def _write(self, line: bytes) -> bool:
        with suppress(OSError):
            await self._output.write_line(line)
            return True
        self._lifetime.cancel()
        return False


def _conversation(client: str, meta: dict[str, Any]) -> str | None:
    for key in _CONVERSATION_KEYS:
        if (name := meta.get(key)) and isinstance(name, str):
            return conversation_agent(client, name)
    return None


def _client_name(info: object) -> str:
    name = info.get("name") if isinstance(info, dict) else None
    return name[:100] if isinstance(name, str) else ""
