"""Tables for a terminal."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from rich.box import SIMPLE_HEAD
from rich.console import Group
from rich.table import Table
from rich.text import Text

_STYLES = {
    "ready": "green",
    "completed": "green",
    "passed": "green",
    "skipped": "yellow",
    "busy": "yellow",
    "outcome_unknown": "yellow",
    "silent": "red",
    "connected": "green",
    "down": "red",
    "failed": "red",
    "recovery_required": "bold red",
}


def table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> Table:
    grid = Table(box=SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in headings:
        grid.add_column(heading, overflow="fold")
    for row in rows:
        # As Text, so that brackets in a name are not read as markup.
        grid.add_row(*(Text(str(cell), _STYLES.get(str(cell), "")) for cell in row))
    return grid


def hosts_table(hosts: list[dict[str, Any]]) -> Group:
    def scenes(host: dict[str, Any]) -> str:
        holders = {lease["scene_id"]: lease for lease in host["leases"]}
        lines = []
        for scene in host["scenes"]:
            lines += [scene["name"] + (" (active)" if scene["active"] else ""), scene["scene_id"]]
            if lease := holders.get(scene["scene_id"]):
                lines.append(f"leased to {lease['agent']} for {lease['expires_in_s']:.0f} s")
        return "\n".join(lines)

    rows = (
        (
            host["name"] + ("\n(simulated)" if host["simulated"] else ""),
            host["state"],
            "" if host["state"] == "down" else host["route"],
            # One column, so that a scene_id can be copied whole from an 80-column terminal.
            f"{host['queued']} queued\n{host['unsettled']} unsettled",
            scenes(host),
        )
        for host in hosts
    )
    grid = table(("Host", "State", "Route", "Calls", "Scenes"), rows)
    return Group(grid, *(Text(host["next_step"]) for host in hosts if "next_step" in host))


def outcomes_table(outcomes: list[dict[str, Any]]) -> Table:
    rows = (
        (
            datetime.fromisoformat(outcome["sent_at"]).astimezone().strftime("%b %d\n%H:%M:%S"),
            f"{outcome['agent']}\n{outcome['host']}",
            f"{outcome['tool']} {outcome['arguments'][:80]}\n{outcome['request_id']}",
            outcome["execution_state"],
        )
        for outcome in outcomes
    )
    return table(("Sent", "Agent, host", "Write, request_id", "State"), rows)
