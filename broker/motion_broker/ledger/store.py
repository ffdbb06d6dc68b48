"""The SQLite file that all broker processes share, and the order in which this one writes to it.

A transaction takes some tens of microseconds, so it runs on the event loop. It never waits
there: while another process holds the write lock, or the disk is full, jobs queue in order.
"""

import math
import os
import sqlite3
from collections import deque
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from typing import Any, TypeVar

import anyio

from motion_broker.base.errors import Refusal
from motion_broker.base.home import Home
from motion_broker.base.wakeup import Wakeup

T = TypeVar("T")
Job = Callable[[sqlite3.Connection], T]

FORMAT = 1
_SCHEMA = (
    """CREATE TABLE IF NOT EXISTS writes (
        seq INTEGER PRIMARY KEY, attempt TEXT NOT NULL UNIQUE, request_id TEXT NOT NULL,
        host TEXT NOT NULL, tool TEXT NOT NULL, arguments TEXT NOT NULL,
        fingerprint TEXT NOT NULL, agent TEXT NOT NULL, client TEXT, broker TEXT NOT NULL,
        launch TEXT, last_launch TEXT, scene_id TEXT, scene_after TEXT,
        sent_at REAL NOT NULL, deadline REAL NOT NULL, caller TEXT NOT NULL, state TEXT NOT NULL,
        ended_at REAL, ended_uptime REAL, answer BLOB)""",
    "CREATE INDEX IF NOT EXISTS by_request_id ON writes (request_id)",
    "CREATE INDEX IF NOT EXISTS unreceived ON writes (fingerprint) WHERE caller != 'received'",
    "CREATE INDEX IF NOT EXISTS unsettled ON writes (host) WHERE state = 'outcome_unknown'",
    """CREATE TABLE IF NOT EXISTS focus (
        agent TEXT NOT NULL, host TEXT NOT NULL, client TEXT, broker TEXT NOT NULL,
        scene_id TEXT NOT NULL, part TEXT, used_at REAL NOT NULL, PRIMARY KEY (agent, host))""",
    "CREATE INDEX IF NOT EXISTS focus_by_client ON focus (client)",
    """CREATE TABLE IF NOT EXISTS switches (
        agent TEXT NOT NULL, broker TEXT NOT NULL, client TEXT, app TEXT NOT NULL,
        tool TEXT NOT NULL, began_at REAL NOT NULL, PRIMARY KEY (agent, app))""",
    """CREATE TABLE IF NOT EXISTS undos (
        attempt TEXT PRIMARY KEY, edit TEXT NOT NULL, sent_at REAL NOT NULL)""",
    "CREATE INDEX IF NOT EXISTS undos_by_edit ON undos (edit)",
    """CREATE TABLE IF NOT EXISTS viewers (
        viewer TEXT PRIMARY KEY, client TEXT NOT NULL, broker TEXT NOT NULL,
        used_at REAL NOT NULL)""",
)
"""A ledger gains any table that it lacks. Other versions ignore those, so the format stays."""
_RETRY_S = (0.001, 0.05)
_COMMITS_PER_CHECKPOINT = 500
_LOCKED = (
    "Timeout: another process kept the ledger locked, most likely a suspended motion-broker. "
    "Resume or end it, then call again."
)


class _Busy(Exception):
    """Another process is writing."""


@dataclass(slots=True)
class _Queued:
    job: Job[Any]
    then: Callable[[], object] | None = None
    done: anyio.Event | None = None
    value: Any = None
    refusal: Refusal | None = None


class Ledger:
    def __init__(self, home: Home, on_open: Callable[[], None]) -> None:
        self._home = home
        self._on_open = on_open
        self._db: sqlite3.Connection | None = None
        self._inode = 0
        self._commits = 0
        self._backlog: deque[_Queued] = deque()
        self._work = Wakeup()

    def open(self) -> None:
        """For a worker thread, before any job: making the file waits for the disk."""
        with suppress(_Busy, Refusal):  # Each job tries again, and reports it.
            self._execute(lambda _: None, writes=False)

    def peek(self, job: Job[T]) -> T | None:
        """Read without waiting; None if the ledger cannot be read just now."""
        self.catch_up()
        try:
            return self._execute(job, writes=False)
        except (_Busy, Refusal):
            return None

    async def read(self, job: Job[T]) -> T:
        while True:
            self.catch_up()
            with suppress(_Busy):
                return self._execute(job, writes=False)
            await anyio.sleep(_RETRY_S[1])

    async def write(self, job: Job[T], until: float = math.inf) -> T:
        """Run a job in one transaction, after all earlier ones, or raise Refusal by `until`."""
        self._reopen_if_deleted()
        if self.catch_up():
            with suppress(_Busy):
                return self._execute(job, writes=True)
        done = anyio.Event()
        queued = _Queued(job, done=done)
        self._enqueue(queued)
        try:
            with anyio.CancelScope(deadline=until):
                await done.wait()
        finally:
            if not done.is_set():
                self._backlog.remove(queued)
                queued.refusal = Refusal("LEDGER_BUSY", _LOCKED)
        if queued.refusal is not None:
            raise queued.refusal
        value: T = queued.value
        return value

    def write_soon(self, job: Job[object], then: Callable[[], object] | None = None) -> None:
        """Run a job once the present reply is out, until it succeeds. `then` follows its commit."""
        self._enqueue(_Queued(job, then))

    def catch_up(self) -> bool:
        """Run the queued jobs now. False if the ledger would not take them all."""
        while self._backlog:
            head = self._backlog[0]
            # A job that a caller waits for may refuse, so it shares its transaction with none.
            batch = list(takewhile(lambda queued: queued.done is None, self._backlog)) or [head]
            try:
                self._execute(partial(self._run_batch, batch), writes=True)
            except _Busy:
                return False
            except Refusal as refusal:
                if head.done is None:
                    self._refuse_waiting_jobs(refusal)
                    return False
                head.refusal = refusal
            for queued in batch:
                self._backlog.popleft()
                if queued.done is not None:
                    queued.done.set()
                if queued.then is not None:
                    queued.then()
        return True

    async def checkpoint(self) -> None:
        """Fold the log into the file from a thread. Left to SQLite, its fsync would hit a call."""

        def fold() -> None:
            with suppress(sqlite3.Error), closing(sqlite3.connect(self._home.ledger)) as db:
                db.execute("PRAGMA wal_checkpoint(PASSIVE)")

        if self._commits >= _COMMITS_PER_CHECKPOINT:
            self._commits = 0
            await anyio.to_thread.run_sync(fold)

    async def run(self) -> None:
        while True:
            await self._work.wait()
            await self.flush()

    async def flush(self) -> None:
        pause, longest = _RETRY_S
        while not self.catch_up():
            await anyio.sleep(pause)
            pause = min(pause * 2, longest)

    def close(self) -> None:
        if self._db is not None:
            self._db.close()
            self._db = None

    def _enqueue(self, queued: _Queued) -> None:
        self._backlog.append(queued)
        self._work.set()

    def _run_batch(self, batch: list[_Queued], db: sqlite3.Connection) -> None:
        for queued in batch:
            queued.value = queued.job(db)

    def _refuse_waiting_jobs(self, refusal: Refusal) -> None:
        for queued in self._backlog:
            if queued.done is not None:
                queued.refusal = refusal
                queued.done.set()
        self._backlog = deque(queued for queued in self._backlog if queued.done is None)

    def _execute(self, job: Job[T], *, writes: bool) -> T:
        try:
            db = self._db or self._open()
            if not writes:
                return job(db)
            with db:
                db.execute("BEGIN IMMEDIATE")
                self._commits += 1
                return job(db)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname.startswith(("SQLITE_BUSY", "SQLITE_PROTOCOL")):
                raise _Busy from error
            raise Refusal(
                "LEDGER_UNAVAILABLE",
                f"Cannot use the ledger {self._home.ledger}: {error}. No edit is sent without "
                f"a record of it. Check the file's permissions. {self._home.if_full()}",
            ) from error
        except sqlite3.DatabaseError as error:
            raise self._damaged(str(error)) from error

    def _open(self) -> sqlite3.Connection:
        self._home.prepare()
        db = sqlite3.connect(
            self._home.ledger, timeout=0, isolation_level=None, check_same_thread=False
        )
        try:
            is_complete = self._is_complete(db)
            db.execute("PRAGMA page_size = 1024")  # A commit writes each page that it touched.
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA wal_autocheckpoint = 16000")
            db.execute("PRAGMA synchronous = NORMAL")
            if not is_complete:
                with db:
                    db.execute("BEGIN IMMEDIATE")
                    if not self._is_complete(db):
                        for statement in (*_SCHEMA, f"PRAGMA user_version = {FORMAT}"):
                            db.execute(statement)
            self._on_open()
        except BaseException:
            db.close()
            raise
        with suppress(OSError):
            self._inode = os.stat(self._home.ledger).st_ino
        self._db = db
        return db

    def _is_complete(self, db: sqlite3.Connection) -> bool:
        version, parts = db.execute(
            "SELECT user_version, (SELECT count(sql) FROM sqlite_master) FROM pragma_user_version"
        ).fetchone()
        if version > FORMAT:
            raise Refusal(
                "LEDGER_TOO_NEW",
                f"The ledger {self._home.ledger} is in format {version}, and this motion-broker "
                f"reads format {FORMAT}. It was left untouched. Upgrade motion-broker.",
            )
        if version < FORMAT and parts:
            raise self._damaged("it is not a motion-broker ledger")
        return bool(parts >= len(_SCHEMA))

    def _damaged(self, cause: str) -> Refusal:
        return Refusal(
            "LEDGER_DAMAGED",
            f"The ledger {self._home.ledger} is damaged ({cause}) and was left untouched. Move "
            "it away, with its -wal and -shm files, to start a new one; earlier outcomes can "
            "then no longer be looked up.",
        )

    def _reopen_if_deleted(self) -> None:
        """SQLite would go on writing to a deleted file that no other broker can see."""
        try:
            if os.stat(self._home.ledger).st_ino != self._inode:
                self.close()
        except FileNotFoundError:
            self.close()
        except OSError:
            pass
