"""A tab's records, in a folder that outlives a crash. docs/cascadeur-editing.md gives the format.

Each chapter is a file, named after its offset in the whole journal, and a snapshot_id ends in that
offset. So no index grows in memory, and a restore reads at most one chapter too many.
"""

import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import NamedTuple

from ..instance import lock_file
from .records import Chapter, Record

FORMAT = {"format": "motion-broker.journal", "version": 1}
MOST_BYTES = 256 << 20
_SAVES_KEPT = 8
_TAB_DIGITS, _RANDOM_DIGITS, _OFFSET_DIGITS = 8, 12, 12
_HEADER = re.compile(rb"\n([0-9a-f]{32}) ([0-9a-f-]+) (edit|other) ([0-9]{1,12})\n")


class Save(NamedTuple):
    """The scene's file held every record before `offset`. An untitled scene has no path."""

    path: str
    sha256: str | None
    offset: int


class Entry(NamedTuple):
    snapshot_id: str
    attempt: str
    is_edit: bool
    offset: int
    end: int
    packed: bytes


class Chapters:
    """Reads a journal's folder. Damage costs only the records that it touches or that need them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def starts(self) -> list[int]:
        names = (file.stem for file in self.folder.glob("[0-9a-f]" * _OFFSET_DIGITS + ".chapter"))
        return sorted(int(name, 16) for name in names)

    def file(self, start: int) -> Path:
        return self.folder / f"{_digits(start)}.chapter"

    def entries(self, start: int) -> list[Entry]:
        content, found = self._content(start), []
        for header in _HEADER.finditer(content):
            own_id, attempt, kind, size = (part.decode() for part in header.groups())
            packed = content[header.end() : header.end() + int(size)]
            offset, end = start + header.start(), start + header.end() + int(size)
            found.append(Entry(own_id, attempt, kind == "edit", offset, end, packed))
        return found

    def starts_from(self, offset: int) -> list[int]:
        """Of the chapter that holds that offset, and of all later ones."""
        starts = self.starts()
        first = max((start for start in starts if start <= offset), default=0)
        return [start for start in starts if start >= first]

    def records(self, starts: list[int]) -> Iterator[tuple[Entry, Record | None]]:
        for start in starts:
            chapter = Chapter()
            for entry in self.entries(start):
                yield entry, chapter.unpack(entry.packed)

    def since(self, snapshot_id: str) -> Iterator[Record | None]:
        """That snapshot's record and all later ones, or nothing if the id is not ours."""
        start = int(snapshot_id[-_OFFSET_DIGITS:], 16)
        own = next((e for e in self.entries(start) if e.snapshot_id == snapshot_id), None)
        for entry, record in self.records(self.starts_from(start) if own else []):
            if own and entry.offset >= own.offset:
                yield record

    def of_attempt(self, attempt: str) -> list[Record | None]:
        """The records of one call."""
        starts: list[int] = []
        for start in reversed(self.starts()):
            if f" {attempt} ".encode() in self._content(start):
                starts.insert(0, start)
            elif starts:
                break
        return [record for entry, record in self.records(starts) if entry.attempt == attempt]

    def _content(self, start: int) -> bytes:
        try:
            return self.file(start).read_bytes()
        except OSError:
            return b""


class Journal(Chapters):
    """The journal of an open tab. Its lock tells other launches that the tab is still there."""

    def __init__(self, home: Path, scene_id: str, name: str, path: str, sha256: str | None) -> None:
        super().__init__(journals_in(home) / scene_id)
        self.saves = [Save(path, sha256, 0)]
        self.recovered: set[str] = set()
        """The ids of lost journals whose work is in this one."""
        self._name, self._prefix = name, scene_id[:_TAB_DIGITS]
        self._lock: int | None = None
        self._file: FileIO | None = None
        self._chapter = Chapter()
        self._start = self._end = self._oldest = 0
        self._stamp = (0, 0)

    def append(self, record: Record, attempt: str) -> str:
        """Raises OSError. Later records are then kept apart from the half-written one."""
        file, self._file = self._file_to_go_on_in(), None
        try:
            random = os.urandom(_RANDOM_DIGITS // 2).hex()
            snapshot_id = self._prefix + random + _digits(self._start)
            packed, kind = self._chapter.pack(record), "edit" if record.after else "other"
            entry = f"\n{snapshot_id} {attempt} {kind} {len(packed)}\n".encode() + packed
            self._end += len(entry)
            if file.write(entry) != len(entry):
                raise OSError("The disk is full.")
            self._stamp = _stamp_of(os.fstat(file.fileno()))
        except BaseException:
            file.close()
            raise
        self._file = file
        return snapshot_id

    def note_save(self, name: str, path: str, sha256: str | None) -> None:
        """Earlier saves are remembered too, since a save that fails is put back."""
        if (save := Save(path, sha256, self._end)) == self.saves[-1]:
            return
        self._name, self.saves = name, [*self.saves[1 - _SAVES_KEPT :], save]
        for lost in self.recovered:
            shutil.rmtree(self.folder.with_name(lost), ignore_errors=True)
        self.note_recovered(set())

    def note_recovered(self, lost: set[str]) -> None:
        self.recovered |= lost
        with suppress(OSError):  # The next chapter tries again.
            self._describe()

    def discard(self) -> None:
        self._close_file()
        self._unlock()
        shutil.rmtree(self.folder, ignore_errors=True)

    def _file_to_go_on_in(self) -> FileIO:
        """A new chapter's, if the last is full or someone has changed or deleted it."""
        if self._file is not None and not self._chapter.is_full:
            with suppress(OSError):
                if _stamp_of(os.stat(self._file.name)) == self._stamp:
                    return self._file
        self._close_file()
        if self._lock is None or not (self.folder / "lock").exists():
            self._unlock()
            for folder in (self.folder.parent, self.folder):
                folder.mkdir(mode=0o700, exist_ok=True)
            self._lock = lock_file(self.folder / "lock")
        self._describe()
        self._chapter, self._start = Chapter(), self._end
        if self._end - self._oldest > MOST_BYTES:
            self._oldest = self._end - MOST_BYTES
            for start in (start for start in self.starts() if start < self._oldest):
                with suppress(OSError):
                    self.file(start).unlink()
        return FileIO(str(self.file(self._start)), "w")

    def _describe(self) -> None:
        saves = [save._asdict() for save in self.saves]
        described = FORMAT | {"name": self._name, "saves": saves, "recovered": [*self.recovered]}
        (draft := self.folder / "scene.tmp").write_text(json.dumps(described), encoding="utf-8")
        draft.replace(self.folder / "scene.json")

    def _close_file(self) -> None:
        file, self._file = self._file, None
        if file is not None:
            file.close()

    def _unlock(self) -> None:
        lock, self._lock = self._lock, None
        if lock is not None:
            os.close(lock)


def journals_in(home: Path) -> Path:
    return home / "journals"


def is_of_scene(snapshot_id: str, scene_id: str) -> bool:
    return snapshot_id[:_TAB_DIGITS] == scene_id[:_TAB_DIGITS]


def _stamp_of(status: os.stat_result) -> tuple[int, int]:
    return status.st_size, status.st_mtime_ns


def _digits(number: int) -> str:
    return f"{number:0{_OFFSET_DIGITS}x}"
