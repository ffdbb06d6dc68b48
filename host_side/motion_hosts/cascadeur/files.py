"""Scene copies and exports. The app reports no failure, so the file is the only evidence."""

import hashlib
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .failures import Failure, Refusal
from .staleness.refreshing import refresh_for_file
from .tab import Tab

_SMALLEST_SCENE_BYTES = 1024


def sha256_of(path: str | Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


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
        raise _cannot_write(path, error) from error


def save_copy(tab: Tab, path: str) -> dict[str, Any]:
    """Cascadeur can only "save as", so the tab belongs to the new file afterwards."""
    previous = tab.view.get_path_name()
    make_folder_for(path)
    try:
        # The app overwrites without asking, so the name is reserved first.
        open(path, "xb").close()
    except FileExistsError:
        raise Refusal("INVALID_PARAMS", f"{path} already exists. Choose a new file name.") from None
    except OSError as error:
        raise _cannot_write(path, error) from error
    cause = "Cascadeur wrote no usable file"
    try:
        refreshed = refresh_for_file(tab)  # If that fails, the keys are still worth saving.
        tab.view.save(path)
        is_saved = os.path.getsize(path) >= _SMALLEST_SCENE_BYTES
    except (RuntimeError, OSError) as error:
        is_saved, cause = False, f"Saving failed ({error})"
    tab.path = tab.view.get_path_name()
    is_rebound = tab.path != previous
    if not is_saved:
        with suppress(OSError):
            os.unlink(path)
        rebound = " The scene is intact, but its tab now names that file." if is_rebound else ""
        raise Failure(
            "failed" if is_rebound else "rolled_back",
            "NATIVE_SAVE_FAILED",
            f"{cause} at {path}.{rebound} Try a local folder with a plain ASCII path.",
            previous_path=previous,
        )
    saved = {"saved": True, **describe_file(path), "scene_id": tab.scene_id}
    saved |= {"scene_name": tab.name, "previous_path": previous, "tab_rebound": is_rebound}
    if is_rebound:
        saved["note"] = (
            "The tab now belongs to this file, so the artist's next Save overwrites it, and not "
            "previous_path. The scene_id is unchanged."
        )
    return saved | refreshed


def require_replaceable(path: str, expected_sha256: str | None) -> None:
    _require_nameable(path)
    try:
        found = sha256_of(path) if os.path.lexists(path) else None
    except OSError as error:
        raise _cannot_write(path, error) from error
    if found == expected_sha256:
        return
    if found is None:
        problem = "does not exist. Leave `expected_sha256` out"
    elif expected_sha256 is None:
        problem = "already exists. Choose a new name, or pass its SHA-256 as `expected_sha256`"
    else:
        problem = "is not the file that `expected_sha256` names. Look at it, or choose a new name"
    raise Refusal("EXPORT_CONFLICT", f"{path} {problem}.")


@contextmanager
def staging_file(path: str) -> Iterator[Path]:
    """A place beside `path` under the same name, because an FBX take is named after its file."""
    folder = Path(path).with_name(f".mb-{uuid.uuid4().hex[:8]}")
    try:
        folder.mkdir(parents=True)
    except OSError as error:
        raise _cannot_write(path, error) from error
    try:
        yield folder / Path(path).name
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def publish(staged: Path, path: str, expected_sha256: str | None) -> None:
    """Looks at the target again, as an export can take minutes."""
    require_replaceable(path, expected_sha256)
    is_reserved = False
    try:
        if expected_sha256 is None:
            open(path, "xb").close()
            is_reserved = True
        os.replace(staged, path)
    except OSError as error:
        if is_reserved:
            with suppress(OSError):
                os.unlink(path)
        raise _cannot_write(path, error) from error


def _cannot_write(path: str, error: OSError) -> Refusal:
    code = "PERMISSION_DENIED" if isinstance(error, PermissionError) else "FILESYSTEM_ERROR"
    return Refusal(code, f"Cannot write {path}: {error.strerror}. Choose another place.")
