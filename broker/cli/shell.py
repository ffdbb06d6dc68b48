"""Calls a tool from the shell, with a broker of its own and no MCP in between."""

import sys
from collections.abc import Callable
from typing import Any

import anyio

from broker.apps import open_apps
from broker.cli.terminal import status_line
from broker.core import Call, open_broker
from broker.replies import Reply

CLIENT = "command-line"
"""All runs share this name, so each inherits the scene and unreceived writes of the last."""


def call_and_show(tool: str, arguments: dict[str, Any], show: Callable[[Reply], None]) -> int:
    """Returns the exit code. A failure goes to stderr."""
    apps = open_apps()

    async def call() -> int:
        async with open_broker(apps) as broker:
            with status_line() as say:

                async def progress(waited_s: float, total_s: float, message: str) -> None:
                    say(f"{message}: {waited_s:.0f} s of at most {total_s:.0f} s")

                reply = await broker.call(tool, arguments, Call(CLIENT, progress))
            delivered = False
            try:
                if reply.is_error:
                    print(reply.blocks[0], file=sys.stderr, flush=True)
                else:
                    show(reply)
                    sys.stdout.flush()
                delivered = True
            finally:
                if reply.on_delivery is not None:
                    reply.on_delivery(delivered)
        return int(reply.is_error)

    return anyio.run(call)


def print_text(reply: Reply) -> None:
    """The first text on stdout, for a pipe; any that follow it on stderr."""
    first, *others = (block for block in reply.blocks if isinstance(block, str))
    print(first, flush=True)
    for text in others:
        print(text, file=sys.stderr)
