"""`motion-broker demo`: the SDK's client, the server and the simulators, each a real process."""

import base64
import os
import statistics
import sys
import tempfile
import time
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import anyio
import mcp_types as types
from mcp import ClientSession, MCPError, StdioServerParameters, stdio_client

from motion_broker.apps import App, optional_part
from motion_broker.base.errors import Failure, Refusal
from motion_broker.base.paths import COMMAND_LINE
from motion_broker.cli.output import status_line
from motion_broker.cli.simulation import apps_with_simulators, temporary_folder

_TIMED_CALLS = 100


@dataclass
class ToolResult:
    text: str
    data: dict[str, Any]
    picture: bytes


class Demo:
    """What an app's part of the demo works with."""

    def __init__(self, session: ClientSession, out: Path | None, scratch: Path) -> None:
        self.scratch = scratch
        """A folder that goes when the demo ends."""
        self.handed_over: dict[str, Any] = {}
        """What one app's part leaves for those after it, which run in the order of their names."""
        self._session = session
        self._out = out

    def say(self, text: str) -> None:
        print(f"  {text}", flush=True)

    async def call(self, tool: str, **arguments: Any) -> ToolResult:
        answer = await self._call(tool, arguments)
        if "error" in answer.data:
            raise Failure("failed", "DEMO_FAILED", f"{tool} answered {answer.text}")
        return answer

    async def call_expecting_failure(self, tool: str, **arguments: Any) -> dict[str, Any]:
        answer = await self._call(tool, arguments)
        if "error" not in answer.data:
            raise Failure(
                "failed", "DEMO_FAILED", f"{tool} should have failed, but answered {answer.text}"
            )
        error: dict[str, Any] = answer.data["error"]
        return error

    async def time_calls(self, tool: str, **arguments: Any) -> None:
        took_ms = []
        for _ in range(_TIMED_CALLS):
            began = time.perf_counter()
            await self.call(tool, **arguments)
            took_ms.append((time.perf_counter() - began) * 1000)
        median = statistics.median(took_ms)
        self.say(f"Latency of {tool}: median {median:.1f} ms over {_TIMED_CALLS} calls.")

    def save_picture(self, picture: bytes, name: str) -> None:
        # Made only now, so that a demo that stops early leaves no empty folder.
        self._out = self._out or Path(tempfile.mkdtemp(prefix="motion-broker-demo-"))
        (self._out / name).write_bytes(picture)
        self.say(f"Saved a preview to {self._out / name}")

    async def _call(self, tool: str, arguments: dict[str, Any]) -> ToolResult:
        result = await self._session.call_tool(tool, arguments)
        assert isinstance(result, types.CallToolResult)
        texts = [block.text for block in result.content if isinstance(block, types.TextContent)]
        images = [block.data for block in result.content if isinstance(block, types.ImageContent)]
        return ToolResult(
            texts[0], result.structured_content or {}, base64.b64decode("".join(images))
        )


def demo(options: Namespace) -> int:
    apps = apps_with_simulators()
    out = COMMAND_LINE.folder("--out", options.out) if options.out else None
    try:
        if out is not None:
            out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal("FILESYSTEM_ERROR", f"{error}. Choose another folder for --out.") from None
    print("The apps in this demo are SIMULATED. The MCP client, server and mailbox are real.")
    # A server that is killed cannot remove its own temporary files.
    with temporary_folder() as scratch:
        anyio.run(_demonstrate, apps, out, scratch)
    return 0


async def _demonstrate(apps: list[type[App]], out: Path | None, scratch: str) -> None:
    server = StdioServerParameters(
        command=sys.executable,
        args=["-P", "-m", "motion_broker", "serve", "--simulate"],
        env={**os.environ, "TMPDIR": scratch},
    )
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        try:
            with status_line() as say:
                say("Starting the server and the simulators")
                await session.initialize()
            shared = Demo(session, out, Path(scratch))
            for app in apps:
                print(f"\n{app.name.title()} (simulated)", flush=True)
                if demonstrate := optional_part("demos", app.name):
                    await demonstrate(shared)
                else:
                    shared.say("It has nothing to show.")
        except MCPError as error:
            raise Failure(
                "failed",
                "DEMO_FAILED",
                f"The server stopped answering ({error}). Any lines above give the cause; "
                "`motion-broker serve --simulate` runs it alone.",
            ) from error
