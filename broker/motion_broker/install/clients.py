"""The MCP clients that `setup` knows, and our entry in their config files."""

import json
import os
import sys
import sysconfig
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from motion_broker.base.errors import Refusal
from motion_broker.install.places import config_folder, data_folder
from motion_broker.install.plan import Plan
from motion_broker.install.settings import Edit, SettingsFile, Table, table_in

ENTRY = "motion-broker"


@dataclass(frozen=True)
class Client:
    title: str
    find_config: Callable[[], Path]
    section: str = "mcpServers"
    is_toml: bool = False
    names_transport: bool = False


def _claude_desktop() -> Path:
    # The Microsoft Store build reads a private copy of the folder, once it has one.
    private = data_folder().glob("Packages/Claude_*/LocalCache/Roaming/Claude")
    return next(private, config_folder() / "Claude") / "claude_desktop_config.json"


CLIENTS = {
    "claude-desktop": Client("Claude Desktop", _claude_desktop),
    "claude-code": Client(
        "Claude Code",
        lambda: Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json",
    ),
    "codex": Client(
        "Codex",
        lambda: Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex") / "config.toml",
        section="mcp_servers",
        is_toml=True,
    ),
    "cursor": Client("Cursor", lambda: Path.home() / ".cursor" / "mcp.json"),
    "vscode": Client(
        "VS Code",
        lambda: config_folder() / "Code" / "User" / "mcp.json",
        section="servers",
        names_transport=True,
    ),
    "gemini-cli": Client("Gemini CLI", lambda: Path.home() / ".gemini" / "settings.json"),
}


def plan_entry(
    client: Client, path: Path, variables: Mapping[str, str], *, app: str | None, read_only: bool
) -> Plan:
    """Add our entry or bring it up to date. What the user has added to it stays."""
    command, *arguments = _own_command()
    entry: dict[str, Any] = {"type": "stdio"} if client.names_transport else {}
    entry |= {"command": command, "args": [*arguments, "serve", *_merged([], app, read_only)]}

    def add(config: Table) -> None:
        ours = table_in(table_in(config, client.section), ENTRY)
        for key, value in entry.items():
            if ours.get(key) != value:
                ours[key] = value
        for name, value in variables.items():
            table_in(ours, "env")[name] = value

    file = SettingsFile(path, "Add this to it by hand.", is_toml=client.is_toml)
    try:
        earlier = _serve_options_in(_our_entry(file, client))
        entry["args"] = [*arguments, "serve", *_merged(earlier, app, read_only)]
        changes = file.changes(add)
    except Refusal as refusal:
        refusal.details["snippet"] = _snippet(client, add)
        raise
    next_step = f"Restart {client.title}, then run `motion-broker doctor --live`."
    if any((folder / "CACHEDIR.TAG").exists() for folder in Path(sys.prefix).parents):
        next_step += (
            " This motion-broker runs from a cache, as under uvx, and the entry stops working "
            "when that is cleaned: install it with `uv tool install`, and run setup again."
        )
    return Plan(path, changes, next_step, fields={"snippet": _snippet(client, add)})


def plan_entry_removal(client: Client, path: Path) -> Plan:
    def remove(config: Table) -> None:
        if client.section in config:
            table_in(config, client.section).pop(ENTRY, None)
            if not config[client.section] and client.is_toml:
                del config[client.section]  # TOML spells no header for a table of tables.

    file = SettingsFile(path, f"Delete its `{ENTRY}` entry by hand.", is_toml=client.is_toml)
    changes = file.changes(remove) if _our_entry(file, client) is not None else []
    return Plan(path, changes, f"Restart {client.title}.", removes=True)


def _own_command() -> list[str]:
    """Absolute, because clients start servers with a PATH of their own."""
    script = Path(sysconfig.get_path("scripts"), ENTRY + (sysconfig.get_config_var("EXE") or ""))
    return [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "motion_broker"]


def _snippet(client: Client, add: Edit) -> str:
    """A config that holds our entry alone, since the real one may hold secrets."""
    config: dict[str, Any] = {}
    add(config)
    if client.is_toml:
        return tomlkit.dumps(config)
    return json.dumps(config, indent=2, ensure_ascii=False)


def _our_entry(file: SettingsFile, client: Client) -> object:
    servers = file.values().get(client.section)
    entry = servers.get(ENTRY) if isinstance(servers, dict) else None
    if entry and not (isinstance(entry, dict) and "broker" in f"{entry.values()}".lower()):
        raise Refusal(
            "ENTRY_CONFLICT",
            f"{file.path} was left untouched: its `{ENTRY}` entry starts some other server. "
            "Rename or delete that entry, then try again.",
            path=str(file.path),
        )
    return entry


def _serve_options_in(entry: object) -> list[str]:
    arguments = entry.get("args") if isinstance(entry, dict) else None
    if not isinstance(arguments, list) or "serve" not in arguments:
        return []
    return [str(argument) for argument in arguments[arguments.index("serve") + 1 :]]


def _merged(earlier: Sequence[str], app: str | None, read_only: bool) -> list[str]:
    """Setting up again never drops an option, least of all `--read-only`."""
    options = list(earlier)
    if app is not None:
        at = options.index("--app") if "--app" in options else len(options)
        options[at : at + 2] = ["--app", app]
    if read_only and "--read-only" not in options:
        options.append("--read-only")
    return options
