"""The journals that crashed launches have left. Closing a tab or the app leaves none."""

import json
import os
import shutil
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from ..checksums import is_same_file
from ..instance import lock_file
from .journal import FORMAT, Chapters, Save, journals_in
from .records import Record

_KEPT_DAYS = 30
_MOST_BYTES = 2 << 30


class LostJournal(Chapters):
    def __init__(self, folder: Path) -> None:
        """Raises one of `_UNREADABLE` for a damaged description, or one of another version."""
        super().__init__(folder)
        described = json.loads((folder / "scene.json").read_bytes())
        if not FORMAT.items() <= described.items():
            raise ValueError("It is of another version.")
        self.id, self.name = folder.name, str(described["name"])
        self.recovered = set(map(str, described["recovered"]))
        self.saves = [
            Save(str(s["path"]), s["sha256"], int(s["offset"])) for s in described["saves"]
        ]
        status = self.file(start := self.starts()[-1]).stat()
        self.written_at, self._end = status.st_mtime, start + status.st_size
        # A Save As that failed has left no file.
        present = (s for s in reversed(self.saves) if s.path and os.path.exists(s.path.encode()))
        self.last_save = next(present, self.saves[-1])

    def save_behind(self, files: Mapping[str, str | None]) -> Save | None:
        """The save that a tab goes on from, given the checksums of the files that it has had."""
        path, newest_first = self.last_save.path, self.saves[::-1]
        for save in newest_first:
            is_moved = bool(save.sha256) and not os.path.exists(save.path.encode())
            if is_moved and save.sha256 in files.values():
                return save
        for file, sha256 in files.items():
            if is_same_file(file, path):
                same = (s for s in newest_first if (s.path, s.sha256) == (path, sha256))
                return next(same, self.last_save)
        return None

    def edit_count(self, save: Save) -> int:
        """A call that was rolled back in a later turn counts too, though its records cancel out."""
        entries = (e for start in self.starts_from(save.offset) for e in self.entries(start))
        return len({e.attempt for e in entries if e.is_edit and e.offset >= save.offset})

    def edits(self, save: Save) -> Iterator[Record | None]:
        """None stands for records that are damaged or gone."""
        reached = save.offset
        for entry, record in self.records(self.starts_from(save.offset)):
            if entry.offset >= save.offset:
                if entry.offset > reached or record is None:
                    yield None
                if record and record.after:
                    yield record
                reached = entry.end
        if reached < self._end:
            yield None

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


_UNREADABLE = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError)


def lost_journals(home: Path) -> tuple[list[LostJournal], list[Path]]:
    """Newest first, and the folders of those that cannot be read."""
    found, unreadable = [], []
    for folder in _abandoned_folders(home):
        try:
            found.append(LostJournal(folder))
        except _UNREADABLE:
            unreadable.append(folder)
    return sorted(found, key=lambda journal: -journal.written_at), unreadable


def clear_old_journals(home: Path) -> None:
    sized = []
    for folder in _abandoned_folders(home):
        with suppress(OSError):
            files = [file.stat() for file in folder.iterdir()]
            sized.append((max(f.st_mtime for f in files), sum(f.st_size for f in files), folder))
    room = _MOST_BYTES
    for written_at, size, folder in sorted(sized, reverse=True):
        room -= size
        if room < 0 or written_at < time.time() - _KEPT_DAYS * 86_400:
            shutil.rmtree(folder, ignore_errors=True)


def _abandoned_folders(home: Path) -> Iterator[Path]:
    """A journal is described only once it is locked, so this cannot take its lock from it."""
    for described in journals_in(home).glob("*/scene.json"):
        with suppress(OSError):
            if (lock := lock_file(described.with_name("lock"))) is not None:
                os.close(lock)
                yield described.parent
