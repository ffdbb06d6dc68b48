"""Places to write in, and what a broker needs to finish a write. See docs/mailbox.md."""

import errno
import json
import os
import shutil
import sys
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .checksums import sha256_of
from .failures import Refusal


def describe_file(path: str) -> dict[str, Any]:
    return {"path": path, "bytes": os.path.getsize(path), "sha256": sha256_of(path)}


def _require_nameable(path: str) -> None:
    """On Linux the app's Python is reported to take only ASCII file names."""
    try:
        os.fsencode(path)
    except UnicodeEncodeError:
        message = f"This Cascadeur's Python cannot name {path}. Use a path of ASCII characters."
        raise Refusal("FILESYSTEM_ERROR", message) from None


def make_folder_for(path: str) -> None:
    _require_nameable(path)
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
    except OSError as error:
        raise cannot_write(path, error) from error


def require_replaceable(path: str, expected_sha256: str | None) -> None:
    _require_nameable(path)
    try:
        found = sha256_of(path) if os.path.lexists(path) else None
    except OSError as error:
        raise cannot_write(path, error) from error
    if found == expected_sha256:
        return
    if found is None:
        problem = "does not exist. Leave `expected_sha256` out"
    elif expected_sha256 is None:
        problem = "already exists. Choose a new name, or pass its SHA-256 as `expected_sha256`"
    else:
        problem = "is not the file that `expected_sha256` names. Look at it, or choose a new name"
    raise Refusal("EXPORT_CONFLICT", f"{path} {problem}.")


def refuse_to_replace(paths: list[str], overwrite: bool) -> None:
    for path in paths:
        _require_nameable(path)
        if os.path.isdir(path) or os.path.islink(path):
            raise Refusal("FILE_EXISTS", f"{path} is a folder or a link. Choose another path.")
        if not overwrite and os.path.exists(path):
            raise Refusal("FILE_EXISTS", f"{path} exists. Choose another path, or set overwrite.")


def write_whole(path: str, content: bytes) -> None:
    """For what the host writes itself. A file that is there stays until the new one is whole."""
    make_folder_for(path)
    own = Path(path).with_name(f"motion-broker-writing-{uuid.uuid4().hex[:8]}")
    try:
        with open(own, "xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        os.replace(own, path)
    except OSError as error:
        with suppress(OSError):
            os.unlink(own)
        raise cannot_write(path, error) from error


def write_note(note: str, **doing: str | None) -> None:
    """Tells a broker what to clean up after a crash. With a full home folder, work goes on."""
    with suppress(OSError):
        Path(note).write_text(json.dumps(doing), encoding="utf-8")


def drop_note(note: str) -> None:
    with suppress(OSError):
        os.unlink(note)


@contextmanager
def staging_file(path: str, note: str) -> Iterator[Path]:
    """A place beside `path` under the same name, because an FBX take is named after its file.

    Unless the block fails, the file stays there for a broker to check and move.
    """
    folder = Path(path).with_name(f"motion-broker-exporting-{uuid.uuid4().hex[:8]}")
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        raise cannot_write(path, error) from error
    write_note(note, scratch=folder.as_posix())
    try:
        yield folder / Path(path).name
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        drop_note(note)
        raise


def had_room(path: str) -> bool:
    """False if this file has taken all the space left, or is as large as a file there can be."""
    try:
        with tempfile.TemporaryFile(dir=os.path.dirname(path), buffering=0) as probe:
            probe.write(b"\0")
            if sys.platform != "win32":  # There it would fill all that space.
                try:
                    probe.truncate(os.path.getsize(path) + 1)
                except OSError as error:
                    return error.errno != errno.EFBIG
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


def cannot_write(path: str, error: OSError) -> Refusal:
    code = "PERMISSION_DENIED" if isinstance(error, PermissionError) else "FILESYSTEM_ERROR"
    return Refusal(code, f"Cannot write {path}: {error.strerror}. Choose another place.")
