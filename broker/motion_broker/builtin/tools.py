"""The tools that the broker answers by itself."""

from functools import partial
from sqlite3 import Connection
from typing import TYPE_CHECKING, Annotated

import anyio
from msgspec import Meta

from motion_broker.base.errors import Refusal
from motion_broker.base.messages import RESULT_LIMIT
from motion_broker.builtin.host_survey import survey_hosts
from motion_broker.calls.outcome_summaries import describe_outcome, summarise_outcome
from motion_broker.hosts import leases
from motion_broker.ledger import records
from motion_broker.ledger.store import Job, T
from motion_broker.tools.declaration import DEFAULT_TIMEOUT_S, Label, LocalTool, SceneId
from motion_broker.tools.replies import Reply, json_reply, to_json

if TYPE_CHECKING:
    from motion_broker.core import Broker, Call


class ListHosts(LocalTool):
    """List the app instances with their state (ready, busy or down), open scenes and scene_ids,
    queued calls, unsettled writes and leases."""

    title = "List apps and scenes"

    async def run(self, broker: "Broker", call: "Call") -> Reply:
        return json_reply({"hosts": await survey_hosts(broker)})


class GetOutcome(LocalTool):
    """Learn how a write ended, also one that timed out or was sent before a restart. With
    request_id: its state and result, waiting up to wait_s for it to settle. Without: who changed
    what, unsettled and newest first, filtered by scene_id, agent and host."""

    title = "Get a write's outcome"

    request_id: Label | None = None
    wait_s: Annotated[float, Meta(ge=0, le=3600)] = 0
    scene_id: SceneId | None = None
    agent: Label | None = None
    host: Label | None = None
    limit: Annotated[int, Meta(ge=1, le=200)] = 20

    async def run(self, broker: "Broker", call: "Call") -> Reply:
        if self.request_id is None:
            return await self._list(broker)
        write = await broker.ledger.read(partial(records.by_request_id, request_id=self.request_id))
        if write is None:
            raise Refusal(
                "OUTCOME_NOT_FOUND",
                f"No write has the request_id {self.request_id}. Reads and calls with bad "
                "arguments leave no record, and settled writes expire after a week. Call "
                "get_outcome without request_id to list recent writes.",
            )
        attempt = broker.outcomes.follow(write)
        if attempt.answer is None and broker.router.serves(write.host):
            broker.router.channel(write.host).check()
        await call.wait(attempt.ended, anyio.current_time() + self.wait_s, write.host)
        outcome = describe_outcome(write, attempt.answer)
        reply = json_reply(outcome)
        asker = broker.identity.sender(self.agent, call.client)
        in_this_broker = self.agent is None and write.broker == asker.broker
        if outcome["settled"] and (
            in_this_broker or broker.identity.answers_for(asker, write.sender)
        ):
            reply.on_delivery = partial(_note_receipt, broker, write.attempt)
        return reply

    async def _list(self, broker: "Broker") -> Reply:
        broker.outcomes.adopt_orphans()
        writes = await broker.ledger.read(
            partial(
                records.history,
                scene_id=self.scene_id,
                agent=self.agent,
                host=self.host,
                limit=self.limit + 1,
            )
        )
        if self.host is not None and not writes:
            _refuse_unknown_host(broker, self.host)
        outcomes, room = [], RESULT_LIMIT
        for write in writes[: self.limit]:
            summary = summarise_outcome(write, write.stored_answer())
            room -= len(to_json(summary)) + 1
            if room < 0:
                break
            outcomes.append(summary)
        return json_reply({"outcomes": outcomes, "more": len(writes) > len(outcomes)})


def _refuse_unknown_host(broker: "Broker", host: str) -> None:
    """An empty list would read as "nothing was written"."""
    names = [name for app in broker.router.apps.values() for name in app.host_names()]
    if not any(host in (name, *name.split(":")) for name in names):
        message = f"No host is called {host}. Use one of: {', '.join(names)}; or leave `host` out."
        raise Refusal("INVALID_PARAMS", message)


def _note_receipt(broker: "Broker", attempt: str, written: bool) -> None:
    if written:
        broker.outcomes.note_delivery(attempt, received=True)


class LeaseScene(LocalTool):
    """Reserve a scene for one agent. Other agents can still read it, but their writes are
    refused. Pass the same agent on your writes; each renews the lease, which otherwise ends after
    ttl_s."""

    title = "Lease a scene"
    writes = True

    scene_id: SceneId
    agent: Label
    ttl_s: Annotated[float, Meta(gt=0, le=86_400)] = 60

    async def run(self, broker: "Broker", call: "Call") -> Reply:
        channel = broker.router.owner_of(self.scene_id)
        lease = await _change_lease(
            broker, lambda _: leases.grant(channel.mailbox, self.scene_id, self.agent, self.ttl_s)
        )
        return json_reply({**lease, "host": channel.name, "ttl_s": self.ttl_s})


class ReleaseScene(LocalTool):
    """End your lease on a scene, so that other agents can write to it."""

    title = "Release a scene"
    writes = True

    scene_id: SceneId
    agent: Label

    async def run(self, broker: "Broker", call: "Call") -> Reply:
        mailboxes = [channel.mailbox for channel in broker.router.channels()]
        released = await _change_lease(
            broker, lambda _: [leases.release(box, self.scene_id, self.agent) for box in mailboxes]
        )
        return json_reply({"scene_id": self.scene_id, "released": any(released)})


async def _change_lease(broker: "Broker", change: Job[T]) -> T:
    def guarded(db: Connection) -> T:
        try:
            return change(db)
        except OSError as error:
            message = f"Cannot change the lease: {error}. Fix that, then call again."
            raise Refusal("FILESYSTEM_ERROR", message) from error

    return await broker.ledger.write(guarded, anyio.current_time() + DEFAULT_TIMEOUT_S)
