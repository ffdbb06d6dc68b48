"""What the ledger holds: every write, and the scene that each agent last used."""

import time
from collections.abc import Collection, Iterator
from enum import StrEnum
from sqlite3 import Connection

import msgspec
from msgspec import Struct

from motion_broker.base.messages import Answer, Focus, State


class Caller(StrEnum):
    """Whether the final outcome has reached the one who asked."""

    WAITING = "waiting"
    MISSED = "missed"
    RECEIVED = "received"


class Sender(Struct, frozen=True):
    agent: str
    broker: str
    client: str | None
    """The MCP client's name, kept only for a caller that named no agent."""


class WriteRecord(Struct, kw_only=True):
    seq: int | None = None
    attempt: str
    request_id: str
    host: str
    tool: str
    arguments: str
    """The start of the arguments, for people to read."""
    fingerprint: str
    agent: str
    client: str | None
    broker: str
    launch: str | None
    """The launch that it is addressed to, or that answered it."""
    last_launch: str | None
    """The launch last announced when it was sent, which may have ended unseen."""
    scene_id: str | None
    scene_after: str | None = None
    sent_at: float
    deadline: float
    caller: str = Caller.WAITING
    state: str = State.UNKNOWN
    ended_at: float | None = None
    ended_uptime: float | None = None
    """The same moment on the monotonic clock, which all processes share until a reboot."""
    answer: bytes | None = None

    @property
    def sender(self) -> Sender:
        return Sender(self.agent, self.broker, self.client)

    @property
    def settled(self) -> bool:
        return self.state != State.UNKNOWN

    def stored_answer(self) -> Answer | None:
        return None if self.answer is None else msgspec.json.decode(self.answer, type=Answer)


_COLUMNS = WriteRecord.__struct_fields__
_SELECT = f"SELECT {', '.join(_COLUMNS)} FROM writes"
_INSERT = f"INSERT INTO writes ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))})"


def _select(db: Connection, clause: str, *values: object) -> list[WriteRecord]:
    rows = db.execute(f"{_SELECT} WHERE {clause}", values)
    return [WriteRecord(**dict(zip(_COLUMNS, row, strict=True))) for row in rows]


def add_write(db: Connection, record: WriteRecord) -> None:
    record.seq = db.execute(_INSERT, msgspec.structs.astuple(record)).lastrowid


def by_attempt(db: Connection, attempt: str) -> WriteRecord | None:
    return next(iter(_select(db, "attempt = ?", attempt)), None)


def by_request_id(db: Connection, request_id: str) -> WriteRecord | None:
    """The latest attempt under this id. Only ones that never started can come before it."""
    return next(iter(_select(db, "request_id = ? ORDER BY seq DESC LIMIT 1", request_id)), None)


def unreceived(db: Connection, fingerprint: str, window_s: float) -> list[WriteRecord]:
    """Writes with these arguments that may have run without their caller hearing; newest first."""
    return _select(
        db,
        "caller != 'received' AND fingerprint = ?1 AND state != 'not_started' "
        # Either clock will do, so that a step of the wall clock cannot close the window.
        "AND (ended_at IS NULL OR ended_at > ?2 - ?4 OR ended_uptime BETWEEN ?3 - ?4 AND ?3) "
        "ORDER BY seq DESC",
        fingerprint,
        time.time(),
        time.monotonic(),
        window_s,
    )


def has_unsent_twin(db: Connection, write: WriteRecord) -> bool:
    """Whether a later, identical write by its agent never started, and was not sent anew."""
    [surplus] = db.execute(
        "SELECT total(CASE state WHEN 'not_started' THEN 1 ELSE -1 END) FROM writes "
        "WHERE seq > ? AND fingerprint = ? AND agent = ?",
        (write.seq, write.fingerprint, write.agent),
    ).fetchone()
    return bool(surplus > 0)


def unsettled(db: Connection) -> list[WriteRecord]:
    return _select(db, "state = 'outcome_unknown'")


def newest_seq(db: Connection) -> int:
    return int(db.execute("SELECT coalesce(max(seq), 0) FROM writes").fetchone()[0])


def later_senders(db: Connection, earlier: WriteRecord, up_to_seq: int) -> list[Sender]:
    """Who has written to that write's scene since."""
    rows = db.execute(
        "SELECT DISTINCT agent, broker, client FROM writes WHERE seq > ? AND seq <= ? "
        "AND host = ? AND state != 'not_started' AND (scene_id IS NULL OR scene_id IN (?, ?))",
        (earlier.seq, up_to_seq, earlier.host, earlier.scene_id, earlier.scene_after),
    )
    return [Sender(*row) for row in rows]


def latest_in_scene(db: Connection, scene_id: str, before_seq: int) -> WriteRecord | None:
    """The last write that ran there, or may yet."""
    clause = "seq < ? AND ? IN (scene_id, scene_after) AND state != 'not_started'"
    return next(
        iter(_select(db, f"{clause} ORDER BY seq DESC LIMIT 1", before_seq, scene_id)), None
    )


def newest_first(
    db: Connection,
    tools: Collection[str],
    host: str | None,
    scene_id: str | None,
    sender: Sender | None = None,
    after_seq: int = 0,
) -> Iterator[WriteRecord]:
    """Writes by these tools; with `sender`, only its own and those that it may inherit."""
    clause = (
        "seq < ?1 AND seq > ?6 AND (?2 IS NULL OR host = ?2) AND (?3 IS NULL OR scene_id = ?3) "
        "AND (?4 IS NULL OR agent = ?4 OR client = ?5) AND state != 'not_started' "
        f"AND tool IN ({', '.join('?' * len(tools))}) ORDER BY seq DESC LIMIT 1"
    )
    filters = host, scene_id, sender and sender.agent, sender and sender.client, after_seq, *tools
    before: int | None = Place().seq
    # One by one, since a query that is left half read would hold the ledger.
    while page := _select(db, clause, before, *filters):
        yield from page
        before = page[-1].seq


class Place(Struct, frozen=True):
    """A place in the history: just behind the write with this state and number."""

    settled: bool = False
    seq: int = 2**63 - 1


def history(
    db: Connection,
    *,
    scene_id: str | None,
    agent: str | None,
    host: str | None,
    start: Place,
    limit: int,
) -> list[WriteRecord]:
    """Unsettled writes, then the others; each newest first."""
    matching = (
        "(?1 IS NULL OR ?1 IN (scene_id, scene_after)) AND (?2 IS NULL OR agent = ?2) "
        # A host goes by its whole name, its app or its instance.
        "AND (?3 IS NULL OR instr(':' || host || ':', ':' || ?3 || ':')) "
        "AND seq < ?4 ORDER BY seq DESC LIMIT ?5"
    )
    found, filters = [], (scene_id, agent, host)
    if not start.settled:
        found = _select(db, f"state = 'outcome_unknown' AND {matching}", *filters, start.seq, limit)
        start = Place(settled=True)
    rest = limit - len(found)
    return found + _select(
        db, f"state != 'outcome_unknown' AND {matching}", *filters, start.seq, rest
    )


class Ended(Struct):
    sender: Sender
    host: str
    tool: str
    sent_at: float


def end_write(db: Connection, attempt: str, answer: Answer) -> Ended | None:
    """Store how a write ended, unless that is settled already."""
    rows = db.execute(
        "UPDATE writes SET state = ?1, answer = ?2, ended_at = ?3, launch = coalesce(?4, launch), "
        "scene_id = coalesce(?5, scene_id), scene_after = ?6, ended_uptime = ?8 "
        "WHERE attempt = ?7 AND state = 'outcome_unknown' "
        "AND (ended_at IS NULL OR ?1 != 'outcome_unknown') "
        "RETURNING agent, broker, client, host, tool, sent_at",
        (
            answer.state,
            msgspec.json.encode(answer),
            time.time(),
            None if answer.state is State.UNKNOWN else answer.launch,
            answer.scene_id,
            answer.focus and answer.focus.scene_id,
            attempt,
            time.monotonic(),
        ),
    ).fetchall()
    return Ended(Sender(*rows[0][:3]), *rows[0][3:]) if rows else None


def set_caller(db: Connection, attempt: str, caller: Caller, force: bool = False) -> None:
    db.execute(
        "UPDATE writes SET caller = ? WHERE attempt = ? AND (caller != 'received' OR ?)",
        (caller, attempt, force),
    )


def own_focus(db: Connection, agent: str) -> dict[str, Focus]:
    """The agent's last scene on each host, least recently used first."""
    rows = db.execute(
        "SELECT host, scene_id, part FROM focus WHERE agent = ? ORDER BY rowid", (agent,)
    )
    return {host: Focus(scene_id, part) for host, scene_id, part in rows}


def client_focus(db: Connection, client: str) -> list[tuple[str, str, Focus]]:
    """Broker, host and scene for this client's unnamed agents, most recently used first."""
    rows = db.execute(
        "SELECT broker, host, scene_id, part FROM focus WHERE client = ? "
        "ORDER BY rowid DESC LIMIT 64",
        (client,),
    )
    return [(broker, host, Focus(scene_id, part)) for broker, host, scene_id, part in rows]


def set_focus(db: Connection, sender: Sender, host: str, focus: Focus) -> None:
    """A change makes a new row, so that rowid orders the records whatever the clock does."""
    db.execute(
        "INSERT OR REPLACE INTO focus SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7 WHERE NOT EXISTS ("
        "SELECT 1 FROM focus WHERE agent = ?1 AND host = ?2 AND scene_id = ?5 AND part IS ?6 "
        "AND abs(used_at - ?7) < 60)",
        (sender.agent, host, sender.client, sender.broker, focus.scene_id, focus.part, time.time()),
    )


def expire(db: Connection, before: float, limit: int) -> int:
    """Drop some of what has outlived its use, and say how many writes. Unsettled ones stay."""
    db.execute("DELETE FROM focus WHERE used_at < ?", (before,))
    db.execute("DELETE FROM switches WHERE began_at < ?", (before,))
    db.execute("DELETE FROM undos WHERE sent_at < ?", (before,))
    db.execute("DELETE FROM viewers WHERE used_at < ?", (before,))
    # Rows are in time order, so only the oldest need a look.
    return db.execute(
        "DELETE FROM writes WHERE seq IN (SELECT seq FROM writes "
        "WHERE state != 'outcome_unknown' ORDER BY seq LIMIT ?) AND ended_at < ?",
        (limit, before),
    ).rowcount
