"""The MCP clients that `setup` knows, and our entry in their config files."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from motion_broker.base.errors import Refusal
from motion_broker.base.home import Home
from motion_broker.install.entries import ServeChoices, ServeCommand, own_command, recognise
from motion_broker.install.places import config_folder, data_folder
from motion_broker.install.plan import Plan
from motion_broker.install.settings import Edit, SettingsFile, Syntax, Table, table_in

ENTRY = "motion-broker"
_FOR_NEW_ENTRIES = ("--tools", "core")


@dataclass(frozen=True)
class Client:
    title: str
    find_config: Callable[[], Path]
    project_config: str | None = None
    """The file in a project's folder."""
    section: str = "mcpServers"
    syntax: Syntax = "json"
    needs_type: bool = False
    """Its entries must say `"type": "stdio"`."""


def _claude_desktop() -> Path:
    # The Microsoft Store build reads a private copy of the folder, once it has one.
    private = data_folder().glob("Packages/Claude_*/LocalCache/Roaming/Claude")
    return next(private, config_folder() / "Claude") / "claude_desktop_config.json"


CLIENTS = {
    "claude-desktop": Client("Claude Desktop", _claude_desktop),
    "claude-code": Client(
        "Claude Code",
        lambda: Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json",
        ".mcp.json",
    ),
    "codex": Client(
        "Codex",
        lambda: Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex") / "config.toml",
        ".codex/config.toml",
        section="mcp_servers",
        syntax="toml",
    ),
    "cursor": Client(
        "Cursor",
        lambda: Path.home() / ".cursor" / "mcp.json",
        ".cursor/mcp.json",
        syntax="json with comments",
    ),
    "vscode": Client(
        "VS Code",
        lambda: config_folder() / "Code" / "User" / "mcp.json",
        ".vscode/mcp.json",
        section="servers",
        syntax="json with comments",
        needs_type=True,
    ),
    "gemini-cli": Client(
        "Gemini CLI",
        lambda: Path.home() / ".gemini" / "settings.json",
        ".gemini/settings.json",
        syntax="json with comments",
    ),
}


def plan_entry(
    client: Client, path: Path, variables: Mapping[str, str], choices: ServeChoices
) -> Plan:
    """Add our entry or bring it up to date. What the user has added to it stays."""
    command, *arguments = own_command()
    entry: dict[str, Any] = {"type": "stdio"} if client.needs_type else {}
    entry |= {"command": command, "args": [*arguments, "serve", *choices.merged(_FOR_NEW_ENTRIES)]}

    def add(config: Table) -> None:
        ours = table_in(table_in(config, client.section), ENTRY)
        for key, value in entry.items():
            if ours.get(key) != value:
                ours[key] = value
        for name, value in variables.items():
            table_in(ours, "env")[name] = value

    file = SettingsFile(path, Home(), "Add this to it by hand.", client.syntax)
    try:
        found = _our_entry(file, client)
        earlier = found.options if found else _FOR_NEW_ENTRIES
        entry["args"] = [*arguments, "serve", *choices.merged(earlier)]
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
            if not config[client.section] and client.syntax == "toml":
                del config[client.section]  # TOML spells no header for a table of tables.

    file = SettingsFile(path, Home(), f"Delete its `{ENTRY}` entry by hand.", client.syntax)
    changes = file.changes(remove) if _our_entry(file, client) else []
    return Plan(path, changes, f"Restart {client.title}.", removes=True)


def outdated_entries() -> Iterator[tuple[str, Path, str]]:
    """The client, file and mending command of each entry that can no longer start.

    It looks in the user's configs, and in those of the project in the working folder.
    """
    for name, client in CLIENTS.items():
        options = {client.find_config(): ""}
        if client.project_config is not None:
            path = Path(client.project_config).absolute()
            options.setdefault(path, f' --config "{path}"')
        for path, option in options.items():
            with suppress(Refusal, OSError):  # Then it holds no entry that we can speak of.
                found = _our_entry(SettingsFile(path, Home(), "", client.syntax), client)
                if found and found.is_outdated:
                    yield client.title, path, f"motion-broker setup {name}{option} --apply"


def _snippet(client: Client, add: Edit) -> str:
    """A config that holds our entry alone, since the real one may hold secrets."""
    config: dict[str, Any] = {}
    add(config)
    if client.syntax == "toml":
        return tomlkit.dumps(config)
    return json.dumps(config, indent=2, ensure_ascii=False)


def _our_entry(file: SettingsFile, client: Client) -> ServeCommand | None:
    servers = file.values().get(client.section)
    entry = servers.get(ENTRY) if isinstance(servers, dict) else None
    if entry is None:
        return None
    found = recognise(entry) if entry else ServeCommand([])
    if found is None:
        raise Refusal(
            "ENTRY_CONFLICT",
            f"{file.path} was left untouched: its `{ENTRY}` entry starts some other server. "
            "Rename or delete that entry, then try again.",
            path=str(file.path),
        )
    return found
