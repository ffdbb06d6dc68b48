"""The MCP server: the broker's tools on the official SDK, over stdio."""

import base64
import gc
import math
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import anyio
import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError

from motion_broker import __version__
from motion_broker.apps import App
from motion_broker.core import Broker, Call, open_broker
from motion_broker.server.connection import Responder, ToolCall, run_connection
from motion_broker.server.stdio import Input, Output
from motion_broker.tools.replies import Image, Reply, to_json

INSTRUCTIONS = """\
Reads, edits and previews scenes in the animation apps open on this machine. Every call ends \
with an execution_state:
- completed: it ran. not_started: it did not run and never will; fix the cause and call again.
- outcome_unknown: a write started and has not answered. It may be applied. Do not redo it: call \
get_outcome(request_id, wait_s). Without an id, get_outcome lists recent writes.
- failed: a script threw, and its earlier edits stay. rolled_back: nothing changed. \
recovery_required: stop writing and follow the message.
A repeated request_id never runs twice, so give writes an id of your own. SCENE_MISMATCH means \
the artist changed scene: read again before you write.
Every app tool also takes: host and scene_id (from list_hosts; needed when several are open), \
agent (your name; use it when several agents share the apps), timeout_s (default 30).
One agent's calls run in the order sent. lease_scene keeps other agents' writes out of a scene.\
"""
TIMING_KEY = "motion-broker/timing"
"""A call with this key in its `_meta` gets, under the same key, where its time went."""
FASTEST_LOOP = {"use_uvloop": sys.platform != "win32"}
_SIMULATED = "The apps are SIMULATED: nothing here touches a real scene.\n"
_LAST_REPLIES_S = 0.5

Context = ServerRequestContext[Any, Any]


async def serve(apps: Sequence[App], *, read_only: bool = False, simulated: bool = False) -> None:
    """Serve until stdin ends or stdout breaks."""
    async with open_broker(apps, read_only=read_only) as broker:
        with anyio.CancelScope() as connection:

            def hurry() -> None:
                """A client that has stopped reading must not keep us here."""
                connection.deadline = anyio.current_time() + _LAST_REPLIES_S

            output = Output(on_broken_pipe=connection.cancel)
            respond = partial(_respond, broker, output, simulated)
            instructions = _SIMULATED + INSTRUCTIONS if simulated else INSTRUCTIONS
            server = _build_server(broker, respond, instructions)
            # What has been loaded stays, and a full collection over it would stall a call.
            gc.freeze()
            await run_connection(server, Input(output, hurry), output, respond)


async def _respond(
    broker: Broker, output: Output, simulated: bool, asked: ToolCall
) -> dict[str, Any]:
    client = asked.handshake.client_info.name[:100] if asked.handshake else ""
    call = Call(client, asked.progress)
    reply = await broker.call(asked.name, asked.arguments, call)
    if reply.on_delivery is not None and anyio.current_effective_deadline() == -math.inf:
        reply.on_delivery(False)  # Cancelled as the answer came: the SDK will drop the reply.
    elif reply.on_delivery is not None:
        output.report_delivery(asked.rpc_id, reply.on_delivery)
    result = _to_result(_mark_simulated(reply) if simulated else reply)
    if call.attempt is not None and TIMING_KEY in asked.meta:
        result["_meta"] = {TIMING_KEY: call.attempt.timing()}
    return result


def _build_server(broker: Broker, respond: Responder, instructions: str) -> Server[Any]:
    resources: dict[str, Path] = {}
    for app in broker.router.apps.values():
        resources |= app.resources

    async def list_tools(context: Context, params: object) -> types.ListToolsResult:
        return types.ListToolsResult.model_validate({"tools": broker.catalogue.listing()})

    async def call_tool(context: Context, params: types.CallToolRequestParams) -> Any:
        asked = ToolCall(
            context.request_id,
            params.name,
            params.arguments or {},
            context.meta or {},
            context.session.client_params,
            context.session.report_progress,
        )
        return await respond(asked) | {"resultType": "complete"}

    async def list_resources(context: Context, params: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(
            resources=[
                types.Resource(uri=uri, name=path.stem, mime_type="text/markdown")
                for uri, path in resources.items()
            ]
        )

    async def read_resource(
        context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        if params.uri not in resources:
            raise MCPError(types.INVALID_PARAMS, "No such resource; list them for the URIs.")
        text = resources[params.uri].read_text(encoding="utf-8")
        contents = types.TextResourceContents(uri=params.uri, text=text, mime_type="text/markdown")
        return types.ReadResourceResult(contents=[contents])

    server: Server[Any] = Server(
        "motion-broker",
        version=__version__,
        instructions=instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_read_resource=read_resource,
    )
    server.middleware.clear()  # It traces, and nothing collects that.
    return server


def _mark_simulated(reply: Reply) -> Reply:
    """A host marks its own answers; this covers the replies that no host gave."""
    if reply.structured is None:
        if not any(
            isinstance(block, str) and '"simulated":true' in block for block in reply.blocks
        ):
            reply.blocks.append(to_json({"simulated": True}))
    elif "simulated" not in reply.structured:
        reply.structured["simulated"] = True
        if reply.is_error:
            reply.blocks[0] = f"{reply.blocks[0]} (simulated)"
        else:
            reply.blocks[0] = to_json(reply.structured)
    return reply


def _to_result(reply: Reply) -> dict[str, Any]:
    result: dict[str, Any] = {
        "content": [_to_content(block) for block in reply.blocks],
        "isError": reply.is_error,
    }
    if reply.structured is not None:
        result["structuredContent"] = reply.structured
    return result


def _to_content(block: str | Image) -> dict[str, str]:
    if isinstance(block, str):
        return {"type": "text", "text": block}
    data = base64.b64encode(block.data).decode()
    return {"type": "image", "data": data, "mimeType": block.mime_type}
