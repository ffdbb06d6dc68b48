"""The files that a tool may read or write.

Call these in `for_host`, never in `__post_init__`: the retry of a completed write is answered
before `for_host` runs, and must not be refused because its file now exists.
"""

import os
import re
import sys
from pathlib import Path, PurePath, PureWindowsPath
from typing import Annotated

from msgspec import Meta

from motion_broker.base.errors import Refusal
from motion_broker.base.home import Home

FilePath = Annotated[str, Meta(min_length=1, max_length=240)]

_RESERVED_ON_WINDOWS = re.compile(
    r'^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\.|$)|[<>:"|?*\\]|[. ]$', re.I
)


def output_file(field: str, text: str, suffix: str, home: Home) -> str:
    """A place to write to, whether or not a file is there. With forward slashes, for the app."""
    path = _located(field, text, suffix)
    # On any system, since scenes and exports travel to Windows machines.
    _refuse_reserved(field, path.name)
    if any(_is_same(folder, home.root) for folder in Path(os.path.realpath(path)).parents):
        raise _invalid(field, f"is inside motion-broker's own folder, {home.root}. Choose another")
    if os.path.islink(path):
        raise _invalid(field, f"is a link, {path}. Name the file itself")
    if os.path.isdir(path):
        raise _invalid(field, f"is a folder, {path}. Name a file")
    return path.as_posix()


def new_file(field: str, text: str, suffix: str, home: Home, code: str = "INVALID_PARAMS") -> str:
    """As `output_file`, where nothing may be there yet. The writer must still create it singly."""
    path = output_file(field, text, suffix, home)
    if os.path.lexists(path):
        raise Refusal(code, f"`{field}` already exists: {path}. Choose a new file name.")
    return path


def existing_file(field: str, text: str, suffix: str, code: str = "INVALID_PARAMS") -> str:
    path = _located(field, text, suffix)
    if not os.path.isfile(path):
        raise Refusal(code, f"`{field}` names no file: {path}. Check the path.")
    return path.as_posix()


def check_spelling(field: str, path: PurePath, suffix: str) -> None:
    """The rules that need no disk."""
    if min(str(path)) < " ":
        raise _invalid(field, "has control characters. In JSON, write a backslash as two")
    if path.anchor.replace("\\", "/").startswith("//"):
        raise _invalid(field, "is a network or device path. Use a folder on a drive")
    if not path.is_absolute():
        raise _invalid(field, f"is not an absolute path on this machine: {path}. Give all of it")
    if ".." in path.parts:
        raise _invalid(field, "contains `..`. Give the path without it")
    if path.suffix.lower() != suffix:
        raise _invalid(field, f"must name a file that ends in {suffix}")
    if isinstance(path, PureWindowsPath):
        for part in path.parts[1:]:
            _refuse_reserved(field, part)


def _located(field: str, text: str, suffix: str) -> Path:
    # Explorer's "Copy as path" adds the quotes.
    path = Path(os.path.expanduser(text.strip().strip('"')))
    check_spelling(field, path, suffix)
    if sys.platform != "win32" and len(os.fsencode(path.name)) > 255:
        raise _invalid(field, "has a file name of over 255 bytes. Shorten it")
    if not os.path.isdir(path.parent):
        raise _invalid(field, f"is in a folder that does not exist, {path.parent}. Create it first")
    return path


def _refuse_reserved(field: str, name: str) -> None:
    if _RESERVED_ON_WINDOWS.search(name):
        raise _invalid(field, f"has a name that Windows reserves or forbids, {name}. Use another")


def _is_same(folder: Path, other: Path) -> bool:
    """By identity, since macOS and Windows ignore case."""
    try:
        return folder.samefile(other)
    except OSError:
        return False


def _invalid(field: str, problem: str) -> Refusal:
    return Refusal("INVALID_PARAMS", f"`{field}` {problem}.")
