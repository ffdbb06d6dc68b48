"""The files that Cascadeur's tools read and write. The app takes paths with forward slashes."""

import os

from motion_broker.base.errors import Refusal
from motion_broker.base.home import Home
from motion_broker.base.paths import PathPolicy

_INVALID = "INVALID_PARAMS"

# What cascadeur-mcp refused stays refused, under its code.
PATHS = PathPolicy(
    dot_dot=_INVALID, network_share=_INVALID, link=_INVALID, unportable_name=_INVALID, longest=240
)


def existing_file(name: str, text: str, suffix: str, code: str = _INVALID) -> str:
    return PATHS.input_file(name, text, suffix, if_absent=code).as_posix()


def output_file(name: str, text: str, suffix: str, home: Home) -> str:
    path = PATHS.output_file(name, text, home.root)
    PATHS.require_suffix(name, path, [suffix])
    return path.as_posix()


def new_file(name: str, text: str, suffix: str, home: Home, code: str = _INVALID) -> str:
    """The host checks again, as it creates the file."""
    path = output_file(name, text, suffix, home)
    if os.path.lexists(path):
        raise Refusal(code, f"`{name}` already exists: {path}. Choose a new file name.")
    return path
