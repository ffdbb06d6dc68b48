"""`motion-broker install-host`."""

from argparse import Namespace

from broker.cli.reports import Report, attempt, failure, print_json, print_report
from broker.cli.selection import select_apps
from broker.cli.terminal import wants_json
from broker.errors import Refusal


def run(options: Namespace, *, removing: bool = False) -> int:
    try:
        reports = _reports(options, removing=removing)
    except Refusal as refusal:
        reports = {"": failure(refusal)}
    ok = all(report["ok"] for report in reports.values())
    if wants_json(options):
        print_json({"ok": ok, "apps": reports} if len(reports) > 1 else reports.popitem()[1])
    else:
        for name, report in reports.items():
            print_report(f"Host code for {name.title()}", report)
    return int(not ok)


def _reports(options: Namespace, *, removing: bool) -> dict[str, Report]:
    apps, chosen = select_apps(options)
    wanted = [each for each in apps if chosen or removing or each.is_on_this_machine()]
    if not wanted:
        raise Refusal(
            "APP_NOT_FOUND",
            f"Found no folder of {' or '.join(each.app.name.title() for each in apps)}. Start the "
            "app once, or name its folder: `motion-broker install-host --help` says how.",
        )
    skipped = {"ok": True, "status": "SKIPPED", "message": "skipped, as the app was not found."}
    return {
        each.app.name: (
            attempt(each.plan_removal if removing else each.plan_installation, apply=options.apply)
            if each in wanted
            else skipped
        )
        for each in apps
    }
