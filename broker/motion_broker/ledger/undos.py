"""Which write each undo takes back. The hosts hold what is needed to do it."""

from sqlite3 import Connection

from motion_broker.base.messages import State
from motion_broker.ledger import records
from motion_broker.ledger.records import WriteRecord

TOOL = "undo_edit"


def add(db: Connection, undo: WriteRecord, edit: WriteRecord) -> None:
    db.execute("INSERT INTO undos VALUES (?, ?, ?)", (undo.attempt, edit.attempt, undo.sent_at))


def latest_of(db: Connection, edit: WriteRecord) -> WriteRecord | None:
    """The last undo of it that completed, or may yet."""
    row = db.execute(
        "SELECT attempt FROM undos JOIN writes USING (attempt) WHERE edit = ? AND state IN (?, ?) "
        "ORDER BY seq DESC LIMIT 1",
        (edit.attempt, State.COMPLETED, State.UNKNOWN),
    ).fetchone()
    return records.by_attempt(db, row[0]) if row else None


def chain_from(db: Connection, edit: WriteRecord) -> list[WriteRecord]:
    """Its undo, that one's undo, and so on. An odd number leaves it undone."""
    chain = [edit]
    while undo := latest_of(db, chain[-1]):
        chain.append(undo)
    return chain[1:]
