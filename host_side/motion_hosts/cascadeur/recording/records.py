"""What one of our edits found and left, and how a run of such records is packed.

An edit alters few of the values that it reads, so each row is stored as its XOR with the same
frame's row as last recorded in its chapter.
"""

import json
import zlib
from collections.abc import Sequence
from io import BytesIO
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..replies import Result
from .capture import Capture

LENGTH_ONLY = {"length_only": True}
"""The `about` of an edit whose whole purpose is a longer clip."""

_CHAPTER_RECORDS = 64
_CHAPTER_BYTES = 8 << 20


class Record(NamedTuple):
    about: Result
    """Fields that a restore gives back: a `character_id`, a joint tree's `root`, or neither."""
    before: Sequence[Capture] = ()
    after: Sequence[Capture] = ()
    """Empty for a saved snapshot, and for an edit that failed."""
    counts: tuple[int, int] = (0, 0)
    """The clip's length before and after."""
    in_betweens: Sequence[Capture] = ()
    """What was shown before on the edited frames that lacked keys, for the subjects with any."""
    followers: Sequence[Capture] = ()
    """Where a character's Points ended on the edited frames, if they have no key there."""

    def reversed(self) -> "Record":
        return Record(self.about, self.after, self.before, self.counts[::-1])


def is_joint_tree(about: Result) -> bool:
    return "root" in about


class Chapter:
    """A run of records, each stored as its difference from those before it."""

    def __init__(self) -> None:
        self._rows: dict[tuple[str, int], bytes] = {}
        self._records = self._bytes = 0

    @property
    def is_full(self) -> bool:
        return self._records >= _CHAPTER_RECORDS or self._bytes >= _CHAPTER_BYTES

    def pack(self, record: Record) -> bytes:
        sides = record.before, record.after, record.in_betweens, record.followers
        outlines = [[each.outline() for each in side] for side in sides]
        head = json.dumps([record.about, record.counts, _checksum(record), *outlines])
        deflate = zlib.compressobj(1)
        packed = [deflate.compress(head.encode() + b"\n")]
        for each, outline in zip(chain(*sides[:2]), chain(*outlines[:2]), strict=True):
            changes = self._previous_bytes(outline) ^ each.values.view(np.uint8).reshape(-1, 4)
            # A float's leading bytes seldom change, and deflate best among their like.
            packed.append(deflate.compress(changes.T.tobytes()))
            self._remember(each)
        packed += (deflate.compress(each.values.tobytes()) for each in chain(*sides[2:]))
        self._records += 1
        return b"".join([*packed, deflate.flush()])

    def unpack(self, packed: bytes) -> Record | None:
        """None if it is damaged, or builds on one that is."""
        try:
            content = BytesIO(zlib.decompress(packed))
        except zlib.error:
            return None

        def changed(outline: Result) -> Capture:
            earlier = self._previous_bytes(outline)
            changes = np.frombuffer(content.read(earlier.size), np.uint8).reshape(4, -1).T
            values = (earlier ^ changes).ravel().view(np.float32).reshape(outline["shape"])
            self._remember(capture := Capture.from_outline(outline, values))
            return capture

        def whole(outline: Result) -> Capture:
            rows, width = outline["shape"]
            values = np.frombuffer(content.read(4 * rows * width), np.float32)
            return Capture.from_outline(outline, values.reshape(rows, width))

        about, counts, checksum, before, after, *unkeyed = json.loads(content.readline())
        sides = [*map(changed, before)], [*map(changed, after)]
        record = Record(about, *sides, tuple(counts), *([*map(whole, own)] for own in unkeyed))
        return record if _checksum(record) == checksum else None

    def _previous_bytes(self, outline: Result) -> NDArray[np.uint8]:
        """The four bytes of each value as last recorded, or zeros."""
        blank = bytes(4 * outline["shape"][1])
        rows = (self._rows.get((outline["layout"], frame), blank) for frame in outline["frames"])
        return np.frombuffer(b"".join(rows), np.uint8).reshape(-1, 4)

    def _remember(self, capture: Capture) -> None:
        for frame, row in zip(capture.frames.tolist(), capture.values, strict=True):
            self._rows[capture.layout, frame] = row.tobytes()
        self._bytes += capture.values.nbytes


def _checksum(record: Record) -> int:
    return zlib.crc32(b"".join(each.values.tobytes() for each in (*record.before, *record.after)))
