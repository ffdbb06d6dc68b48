"""The scripts that Cavalry runs, made from the files of motion_hosts/cavalry.

Each function reads those files when first called, so keep that call off the event loop.
"""

import hashlib
import json
from functools import cache
from pathlib import Path

import motion_hosts
from motion_broker.base.home import Home
from motion_broker.base.messages import RESULT_LIMIT
from motion_cavalry import presence
from motion_cavalry.joiner import join

SOURCES = Path(motion_hosts.__file__).with_name("cavalry")
OLDEST_CAVALRY = "2.5.0"
PRESENCE_RULES = {
    "silenceMs": presence.SILENCE_MS,
    "doubtMs": presence.DOUBT_MS,
    "startMs": presence.START_MS,
    "steps": {
        state: {"doorbell": row.doorbell, "window": row.window}
        for state, row in presence.TABLE.items()
    },
}


@cache
def tools_script() -> str:
    """A function body that returns the toolbox."""
    tools = sorted((SOURCES / "tools").rglob("*.js"), key=Path.as_posix)
    source = join([SOURCES / "toolbox.js", *tools])
    return f"{source}\nconst toolbox = openToolbox({RESULT_LIMIT});\nreturn toolbox;\n"


@cache
def build() -> str:
    """Names the tools, which Cavalry loads afresh for each build that a request asks for."""
    return _digest(tools_script())


@cache
def resident_build() -> str:
    """Names the code that an open window keeps running; the tools are not part of it."""
    return _digest(_joined("resident") + json.dumps(PRESENCE_RULES))


def resident_script(home: Home, host: str, *, via_stallion: bool = False) -> str:
    """The UI script with the status window. It works from any folder."""
    return _program("resident", home, host, viaStallion=via_stallion)


def doorbell_script(home: Home, host: str) -> str:
    return _program("doorbell", home, host)


def probes_script() -> str:
    """Declares `stages`, which selfcheck runs one at a time as an agent's script."""
    return _joined("selfcheck/probes")


@cache
def _joined(entry: str) -> str:
    return join([SOURCES / f"{entry}.js"])


def _digest(source: str) -> str:
    return hashlib.sha256(source.encode()).hexdigest()


def _program(entry: str, home: Home, host: str, **options: bool) -> str:
    config = {
        "home": home.root.as_posix(),
        "host": host,
        "build": resident_build(),
        "presence": PRESENCE_RULES,
        "oldestCavalry": OLDEST_CAVALRY,
        **options,
    }
    return f"(function (config) {{\n{_joined(entry)}\nmain(config);\n}})({json.dumps(config)});\n"
