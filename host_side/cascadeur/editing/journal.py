"""What each of our edits found and left, in a file that goes with the tab.

A snapshot_id names its record by offset, so nothing grows in memory.
"""

import json
import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..faults import Refusal
from ..registry import Call
from .capture import Capture

Record = dict[str, Any]
"""`id`, `about`, `before` and, for an edit, `after`. The last two list dumped captures."""

_RANDOM_DIGITS = 20


class Journal:
    def __init__(self, call: Call) -> None:
        self.prefix = call.tab.scene_id[:8]
        # The system deletes it when it is closed, also after a crash.
        self._file = tempfile.TemporaryFile(dir=call.host.mailbox.home)  # noqa: SIM115

    def append(self, about: Record, before: list[Capture], after: list[Capture] | None) -> str:
        offset = self._file.seek(0, os.SEEK_END)
        snapshot_id = f"{(self.prefix + uuid.uuid4().hex)[:_RANDOM_DIGITS]}{offset:012x}"
        record = {"id": snapshot_id, "about": about, "before": [c.dump() for c in before]}
        if after is not None:
            record["after"] = [capture.dump() for capture in after]
        self._file.write(json.dumps(record, separators=(",", ":")).encode() + b"\n")
        self._file.flush()
        return snapshot_id

    def close(self) -> None:
        self._file.close()

    def since(self, snapshot_id: str) -> Iterator[Record]:
        """That snapshot's record and all later ones, or nothing if the id is not ours."""
        offset = self._file.seek(int(snapshot_id[_RANDOM_DIGITS:], 16))
        opening = f'{{"id":"{snapshot_id}"'.encode()
        if self._file.read(len(opening)) == opening:
            self._file.seek(offset)
            yield from map(json.loads, self._file)


def record(
    call: Call, about: Record, before: list[Capture], after: list[Capture] | None = None
) -> str | None:
    """The snapshot_id of `before`. None if the disk failed, which also ends earlier snapshots."""
    with suppress(OSError):
        journal = call.tab.state.pop("journal", None) or Journal(call)
        snapshot_id: str = journal.append(about, before, after)
        call.tab.state["journal"] = journal
        return snapshot_id
    return None


def records_since(call: Call, snapshot_id: str) -> tuple[Record, Iterator[Record]]:
    journal: Journal | None = call.tab.state.get("journal")
    with suppress(OSError):  # A made-up id can name an offset that no file can have.
        if journal and (first := next(records := journal.since(snapshot_id), None)):
            return first, records
    for tab in call.host.tabs.open:
        if tab is not call.tab and snapshot_id.startswith(tab.scene_id[:8]):
            raise Refusal(
                "SNAPSHOT_SCENE_MISMATCH",
                f"That snapshot belongs to {tab.name}. Pass scene_id {tab.scene_id}.",
            )
    raise Refusal(
        "SNAPSHOT_NOT_FOUND",
        f"{call.tab.name} has no such snapshot. One lasts until its tab closes; to keep a pose "
        "for longer, pass `path` to save_pose_snapshot.",
    )
