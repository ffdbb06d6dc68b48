"""Changes to files, worked out in full before any is made, so that a preview is the real thing."""

import glob
import hashlib
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import Any

from motion_broker.base.errors import Failure, Refusal
from motion_broker.base.home import Home


@dataclass(frozen=True)
class Change:
    """None stands for no file."""

    path: Path
    before: bytes | None
    after: bytes | None
    backup_of: Path | None = None
    in_place: bool = False
    """Write into the file that is there, and not beside it and then over it."""
    in_home: Home | None = None
    """The home folder that the file goes into, which must be private first."""

    @property
    def action(self) -> str:
        if self.after is None:
            return "remove"
        return "backup" if self.backup_of else "create" if self.before is None else "update"


@dataclass
class Plan:
    path: Path
    """The file that matters most."""
    changes: list[Change]
    next_step: str
    """What is left for the user to do once the changes are made."""
    _: KW_ONLY
    removes: bool = False
    folders_to_remove: list[Path] = field(default_factory=list)
    """Afterwards, and only if they are empty."""
    fields: dict[str, Any] = field(default_factory=dict)
    """These join the report."""
    prepare: Callable[[], None] = lambda: None
    """Runs before the first change, and never for a preview."""

    def fingerprint(self) -> str:
        """A digest of which files change, how, and what they hold now."""
        touched = [(each.action, each.path, each.before) for each in self.changes]
        return hashlib.sha256(repr(touched).encode()).hexdigest()[:12]

    def carry_out(self, *, apply: bool) -> dict[str, Any]:
        """Make all changes or none, or only preview them, and give the report."""
        if not self.changes:
            status = "NOT_INSTALLED" if self.removes else "ALREADY_INSTALLED"
        elif apply:
            self._apply()
            status = "REMOVED" if self.removes else "INSTALLED"
        else:
            status = "WOULD_REMOVE" if self.removes else "WOULD_INSTALL"
        return {
            "ok": True,
            "status": status,
            "applied": apply and bool(self.changes),
            "path": str(self.path),
            **self.fields,
            "changes": [{"action": each.action, "path": str(each.path)} for each in self.changes],
            **({} if status == "NOT_INSTALLED" else {"next_step": self.next_step}),
        }

    def _apply(self) -> None:
        self.prepare()
        for home in {change.in_home for change in self.changes if change.in_home}:
            home.prepare()
        begun: list[Change] = []
        new_folders = [folder for each in self.changes for folder in missing_folders(each.path)]
        try:
            with file_errors():
                for change in self.changes:
                    if read(change.path) != change.before:
                        message = f"Another program has just changed {change.path}. Try again."
                        raise Refusal("FILE_CHANGED", message)
                    begun.append(change)
                    _make(change)
        except BaseException as error:
            left = [str(change.path) for change in _take_back(begun)]
            _remove_empty(new_folders)
            if not begun or not isinstance(error, Refusal):
                raise
            if not left:
                raise Failure("rolled_back", error.code, error.message) from error
            message = f"{error.message} It stopped half-way: {len(left)} changes stay, the last to "
            raise Failure("failed", error.code, f"{message}{left[-1]}.", changed=left) from error
        _remove_empty(self.folders_to_remove)


@contextmanager
def file_errors() -> Iterator[None]:
    try:
        yield
    except PermissionError as error:
        raise Refusal(
            "PERMISSION_DENIED",
            f"No permission for {error.filename}. Close the program that has it open, or get "
            "write access to its folder, then try again.",
        ) from error
    except OSError as error:
        raise Refusal(
            "FILESYSTEM_ERROR", f"{error}. Check that path and the free space, then try again."
        ) from error


def read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def missing_folders(path: Path) -> list[Path]:
    return [folder for folder in path.parents if not folder.exists()]


def _take_back(begun: list[Change]) -> list[Change]:
    """Gives those that stay. It stops at the first of them, so that its backup stays too."""
    left = list(begun)
    with suppress(OSError):
        while left:
            change = left[-1]
            if (now := read(change.path)) != change.before:
                _make(replace(change, before=now, after=change.before))
            left.pop()
    return left


def _make(change: Change) -> None:
    path = change.path.resolve()  # A linked config stays a link.
    _forget_bytecode(path)
    model = change.backup_of or path
    mode = stat.S_IMODE(model.stat().st_mode) if model.exists() else None
    with ExitStack() as stack:
        if mode is not None and change.before is not None and not mode & stat.S_IWUSR:
            path.chmod(mode | stat.S_IWUSR)
            if change.after is not None:
                stack.callback(path.chmod, mode)
        if change.after is None:
            path.unlink()
        elif change.in_place and change.before is not None:
            _overwrite(path, change.before, change.after)
        else:
            _replace(path, change.after, mode)


def _overwrite(path: Path, before: bytes, after: bytes) -> None:
    def write(content: bytes) -> None:
        with path.open("r+b") as file:
            file.write(content)
            file.truncate()

    try:
        write(after)
    except OSError:
        write(before)  # It fits in the space that the file already has.
        raise


def _replace(path: Path, content: bytes, mode: int | None) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    try:
        # A config may hold secrets, so its copies are never more readable than it is.
        draft.touch(0o666 if mode is None else mode | stat.S_IWUSR)
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    if mode is not None:
        path.chmod(mode)


def _forget_bytecode(path: Path) -> None:
    if path.suffix == ".py":
        cache = path.with_name("__pycache__")
        for compiled in cache.glob(f"{glob.escape(path.stem)}.*.pyc"):
            compiled.unlink()
            _remove_empty([cache])


def _remove_empty(folders: list[Path]) -> None:
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            folder.rmdir()
