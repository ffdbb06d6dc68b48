"""`motion-broker hosts`."""

from argparse import Namespace
from collections.abc import Callable
from typing import Any

import anyio

from broker.apps import open_apps
from broker.cli.shell import CLIENT, call_and_show, print_text
from broker.cli.terminal import wants_json
from broker.core import Call, open_broker
from broker.errors import Refusal
from broker.replies import Reply, to_json

_REFRESH_S = 0.5


def run(options: Namespace) -> int:
    as_json = wants_json(options)
    if not options.watch:
        return call_and_show("list_hosts", {}, print_text if as_json else _print_table)
    if as_json:
        raise anyio.run(_watch, lambda view: print(to_json(view), flush=True))

    from rich.console import Group
    from rich.live import Live

    from broker.cli.tables import hosts_table, outcomes_table

    with Live(auto_refresh=False) as live:

        def draw(view: dict[str, Any]) -> None:
            unsettled = [outcomes_table(view["unsettled"])] if view["unsettled"] else []
            live.update(Group(hosts_table(view["hosts"]), *unsettled), refresh=True)

        raise anyio.run(_watch, draw)


def _print_table(reply: Reply) -> None:
    import rich

    from broker.cli.tables import hosts_table

    assert reply.structured is not None
    rich.print(hosts_table(reply.structured["hosts"]))


async def _watch(show: Callable[[dict[str, Any]], None]) -> Refusal:
    """Runs until interrupted, or returns the failure that stopped it."""
    async with open_broker(open_apps()) as broker:
        while True:
            view: dict[str, Any] = {}
            for tool in ("list_hosts", "get_outcome"):
                view |= (await broker.call(tool, {}, Call(CLIENT))).structured or {}
            if "error" in view:
                return Refusal(view["error"]["code"], view["error"]["message"])
            unsettled = [outcome for outcome in view["outcomes"] if not outcome["settled"]]
            show({"hosts": view["hosts"], "unsettled": unsettled})
            await anyio.sleep(_REFRESH_S)
