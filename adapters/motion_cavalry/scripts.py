"""Joins the files of motion_hosts/cavalry into the scripts that Cavalry runs."""

import json
from functools import cache
from pathlib import Path

import motion_hosts
from motion_broker.apps import digest_sources
from motion_broker.base.home import Home

SOURCES = Path(motion_hosts.__file__).with_name("cavalry")
SILENCE_S = 1.2
"""A resident script beats twice a second; after this long without a beat it may be gone."""

_DRAIN = ("mailbox", "turns", "memory", "identity", "drain")


def _join(paths: list[Path]) -> str:
    return '"use strict";\n' + "\n".join(path.read_text(encoding="utf-8") for path in paths)


def _tool_files() -> list[Path]:
    return [SOURCES / "toolbox.js", *sorted((SOURCES / "tools").rglob("*.js"))]


@cache
def build() -> str:
    return digest_sources(SOURCES.rglob("*.js"))


@cache
def resident_build() -> str:
    """Names the code that an open window keeps running; the tools are not part of it."""
    return digest_sources(SOURCES / f"{name}.js" for name in (*_DRAIN, "resident"))


@cache
def tools_script() -> str:
    """A function body that returns the toolbox."""
    return f"{_join(_tool_files())}\nreturn toolbox;\n"


def resident_script(home: Home, host: str, *, via_stallion: bool = False) -> str:
    """The UI script with the status window. It works from any folder."""
    return _program("resident", home, host, viaStallion=via_stallion)


def doorbell_script(home: Home, host: str) -> str:
    return _program("doorbell", home, host)


def _program(entry: str, home: Home, host: str, **options: bool) -> str:
    config = {
        "home": home.root.as_posix(),
        "host": host,
        "build": resident_build(),
        "silenceMs": SILENCE_S * 1000,
        **options,
    }
    source = _join([SOURCES / f"{name}.js" for name in (*_DRAIN, entry)])
    return f"(function (config) {{\n{source}\nmain(config);\n}})({json.dumps(config)});\n"
