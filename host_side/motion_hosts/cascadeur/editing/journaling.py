"""Adding to a tab's journal, and looking a snapshot up in it."""

from collections.abc import Iterator
from contextlib import suppress

from ..context import TabContext
from ..failures import Refusal
from ..recording.journal import Journal, Record, is_of_scene


def add_record(context: TabContext, record: Record) -> str | None:
    """The snapshot_id of `before`. None if the disk failed, which also ends earlier snapshots."""
    tab, snapshot_id = context.tab, None
    try:
        with suppress(OSError):
            tab.journal = tab.journal or Journal(tab.scene_id, context.home)
            snapshot_id = tab.journal.append(record)
    finally:
        if snapshot_id is None:  # Later records would build on a half-written one.
            tab.drop_journal()
    return snapshot_id


def records_since(context: TabContext, snapshot_id: str) -> tuple[Record, Iterator[Record]]:
    """That snapshot's record, and those after it."""
    journal = context.tab.journal
    with suppress(OSError):  # A made-up id can name an offset that no file can have.
        if journal and (first := next(records := journal.since(snapshot_id), None)):
            return first, records
    for tab in context.tabs.open:
        if tab is not context.tab and is_of_scene(snapshot_id, tab.scene_id):
            raise Refusal(
                "SNAPSHOT_SCENE_MISMATCH",
                f"That snapshot belongs to {tab.name}. Pass scene_id {tab.scene_id}.",
            )
    raise Refusal(
        "SNAPSHOT_NOT_FOUND",
        f"{context.tab.name} has no such snapshot. One lasts until its tab closes; to keep a pose "
        "for longer, pass `path` to save_pose_snapshot.",
    )
