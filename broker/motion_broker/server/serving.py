"""The MCP server: what it says of itself, its lists, and a tool's reply as an MCP result."""

import base64
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

import anyio
import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError

from motion_broker import __version__
from motion_broker.apps import App
from motion_broker.calls.context import Call
from motion_broker.catalogue import Catalogue
from motion_broker.core import Broker, open_broker
from motion_broker.server.connection import Connection, ToolParams
from motion_broker.server.stdio import Input, Output
from motion_broker.tools.replies import Image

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


async def serve(
    apps: Sequence[App],
    requests: Input,
    replies: Output,
    *,
    read_only: bool = False,
    simulated: bool = False,
) -> None:
    """Serve until the requests end or the replies cannot be written."""
    async with open_broker(apps, read_only=read_only, simulated=simulated) as broker:
        instructions = _SIMULATED + INSTRUCTIONS if simulated else INSTRUCTIONS
        server = _build_server(apps, broker.catalogue, instructions)
        await Connection(server, partial(_call_tool, broker), replies).serve(requests)


async def _call_tool(broker: Broker, asked: ToolParams, call: Call) -> dict[str, Any]:
    reply = await broker.call(asked.name, asked.arguments or {}, call)
    result: dict[str, Any] = {
        "content": [_to_content(block) for block in reply.blocks],
        "isError": reply.is_error,
    }
    if reply.structured is not None:
        result["structuredContent"] = reply.structured
    if call.attempt is not None and asked.meta and TIMING_KEY in asked.meta:
        result["_meta"] = {TIMING_KEY: call.attempt.timing()}
    return result


def _build_server(apps: Sequence[App], catalogue: Catalogue, instructions: str) -> Server[Any]:
    resources = {uri: path for app in apps for uri, path in app.resources.items()}

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult.model_validate({"tools": catalogue.listing()})

    async def list_templates(context: object, params: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def list_resources(context: object, params: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(
            resources=[
                types.Resource(uri=uri, name=path.stem, mime_type="text/markdown")
                for uri, path in resources.items()
            ]
        )

    async def read_resource(
        context: object, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        if params.uri not in resources:
            raise MCPError(types.INVALID_PARAMS, "No such resource; list them for the URIs.")
        text = await anyio.Path(resources[params.uri]).read_text(encoding="utf-8")
        contents = types.TextResourceContents(uri=params.uri, text=text, mime_type="text/markdown")
        return types.ReadResourceResult(contents=[contents])

    server: Server[Any] = Server(
        "motion-broker",
        version=__version__,
        instructions=instructions,
        on_list_tools=list_tools,
        on_list_resources=list_resources,
        on_list_resource_templates=list_templates,
        on_read_resource=read_resource,
    )
    server.middleware.clear()  # It traces, and nothing collects that.
    return server


def _to_content(block: str | Image) -> dict[str, str]:
    if isinstance(block, str):
        return {"type": "text", "text": block}
    data = base64.b64encode(block.data).decode()
    return {"type": "image", "data": data, "mimeType": block.mime_type}
