"""`get_changes` and `undo_edit`, which each app's hosts answer."""

from functools import partial
from typing import Annotated

from msgspec import Meta

from motion_broker.apps import App
from motion_broker.base.errors import Refusal
from motion_broker.builtin.tool import SharedTool
from motion_broker.calls.context import Call, Context
from motion_broker.calls.read import Dispatch
from motion_broker.calls.undo import Edits, UndoDispatch
from motion_broker.ledger import records
from motion_broker.tools.arguments import Checked
from motion_broker.tools.declaration import Label, Read, Write


class GetChanges(Read, SharedTool):
    """What the artist and other agents changed in a scene of either app since you last
    asked, or else since you first read the scene; with neither, it starts watching. Each change
    says what, where and `by` whom."""

    title = "Get others' changes"

    offset: Annotated[int, Meta(ge=0)] = 0

    async def dispatch(self, context: Context, checked: Checked, call: Call) -> Dispatch:
        return Dispatch(context, _app_of(context, self._find_host(context, call)), checked, call)

    def _find_host(self, context: Context, call: Call) -> str:
        router = context.router
        if self.host is not None:
            return router.host_called(self.host)
        if self.scene_id is not None:
            return router.owner_of(self.scene_id).name
        live = [each.name for each in router.channels() if not each.link.presence().down_because]
        if len(live) > 1:
            agent = context.sender(call, self.agent).agent
            used = context.ledger.peek(partial(records.own_focus, agent=agent)) or {}
            live = [name for name in live if name in used] or live
        if len({name.partition(":")[0] for name in live}) > 1:
            raise Refusal(
                "AMBIGUOUS_HOST",
                f"This could mean {' or '.join(live)}. Pass `scene_id`; list_hosts shows the "
                "scenes of each.",
                candidates=live,
            )
        return (live or [router.channels()[0].name])[0]


class UndoEdit(Write, SharedTool):
    """Take back one typed edit in either app, keeping all later work: any agent's edit or
    undo, by default your latest edit that is not undone. Refused with UNDO_CONFLICT where later
    work overlaps."""

    title = "Undo one edit"

    edit: Label | None = None

    async def dispatch(self, context: Context, checked: Checked, call: Call) -> Dispatch:
        await context.intake.wait_for_earlier_calls()
        host = self.host and context.router.host_called(self.host)
        edits = Edits(context, context.sender(call, self.agent), host, self.scene_id)
        guide = await context.ledger.read(
            partial(edits.guide, edit=self.edit, request_id=self.request_id)
        )
        self.host, self.scene_id = host or guide.host, self.scene_id or guide.scene_id
        return UndoDispatch(context, _app_of(context, self.host), checked, call, None)


def _app_of(context: Context, host: str) -> App:
    name = host.partition(":")[0]
    app = context.router.apps.get(name)
    if app is None:
        raise Refusal(
            "BRIDGE_UNAVAILABLE", f"This server does not serve {name}. Use one that does."
        )
    if not app.keeps_history:
        raise Refusal("UNKNOWN_METHOD", f"{name} keeps no history. Read its scene again instead.")
    return app
