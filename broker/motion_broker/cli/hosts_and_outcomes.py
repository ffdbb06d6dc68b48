"""`motion-broker hosts` and `outcomes`: `list_hosts` and `get_outcome`, as tables."""

from argparse import Namespace
from datetime import datetime
from typing import TYPE_CHECKING

import anyio

from motion_broker.apps import open_apps
from motion_broker.base.errors import Failure
from motion_broker.calls.context import Call
from motion_broker.cli.call import CLIENT, ShowResult, call_and_show, print_indented
from motion_broker.cli.output import Report, host_label, plain_console, table, wants_json
from motion_broker.core import open_broker
from motion_broker.tools.replies import to_json

if TYPE_CHECKING:
    from rich.console import RenderableType

_REFRESH_S = 0.5


def hosts(options: Namespace) -> int:
    if not options.watch:
        return call_and_show(options, "list_hosts", {}, _print_hosts)
    if wants_json(options):
        return anyio.run(_watch, lambda view: print(to_json(view), flush=True))

    from rich.live import Live

    with Live(console=plain_console(), auto_refresh=False) as live:
        return anyio.run(_watch, lambda view: live.update(_hosts_view(view), refresh=True))


def outcomes(options: Namespace) -> int:
    arguments = {
        "request_id": options.request_id,
        "wait_s": options.wait,
        "scene_id": options.scene,
        "agent": options.agent,
        "host": options.host,
        "limit": options.limit,
        "cursor": options.cursor,
    }
    show = print_indented if options.request_id else _print_outcomes
    return call_and_show(options, "get_outcome", arguments, show)


async def _watch(show: ShowResult) -> int:
    """Ends only by a failure or an interruption."""
    async with open_broker(open_apps()) as broker:
        while True:
            view: Report = {}
            for tool in ("list_hosts", "get_outcome"):
                view |= (await broker.call(tool, {}, Call(CLIENT))).structured or {}
            if error := view.get("error"):
                raise Failure(error["execution_state"], error["code"], error["message"])
            unsettled = [outcome for outcome in view["outcomes"] if not outcome["settled"]]
            show({"hosts": view["hosts"], "unsettled": unsettled})
            await anyio.sleep(_REFRESH_S)


def _print_hosts(result: Report) -> None:
    plain_console().print(_hosts_view(result))


def _print_outcomes(result: Report) -> None:
    plain_console().print(_outcomes_table(result["outcomes"]))
    if result["more"]:
        print(f"For more, add --cursor {result['next_cursor']}")


def _hosts_view(view: Report) -> "RenderableType":
    from rich.console import Group

    rows = (
        (
            host_label(host, "\n"),
            host["state"],
            "" if host["state"] == "down" else host["route"],
            # One column, so that a scene_id can be copied whole from an 80-column terminal.
            f"{host['queued']} queued\n{host['unsettled']} unsettled",
            _scenes_cell(host),
        )
        for host in view["hosts"]
    )
    return Group(
        table(("Host", "State", "Route", "Calls", "Scenes"), rows),
        *(host["next_step"] for host in view["hosts"] if "next_step" in host),
        *([_outcomes_table(view["unsettled"])] if view.get("unsettled") else []),
    )


def _scenes_cell(host: Report) -> str:
    leases = {lease["scene_id"]: lease for lease in host["leases"]}
    lines = []
    for scene in host["scenes"]:
        lines += [scene["name"] + (" (active)" if scene["active"] else ""), scene["scene_id"]]
        if lease := leases.get(scene["scene_id"]):
            lines.append(f"leased to {lease['agent']} for {lease['expires_in_s']:.0f} s")
    return "\n".join(lines)


def _outcomes_table(listed: list[Report]) -> "RenderableType":
    rows = (
        (
            datetime.fromisoformat(outcome["sent_at"]).astimezone().strftime("%b %d\n%H:%M:%S"),
            f"{outcome['agent']}\n{outcome['host']}",
            f"{outcome['tool']} {outcome['arguments'][:80]}\n{outcome['request_id']}",
            outcome["execution_state"],
        )
        for outcome in listed
    )
    return table(("Sent", "Agent, host", "Write, request_id", "State"), rows)
