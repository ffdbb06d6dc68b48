"""`get_outcome`."""

from functools import partial
from typing import Annotated, Any

import anyio
from msgspec import Meta

from motion_broker.base.errors import Refusal
from motion_broker.base.messages import RESULT_LIMIT
from motion_broker.builtin.tool import BuiltinTool
from motion_broker.calls.context import Call, Context
from motion_broker.calls.outcome_summaries import describe_outcome, summarise_outcome
from motion_broker.ledger import records
from motion_broker.ledger.identity import is_conversation_of
from motion_broker.ledger.records import Place, WriteRecord
from motion_broker.tools.declaration import Label, SceneId
from motion_broker.tools.replies import to_json


class GetOutcome(BuiltinTool):
    """Learn how a write ended, also one that timed out or was sent before a restart. Without
    request_id: who changed what, unsettled and newest first, filtered by scene_id, agent and
    host."""

    title = "Get a write's outcome"

    request_id: Label | None = None
    wait_s: Annotated[float, Meta(ge=0, le=3600)] = 0
    scene_id: SceneId | None = None
    agent: Label | None = None
    host: Label | None = None
    limit: Annotated[int, Meta(ge=1, le=200)] = 20
    cursor: Annotated[str, Meta(pattern="^[su][0-9]{1,18}$")] | None = None

    async def run(self, context: Context, call: Call) -> dict[str, Any]:
        if self.request_id is None:
            return await self._list(context)
        find = partial(records.by_request_id, request_id=self.request_id)
        write = await context.ledger.read(find)
        if write is None:
            await context.intake.wait_for_earlier_calls()
            write = await context.ledger.read(find)
        if write is None:
            raise Refusal(
                "OUTCOME_NOT_FOUND",
                f"No write has the request_id {self.request_id}. Reads and calls with bad "
                "arguments leave no record, and settled writes expire after a week. Call "
                "get_outcome without request_id to list recent writes.",
            )
        attempt = context.outcomes.follow(write)
        if attempt.answer is None and context.router.serves(write.host):
            context.router.channel(write.host).check()
        await call.wait(attempt.ended, anyio.current_time() + self.wait_s, write.host)
        outcome = describe_outcome(write, attempt.answer)
        if outcome["settled"] and self._is_askers_own(write, context, call):
            context.note_receipt_on_delivery(call, write)
        return outcome

    def _is_askers_own(self, write: WriteRecord, context: Context, call: Call) -> bool:
        asker = context.sender(call, self.agent)
        # An agent that names itself on its writes need not do so here.
        may_be_the_named_agent = (
            self.agent is None
            and write.broker == asker.broker
            and not is_conversation_of(call.client, write.agent)
        )
        return may_be_the_named_agent or context.identity.answers_for(asker, write.sender)

    async def _list(self, context: Context) -> dict[str, Any]:
        context.outcomes.adopt_orphans()
        writes = await context.ledger.read(
            partial(
                records.history,
                scene_id=self.scene_id,
                agent=self.agent,
                host=self.host,
                start=_place_at(self.cursor) if self.cursor else Place(),
                limit=self.limit + 1,
            )
        )
        if self.host is not None and not writes:
            _refuse_unknown_host(context, self.host)
        outcomes, room = [], RESULT_LIMIT - 100  # The rest is for the fields around them.
        for write in writes[: self.limit]:
            summary = summarise_outcome(write, write.stored_answer())
            room -= len(to_json(summary)) + 1
            if room < 0:
                break
            outcomes.append(summary)
        page = {"outcomes": outcomes, "more": len(writes) > len(outcomes)}
        if page["more"]:
            page["next_cursor"] = _cursor_behind(writes[len(outcomes) - 1])
        return page


def _cursor_behind(write: WriteRecord) -> str:
    return f"{'s' if write.settled else 'u'}{write.seq}"


def _place_at(cursor: str) -> Place:
    return Place(settled=cursor[0] == "s", seq=int(cursor[1:]))


def _refuse_unknown_host(context: Context, host: str) -> None:
    """An empty list would read as "nothing was written"."""
    names = [name for app in context.router.apps.values() for name in app.host_names()]
    if not any(host in (name, *name.split(":")) for name in names):
        message = f"No host is called {host}. Use one of: {', '.join(names)}; or leave `host` out."
        raise Refusal("INVALID_PARAMS", message)
