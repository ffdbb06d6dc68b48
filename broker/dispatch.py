"""One call's way to a host and back."""

import hashlib
import time
import uuid
from functools import partial
from typing import TYPE_CHECKING, Any

import anyio
import msgspec

from broker import leases, records
from broker.admission import Admission, Intent, Verdict, admit
from broker.apps import App
from broker.channel import Attempt
from broker.errors import Refusal
from broker.messages import Answer, Fault, Focus, Request, State
from broker.records import WriteRecord
from broker.replies import Receipt, Reply, failure_reply
from broker.summaries import describe_outcome
from broker.tools import DEFAULT_TIMEOUT_S, SHARED_ARGUMENTS, HostTool, Write, name_of

if TYPE_CHECKING:
    from sqlite3 import Connection

    from broker.core import Broker, Call

_CANCELLED = Fault("CANCELLED", "The call was cancelled before the app took it.")
_SUPERSEDED = Fault("SUPERSEDED", "It was withdrawn in favour of its own retry.")
_encode_sorted = msgspec.json.Encoder(order="sorted").encode


class Dispatch:
    def __init__(self, broker: "Broker", app: App, tool: HostTool, call: "Call") -> None:
        self._broker = broker
        self._tool = tool
        self._name = name_of(type(tool))
        self._call = call
        self._sender = broker.identity.sender(tool.agent, call.client)
        self._timeout_s = tool.timeout_s or DEFAULT_TIMEOUT_S
        self._ends = anyio.current_time() + self._timeout_s
        self._deadline = time.time() + self._timeout_s
        self._arguments = {
            name: value
            for name, value in msgspec.to_builtins(tool).items()
            if name not in SHARED_ARGUMENTS and value is not None
        }
        self._route = broker.router.route(app, tool.host, tool.scene_id)
        self._channel = self._route.channel

    async def run(self) -> Reply:
        if isinstance(self._tool, Write):
            return await self._write(self._tool)
        attempt = self._reserve()
        await self._send_and_wait(attempt)
        assert attempt.answer is not None
        if attempt.answer.focus is not None:
            self._remember(attempt.answer.focus)
        return await self._reply(attempt.answer, uuid.uuid4().hex)

    async def _write(self, tool: Write) -> Reply:
        while True:
            attempt = self._reserve()
            try:
                admission = await self._admit(tool, attempt)
            except BaseException:
                self._channel.give_up(attempt, _CANCELLED)
                raise
            if admission.verdict is Verdict.NEW:
                return await self._write_anew(tool, attempt, admission)
            self._channel.give_up(attempt, _SUPERSEDED)
            if reply := await self._repeat(tool, admission):
                return reply

    async def _admit(self, tool: Write, attempt: Attempt) -> Admission:
        arguments = _encode_sorted(self._arguments)
        write = WriteRecord(
            attempt=attempt.id,
            request_id=tool.request_id or uuid.uuid4().hex,
            host=self._channel.name,
            tool=self._name,
            arguments=arguments[:200].decode(errors="ignore"),
            fingerprint=hashlib.sha256(self._name.encode() + arguments).hexdigest()[:32],
            agent=self._sender.agent,
            client=self._sender.client,
            broker=self._sender.broker,
            launch=attempt.launch,
            last_launch=attempt.last_launch,
            scene_id=tool.scene_id,
            sent_at=time.time(),
            deadline=self._deadline,
        )
        intent = Intent(
            gave_id=tool.request_id is not None,
            chose_host=self._route.chosen,
            named_scene=tool.names_scene(),
            host_is_up=self._route.presence.down_because is None,
        )

        def decide(db: "Connection") -> Admission:
            admission = admit(db, self._broker.identity, write, intent)
            leases.renew(self._channel.mailbox, write.scene_id, write.agent, write.sent_at)
            return admission

        return await self._broker.ledger.write(decide, self._ends)

    async def _write_anew(self, tool: Write, attempt: Attempt, admission: Admission) -> Reply:
        try:
            await self._send_and_wait(attempt, admission.expect)
            if attempt.answer is not None and attempt.answer.focus != admission.expect:
                self._broker.ledger.catch_up()  # The agent's next call may use another broker.
            return await self._write_reply(tool, attempt, admission.record)
        except BaseException:
            self._broker.outcomes.tell(attempt.id, received=False)
            raise

    async def _repeat(self, tool: Write, admission: Admission) -> Reply | None:
        """Answer from an earlier write. None if that never started, so this one may."""
        earlier = admission.record
        attempt = self._broker.outcomes.follow(earlier)
        if admission.verdict is Verdict.BLIND_RETRY:
            self._give_up_earlier(earlier, attempt, _SUPERSEDED)
        if admission.verdict is not Verdict.REUSED_ID:
            await self._call.wait(attempt.ended, self._ends, earlier.host)
            self._give_up_earlier(earlier, attempt, self._timed_out())
        state = attempt.answer.state if attempt.answer else State.UNKNOWN
        if state is State.NOT_STARTED:
            if anyio.current_time() < self._ends:
                return None
        elif admission.verdict is Verdict.REUSED_ID:
            raise Refusal(
                "REQUEST_ID_REUSED",
                f"The request_id {earlier.request_id} belongs to an earlier {earlier.tool} call "
                f"with other arguments, or in another scene or launch; its outcome is {state}. "
                "Use a new request_id for a new edit.",
                earlier=describe_outcome(earlier, attempt.answer),
            )
        moved_on = (
            admission.verdict is Verdict.BLIND_RETRY
            and state is State.COMPLETED
            and await self._broker.ledger.read(partial(self._has_written_since, admission))
        )
        return await self._write_reply(tool, attempt, earlier, replayed=True, moved_on=moved_on)

    def _give_up_earlier(self, earlier: WriteRecord, attempt: Attempt, why: Fault) -> None:
        # Another call in this broker may be waiting for it, and then only that one may give up.
        if (
            attempt.answer is None
            and not attempt.awaited
            and self._broker.router.serves(earlier.host)
        ):
            self._broker.router.channel(earlier.host).give_up(attempt, why)

    def _has_written_since(self, admission: Admission, db: "Connection") -> bool:
        earlier = records.by_attempt(db, admission.record.attempt) or admission.record
        senders = records.later_senders(db, earlier, admission.newest_seq)
        return any(self._broker.identity.answers_for(self._sender, other) for other in senders)

    def _reserve(self) -> Attempt:
        agent, presence = self._sender.agent, self._route.presence
        attempt = Attempt(self._broker.attempt_ids.mint(agent), agent, self._tool.writes)
        if attempt.writes:  # Any launch may serve a read.
            attempt.launch = presence.launch
            attempt.last_launch = presence.announced.launch if presence.announced else None
        self._channel.reserve(attempt)
        return attempt

    async def _send_and_wait(self, attempt: Attempt, expect: Focus | None = None) -> None:
        why = _CANCELLED
        attempt.awaited, self._call.attempt = True, attempt
        try:
            if self._route.presence.down_because is not None:
                raise Refusal("BRIDGE_UNAVAILABLE", self._route.presence.down_because)
            request = Request(
                tool=self._name,
                args=self._tool.for_host(self._arguments, self._broker.home),
                deadline_ms=int(self._deadline * 1000),
                build=self._channel.link.build,
                launch=attempt.launch,
                scene_id=self._tool.scene_id,
                expect=expect,
            )
            self._channel.send(attempt, msgspec.json.encode(request))
            await self._call.wait(attempt.ended, self._ends, self._channel.name)
            why = self._timed_out()
        except Refusal as refusal:
            why = Fault(refusal.code, refusal.message, refusal.details)
        finally:
            attempt.awaited = False
            self._channel.give_up(attempt, why)

    def _timed_out(self) -> Fault:
        return Fault(
            "BRIDGE_TIMEOUT",
            f"Timeout: {self._channel.name} did not answer within {self._timeout_s:g} s. It is "
            "busy or showing a dialog. Call again once it responds, or raise timeout_s.",
        )

    def _remember(self, focus: Focus) -> None:
        ledger, host = self._broker.ledger, self._channel.name
        known = ledger.peek(partial(records.own_focus, agent=self._sender.agent))
        if known is not None and known.get(host) != focus:
            ledger.write_soon(lambda db: records.set_focus(db, self._sender, host, focus))
            ledger.catch_up()

    async def _write_reply(
        self,
        tool: Write,
        attempt: Attempt,
        write: WriteRecord,
        *,
        replayed: bool = False,
        moved_on: bool = False,
    ) -> Reply:
        answer = attempt.answer or _still_running(tool, write, self._timeout_s)
        if moved_on:
            answer = msgspec.structs.replace(answer, error=_already_applied(write, answer))
        reply = await self._reply(answer, write.request_id, replayed=replayed)
        if answer.state is not State.UNKNOWN:
            if self._broker.identity.answers_for(self._sender, write.sender):
                reply.on_delivery = partial(self._broker.outcomes.tell, write.attempt)
        elif not replayed:
            self._broker.outcomes.tell(write.attempt, received=False)
        return reply

    async def _reply(self, answer: Answer, request_id: str, *, replayed: bool = False) -> Reply:
        announced = self._route.presence.announced
        receipt: Receipt = {
            "execution_state": answer.state.value,
            "request_id": request_id,
            "session": answer.launch,
            "host": self._channel.name,
        }
        if answer.focus is not None:
            receipt["scene_id"] = answer.focus.scene_id
        if replayed:
            receipt["replayed"] = True
        if answer.simulated or (answer.launch is None and announced and announced.simulated):
            receipt["simulated"] = True
        if answer.error is not None:
            return failure_reply(self._name, answer, receipt)
        return await self._tool.present(answer.result, receipt)


def _still_running(tool: Write, write: WriteRecord, timeout_s: float) -> Answer:
    message = (
        f"Timeout: this write has not answered within {timeout_s:g} s, and may have been applied. "
        f'{tool.while_running} Call get_outcome with request_id "{write.request_id}" and wait_s '
        "to learn how it ends."
    )
    return Answer(State.UNKNOWN, error=Fault("WRITE_OUTCOME_UNKNOWN", message))


def _already_applied(write: WriteRecord, answer: Answer) -> Fault:
    details: dict[str, Any] = {"earlier": describe_outcome(write, answer)}
    return Fault(
        "ALREADY_APPLIED",
        f"This repeats your write {write.request_id}, which completed after its call had ended, "
        "and you have edited the scene since. It was not applied again. If you want it once "
        "more, send it again now.",
        details,
    )
