"""`motion-broker call`."""

import json
import sys
from argparse import Namespace

import msgspec

from broker.cli.shell import call_and_show, print_text
from broker.cli.terminal import wants_json
from broker.errors import Refusal
from broker.replies import Reply, to_json


def run(options: Namespace) -> int:
    text = sys.stdin.buffer.read() if options.arguments == "-" else options.arguments
    advice = """Write one object, such as '{"frame": 10}', or pass - and send it on stdin."""
    try:
        arguments = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refusal("INVALID_PARAMS", f"The arguments are not JSON: {error}. {advice}") from None
    if not isinstance(arguments, dict):
        raise Refusal("INVALID_PARAMS", f"The arguments are not a JSON object. {advice}")
    return call_and_show(options.tool, arguments, print_text if wants_json(options) else _indent)


def _indent(reply: Reply) -> None:
    if reply.structured is not None:
        reply.blocks[0] = msgspec.json.format(to_json(reply.structured))
    print_text(reply)
