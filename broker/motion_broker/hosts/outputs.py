"""The last step of a write that makes files, for every app. docs/mailbox.md defines its messages.

A render or export is *staged*: the app writes into a folder beside the target, and a broker checks
the files and renames them into place. A scene must be saved at its own path, so the host first
copies the old file, and a broker puts that back if the host could not.

All of it waits for the user's disk. Several brokers may be at it at once, and any may die half-way.
"""

import itertools
import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from motion_broker.base import files
from motion_broker.base.errors import Failure
from motion_broker.base.formats import content_digest, is_whole, lacks_alpha
from motion_broker.base.messages import Answer, ErrorInfo, State

_RENAME_PATIENCE_S = 1.0
"""Windows denies a rename while a scanner has either file."""
_LONGEST_SAVE_S = 120
_CLOCK_SKEW_S = 60
_TWINS_SHOWN = 6


class Staged(Struct):
    folder: str
    moves: list[tuple[str, str]]
    replace: bool
    code: str
    """Of the failure, should a file not be whole."""
    also: str = ""
    """What else the write has changed, which a failure must then tell."""
    versions: int = 1
    """Into how many runs of equal length `moves` divides. They are meant to differ."""
    needs_alpha: bool = False
    recipe: dict[str, Any] | None = None
    """For files that the host cannot make, and its link makes from what is in `folder`."""


Maker = Callable[[Staged, dict[str, Any]], None]


class Note(Struct):
    """What a host was in the middle of."""

    scratch: str | None = None
    saving: str | None = None
    backup: str | None = None
    progress: str | None = None


def progress_in(note: str) -> str | None:
    with suppress(OSError, ValueError):
        return msgspec.json.decode(files.read(note) or b"", type=Note).progress
    return None


def is_unfinished(answer: Answer, note: str) -> bool:
    if answer.state is State.COMPLETED:
        return "staged" in answer.result
    return os.path.exists(note)


def finish(answer: Answer, note: str, verified_mark: str, make: Maker) -> Answer:
    """The write's true outcome."""
    if answer.error is not None:
        message = f"{answer.error.message} {_clean_up(note)}".rstrip()
        error = msgspec.structs.replace(answer.error, message=message)
        return msgspec.structs.replace(answer, error=error)
    result = dict(answer.result)
    staged = msgspec.convert(result.pop("staged"), Staged)
    try:
        if staged.recipe is not None and not os.path.exists(verified_mark):
            _make(make, staged, staged.recipe, verified_mark)
        _publish(staged, verified_mark)
        if staged.recipe is not None:
            result |= _measure([target for _, target in staged.moves])
    except Failure as failure:
        error = ErrorInfo(failure.code, failure.message, failure.details)
        return msgspec.structs.replace(answer, state=State(failure.state), result={}, error=error)
    with suppress(OSError):
        _note_twins(staged, result)
    return msgspec.structs.replace(answer, result=result)


def _make(make: Maker, staged: Staged, recipe: dict[str, Any], verified_mark: str) -> None:
    try:
        make(staged, recipe)
    except Exception as error:  # Any other way out would end the broker.
        if not os.path.exists(verified_mark):  # Or else another broker has finished first.
            shutil.rmtree(staged.folder, ignore_errors=True)
            message = f"Cannot make {staged.moves[0][1]}: {error}. No file was replaced."
            raise Failure(State.ROLLED_BACK, staged.code, message) from error


def _measure(paths: list[str]) -> dict[str, int]:
    """What a retry knows its own output by."""
    try:
        found = list(map(os.stat, paths))
    except OSError:
        return {}
    newest = max(each.st_mtime_ns for each in found)
    return {"bytes": sum(each.st_size for each in found), "written_ms": newest // 10**6}


def _note_twins(staged: Staged, result: dict[str, Any]) -> None:
    if staged.versions < 2:
        return
    targets, each = [target for _, target in staged.moves], len(staged.moves) // staged.versions
    alike: dict[tuple[bytes, ...], list[str]] = {}
    for start in range(0, len(targets), each):
        digests = tuple(map(content_digest, targets[start : start + each]))
        alike.setdefault(digests, []).append(targets[start])
    if twins := [paths for paths in alike.values() if len(paths) > 1]:
        result["identical"] = [paths[:_TWINS_SHOWN] for paths in twins[:_TWINS_SHOWN]]
        warning = (
            f"{sum(map(len, twins))} versions are identical to another. Check that their rows "
            "differ, and that the bound layers show on these frames."
        )
        result["warning"] = f"{warning} {result.get('warning', '')}".rstrip()


def _publish(staged: Staged, verified_mark: str) -> None:
    try:
        _verify(staged, verified_mark)
        for source, target in staged.moves:
            _require_replaceable(source, target, staged.replace)
        for folder in {os.path.dirname(target) for _, target in staged.moves}:
            os.makedirs(folder, exist_ok=True)
        for source, target in staged.moves:
            _move(source, target)
    except OSError as error:
        left, count = sum(os.path.exists(source) for source, _ in staged.moves), len(staged.moves)
        message = (
            f"The app has finished, but its output could not be put in place: {error}. "
            f"{count - left} of {count} files were moved. The rest are in {staged.folder}, and "
            f"their targets are untouched. Move them yourself, or delete that folder. {staged.also}"
        )
        code = "FILE_CHANGED" if isinstance(error, FileExistsError) else "FILESYSTEM_ERROR"
        raise Failure(State.FAILED, code, message.rstrip(), leftover=staged.folder) from error
    shutil.rmtree(staged.folder, ignore_errors=True)


def _verify(staged: Staged, verified_mark: str) -> None:
    fault = next(filter(None, (_fault_in(staged, *move) for move in staged.moves)), None)
    if fault is None:
        # So that the next broker takes a file that is gone for one that was moved.
        with suppress(OSError):
            files.mark(verified_mark)
    elif not os.path.exists(verified_mark):
        shutil.rmtree(staged.folder, ignore_errors=True)
        state = State.FAILED if staged.also else State.ROLLED_BACK
        raise Failure(state, staged.code, f"{fault} {staged.also}".rstrip())


def _fault_in(staged: Staged, source: str, target: str) -> str | None:
    discarded = "so its output was discarded and no file was replaced."
    if is_whole(source) is False:
        cause = "The disk is full, or the app was interrupted; its log may say which."
        return f"The app wrote only part of {target}, {discarded} {cause}"
    with suppress(FileNotFoundError):  # Another broker has moved it.
        if staged.needs_alpha and lacks_alpha(source):
            advice = "Use .mov, or set alpha to false."
            return f"The app wrote {target} without alpha, {discarded} {advice}"
    return None


def _require_replaceable(source: str, target: str, replace: bool) -> None:
    """The host looked before it began, but that may be hours ago."""
    found, made = files.modified_at(target), files.modified_at(source)
    if found is None or made is None:
        return
    if not replace or made < found < time.time() + _CLOCK_SKEW_S:
        raise FileExistsError(f"someone else wrote {target} in the meantime")


def _move(source: str, target: str) -> None:
    until = time.monotonic() + _RENAME_PATIENCE_S
    while True:
        try:
            return os.replace(source, target)
        except FileNotFoundError:
            if not os.path.exists(target):  # Or else another broker has moved it.
                raise
            return None
        except PermissionError:
            if time.monotonic() > until:
                raise
            time.sleep(0.02)


def _clean_up(note_path: str) -> str:
    """Says what an interrupted write has left on disk."""
    try:
        note = msgspec.json.decode(files.read(note_path) or b"", type=Note)
        began = os.stat(note_path).st_mtime
        os.unlink(note_path)  # Of several brokers, one gets past this.
    except (OSError, ValueError):
        return ""
    if note.saving is not None:
        try:
            return _undo_save(note.saving, note.backup, began)
        except OSError as error:
            return f"{note.saving} may be half-written ({error}).{_naming(note.backup)}"
    if note.scratch is not None and os.path.exists(note.scratch):
        # Not removed: an app that only seems dead may still be writing there.
        return f"No file was replaced. Unfinished output is in {note.scratch}; delete it when done."
    return ""


def _undo_save(path: str, backup: str | None, began: float) -> str:
    whole = is_whole(path)
    if whole:
        return f"{path} is whole.{_naming(backup)}"
    if backup is not None and not os.path.exists(backup):
        return f"{path} may be half-written."
    kept = ""
    if whole is None:
        if abs(os.stat(path).st_mtime - began) > _LONGEST_SAVE_S:
            return f"{path} may have been saved since, and was left alone.{_naming(backup)}"
        aside = _free_name(Path(path), "unfinished")
        os.rename(path, aside)
        kept = f" What the app had written is in {aside}, and may not open."
    if backup is None:
        files.remove(path)
        return f"There is no file at {path}.{kept}"
    _move(backup, os.path.realpath(path))
    return f"{path} is as it was before the save.{kept}"


def _naming(backup: str | None) -> str:
    return f" The version from before is in {backup}." if backup and os.path.exists(backup) else ""


def _free_name(path: Path, label: str) -> Path:
    names = (path.with_stem(f"{path.stem}.{label}-{number}") for number in itertools.count(1))
    return next(name for name in names if not name.exists())
