"""An undo's way: the ledger says which edit is meant, and the host takes it back."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from sqlite3 import Connection
from typing import Any

import anyio

from motion_broker.base.errors import Refusal
from motion_broker.base.messages import Answer, State
from motion_broker.calls.context import Context
from motion_broker.calls.write import WriteDispatch
from motion_broker.ledger import records, undos
from motion_broker.ledger.records import Caller, Sender, WriteRecord
from motion_broker.tools.declaration import Write, name_of
from motion_broker.tools.replies import Receipt, Reply

_NO_TRACE = (State.NOT_STARTED, State.ROLLED_BACK)
_OFFERED = 5
_OFFERED_FROM = 2000
"""How far back to look for those, on the event loop."""
_IF_SCENE_IS_GONE = (
    "If the edit's scene has been closed or reopened since, it can no longer be undone. To undo "
    "your latest edit in a scene that is open, pass that scene_id."
)


class Edits:
    """The ledger's writes that changed a scene, as one caller may undo them."""

    def __init__(self, context: Context, sender: Sender, host: str | None, scene_id: str | None):
        self._identity = context.identity
        self._sender = sender
        self._host = host
        self._scene_id = scene_id
        self._kinds = {undos.TOOL: "typed"} | {
            name_of(tool): tool.edit_kind
            for app in context.router.apps.values()
            for tool in app.tools
            if issubclass(tool, Write) and tool.edit_kind
        }

    def guide(self, db: Connection, edit: str | None, request_id: str | None) -> WriteRecord:
        """A write in the scene that the undo belongs to. A retry belongs where it first went."""
        earlier = records.by_request_id(db, request_id) if request_id else None
        if earlier is not None and earlier.state != State.NOT_STARTED:
            return earlier
        if edit is not None:
            return self._named(db, edit)
        for write in self._own(db):
            may_be_retried = write.tool == undos.TOOL and write.caller != Caller.RECEIVED
            if may_be_retried or (write.tool != undos.TOOL and not self._is_undone(db, write)):
                return write
        raise self._none_left(db)

    def claim(
        self, db: Connection, edit: str | None, undo: WriteRecord
    ) -> tuple[WriteRecord, bool]:
        """The edit to undo and True, or a write that must end before that can be told and False."""
        candidates = [self._named(db, edit)] if edit else self._own(db, before=undo.seq)
        for write in candidates:
            if write.tool == undos.TOOL and edit is None:
                continue
            chain = undos.chain_from(db, write)
            if running := [each for each in (write, *chain) if each.ended_at is None]:
                return running[0], False
            if len(chain) % 2 == 0:
                self._check(db, write)
                undos.add(db, undo, write)
                return write, True
            if edit is not None:
                cause = f"{edit} was undone already, by {chain[0].request_id}."
                raise self._refusal(db, "ALREADY_UNDONE", f"{cause} Undo that to have it back.")
        raise self._none_left(db)

    def offer(self, db: Connection, after_seq: int = 0) -> tuple[str, list[dict[str, str]]]:
        """The latest edits that can be undone, as a sentence and as data."""
        since = max(after_seq, records.newest_seq(db) - _OFFERED_FROM)
        latest = records.newest_first(db, self._kinds, self._host, self._scene_id, None, since)
        undoable = (
            {"edit": write.request_id, "tool": write.tool, "agent": write.agent}
            for write in latest
            if write.state == State.COMPLETED
            and self._kinds[write.tool] == "typed"
            and not self._is_undone(db, write)
        )
        found = list(islice(undoable, _OFFERED))
        listed = ", ".join("{edit} ({tool} by {agent})".format(**each) for each in found)
        return (
            f"The latest that can be undone: {listed}."
            if found
            else "No recent edit can be undone.",
            found,
        )

    def _own(self, db: Connection, before: int | None = None) -> Iterator[WriteRecord]:
        for write in records.newest_first(
            db, self._kinds, self._host, self._scene_id, self._sender
        ):
            is_earlier = before is None or (write.seq or 0) < before
            is_own = self._identity.answers_for(self._sender, write.sender)
            if is_earlier and is_own and not self._left_no_trace(write):
                yield write

    def _left_no_trace(self, write: WriteRecord) -> bool:
        is_untyped = self._kinds[write.tool] == "untyped"
        return write.state in _NO_TRACE or (is_untyped and "only_read" in _told(write))

    def _is_undone(self, db: Connection, write: WriteRecord) -> bool:
        return sum(undo.settled for undo in undos.chain_from(db, write)) % 2 == 1

    def _named(self, db: Connection, edit: str) -> WriteRecord:
        if (write := records.by_request_id(db, edit)) is None:
            cause = f"No write has the request_id {edit}; settled ones expire after a week."
            raise self._refusal(db, "OUTCOME_NOT_FOUND", cause)
        if write.tool not in self._kinds or self._left_no_trace(write):
            cause = f"{edit} ({write.tool}, {write.state}) made no edit to a scene."
            raise self._refusal(db, "NOT_UNDOABLE", cause)
        return write

    def _check(self, db: Connection, write: WriteRecord) -> None:
        what = f"{write.request_id} ({write.tool})"
        if write.state != State.COMPLETED or self._kinds[write.tool] != "typed":
            why = "is no typed edit" if write.state == State.COMPLETED else f"ended {write.state}"
            cause, details = f"{what} {why}, so it cannot be undone alone.", {}
            told = _told(write)
            if checkpoint := told.get("checkpoint") or told.get("recovery_snapshot_id"):
                cause += f" The checkpoint {checkpoint} is from just before it; restoring that"
                cause += " drops all later work."
                details["checkpoint"] = checkpoint
            raise self._refusal(db, "NOT_UNDOABLE", cause, **details)
        if write.host != self._host or self._scene_id not in (None, write.scene_id):
            cause = f"{what} was made in the scene {write.scene_id} on {write.host}."
            raise Refusal("SCENE_MISMATCH", f"{cause} Leave out scene_id and host.")

    def _none_left(self, db: Connection) -> Refusal:
        cause = "You have no edit left to undo. For someone else's, pass its request_id as `edit`."
        return self._refusal(db, "NOT_UNDOABLE", cause)

    def _refusal(self, db: Connection, code: str, cause: str, **details: Any) -> Refusal:
        sentence, undoable = self.offer(db)
        return Refusal(code, f"{cause} {sentence}", undoable=undoable, **details)


class UndoDispatch(WriteDispatch):
    _edit_seq = 0

    def _is_about_whole_scene(self) -> bool:
        return True  # The active comp does not matter to it.

    def _edits(self) -> Edits:
        return Edits(self._context, self._sender, self._channel.name, self._tool.scene_id)

    async def _arguments_for_host(self, arguments: dict[str, Any]) -> dict[str, Any]:
        claim = partial(
            self._edits().claim, edit=arguments.get("edit"), undo=self._admission.record
        )
        while anyio.current_time() < self._ends:
            write, is_claimed = await self._context.ledger.write(claim, self._ends)
            if is_claimed:
                self._edit_seq, self._tool.scene_id = write.seq or 0, write.scene_id
                return {"attempt": write.attempt, "edit": write.request_id}
            await self._call.wait(
                self._context.outcomes.follow(write).ended, self._ends, write.host
            )
            await anyio.sleep(0.001)  # Its end may not have reached the ledger yet.
        raise Refusal("BRIDGE_TIMEOUT", self._timed_out().message)

    async def _reply(self, answer: Answer, request_id: str, marks: Receipt | None = None) -> Reply:
        if answer.error is not None and answer.error.code == "UNDO_EXPIRED":
            offer = partial(self._edits().offer, after_seq=self._edit_seq)
            sentence, undoable = await self._context.ledger.read(offer)
            answer.error.message += f" {sentence}"
            answer.error.details["undoable"] = undoable
        elif answer.error is not None and answer.error.code == "SCENE_MISMATCH":
            answer.error.message += f" {_IF_SCENE_IS_GONE}"
        return await super()._reply(answer, request_id, marks)


def _told(write: WriteRecord) -> dict[str, Any]:
    """Its result, or its error's details."""
    answer = write.stored_answer()
    return {} if answer is None else answer.error.details if answer.error else answer.result
