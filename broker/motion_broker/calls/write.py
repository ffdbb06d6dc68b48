"""A write's way: into the ledger, then to the host, unless it repeats an earlier write."""

import hashlib
import secrets
import time
from functools import partial
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import anyio
import msgspec

from motion_broker.apps import App
from motion_broker.base.errors import Refusal
from motion_broker.base.messages import Answer, ErrorInfo, Focus, State
from motion_broker.calls.context import Call, Context
from motion_broker.calls.lease_keeping import renew_or_refuse
from motion_broker.calls.outcome_summaries import describe_outcome
from motion_broker.calls.read import CANCELLED, Dispatch
from motion_broker.calls.scene_guard import Switching, still_in_earlier_scene
from motion_broker.hosts import outputs
from motion_broker.hosts.attempt import Attempt
from motion_broker.hosts.lifecycle import Custody, Phase
from motion_broker.ledger import records, switches
from motion_broker.ledger.admission import Admission, Intent, Verdict, admit
from motion_broker.ledger.records import Sender, WriteRecord
from motion_broker.tools.arguments import Checked
from motion_broker.tools.declaration import Write
from motion_broker.tools.replies import Receipt, Reply

_SUPERSEDED = ErrorInfo("SUPERSEDED", "It was withdrawn in favour of its own retry.")
_REPLAYED: Receipt = {"replayed": True}
_JOINED = _REPLAYED | {
    "replay_note": "Taken for a retry, this did not run again. A new request_id would repeat it."
}


class WriteDispatch(Dispatch):
    _tool: Write
    _admission: Admission
    """Set when the write turns out to be a new one."""

    def __init__(
        self, context: Context, app: App, checked: Checked, call: Call, switching: Switching | None
    ) -> None:
        """`switching` is this call's own, if it is a new, open or restore."""
        super().__init__(context, app, checked, call)
        self._switching = switching
        self._outdated: dict[str, dict[str, Any]] = {}
        """The results of the attempts that this call would repeat, had the scene not changed."""
        self._switch_ahead = (
            switching.behind if switching else context.scenes.running(self._sender, app.name)
        )

    async def run(self) -> Reply:
        # A repeat keeps its place while it waits, as it runs itself if the earlier write never did.
        attempt = self._reserve()
        try:
            while (admission := await self._admit(attempt)).verdict is not Verdict.NEW:
                if admission.record.attempt > attempt.id:  # That one may be queued behind this.
                    self._channel.stop_waiting(attempt, _SUPERSEDED)
                if reply := await self._repeat(admission):
                    return reply
                if attempt.answer is not None:  # It has lost its place.
                    attempt = self._reserve()
            self._admission, attempt.request_id = admission, admission.record.request_id
            return await self._send_anew(attempt)
        finally:
            self._channel.stop_waiting(attempt, CANCELLED)

    def _reserve(self) -> Attempt:
        attempt = super()._reserve()
        attempt.makes_files = self._tool.makes_files
        return attempt

    async def _arguments_for_host(self, arguments: dict[str, Any]) -> dict[str, Any]:
        if self._tool.makes_files:
            arguments = arguments | {"note": self._files_note(self._admission.record)}
            if earlier := next(filter(None, self._outdated.values()), None):
                arguments["earlier"] = earlier
        return await super()._arguments_for_host(arguments)

    def _files_note(self, write: WriteRecord) -> str:
        return Path(self._channel.mailbox.files_note(write.attempt)).as_posix()

    async def _admit(self, attempt: Attempt) -> Admission:
        arguments = self._checked.canonical
        write = WriteRecord(
            attempt=attempt.id,
            request_id=self._tool.request_id or secrets.token_hex(16),
            host=self._channel.name,
            tool=self._name,
            arguments=arguments[:200].decode(errors="ignore"),
            fingerprint=hashlib.sha256(self._name.encode() + arguments).hexdigest()[:32],
            agent=self._sender.agent,
            client=self._sender.client,
            broker=self._sender.broker,
            launch=attempt.launch,
            last_launch=attempt.last_launch,
            scene_id=self._tool.scene_id,
            sent_at=time.time(),
            deadline=self._deadline,
        )
        intent = Intent(
            gave_id=self._tool.request_id is not None,
            chose_host=self._route.chosen,
            named_scene=self._tool.names_scene(),
            host_is_up=self._route.presence.down_because is None,
            arrived_at=self._deadline - self._timeout_s,
            outdated=self._outdated,
        )
        ledger, joined = self._context.ledger, self._context.outcomes.joined

        def decide(db: Connection) -> Admission:
            admission = admit(db, self._context.identity, write, intent, joined)
            if admission.verdict is Verdict.NEW:
                admission.refusal = self._objection(db, write)
            # Within the job, since the next one may be another retry.
            if admission.verdict is Verdict.BLIND_RETRY and admission.record.attempt not in joined:
                joined.add(admission.record.attempt)
                leave = partial(joined.discard, admission.record.attempt)
                self._call.on_delivery(leave)
                self._call.on_abandon(leave)
            return admission

        return await ledger.write(decide, self._ends)

    def _objection(self, db: Connection, write: WriteRecord) -> Refusal | None:
        if self._must_know_its_scene() and self._switch_ahead is None:
            identity = self._context.identity
            for switch in switches.unfinished(db, identity, self._sender, self._app.name):
                return still_in_earlier_scene(switch.tool)
        return renew_or_refuse(db, self._channel.mailbox, write)

    def _must_know_its_scene(self) -> bool:
        return not (self._names_scene() or self._is_about_whole_scene())

    async def _clear_to_send(self) -> Focus | None:
        if self._admission.refusal is not None:
            raise self._admission.refusal
        if (ahead := self._switch_ahead) is not None and not self._names_scene():
            await self._call.wait(ahead.ended, self._ends, self._channel.name)
            if ahead.reached is not None:
                return ahead.reached
            if not ahead.ended.is_set():
                raise Refusal("BRIDGE_TIMEOUT", self._timed_out().message)
            if self._must_know_its_scene():
                raise still_in_earlier_scene(ahead.tool)
        return self._admission.expect

    async def _send_anew(self, attempt: Attempt) -> Reply:
        admission = self._admission
        note_missed = partial(self._context.outcomes.note_missed, attempt.id)
        self._call.on_abandon(note_missed)
        self._follow_files(attempt, admission.record)
        try:
            await self._send_and_wait(attempt)
            if attempt.answer is not None and attempt.answer.focus != admission.expect:
                self._context.ledger.catch_up()  # The agent's next call may use another broker.
            for replaced in self._outdated if _state_of(attempt) is State.COMPLETED else ():
                self._context.outcomes.note_received(replaced)
            return await self._tell_outcome(attempt, admission.record)
        except Exception:
            note_missed()  # The caller gets an error of ours in place of the outcome.
            raise

    def _follow_files(self, attempt: Attempt, write: WriteRecord) -> None:
        """Lets the caller see how far a render has come, and the host that it was cancelled."""

        def pass_on_cancel() -> None:
            is_only_caller = attempt is self._call.attempt or attempt.custody is Custody.BROKER
            is_under_way = attempt.phase in (Phase.POSTED, Phase.UNKNOWN)
            if self._call.is_cancelled and is_only_caller and is_under_way:
                attempt.was_chased = True
                self._context.router.channel(write.host).mailbox.mark_cancelled(attempt.id)

        if self._tool.makes_files:
            self._call.stage = partial(outputs.progress_in, self._files_note(write))
            if self._context.identity.answers_for(self._sender, write.sender):
                self._call.on_abandon(pass_on_cancel)

    async def _repeat(self, admission: Admission) -> Reply | None:
        """Answer from an earlier write. None if that never started, or is outdated."""
        earlier, verdict = admission.record, admission.verdict
        attempt = self._context.outcomes.follow(earlier)
        if verdict is Verdict.REUSED_ID:
            if _state_of(attempt) is not State.NOT_STARTED:
                raise _id_reused(earlier, attempt)
            return None
        is_blind = verdict is Verdict.BLIND_RETRY
        if is_blind:
            self._withdraw_earlier(earlier, attempt, _SUPERSEDED)
        self._follow_files(attempt, earlier)
        await self._call.wait(attempt.ended, self._ends, earlier.host)
        self._withdraw_earlier(earlier, attempt, self._timed_out())
        if _state_of(attempt) is State.NOT_STARTED and anyio.current_time() < self._ends:
            return None
        if _was_stopped(attempt) and anyio.current_time() < self._ends:
            self._outdated[earlier.attempt] = {}
            return None
        if is_blind and (answer := attempt.answer) and await self._is_outdated(admission, answer):
            self._outdated[earlier.attempt] = answer.result
            return None
        moved_on = (
            is_blind
            and _state_of(attempt) is State.COMPLETED
            and await self._context.ledger.read(partial(self._has_written_since, admission))
        )
        marks = _JOINED if is_blind and not moved_on else _REPLAYED
        return await self._tell_outcome(attempt, earlier, marks, moved_on=moved_on)

    def _withdraw_earlier(self, earlier: WriteRecord, attempt: Attempt, why: ErrorInfo) -> None:
        if attempt.custody is Custody.BROKER and attempt.answer is None:
            self._context.router.channel(earlier.host).withdraw(attempt, why)

    async def _is_outdated(self, admission: Admission, answer: Answer) -> bool:
        """Whether the scene may have changed since an earlier save, render or export."""
        can_run_again = self._tool.makes_files and self._route.presence.down_because is None
        if not can_run_again or answer.state in (State.UNKNOWN, State.NOT_STARTED):
            return False
        ledger = self._context.ledger
        if (answer.started_ms + answer.host_ms) / 1000 > self._deadline - self._timeout_s:
            # It was still running when this call came. Were others' writes to count, a long
            # render could never be collected beside a busy agent.
            return await ledger.read(partial(self._has_written_since, admission))
        if await ledger.read(partial(_later_senders, admission)):
            return True
        return answer.state is State.COMPLETED and not await self._is_unchanged(admission, answer)

    async def _is_unchanged(self, admission: Admission, answer: Answer) -> bool:
        """Asks the host about the artist's changes."""
        if self._tool.unchanged_check is None:
            return False
        lane = f"{self._sender.agent} (retry)"  # This call's place holds up the agent's own lane.
        check = Attempt(self._context.attempt_ids.mint(lane), lane, writes=False)
        self._channel.reserve(check)
        try:
            arguments = {"note": self._files_note(admission.record), "earlier": answer.result}
            self._send(check, self._tool.unchanged_check, arguments)
            await self._call.wait(check.ended, self._ends, self._channel.name)
        finally:
            self._channel.stop_waiting(check, CANCELLED)
        return check.answer is not None and check.answer.result.get("unchanged") is True

    def _has_written_since(self, admission: Admission, db: Connection) -> bool:
        senders = _later_senders(admission, db)
        return any(self._context.identity.answers_for(self._sender, other) for other in senders)

    async def _tell_outcome(
        self,
        attempt: Attempt,
        write: WriteRecord,
        replay_marks: Receipt | None = None,
        *,
        moved_on: bool = False,
    ) -> Reply:
        answer = attempt.answer or _still_running(
            self._tool, write, self._timeout_s, self._call.stage()
        )
        if moved_on:
            answer = msgspec.structs.replace(answer, error=_already_applied(write, answer))
        if self._switching is not None and answer.state is State.COMPLETED:
            self._switching.reached = answer.focus
        reply = await self._reply(answer, write.request_id, replay_marks)
        is_own = self._context.identity.answers_for(self._sender, write.sender)
        if answer.state is not State.UNKNOWN and is_own:
            self._context.note_receipt_on_delivery(self._call, write)
        elif replay_marks is None:
            self._context.outcomes.note_missed(write.attempt)
        return reply


def _later_senders(admission: Admission, db: Connection) -> list[Sender]:
    earlier = records.by_attempt(db, admission.record.attempt) or admission.record
    return records.later_senders(db, earlier, admission.newest_seq)


def _state_of(attempt: Attempt) -> State:
    return attempt.answer.state if attempt.answer else State.UNKNOWN


def _was_stopped(attempt: Attempt) -> bool:
    """Whether a cancel ended it with nothing changed, so that its retry must finish the job."""
    error = attempt.answer.error if attempt.answer else None
    return (
        _state_of(attempt) is State.ROLLED_BACK
        and error is not None
        and error.code == CANCELLED.code
    )


def _id_reused(earlier: WriteRecord, attempt: Attempt) -> Refusal:
    return Refusal(
        "REQUEST_ID_REUSED",
        f"The request_id {earlier.request_id} belongs to an earlier {earlier.tool} call with other "
        f"arguments, or in another scene or launch; its outcome is {_state_of(attempt)}. "
        "Use a new request_id for a new edit.",
        earlier=describe_outcome(earlier, attempt.answer),
    )


def _still_running(tool: Write, write: WriteRecord, timeout_s: float, stage: str | None) -> Answer:
    message = (
        f"Timeout: this write has not answered within {timeout_s:g} s, and may have been applied. "
        f'{tool.while_running} Call get_outcome with request_id "{write.request_id}" and wait_s '
        "to learn how it ends."
    ) + (f" Now: {stage}." if stage else "")
    return Answer(State.UNKNOWN, error=ErrorInfo("WRITE_OUTCOME_UNKNOWN", message))


def _already_applied(write: WriteRecord, answer: Answer) -> ErrorInfo:
    details: dict[str, Any] = {"earlier": describe_outcome(write, answer)}
    return ErrorInfo(
        "ALREADY_APPLIED",
        f"This repeats your write {write.request_id}, which completed after its call had ended, "
        "and you have edited the scene since. It was not applied again. If you want it once "
        "more, send it with a new request_id.",
        details,
    )
