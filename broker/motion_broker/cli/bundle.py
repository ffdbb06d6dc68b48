"""Packs this installation as an .mcpb bundle, whose libraries the client installs with uv."""

import hashlib
import json
import zipfile
from importlib.metadata import Distribution, distribution
from importlib.resources import files
from pathlib import Path
from typing import Any

import tomlkit

from motion_broker import __version__
from motion_broker.cli.bundle_entry import ALL_TOOLS_VARIABLE, switch_variable
from motion_broker.install.maintenance import maintained_apps

_REGISTRY_SCHEMA = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json"
_ENTRY_POINT = "server.py"
_PINS = "bundle_pins.txt"
"""Every library's exact version, so that no new release can break a bundle; see docs/install.md."""
_PYTHONS = ">=3.11,<3.16"
"""Those for which the pinned versions have wheels. uv fetches one if the system has none."""


def build_bundle(folder: Path) -> Path:
    installed = distribution("motion-broker")
    contents = {
        "manifest.json": json.dumps(_manifest(installed), indent=2).encode(),
        "pyproject.toml": _project().encode(),
        _ENTRY_POINT: Path(__file__).with_name("bundle_entry.py").read_bytes(),
    }
    # With its metadata beside it, the code finds its adapters without being built or installed.
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        text = installed.read_text(name) or ""
        contents[f"motion_broker-{__version__}.dist-info/{name}"] = text.encode()
    adapters = installed.entry_points.select(group="motion_broker.apps")
    for package in (
        "motion_broker",
        "motion_hosts",
        *(each.module.partition(".")[0] for each in adapters),
    ):
        source = Path(str(files(package)))
        for path in source.rglob("*"):
            inside = path.relative_to(source.parent)
            if path.is_file() and "__pycache__" not in inside.parts:
                contents[inside.as_posix()] = path.read_bytes()
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / f"motion-broker-{__version__}.mcpb"
    with zipfile.ZipFile(target, "w") as bundle:
        for name, content in sorted(contents.items()):
            member = zipfile.ZipInfo(name)  # Undated, so the same code gives the same bytes.
            member.external_attr = 0o100644 << 16
            bundle.writestr(member, content, zipfile.ZIP_DEFLATED)
    return target


def describe_release(bundle: Path, repository: str) -> Path:
    """The MCP registry's `server.json`, for a bundle in that GitHub repository's release."""
    home = f"https://github.com/{repository}"
    package = {
        "registryType": "mcpb",
        "identifier": f"{home}/releases/download/v{__version__}/{bundle.name}",
        "fileSha256": hashlib.sha256(bundle.read_bytes()).hexdigest(),
        "transport": {"type": "stdio"},
    }
    server = {
        "$schema": _REGISTRY_SCHEMA,
        "name": f"io.github.{repository}",
        "description": distribution("motion-broker").metadata["Summary"],
        "version": __version__,
        "repository": {"url": home, "source": "github"},
        "packages": [package],
    }
    target = bundle.with_name("server.json")
    target.write_text(f"{json.dumps(server, indent=2)}\n", encoding="utf-8")
    return target


def _project() -> str:
    pins = Path(__file__).with_name(_PINS).read_text(encoding="utf-8").splitlines()
    project = {
        "name": "motion-broker-bundle",
        "version": __version__,
        "requires-python": _PYTHONS,
        "dependencies": pins,
    }
    return tomlkit.dumps({"project": project, "tool": {"uv": {"package": False}}})


def _manifest(installed: Distribution) -> dict[str, Any]:
    settings: dict[str, Any] = {
        "all_tools": {
            "type": "boolean",
            "title": "List all tools",
            "description": "Adds the tools of the single-app bridges that this replaces.",
            "default": False,
        }
    }
    variables = {ALL_TOOLS_VARIABLE: "all_tools"}
    for app, maintenance in maintained_apps():
        settings[f"use_{app.name}"] = {
            "type": "boolean",
            "title": f"Use {app.name.title()}",
            "description": f"Turn this off to hide the tools for {app.name.title()}.",
            "default": True,
        }
        variables[switch_variable(app.name)] = f"use_{app.name}"
        for key, setting in maintenance.bundle_settings.items():
            settings[key] = setting.declaration
            variables[setting.variable] = key
    return {
        "manifest_version": "0.4",
        "name": "motion-broker",
        "version": __version__,
        "description": installed.metadata["Summary"],
        "author": {"name": "The motion-broker project"},
        "license": installed.metadata["License-Expression"],
        "server": {
            "type": "uv",
            "entry_point": _ENTRY_POINT,
            "mcp_config": {
                "command": "uv",
                "args": ["run", "--directory", "${__dirname}", _ENTRY_POINT],
                "env": {name: f"${{user_config.{key}}}" for name, key in variables.items()},
            },
        },
        "tools_generated": True,
        "user_config": settings,
        # No Python version is named: uv fetches one, and a client might look for the system's.
        "compatibility": {"platforms": ["darwin", "win32", "linux"]},
    }
