"""Reads the command line. Each command is a module with `run`, loaded only when it is used."""

import argparse
import importlib
import io
import logging
import sys
from pathlib import Path

from broker import __version__
from broker.errors import Refusal

_INTERRUPTED = 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="motion-broker",
        description="Lets AI agents read, edit and preview scenes in animation apps, over MCP.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary)

    serve = command("serve", "Run the MCP server on stdio.")
    serve.add_argument("--app", help="offer one app's tools only")
    serve.add_argument("--read-only", action="store_true", help="list and run no writes")
    serve.add_argument("--simulate", action="store_true", help="use private simulators")

    demo = command("demo", "Edit and preview simulated apps through a real MCP client.")
    demo.add_argument("--out", type=Path, metavar="DIR", help="where to save the picture")

    sim = command("sim", "Run a simulated app; `sim APP --help` lists its options.")
    sim.add_argument("app", metavar="APP")
    sim.add_argument("options", nargs=argparse.REMAINDER)

    call = command("call", "Call one tool.")
    call.add_argument("tool", metavar="TOOL")
    call.add_argument("arguments", nargs="?", default="{}", metavar="JSON", help="or - for stdin")

    hosts = command("hosts", "Show the apps, their scenes, queues, leases and unsettled writes.")
    hosts.add_argument("--watch", action="store_true", help="keep the view current")

    outcomes = command("outcomes", "Show who changed what, or how one write ended.")
    outcomes.add_argument("request_id", nargs="?", metavar="REQUEST_ID")
    outcomes.add_argument("--wait", type=float, metavar="SECONDS", help="for the write to settle")
    outcomes.add_argument("--scene", metavar="SCENE_ID", help="only writes to this scene")
    outcomes.add_argument("--agent", metavar="NAME", help="only this agent's writes")
    outcomes.add_argument("--host", metavar="NAME", help="only writes on this host")
    outcomes.add_argument("--limit", type=int, metavar="N", help="how many to list")

    for listing in (hosts, outcomes):
        listing.add_argument("--json", action="store_true", help="JSON, also in a terminal")
    return parser


def main() -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # On Windows a pipe gets a legacy code page.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    options = _parser().parse_args()
    logging.basicConfig(level=logging.WARNING, format="motion-broker: %(message)s")
    try:
        exit_code: int = importlib.import_module(f"broker.cli.{options.command}").run(options)
    except Refusal as refusal:
        print(refusal, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    return exit_code
