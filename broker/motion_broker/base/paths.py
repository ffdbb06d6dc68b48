"""Paths as people and agents give them, for every app's tools and for the command line.

A path may be quoted, start with `~`, or be a `file://` URL. The checks here look at the disk and
change nothing: whoever writes a file makes its missing folders, so a refused call leaves none.

A tool checks its paths in `for_host`, never in `__post_init__`. That runs on the event loop, and
also for the retry of a completed write, which must not be refused because its file now exists.
"""

import os
import re
import sys
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path, PurePath, PureWindowsPath
from typing import Annotated
from urllib.parse import unquote

from msgspec import Meta

from motion_broker.base.errors import Refusal

PathText = Annotated[str, Meta(min_length=1, max_length=4000)]

_INVALID = "INVALID_PARAMS"
_NAME_BYTES = 255
# Not urlsplit, which would cut a name at a `#` or `?` that nobody has escaped.
_FILE_URL = re.compile(r"file:(?://(?P<host>[^/\\:]*)(?=/)|//)?(?P<path>/.*|[a-z]:.*)", re.I | re.S)
_OTHER_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.I)
_DRIVE = re.compile(r"/?([a-z]:(?:[/\\].*)?)", re.I | re.S)


@dataclass(frozen=True, kw_only=True)
class PathPolicy:
    """The error code for each kind of path that is refused. None lets that kind through.

    Each method takes the name of the argument or option, for its messages, and raises Refusal.
    """

    relative: str | None = _INVALID
    dot_dot: str | None = None
    network_share: str | None = None
    wrong_suffix: str = _INVALID
    longest: int | None = None
    """In characters."""

    # For files that are to be written:
    link: str | None = None
    unportable_name: str | None = None
    """One that Windows reserves or forbids. On Windows itself it is always refused."""
    folder_in_the_way: str = _INVALID
    file_in_the_way: str = _INVALID
    inside_home: str = _INVALID
    open_in_home: Collection[str] = ()
    """The folders of our home that hold the user's own files."""

    def folder(self, name: str, text: str) -> Path:
        """It need not exist."""
        path = self._locate(name, text)
        self._refuse_file_in_the_way(name, path)
        return path

    def file(self, name: str, text: str, *, if_folder: str = _INVALID) -> Path:
        """It need not exist."""
        path = self._locate(name, text)
        last_part = os.path.basename(_plain(name, text, type(path)))
        if last_part in ("", ".", "..") or os.path.isdir(path):
            raise Refusal(if_folder, f"`{name}` is a folder, {path}. Add the name of a file.")
        return path

    def input_file(self, name: str, text: str, suffix: str, *, if_absent: str = _INVALID) -> Path:
        path = self.file(name, text, if_folder=if_absent)
        self.require_suffix(name, path, [suffix])
        if not os.path.isfile(path):
            raise Refusal(if_absent, f"`{name}` names no {suffix} file: {path}. Check the path.")
        return path

    def output_file(self, name: str, text: str, home: Path | None = None) -> Path:
        """A place to write to, whether or not a file is there. `home` is motion-broker's."""
        path = self.file(name, text, if_folder=self.folder_in_the_way)
        self._refuse_file_in_the_way(name, path.parent)
        if self.unportable_name:
            _refuse_on_windows(name, path.name, self.unportable_name)
        if self.link and os.path.islink(path):
            raise Refusal(self.link, f"`{name}` is a link, {path}. Name the file itself.")
        if home is not None:
            self._refuse_inside_home(name, path, home)
        return path

    def require_suffix(self, name: str, path: PurePath, known: Collection[str]) -> str:
        """Gives the suffix in lower case."""
        if path.suffix.lower() not in known:
            raise Refusal(
                self.wrong_suffix,
                f"`{name}` must name a file that ends in {' or '.join(known)}, not {path.name}.",
                candidates=list(known),
            )
        return path.suffix.lower()

    def spell_out(self, name: str, text: str, system: type[PurePath]) -> PurePath:
        """The rules that need no disk, on the system that has this kind of path."""
        plain = _plain(name, text, system)
        if self.longest is not None and len(plain) > self.longest:
            message = f"`{name}` has over {self.longest} characters. Choose a shorter path."
            raise Refusal(_INVALID, message)
        path = system(os.path.expanduser(plain))
        if plain.startswith("~") and len(path.parts) > 1 and path.parts[0].startswith("~"):
            message = f"`{name}` starts with {path.parts[0]}, which is no user's folder. Use ~/."
            raise Refusal(_INVALID, message)
        anchor = path.anchor.replace("\\", "/")
        if self.network_share and anchor.startswith("//"):
            message = f"`{name}` is a network or device path. Use a folder on a drive."
            raise Refusal(self.network_share, message)
        if anchor.startswith("//./"):
            raise Refusal(_INVALID, f"`{name}` is a device path. Use a folder on a drive.")
        is_foreign = _DRIVE.fullmatch(plain) and not isinstance(path, PureWindowsPath)
        if is_foreign or (self.relative and not path.is_absolute()):
            raise Refusal(
                self.relative or _INVALID,
                f"`{name}` is not an absolute path on this machine: {path}. Give the full path, "
                "or start it with ~.",
            )
        if self.dot_dot and ".." in path.parts:
            raise Refusal(self.dot_dot, f"`{name}` contains `..`. Give the full path without it.")
        for part in path.parts[1:] if anchor else path.parts:
            if isinstance(path, PureWindowsPath):
                _refuse_on_windows(name, part, _INVALID)
            elif sys.platform == "linux" and len(os.fsencode(part)) > _NAME_BYTES:
                message = f"`{name}` has a name of over {_NAME_BYTES} bytes. Shorten it."
                raise Refusal(_INVALID, message)
        return path

    def _locate(self, name: str, text: str) -> Path:
        return Path(os.path.abspath(self.spell_out(name, text, Path)))

    def _refuse_file_in_the_way(self, name: str, folder: Path) -> None:
        nearest = next(filter(os.path.exists, (folder, *folder.parents)), None)
        if nearest is not None and not os.path.isdir(nearest):
            message = f"`{name}` needs {nearest} to be a folder, but it is a file. Choose another."
            raise Refusal(self.file_in_the_way, message)

    def _refuse_inside_home(self, name: str, path: Path, home: Path) -> None:
        real = Path(os.path.realpath(path))
        for folder in real.parents:
            if _is_same(folder, home) and real.parts[len(folder.parts)] not in self.open_in_home:
                message = f"`{name}` is inside motion-broker's own folder, {home}. Choose another."
                raise Refusal(self.inside_home, message)


COMMAND_LINE = PathPolicy(relative=None)
"""A shell has a working folder. A server has none that the agent knows."""


def _plain(name: str, text: str, system: type[PurePath]) -> str:
    """Without the quotes that Explorer, Finder and shells add, and no longer a URL."""
    text = text.strip().strip('"')
    if len(text) > 1 and text[0] == text[-1] == "'":
        text = text[1:-1]
    if url := _FILE_URL.fullmatch(text):
        text = _from_url(name, url["host"] or "localhost", url["path"], system)
    elif _OTHER_URL.match(text):
        raise Refusal(_INVALID, f"`{name}` is a URL that names no local file. Give a path.")
    if min(text, default=" ") < " ":
        message = f"`{name}` has control characters. In JSON, write a backslash as two."
        raise Refusal(_INVALID, message)
    return text


def _from_url(name: str, host: str, escaped: str, system: type[PurePath]) -> str:
    try:
        path = unquote(escaped, errors="strict")
    except UnicodeDecodeError:
        message = f"`{name}` is a URL whose escapes are not UTF-8. Give a plain path."
        raise Refusal(_INVALID, message) from None
    if host.lower() == "localhost":
        return on_drive[1] if (on_drive := _DRIVE.fullmatch(path)) else path
    if not isinstance(system(), PureWindowsPath):
        message = f"`{name}` is a URL on the machine {host}. Give the path at which it is mounted."
        raise Refusal(_INVALID, message)
    return f"//{host}{path}"


def _refuse_on_windows(name: str, part: str, code: str) -> None:
    from pathvalidate import is_valid_filename  # It would slow every start of the server.

    # Unlike the library, Windows takes a leading space, ignores those before a reserved name's
    # suffix, and counts characters, not bytes.
    seen = re.sub(r"[^\0-\xff]|^ ", "_", re.sub(r" +\.(?=.)", ".", part))
    consoles = ("CONIN$", "CONOUT$")
    if not is_valid_filename(
        seen, "windows", fs_encoding="latin-1", additional_reserved_names=consoles
    ):
        message = f"`{name}` has a name that Windows reserves or forbids, {part}. Use another."
        raise Refusal(code, message)


def _is_same(folder: Path, other: Path) -> bool:
    """By identity, since macOS and Windows ignore case."""
    try:
        return folder.samefile(other)
    except OSError:
        return False
