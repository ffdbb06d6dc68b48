"""`motion-broker call`."""

import json
import sys
from argparse import Namespace

from broker.cli.shell import call_and_show, print_text
from broker.errors import Refusal


def run(options: Namespace) -> int:
    text = sys.stdin.buffer.read() if options.arguments == "-" else options.arguments
    advice = """Write one object, such as '{"frame": 10}', or pass - and send it on stdin."""
    try:
        arguments = json.loads(text)
    except ValueError as error:
        raise Refusal("INVALID_PARAMS", f"The arguments are not JSON: {error}. {advice}") from None
    if not isinstance(arguments, dict):
        raise Refusal("INVALID_PARAMS", f"The arguments are not a JSON object. {advice}")
    return call_and_show(options.tool, arguments, print_text)
