"""The commands, their options and their help. An adapter is loaded only where it adds to them."""

import argparse
from collections.abc import Sequence
from typing import NamedTuple

from motion_broker import __version__
from motion_broker.base.errors import did_you_mean

_EPILOG = """\
to get started:
  motion-broker demo                        see it work, on simulated apps
  motion-broker setup claude-code --apply   connect your MCP client
  motion-broker install-host --apply        connect your apps
  motion-broker doctor --live               check the connection

`motion-broker COMMAND --help` gives a command's options and examples.
Results are for reading in a terminal, and JSON in a pipe or with --json.
Exit codes: 0 done, 1 failed, 2 wrong usage, 130 interrupted, 141 output closed."""


class Command(NamedTuple):
    function: str
    """Loaded only when it is used. It takes the parsed options, and returns the exit code."""
    summary: str
    examples: Sequence[str]


COMMANDS = {
    "setup": Command(
        "motion_broker.cli.install:setup",
        "Add the server to an MCP client's config.",
        ["cursor", "cursor --apply", "claude-code --config .mcp.json --read-only --apply"],
    ),
    "install-host": Command(
        "motion_broker.cli.install:install_or_uninstall_host",
        "Install or update the code that runs inside an app.",
        ["", "--apply"],
    ),
    "uninstall-host": Command(
        "motion_broker.cli.install:install_or_uninstall_host",
        "Take that code out of an app again.",
        ["", "--apply"],
    ),
    "doctor": Command(
        "motion_broker.cli.doctor:doctor",
        "Check the installation, and say how to fix what is wrong.",
        ["", "--live"],
    ),
    "selfcheck": Command(
        "motion_broker.cli.selfcheck:selfcheck",
        "Try the tools in a scratch scene of each open app, and write a report.",
        ["", "--out report.json"],
    ),
    "demo": Command(
        "motion_broker.cli.demo:demo",
        "Edit and preview simulated apps through a real MCP client.",
        ["--out previews"],
    ),
    "serve": Command(
        "motion_broker.cli.serve:serve",
        "Run the MCP server on stdio.",
        ["--tools core", "--read-only", "--simulate"],
    ),
    "hosts": Command(
        "motion_broker.cli.hosts_and_outcomes:hosts",
        "Show the apps, their scenes, queues, leases and unsettled writes.",
        ["--watch"],
    ),
    "outcomes": Command(
        "motion_broker.cli.hosts_and_outcomes:outcomes",
        "Show who changed what, or how one write ended.",
        ["--agent layout --limit 5", "my-edit-1 --wait 60"],
    ),
    "tools": Command(
        "motion_broker.cli.tool_listing:tools", "List the tools, or describe one.", [""]
    ),
    "call": Command(
        "motion_broker.cli.call:call",
        "Call one tool.",
        ["list_hosts", "get_outcome - < arguments.json"],
    ),
    "sim": Command(
        "motion_broker.cli.sim:sim",
        "Run a simulated app; `sim APP --help` lists its options.",
        [],
    ),
    "bundle": Command(
        "motion_broker.cli.install:bundle",
        "Build the .mcpb bundle for Claude Desktop.",
        ["--out dist"],
    ),
}
_WITH_APP_OPTIONS = ("install-host", "uninstall-host", "doctor")
_WITH_FORMAT = ("setup", *_WITH_APP_OPTIONS, "selfcheck", "hosts", "outcomes", "tools", "call")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="motion-broker",
        description="Lets AI agents read, edit and preview scenes in animation apps, over MCP.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (_, summary, _) in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=summary, formatter_class=parser.formatter_class
        )
        if argv and argv[0] == name:
            _add_options(name, command)
            if "-h" in argv or "--help" in argv:
                command.epilog = _examples(name)
    if not argv:
        parser.exit(2, parser.format_help())
    if argv[0] not in COMMANDS and not argv[0].startswith("-"):
        hint = did_you_mean(argv[0], COMMANDS) or " `motion-broker --help` lists them."
        parser.error(f"there is no command `{argv[0]}`.{hint}")
    return parser.parse_args(argv)


def _add_options(name: str, command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    if name in ("serve", "setup"):
        add("--app", help="offer one app's tools only")
        add("--read-only", action="store_true", help="list and run no writes")
    if name in ("serve", "setup", "tools"):
        default = "core, for a new entry" if name == "setup" else "all"
        about = (
            f"core is enough for whole jobs; all adds the replaced bridges' (default: {default})"
        )
        add("--tools", choices=("core", "all"), help=about)
    if name in ("setup", "install-host", "uninstall-host"):
        add("--apply", action="store_true", help="change the files; without it, only preview")
    match name:
        case "setup":
            from motion_broker.install.clients import CLIENTS

            add("client", choices=CLIENTS, metavar="CLIENT", help=", ".join(CLIENTS))
            add("--config", metavar="FILE", help="a file other than the user's, as for a project")
            add("--remove", action="store_true", help="take the server out of the config")
        case "doctor":
            add("--live", action="store_true", help="also read from the apps; changes no scene")
            add("--timeout", type=float, default=5, metavar="SECONDS", help="for each read (5)")
        case "selfcheck":
            add("app", nargs="?", metavar="APP", help="default: every app that is open")
            add("--host", metavar="NAME", help="only this host")
            add("--sample", metavar="FILE", help="a scene with a character, to check a copy of")
            add("--out", default="motion-broker-selfcheck.json", metavar="FILE", help="the report")
        case "serve":
            add("--simulate", action="store_true", help="use private simulators")
        case "demo":
            add("--out", metavar="DIR", help="where to save the picture (a new temporary folder)")
        case "bundle":
            add("--out", default="dist", metavar="DIR", help="where to save it (dist)")
            add("--repository", metavar="OWNER/NAME", help="on GitHub; also writes server.json")
        case "sim":
            add("app", metavar="APP")
            add("options", nargs=argparse.REMAINDER)
        case "tools":
            add("tool", nargs="?", metavar="TOOL")
        case "call":
            add("tool", metavar="TOOL", help="`motion-broker tools` lists them")
            add("arguments", nargs="?", default="{}", metavar="JSON", help="or - for stdin")
        case "hosts":
            add("--watch", action="store_true", help="keep the view current")
        case "outcomes":
            add("request_id", nargs="?", metavar="REQUEST_ID")
            add("--wait", type=float, metavar="SECONDS", help="for the write to settle")
            add("--scene", metavar="SCENE_ID", help="only writes to this scene")
            add("--agent", metavar="NAME", help="only this agent's writes")
            add("--host", metavar="NAME", help="only writes on this host")
            add("--limit", type=int, metavar="N", help="how many to list")
            add("--cursor", help="where an earlier list ended")
    if name in _WITH_APP_OPTIONS:
        _add_app_options(name, command)
    if name in _WITH_FORMAT:
        add("--format", choices=("text", "json"), help="default: text in a terminal, else json")
        add("--json", dest="format", action="store_const", const="json", help="--format json")


def _add_app_options(name: str, command: argparse.ArgumentParser) -> None:
    from motion_broker.install.maintenance import maintained_apps

    apps = maintained_apps()
    names = [app.name for app, _ in apps]
    listed = f"{' or '.join(names)}; default: those on this machine"
    command.add_argument("app", nargs="?", choices=names, metavar="APP", help=listed)
    for app, maintenance in apps:
        group = command.add_argument_group(f"for {app.name.title()}")
        for option in maintenance.options:
            if name == "doctor" or not option.doctor_only:
                group.add_argument(
                    f"--{option.name}", dest=option.name, metavar=option.metavar, help=option.help
                )


def _examples(name: str) -> str:
    from motion_broker.install.maintenance import maintained_apps

    of_apps = (line for _, kind in maintained_apps() for line in kind.examples.get(name, ()))
    lines = (f"  motion-broker {name} {line}" for line in (*COMMANDS[name].examples, *of_apps))
    return "\n".join(["examples:", *map(str.rstrip, lines)]).replace("%", "%%")
