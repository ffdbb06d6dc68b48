"""The MCP server: what it says of itself, its lists, and a tool's reply as an MCP result."""

import base64
import sys
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import anyio
import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError

from motion_broker import __version__
from motion_broker.apps import App
from motion_broker.calls.context import Call
from motion_broker.core import Broker, open_broker
from motion_broker.server.connection import Connection, ToolParams
from motion_broker.server.instructions import instructions
from motion_broker.server.prompts import Prompts
from motion_broker.server.stdio import Input, Output
from motion_broker.tools.replies import Image

TIMING_KEY = "motion-broker/timing"
"""A call with this key in its `_meta` gets, under the same key, where its time went."""
FASTEST_LOOP = {"use_uvloop": sys.platform != "win32"}


async def serve(
    apps: Sequence[App],
    requests: Input,
    replies: Output,
    *,
    read_only: bool = False,
    simulated: bool = False,
    core: bool = False,
) -> None:
    """Serve until the requests end or the replies cannot be written."""
    async with open_broker(apps, read_only=read_only, simulated=simulated) as broker:
        listing = partial(broker.catalogue.listing, core=core)
        server = _build_server(apps, listing, instructions(apps, simulated=simulated))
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


def _build_server(
    apps: Sequence[App], listing: Callable[[], list[dict[str, Any]]], instructions: str
) -> Server[Any]:
    resources = {uri: path for app in apps for uri, path in app.resources.items()}

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult.model_validate({"tools": listing()})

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

    prompts = Prompts(apps)
    server: Server[Any] = Server(
        "motion-broker",
        version=__version__,
        instructions=instructions,
        on_list_tools=list_tools,
        on_list_resources=list_resources,
        on_list_resource_templates=list_templates,
        on_read_resource=read_resource,
        on_list_prompts=prompts.list,
        on_get_prompt=prompts.get,
    )
    server.middleware.clear()  # It traces, and nothing collects that.
    return server


def _to_content(block: str | Image) -> dict[str, str]:
    if isinstance(block, str):
        return {"type": "text", "text": block}
    data = base64.b64encode(block.data).decode()
    return {"type": "image", "data": data, "mimeType": block.mime_type}
