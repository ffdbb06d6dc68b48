"""What each of our edits found and left, in a file that goes with the tab.

A record is its id, its length and its deflated content. An edit alters few of the values that it
reads, so each row is stored as its XOR with the same frame's row as last recorded. That memory
begins anew with each chapter of records, and a snapshot_id ends in its chapter's offset. So nothing
grows in memory, and a restore reads at most one chapter too many.
"""

import json
import os
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..replies import Result
from .capture import Capture

_TAB_DIGITS, _RANDOM_DIGITS, _NUMBER_DIGITS = 8, 12, 12
_ID_DIGITS = _TAB_DIGITS + _RANDOM_DIGITS + _NUMBER_DIGITS
_CHAPTER_RECORDS = 64
_CHAPTER_BYTES = 8 << 20


class Record(NamedTuple):
    about: Result
    """Fields that a restore gives back: a `character_id`, a joint tree's `root`, or neither."""
    before: list[Capture]
    after: list[Capture]
    """Empty for a saved snapshot, and for an edit that failed."""


def is_joint_tree(about: Result) -> bool:
    return "root" in about


class _Chapter:
    """A run of records, each stored as its difference from those before it."""

    def __init__(self, offset_digits: str) -> None:
        self.offset_digits = offset_digits
        self._rows: dict[tuple[str, int], bytes] = {}
        self._records = self._bytes = 0

    @property
    def is_full(self) -> bool:
        return self._records >= _CHAPTER_RECORDS or self._bytes >= _CHAPTER_BYTES

    def pack(self, record: Record) -> bytes:
        outlines = [[each.outline() for each in side] for side in (record.before, record.after)]
        deflate = zlib.compressobj(1)
        packed = [deflate.compress(json.dumps([record.about, *outlines]).encode() + b"\n")]
        for each, outline in zip(record.before + record.after, chain(*outlines), strict=True):
            changes = self._previous_bytes(outline) ^ each.values.view(np.uint8).reshape(-1, 4)
            # A float's leading bytes seldom change, and deflate best among their like.
            packed.append(deflate.compress(changes.T.tobytes()))
            self._remember(each)
        self._records += 1
        return b"".join([*packed, deflate.flush()])

    def unpack(self, packed: bytes) -> Record:
        content = BytesIO(zlib.decompress(packed))

        def next_capture(outline: Result) -> Capture:
            earlier = self._previous_bytes(outline)
            changes = np.frombuffer(content.read(earlier.size), np.uint8).reshape(4, -1).T
            values = (earlier ^ changes).ravel().view(np.float32).reshape(outline["shape"])
            self._remember(capture := Capture.from_outline(outline, values))
            return capture

        about, before, after = json.loads(content.readline())
        return Record(about, [*map(next_capture, before)], [*map(next_capture, after)])

    def _previous_bytes(self, outline: Result) -> NDArray[np.uint8]:
        """The four bytes of each value as last recorded, or zeros."""
        blank = bytes(4 * outline["shape"][1])
        rows = (self._rows.get((outline["layout"], frame), blank) for frame in outline["frames"])
        return np.frombuffer(b"".join(rows), np.uint8).reshape(-1, 4)

    def _remember(self, capture: Capture) -> None:
        for frame, row in zip(capture.frames.tolist(), capture.values, strict=True):
            self._rows[capture.layout, frame] = row.tobytes()
        self._bytes += capture.values.nbytes


class Journal:
    def __init__(self, scene_id: str, folder: Path) -> None:
        self._prefix = scene_id[:_TAB_DIGITS]
        # The system deletes it when it is closed, also after a crash.
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self._chapter = _Chapter(_digits(0))

    def append(self, record: Record) -> str:
        random = os.urandom(_RANDOM_DIGITS // 2).hex()
        snapshot_id = self._prefix + random + self._chapter.offset_digits
        packed = self._chapter.pack(record)
        self._file.seek(0, os.SEEK_END)
        self._file.write((snapshot_id + _digits(len(packed))).encode() + packed)
        self._file.flush()
        if self._chapter.is_full:
            self._chapter = _Chapter(_digits(self._file.tell()))
        return snapshot_id

    def close(self) -> None:
        with suppress(OSError):  # It tries again to write what a full disk refused.
            self._file.close()

    def since(self, snapshot_id: str) -> Iterator[Record]:
        """That snapshot's record and all later ones, or nothing if the id is not ours."""
        start = snapshot_id[-_NUMBER_DIGITS:]
        self._file.seek(int(start, 16))
        is_found = False
        for digits, entries in groupby(self._entries(), lambda e: e[0][-_NUMBER_DIGITS:]):
            if not is_found and digits != start:
                return
            chapter = _Chapter(digits)
            for own_id, packed in entries:
                record = chapter.unpack(packed)
                if is_found := is_found or own_id == snapshot_id:
                    yield record

    def _entries(self) -> Iterator[tuple[str, bytes]]:
        """Ids and contents from the present offset on, if a record starts there."""
        while (own_id := self._file.read(_ID_DIGITS)).startswith(self._prefix.encode()):
            yield own_id.decode(), self._file.read(int(self._file.read(_NUMBER_DIGITS), 16))


def is_of_scene(snapshot_id: str, scene_id: str) -> bool:
    return snapshot_id[:_TAB_DIGITS] == scene_id[:_TAB_DIGITS]


def _digits(number: int) -> str:
    return f"{number:0{_NUMBER_DIGITS}x}"
