"""`motion-broker call`: one tool, through a broker of its own and with no MCP in between."""

import json
import sys
from argparse import Namespace
from collections.abc import Callable
from typing import Any

import anyio
import msgspec

from motion_broker.apps import open_apps
from motion_broker.base.errors import Refusal
from motion_broker.calls.context import Call
from motion_broker.cli.output import Report, status_line, wants_json
from motion_broker.core import open_broker
from motion_broker.tools.replies import Reply, to_json

CLIENT = "command-line"
"""All runs share this name, so each inherits the scene and unreceived writes of the last."""

ShowResult = Callable[[Report], None]


def call(options: Namespace) -> int:
    text = sys.stdin.buffer.read() if options.arguments == "-" else options.arguments
    advice = """Write one object, such as '{"frame": 10}', or pass - and send it on stdin."""
    try:
        arguments = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refusal("INVALID_PARAMS", f"The arguments are not JSON: {error}. {advice}") from None
    if not isinstance(arguments, dict):
        raise Refusal("INVALID_PARAMS", f"The arguments are not a JSON object. {advice}")
    return call_and_show(options, options.tool, arguments, print_indented)


def call_and_show(
    options: Namespace, tool: str, arguments: dict[str, Any], for_people: ShowResult
) -> int:
    """Returns the exit code."""
    return anyio.run(_call_and_show, tool, arguments, None if wants_json(options) else for_people)


def print_indented(result: Report) -> None:
    print(msgspec.json.format(to_json(result)))


async def _call_and_show(tool: str, arguments: dict[str, Any], show: ShowResult | None) -> int:
    async def progress(waited_s: float, total_s: float, message: str) -> None:
        say(f"{message}: {waited_s:.0f} s of at most {total_s:.0f} s")

    async with open_broker(open_apps()) as broker:
        with Call(CLIENT, progress) as call:
            with status_line() as say:
                reply = await broker.call(tool, arguments, call)
            _print(reply, show)
            call.confirm_delivery()
    return int(reply.is_error)


def _print(reply: Reply, show: ShowResult | None) -> None:
    """Only the result goes to stdout, for a pipe. A failure, or further text, goes to stderr."""
    first, *others = (block for block in reply.blocks if isinstance(block, str))
    if reply.is_error:
        print(first, file=sys.stderr, flush=True)
        return
    if show is not None and reply.structured is not None:
        show(reply.structured)
    else:
        print(first)
    sys.stdout.flush()
    for text in others:
        print(text, file=sys.stderr)
