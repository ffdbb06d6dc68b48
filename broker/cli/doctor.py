"""`motion-broker doctor`."""

from argparse import Namespace
from functools import partial

import anyio

from broker.cli.reports import Report, print_json
from broker.cli.selection import select_apps
from broker.cli.terminal import status_line, wants_json
from broker.errors import Refusal
from broker.install.doctor import diagnose

_VERDICTS = {
    "CONNECTED": "Every app that is open answered.",
    "CONNECTED_WITH_WARNINGS": "Connected; see the warnings.",
    "STATIC_CHECK_ONLY": "No app was asked anything. Add --live to test the connection.",
}


def run(options: Namespace) -> int:
    try:
        apps, chosen = select_apps(options)
        with status_line() as say:
            say("Checking the apps")
            report = anyio.run(
                partial(diagnose, apps, chosen=chosen, live=options.live, timeout_s=options.timeout)
            )
    except Refusal as refusal:
        problem = {"code": refusal.code, "severity": "error", "message": "The check could not run."}
        problem["next_step"] = refusal.message
        report = {"ok": False, "status": refusal.code, "diagnostics": [problem]}
    if wants_json(options):
        print_json(report)
    else:
        _print_for_people(report)
    return int(not report["ok"])


def _print_for_people(report: Report) -> None:
    from rich.console import Console
    from rich.text import Text

    from broker.cli.tables import table

    console = Console(markup=False, highlight=False, emoji=False)
    if "hosts" in report:
        console.print(f"motion-broker {report['client_version']}, Python {report['python']}")
        rows = (
            (
                host["name"] + (" (simulated)" if host.get("simulated") else ""),
                host["state"],
                host["route"] or "",
                f"{host['latency_ms']} ms" if host["latency_ms"] else "",
            )
            for host in report["hosts"]
        )
        console.print(table(("Host", "State", "Route", "Latency"), rows))
    for name, part in report.items():
        if isinstance(part, dict) and not part["status"].startswith(("NOT_EVAL", "NOT_CHECK")):
            line = f"  {name:<15} {part['status']}  {part.get('path', '')}"
            console.print(line.rstrip(), soft_wrap=True)
    for problem in report["diagnostics"]:
        style = "red" if problem["severity"] == "error" else "yellow"
        label = (f"\n[{problem['severity']}] {problem['code']}: ", style)
        # Unwrapped, so that a command can be copied whole.
        console.print(Text.assemble(label, problem["message"]), soft_wrap=True)
        console.print(f"Next: {problem['next_step']}", soft_wrap=True)
    verdict = _VERDICTS.get(report["status"], "Follow the steps above, then run this again.")
    console.print(f"\n{report['status']}: {verdict}", style="green" if report["ok"] else "red")
