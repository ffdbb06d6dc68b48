"""A disk that fills up, or an app that crashes half-way through a file. Both simulators use it."""

import errno
import os
from collections.abc import Callable
from pathlib import Path

_folder: Path | None = None
_capacity: int | None = None
_crash_in = ""
_crash: Callable[[], object] = os.abort


def limit(folder: str | None, free: int | None, crash_in: str, crash: Callable[[], object]) -> None:
    """Under `folder`, leave `free` bytes, or crash in a file whose name matches `crash_in`."""
    global _folder, _capacity, _crash_in, _crash
    _folder, _crash_in, _crash = Path(folder) if folder else None, crash_in, crash
    _capacity = None if _folder is None or free is None else _used(_folder) + free


def wrote(path: str) -> None:
    """Cut a file that the app has just written down to what it would have managed."""
    file = Path(path)
    if _folder is None or not file.is_relative_to(_folder):
        return
    size = file.stat().st_size
    if _crash_in and file.match(_crash_in):
        os.truncate(file, size // 2)
        _crash()
    if _capacity is not None and (excess := _used(_folder) - _capacity) > 0:
        os.truncate(file, max(size - excess, 0))
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), path)


def _used(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
