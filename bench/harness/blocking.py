"""Catches what would hold up a broker's event loop.

The loop may touch the home folder, which is local and where each step takes microseconds. Any other
file, a sleep, a name lookup, a child process or a late import belongs in a worker thread.
"""

import os
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, wraps
from pathlib import Path
from typing import Any

_FILE_EVENTS = {
    "open",
    *(f"os.{name}" for name in ("stat", "lstat", "access", "listdir", "scandir", "utime")),
    *(f"os.{name}" for name in ("mkdir", "rmdir", "remove", "rename", "chmod", "link")),
    "sqlite3.connect",
}
_WAITING_EVENTS = {"socket.getaddrinfo", "socket.gethostbyname", "subprocess.Popen", "os.fsync"}
_READ_CODE = ("importlib", "inspect", "linecache", "zipimport", "_pytest.assertion")

_watched = threading.local()


@contextmanager
def catching_blocking_calls(home: Path, found: list[str]) -> Iterator[None]:
    """Adds each blocking call that this thread makes in the block to `found`, with its stack."""
    _listen()
    _watched.loop = (home, found)
    try:
        yield
    finally:
        _watched.loop = None


@cache
def _listen() -> None:
    sys.addaudithook(_judge)
    # These raise no audit event of their own.
    for module, name in (
        (os, "stat"),
        (os, "lstat"),
        (os, "access"),
        (os, "fsync"),
        (time, "sleep"),
    ):
        setattr(module, name, _reporting(f"{module.__name__}.{name}", getattr(module, name)))


def _reporting(event: str, function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def report(*arguments: Any, **keywords: Any) -> Any:
        _judge(event, arguments)
        return function(*arguments, **keywords)

    for ability in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        if function in ability:
            ability.add(report)
    return report


def _judge(event: str, arguments: tuple[Any, ...]) -> None:
    if (loop := getattr(_watched, "loop", None)) is None:
        return
    home, found = loop
    _watched.loop = None  # Looking at the stack raises events too.
    try:
        if _blocks(event, arguments, home):
            found.append(f"{event}{arguments[:1]}\n{''.join(traceback.format_stack(limit=12))}")
    finally:
        _watched.loop = loop


def _blocks(event: str, arguments: tuple[Any, ...], home: Path) -> bool:
    if event == "time.sleep":
        return bool(arguments[0] > 0)
    if event == "import":
        return next(_callers()).startswith("motion_")
    if event in _FILE_EVENTS and not isinstance(arguments[0], int):
        path = Path(os.fsdecode(arguments[0]))
        is_home = path.is_relative_to(home)
        return not is_home and not any(name.startswith(_READ_CODE) for name in _callers())
    return event in _WAITING_EVENTS


def _callers() -> Iterator[str]:
    """The modules on the stack, innermost first."""
    names = (
        frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(sys._getframe())
    )
    return (name for name in names if name != __name__)
