"""Adding to a tab's journal, and looking a snapshot up in it."""

from collections.abc import Iterator
from contextlib import suppress

from ..context import TabContext
from ..failures import Refusal
from ..recording.journal import Journal, is_of_scene
from ..recording.records import Record


def add_record(context: TabContext, record: Record) -> str | None:
    """The snapshot_id of `before`, or None if the disk failed."""
    tab, context.has_record = context.tab, True
    if tab.journal is None:
        sha256 = tab.checksums.get(tab.path)
        tab.journal = Journal(context.home, tab.scene_id, tab.name, tab.path, sha256)
    if not context.tabs.hears_saves:
        tab.look_for_save()
    with suppress(OSError):
        return tab.journal.append(record, context.attempt)
    return None


def records_since(context: TabContext, snapshot_id: str) -> tuple[Record, Iterator[Record]]:
    """That snapshot's record, and those after it. What a damaged one did passes for foreign."""
    journal = context.tab.journal
    if journal and (first := next(records := journal.since(snapshot_id), None)) and first.before:
        return first, filter(None, records)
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
