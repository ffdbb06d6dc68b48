"""Runs the SDK's server on one connection, with a short way in for ordinary tool calls.

`Server.run` relays each message through a second task, builds a session for it and validates a
call and its result three times. The broker checks arguments itself, so after a handshake it takes
tool calls straight from the SDK's dispatcher, which still does cancellation, progress and errors.
"""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from mcp.server.connection import Connection
from mcp.server.lowlevel import Server
from mcp.server.runner import ServerRunner
from mcp.shared.dispatcher import DispatchContext
from mcp.shared.jsonrpc_dispatcher import JSONRPCDispatcher
from mcp_types import InitializeRequestParams
from msgspec import Struct

from motion_broker.core import Progress
from motion_broker.server.stdio import Input, Output

_PLAIN_VERSIONS = ("2025-06-18", "2025-11-25")
"""The revisions whose results need no adapting by the SDK."""


class ToolCall(Struct):
    rpc_id: object
    name: str
    arguments: dict[str, Any]
    meta: Mapping[str, Any]
    handshake: InitializeRequestParams | None
    progress: Progress


Responder = Callable[[ToolCall], Awaitable[dict[str, Any]]]


async def run_connection(
    server: Server[Any], requests: Input, replies: Output, respond: Responder
) -> None:
    if await requests.first_method() != "initialize":
        await server.run(requests, replies, server.create_initialization_options())
        return

    dispatcher: JSONRPCDispatcher[Any] = JSONRPCDispatcher(
        requests, replies, inline_methods=frozenset({"initialize"})
    )
    connection = Connection.for_loop(dispatcher)
    runner = ServerRunner(server, connection, lifespan_state=None)

    async def on_request(
        context: DispatchContext[Any], method: str, params: Mapping[str, Any] | None
    ) -> dict[str, Any]:
        handshake = connection.client_params
        if method == "tools/call" and handshake and connection.protocol_version in _PLAIN_VERSIONS:
            match {"arguments": {}, "_meta": {}, **(params or {})}:
                case {"name": str(name), "arguments": dict(arguments), "_meta": dict(meta)}:
                    call = ToolCall(
                        context.request_id, name, arguments, meta, handshake, context.progress
                    )
                    return await respond(call)
        return await runner.on_request(context, method, params)

    await dispatcher.run(on_request, runner.on_notify)
