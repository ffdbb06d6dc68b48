"""`list_hosts`. All hosts are asked at once, so that a frozen one holds up nothing."""

import time
from contextlib import suppress
from typing import Any

import anyio
import msgspec

from motion_broker.base.messages import RESULT_LIMIT, ErrorInfo, Request, State
from motion_broker.builtin.tool import BuiltinTool
from motion_broker.calls.context import Call, Context
from motion_broker.hosts import leases
from motion_broker.hosts.attempt import Attempt
from motion_broker.hosts.channel import Channel
from motion_broker.ledger import records

_UNANSWERED = ErrorInfo("BRIDGE_TIMEOUT", "The host did not answer a greeting.")


class ListHosts(BuiltinTool):
    """List the app instances with their state (ready, busy or down), open scenes and scene_ids,
    queued calls, unsettled writes and leases."""

    title = "List apps and scenes"

    async def run(self, context: Context, call: Call) -> dict[str, Any]:
        return {"hosts": await _survey_hosts(context)}


async def _survey_hosts(context: Context) -> list[dict[str, Any]]:
    context.prepare_home()
    channels = context.router.channels()
    answered: set[Channel] = set()

    async def greet(channel: Channel) -> None:
        if await _answers_greeting(context, channel):
            answered.add(channel)

    async with anyio.create_task_group() as tasks:
        for channel in channels:
            tasks.start_soon(greet, channel)
    for channel in channels:
        await channel.mailbox.wait_for_descriptor()
    context.outcomes.adopt_orphans()
    unsettled = [write.host for write in context.ledger.peek(records.unsettled) or ()]
    return [
        _describe(channel, ready=channel in answered, unsettled=unsettled.count(channel.name))
        for channel in channels
    ]


async def _answers_greeting(context: Context, channel: Channel) -> bool:
    """A host announces its scenes afresh before it answers `hello`."""
    presence = channel.link.presence()
    if presence.down_because is not None:
        return False
    lane = f"hello#{context.identity.broker}"
    attempt = Attempt(context.attempt_ids.mint(lane), lane, writes=False)
    deadline_ms = int((time.time() + presence.patience_s) * 1000)
    request = Request(
        tool="hello",
        args={},
        deadline_ms=deadline_ms,
        build=channel.link.build,
        result_limit=RESULT_LIMIT,
    )
    channel.reserve(attempt)
    try:
        channel.send(attempt, msgspec.json.encode(request))
        with anyio.move_on_after(presence.patience_s):
            while attempt.answer is None and not channel.link.presence().stalled:
                with anyio.move_on_after(0.05):
                    await attempt.ended.wait()
    finally:
        channel.stop_waiting(attempt, _UNANSWERED)
    return attempt.answer is not None and attempt.answer.state is State.COMPLETED


def _describe(channel: Channel, *, ready: bool, unsettled: int) -> dict[str, Any]:
    presence = channel.link.presence()
    down = presence.down_because is not None
    announced = None if down else presence.announced
    host = {
        "name": channel.name,
        "app": channel.name.partition(":")[0],
        "state": "down" if down else "ready" if ready else "busy",
        "route": announced.route if announced else channel.link.first_route,
        "simulated": bool(announced and announced.simulated),
        "scenes": msgspec.to_builtins(announced.scenes) if announced else [],
        "queued": channel.held,
        "unsettled": unsettled,
        "leases": [],
    }
    with suppress(OSError):
        host["queued"] = channel.held + len(channel.mailbox.waiting())
        host["leases"] = [lease.describe() for lease in leases.current(channel.mailbox)]
    if down:
        host["next_step"] = presence.down_because
    elif presence.obstacle is not None:
        host["next_step"] = presence.obstacle.error.message
    elif next_step := presence.notice or (None if ready else presence.if_silent):
        host["next_step"] = next_step
    return host
