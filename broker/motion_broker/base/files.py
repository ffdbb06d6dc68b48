"""Small file operations for folders that another process changes at the same time."""

import os
import sys
import time
from contextlib import suppress

_WRITE_ANEW = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)
_RETRY_PAUSES_S = (0.001, 0.004, 0.015)


class Draft:
    """A file under a name that readers ignore, until it is published whole or discarded."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._name = f"{path}.{os.getpid()}.tmp"
        self._fd = os.open(self._name, _WRITE_ANEW, 0o600)

    def publish(self, content: bytes) -> None:
        """If this raises, the file did not appear."""
        try:
            try:
                while content:
                    content = content[os.write(self._fd, content) :]
            finally:
                os.close(self._fd)
            os.replace(self._name, self._path)
        except OSError:
            remove(self._name)
            raise

    def discard(self) -> None:
        os.close(self._fd)
        remove(self._name)


def publish(path: str, content: bytes = b"") -> None:
    """Make a file appear whole. If this raises, it did not appear."""
    # On Windows a virus scanner holds a new file for a moment.
    for pause in _RETRY_PAUSES_S:
        with suppress(PermissionError):
            return Draft(path).publish(content)
        time.sleep(pause)
    return Draft(path).publish(content)


def read(path: str) -> bytes | None:
    """The content, or None if it cannot be had just now."""
    try:
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except OSError:
        return None


def exists(path: str) -> bool:
    """Unlike os.path.exists, raises when it cannot tell."""
    try:
        os.stat(path)
    except FileNotFoundError:
        return False
    return True


def remove(path: str) -> bool:
    """Whether the file is gone now."""
    try:
        os.unlink(path)
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    # On Windows a deleted name can stay until a virus scanner lets go of the file.
    return sys.platform != "win32" or not os.path.lexists(path)


def names_in(folder: str) -> list[str]:
    """A deleted folder is an empty one; any other failure raises."""
    try:
        return os.listdir(folder)
    except FileNotFoundError:
        return []


def modified_at(path: str) -> float | None:
    """The Unix time of the last change, or None if it cannot be had just now."""
    try:
        return os.stat(path).st_mtime
    except OSError:
        return None


def create_new(path: str) -> None:
    """Make an empty file. Of several processes that try, all but one get FileExistsError."""
    os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
