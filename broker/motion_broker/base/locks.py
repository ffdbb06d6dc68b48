"""Whether a process lives, told by a file lock that the system drops when it dies.

A lock outlasts a freeze, cannot go stale, and is not fooled by a reused process id.
"""

import os
import sys
from pathlib import Path

if sys.platform == "win32":
    import msvcrt

    import pywintypes
    import win32file

    _AT_ONCE, _EXCLUSIVE = 1, 2

    def _lock(fd: int, *, shared: bool) -> None:
        # msvcrt.locking has no shared mode, so one probe would take another for the holder.
        flags = _AT_ONCE if shared else _AT_ONCE | _EXCLUSIVE
        try:
            win32file.LockFileEx(msvcrt.get_osfhandle(fd), flags, 1, 0, pywintypes.OVERLAPPED())
        except pywintypes.error as error:
            raise OSError(None, error.strerror, None, error.winerror) from error

    def _unlock(fd: int) -> None:
        win32file.UnlockFileEx(msvcrt.get_osfhandle(fd), 1, 0, pywintypes.OVERLAPPED())

else:
    import fcntl

    def _lock(fd: int, *, shared: bool) -> None:
        fcntl.flock(fd, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)

    def _unlock(fd: int) -> None:
        fcntl.flock(fd, fcntl.LOCK_UN)


def hold(path: Path) -> int:
    """Lock a file until the returned descriptor is closed."""
    fd = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        _lock(fd, shared=False)
    except OSError:
        os.close(fd)
        raise
    return fd


class LockProbe:
    """Watches one lock. It keeps the file open, so it still sees a holder after a delete."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._fd: int | None = None

    def is_held(self) -> bool:
        if self._fd is not None and self._is_taken(self._fd):
            return True
        self.close()
        try:
            self._fd = os.open(self._path, os.O_RDWR)
        except FileNotFoundError:
            return False
        except OSError:
            return True  # Calling a live process dead is the costly mistake.
        return self._is_taken(self._fd)

    def close(self) -> None:
        if self._fd is not None:
            os.close(self._fd)
            self._fd = None

    @staticmethod
    def _is_taken(fd: int) -> bool:
        try:
            _lock(fd, shared=True)
        except OSError:
            return True
        _unlock(fd)
        return False


def is_held(path: Path) -> bool:
    probe = LockProbe(path)
    try:
        return probe.is_held()
    finally:
        probe.close()
