"""Where the apps and the MCP clients keep a user's files on this system."""

import os
import sys
from pathlib import Path

import platformdirs


def config_folder() -> Path:
    return _as_others_see_it(platformdirs.user_config_path(roaming=True), "APPDATA")


def data_folder() -> Path:
    return _as_others_see_it(platformdirs.user_data_path(), "LOCALAPPDATA")


def _as_others_see_it(usual: Path, windows_variable: str) -> Path:
    """The library obeys the XDG variables on macOS, where these programs do not. On Windows it
    ignores the variables by which a user redirects them."""
    if sys.platform == "darwin":
        usual = Path.home() / "Library" / "Application Support"
    elif sys.platform == "win32":
        usual = Path(os.environ.get(windows_variable) or usual)
    return usual
