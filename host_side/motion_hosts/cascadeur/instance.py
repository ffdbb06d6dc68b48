"""This process's name among the Cascadeur hosts, held as a file lock that dies with it."""

import os
import re
import sys
import time
from contextlib import suppress
from pathlib import Path

if sys.platform == "win32":
    import msvcrt

    def _lock(fd: int) -> None:
        msvcrt.locking(fd, msvcrt.LK_NBLCK, 1)

else:
    import fcntl

    def _lock(fd: int) -> None:
        fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)


_MOST_INSTANCES = 32


class Instance:
    def __init__(self, home: Path) -> None:
        """Takes the configured name, or that name with a number if another process has it."""
        wanted = os.environ.get("CASCADEUR_MCP_INSTANCE", "").strip() or "c01"
        if not re.fullmatch(r"[a-z][a-z0-9_-]{0,31}", wanted):
            raise ValueError(f"CASCADEUR_MCP_INSTANCE is {wanted!r}; use a name such as c01")
        self._home = home
        self._held: list[int] = []
        for number in range(1, _MOST_INSTANCES + 1):
            self.name = f"cascadeur-{wanted}" if number == 1 else f"cascadeur-{wanted}-{number}"
            self._path = home / "locks" / f"{self.name}.lock"
            if self._try_lock():
                return
        raise OSError(f"cannot lock any file in {home / 'locks'}")

    def relock_if_deleted(self) -> None:
        """The old lock stays held too, as brokers may still be watching it."""
        with suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(self._held[-1]), self._path.stat()):
                return
        self._try_lock()

    def release(self) -> None:
        while self._held:
            os.close(self._held.pop())

    def _try_lock(self) -> bool:
        self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._path.parent.mkdir(mode=0o700, exist_ok=True)
        # A broker holds the lock for an instant when it checks for a holder.
        for _ in range(20):
            if (fd := lock_file(self._path)) is not None:
                self._held.append(fd)
                return True
            time.sleep(0.005)
        return False


def lock_file(path: Path) -> int | None:
    """A descriptor that holds the lock until it is closed, or None if someone else has it."""
    fd = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        _lock(fd)
    except OSError:
        os.close(fd)
        return None
    return fd
