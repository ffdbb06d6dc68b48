"""`lease_scene` and `release_scene`."""

from sqlite3 import Connection
from typing import Annotated, Any

import anyio
from msgspec import Meta

from motion_broker.base.errors import Refusal
from motion_broker.builtin.tool import BuiltinTool
from motion_broker.calls.context import Call, Context
from motion_broker.hosts import leases
from motion_broker.ledger.store import Job, T
from motion_broker.tools.declaration import DEFAULT_TIMEOUT_S, Label, SceneId

_RETRY_PAUSES_S = (0.001, 0.01, 0.1)


class LeaseScene(BuiltinTool):
    """Reserve a scene for one agent: others can read it, but not write. Pass the same agent on your
    writes; each renews the lease."""

    title = "Lease a scene"
    writes = True

    scene_id: SceneId
    agent: Label
    ttl_s: Annotated[float, Meta(gt=0, le=86_400)] = 60

    async def run(self, context: Context, call: Call) -> dict[str, Any]:
        channel = context.router.owner_of(self.scene_id)
        lease = await _change_lease(
            context, lambda _: leases.grant(channel.mailbox, self.scene_id, self.agent, self.ttl_s)
        )
        return {**lease, "host": channel.name, "ttl_s": self.ttl_s}


class ReleaseScene(BuiltinTool):
    """End your lease on a scene, so that other agents can write to it."""

    title = "Release a scene"
    writes = True

    scene_id: SceneId
    agent: Label

    async def run(self, context: Context, call: Call) -> dict[str, Any]:
        mailboxes = [channel.mailbox for channel in context.router.channels()]
        released = await _change_lease(
            context, lambda _: [leases.release(box, self.scene_id, self.agent) for box in mailboxes]
        )
        return {"scene_id": self.scene_id, "released": any(released)}


async def _change_lease(context: Context, change: Job[T]) -> T:
    until = anyio.current_time() + DEFAULT_TIMEOUT_S

    def guarded(db: Connection) -> T | OSError:
        try:
            return change(db)
        except OSError as error:
            return error  # Raised in a job, it would end the task that runs the ledger's queue.

    # On Windows a virus scanner holds a new file for a moment.
    for pause_s in (*_RETRY_PAUSES_S, 0):
        changed = await context.ledger.write(guarded, until)
        if not isinstance(changed, OSError):
            return changed
        await anyio.sleep(pause_s)
    raise Refusal(
        "FILESYSTEM_ERROR", f"Cannot change the lease: {changed}. Fix that, then call again."
    )
