"""Where programs keep a user's files on this system."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path


def config_folder(environ: Mapping[str, str]) -> Path:
    return _folder(environ, ("APPDATA", "AppData/Roaming"), ("XDG_CONFIG_HOME", ".config"))


def data_folder(environ: Mapping[str, str]) -> Path:
    return _folder(environ, ("LOCALAPPDATA", "AppData/Local"), ("XDG_DATA_HOME", ".local/share"))


def _folder(environ: Mapping[str, str], windows: tuple[str, str], linux: tuple[str, str]) -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Application Support"
    variable, usual = windows if sys.platform == "win32" else linux
    return Path(environ.get(variable) or Path.home() / usual)


def typed_path(text: str) -> Path:
    """Windows shells leave `~` as it is, and so do all shells after `--option=`."""
    return Path(os.path.expanduser(text)).absolute()
