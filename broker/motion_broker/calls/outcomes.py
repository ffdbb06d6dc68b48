"""Keeps the ledger and the channels in step, so that any broker can settle any write."""

import time
from contextlib import suppress
from functools import partial
from sqlite3 import Connection

from motion_broker.base import files
from motion_broker.base.messages import Answer, ErrorInfo, State
from motion_broker.calls.hearing import note_unheard
from motion_broker.calls.router import Router
from motion_broker.hosts import leases
from motion_broker.hosts.attempt import Attempt
from motion_broker.hosts.channel import Channel
from motion_broker.hosts.lifecycle import Custody
from motion_broker.ledger import records, switches, undos
from motion_broker.ledger.admission import is_awaited
from motion_broker.ledger.identity import Identity
from motion_broker.ledger.records import Caller, WriteRecord
from motion_broker.ledger.store import Ledger

_EXPIRED = ErrorInfo(
    "BRIDGE_TIMEOUT", "Timeout: the app did not take this write before its deadline."
)


class Outcomes:
    def __init__(self, ledger: Ledger, identity: Identity, router: Router) -> None:
        self._ledger = ledger
        self._identity = identity
        self._router = router
        self.joined: set[str] = set()
        """The attempts that a blind retry in this broker is waiting for."""

    def store_end(self, channel: Channel, attempt: Attempt) -> None:
        """Store how a write ended. Its files go only once that is committed."""
        answer = attempt.answer
        assert answer is not None

        def store(db: Connection) -> None:
            ended = records.end_write(db, attempt.id, answer)
            if ended is None or answer.focus is None:
                return
            sender, after = ended.sender, answer.focus.scene_id
            if ended.tool != undos.TOOL:  # An undo goes to its edit's scene, seen or not.
                records.set_focus(db, sender, ended.host, answer.focus)
            if answer.state is State.COMPLETED:
                switches.note_completed(db, sender.agent, ended.tool, ended.sent_at)
            leases.renew(channel.mailbox, answer.scene_id, sender.agent, ended.sent_at, after)

        if attempt.custody is Custody.BROKER:
            note_unheard(attempt, channel.mailbox)
        # A lost write keeps its files: if the host only seemed dead, its answer can still come.
        lost = answer.state is State.UNKNOWN
        self._ledger.write_soon(store, None if lost else partial(channel.clear, attempt))

    def note_running(self, channel: Channel, attempt: Attempt) -> None:
        """The app is busy with this request, so its agent's leases there must not run out."""
        if leases.ending_soon(channel.mailbox, attempt.agent):
            self._ledger.write_soon(lambda _: leases.hold_open(channel.mailbox, attempt.agent))

    def fetch_end(self, attempt: Attempt) -> Answer | None:
        """The answer that another broker has stored, if any."""
        write = self._ledger.peek(partial(records.by_attempt, attempt=attempt.id))
        if write is None:
            return None
        self._adopt_if_orphan(attempt, write)
        only_watched = attempt.custody is Custody.OTHER_BROKER
        return write.stored_answer() if write.settled or only_watched else None

    def note_received(self, attempt: str) -> None:
        """A write's final outcome has reached its caller."""
        self._ledger.write_soon(
            partial(records.set_caller, attempt=attempt, caller=Caller.RECEIVED)
        )

    def note_missed(self, attempt: str, *, after_all: bool = False) -> None:
        """It has not. `after_all` takes back `note_received`, which otherwise stands."""
        note = partial(records.set_caller, attempt=attempt, caller=Caller.MISSED, force=after_all)
        # A retry through another broker may get to a locked or full ledger before this note does.
        mark = self._identity.missed_mark(attempt)
        with suppress(OSError):
            files.mark(mark)
        self._ledger.write_soon(note, then=partial(files.remove, mark))

    def follow(self, write: WriteRecord) -> Attempt:
        """The attempt behind a record: ended already, or from now on followed by this broker."""
        attempt = Attempt(write.attempt, write.agent, True, write.launch, write.last_launch)
        attempt.custody = Custody.OTHER_BROKER
        stored = write.stored_answer()
        if not write.settled and self._router.serves(write.host):
            channel = self._router.channel(write.host)
            if followed := channel.attempts.get(write.attempt):
                self._adopt_if_orphan(followed, write)
                return followed
            if stored is None or channel.mailbox.answer(write.attempt) is not None:
                self._adopt_if_orphan(attempt, write)
                channel.follow(attempt)
                if write.deadline < time.time():
                    channel.withdraw(attempt, _EXPIRED)
                return attempt
        if stored is not None:
            attempt.answer = stored
            attempt.ended.set()
        return attempt

    def adopt_orphans(self) -> None:
        """Follow each unsettled write that nobody waits for."""
        for write in self._ledger.peek(records.unsettled) or ():
            if write.ended_at is not None or self._is_orphan(write):
                self.follow(write)

    def _adopt_if_orphan(self, attempt: Attempt, write: WriteRecord) -> None:
        if attempt.custody is Custody.OTHER_BROKER and self._is_orphan(write):
            attempt.custody = Custody.BROKER

    def _is_orphan(self, write: WriteRecord) -> bool:
        return not is_awaited(self._identity, write, time.time())
