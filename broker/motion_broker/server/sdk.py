"""The SDK's server, which answers every request but a tool call."""

from collections.abc import Awaitable, Callable
from math import inf
from typing import Any

import anyio
import mcp_types as types
from anyio.abc import ObjectSendStream
from mcp.server.lowlevel import Server
from mcp.shared.message import SessionMessage

from motion_broker.server.jsonrpc import Message

WriteLine = Callable[[bytes], Awaitable[object]]


class SdkSession:
    """One run of the SDK's server. It keeps to the protocol era of its first request."""

    def __init__(self, server: Server[Any], write_line: WriteLine) -> None:
        self._server = server
        self._replies = _Replies(write_line)
        self._to_server, self._from_client = anyio.create_memory_object_stream[
            SessionMessage | Exception
        ](inf)

    async def run(self) -> None:
        options = self._server.create_initialization_options()
        with self._to_server, self._from_client:
            await self._server.run(self._from_client, self._replies, options)

    def hand_over(self, message: Message) -> None:
        fields: dict[str, Any] = {
            "jsonrpc": "2.0",
            "method": message.method,
            "params": message.params,
        }
        if message.id is not None:
            fields["id"] = message.id
        validated = types.jsonrpc_message_adapter.validate_python(fields)
        self._to_server.send_nowait(SessionMessage(validated))

    def end(self) -> None:
        self._to_server.close()


class _Replies(ObjectSendStream[SessionMessage]):
    def __init__(self, write_line: WriteLine) -> None:
        self._write_line = write_line

    async def send(self, item: SessionMessage) -> None:
        text = item.message.model_dump_json(by_alias=True, exclude_unset=True)
        await self._write_line(text.encode())

    async def aclose(self) -> None:
        """The output outlives a session."""
