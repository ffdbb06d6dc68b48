"""Small file operations for folders that another process changes at the same time."""

import os
import sys
import threading

_CREATE = os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0)


def publish(path: str, content: bytes = b"") -> None:
    """Make a file appear whole. If this raises, it did not appear.

    On Windows it raises PermissionError while a virus scanner holds the new file; try again later.
    """
    temporary = f"{path}.{threading.get_native_id()}.tmp"
    fd = os.open(temporary, _CREATE | os.O_TRUNC, 0o600)
    try:
        try:
            while content:
                content = content[os.write(fd, content) :]
        finally:
            os.close(fd)
        os.replace(temporary, path)
    except OSError:
        remove(temporary)
        raise


def mark(path: str, *, only_first: bool = False) -> None:
    """Create an empty file, which needs no rename to be whole.

    With `only_first`, of several processes that try, all but one get FileExistsError.
    """
    os.close(os.open(path, _CREATE | (os.O_EXCL if only_first else 0), 0o600))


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
