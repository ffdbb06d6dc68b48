"""Saving a tab. The app writes straight over the file, and binds the tab to wherever it saved.

So the old file is copied first, and put back if the save fails. The format is unknown, which leaves
the app's log, the file's size and the space left to tell whether the new one is whole.
"""

import itertools
import os
import shutil
from contextlib import suppress
from pathlib import Path

from .app_log import listening
from .checksums import sha256_if_readable
from .context import TabContext
from .failures import Failure, Refusal
from .files import cannot_write, describe_file, drop_note, had_room, make_folder_for, write_note
from .replies import Result
from .staleness.refreshing import refresh_for_file
from .tab import Tab

_SMALLEST_SCENE_BYTES = 1024


def save_copy(context: TabContext, path: str, note: str, *, is_rerun: bool) -> Result:
    """Only a call that runs again may replace a file, and only its own earlier copy."""
    make_folder_for(path)
    if os.path.lexists(path) and not is_rerun:
        raise Refusal("INVALID_PARAMS", f"{path} already exists. Choose a new file name.")
    return save_over(context, path, note, overwrite=False)


def save_over(context: TabContext, path: str, note: str, *, overwrite: bool) -> Result:
    make_folder_for(path)
    if not os.path.exists(path):
        return _save(context.tab, path, note, None)
    why_keep = _reason_to_keep(context, path, overwrite=overwrite)
    backup = _copy_aside(path, note)
    saved = _save(context.tab, path, note, backup)
    if why_keep is None:
        with suppress(OSError):
            os.unlink(backup)
    if not os.path.exists(backup):
        return saved
    told = f"{why_keep or 'A spare copy could not be removed'}. The earlier version is at {backup}."
    return saved | {"kept_copy": backup, "note": f"{told} {saved.get('note', '')}".strip()}


def _reason_to_keep(context: TabContext, path: str, *, overwrite: bool) -> str | None:
    """Why the file that is there should outlive the save, if it should. It may refuse instead."""
    known = context.tab.checksum_known_for(path)
    if known is None and not context.tab.shows(path):
        if overwrite:
            return None
        raise Refusal("FILE_EXISTS", f"{path} exists. Choose another path, or set overwrite.")
    if known is not None and known == sha256_if_readable(path):
        return None
    if context.tab.shows(path) and (known is None or not context.tabs.hears_saves):
        return "The file has changed on disk, by the artist's Save or someone else's"
    if overwrite:
        return "Someone else had changed the file"
    raise Refusal(
        "FILE_CHANGED",
        f"Someone else has changed {path} since this tab opened or saved it. Save to another path "
        "or, if the user agrees, set overwrite, which keeps a copy of their version.",
    )


def _copy_aside(path: str, note: str) -> str:
    file = Path(path)
    names = (file.with_stem(f"{file.stem}.previous-{number}") for number in itertools.count(1))
    backup = next(name for name in names if not os.path.lexists(name)).as_posix()
    write_note(note, scratch=backup)
    try:
        open(path, "r+b").close()  # Refuses a read-only file.
        shutil.copyfile(path, backup)
        with open(backup, "r+b") as copy:
            os.fsync(copy.fileno())
    except OSError as error:
        with suppress(OSError):
            os.unlink(backup)
        drop_note(note)
        raise Refusal(
            "NATIVE_SAVE_FAILED",
            f"{path} is untouched, as it cannot be replaced safely: {error.strerror}. Fix that, "
            "or save to another path.",
        ) from error
    with suppress(OSError):  # Some disks have no modes.
        shutil.copymode(path, backup)
    return backup


def _save(tab: Tab, path: str, note: str, backup: str | None) -> Result:
    previous = tab.view.get_path_name()
    # The refresh is an Undo step, so it waits until the file is known to be writable, as a backup
    # shows. If it fails, the keys are still worth saving.
    refreshed = refresh_for_file(tab) if backup else None
    try:
        # A new name is reserved, and an old file emptied, so that only a fresh one has a size.
        if backup:
            write_note(note, saving=path, backup=backup)
        open(path, "wb" if backup else "xb").close()
    except OSError as error:
        raise cannot_write(path, error) from error
    if not backup:
        write_note(note, saving=path)
    refreshed = refreshed or refresh_for_file(tab)
    problem = _problem_in_saving(tab, path)
    tab.path = tab.view.get_path_name()
    is_rebound = tab.path != previous
    if problem is not None:
        on_disk = _put_back(path, backup, note)
        rebound = " The scene is intact, but its tab now names that file." if is_rebound else ""
        raise Failure(
            "failed" if is_rebound or not on_disk else "rolled_back",
            "NATIVE_SAVE_FAILED",
            f"The scene was not saved at {path}: {problem}.{on_disk}{rebound} Free some space, or "
            "try a local folder with a plain ASCII path.",
            previous_path=previous,
            next_save_goes_to=tab.path,
            history=refreshed["history"],
        )
    drop_note(note)
    saved = {"saved": True, **describe_file(path), "scene_id": tab.scene_id}
    tab.checksums[tab.path] = saved["sha256"]
    tab.note_saved(tab.path, saved["sha256"])
    saved |= {"scene_name": tab.name, "previous_path": previous, "tab_rebound": is_rebound}
    saved["next_save_goes_to"] = tab.path
    if is_rebound and previous:
        saved["note"] = (
            "The artist's next Save now goes to this file, and not to previous_path. "
            "cascadeur_save_scene with that path takes the tab back. The scene_id is unchanged."
        )
    return saved | refreshed


def _problem_in_saving(tab: Tab, path: str) -> str | None:
    logged: list[object] = []
    tab.is_saving = True
    try:
        with listening(lambda *parts: logged.extend(parts)):
            tab.view.save(path)
        size = os.path.getsize(path)
    except (RuntimeError, OSError) as error:
        return f"saving failed ({error})"
    finally:
        tab.is_saving = False
    for line in logged:
        if isinstance(line, str) and "Saving scene failed" in line:
            return f'Cascadeur logged "{line}"'
    if size < _SMALLEST_SCENE_BYTES or not tab.shows(path):
        return "Cascadeur wrote no usable file"
    return None if had_room(path) else "the disk is full"


def _put_back(path: str, backup: str | None, note: str) -> str:
    """Says what is on disk. If that is nothing, the note stays, and the broker tries and tells."""
    try:
        if backup:
            os.replace(backup, os.path.realpath(path))
        else:
            Path(path).unlink(missing_ok=True)
    except OSError:
        return ""
    drop_note(note)
    return " That file is as it was." if backup else " No file was left there."
