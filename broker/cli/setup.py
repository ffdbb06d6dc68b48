"""`motion-broker setup`."""

import os
from argparse import Namespace

from broker.cli.reports import attempt, print_json, print_report
from broker.cli.terminal import wants_json
from broker.home import HOME_VARIABLE, Home
from broker.install.clients import CLIENTS, plan_entry, plan_entry_removal
from broker.install.maintenance import maintained_apps
from broker.install.places import typed_path
from broker.install.plan import Plan


def run(options: Namespace) -> int:
    client = CLIENTS[options.client]

    def plan() -> Plan:
        path = typed_path(options.config) if options.config else client.find_config(os.environ)
        if options.remove:
            return plan_entry_removal(client, path)
        serve_options = ["--app", options.app] if options.app else []
        serve_options += ["--read-only"] if options.read_only else []
        return plan_entry(client, path, serve_options, _variables(options.app))

    report = attempt(plan, apply=options.apply)
    if wants_json(options):
        print_json(report)
    else:
        print_report(f"motion-broker for {client.title}", report)
    return int(not report["ok"])


def _variables(app: str | None) -> dict[str, str]:
    """Clients do not pass on the shell's environment, so what is set there goes in the entry."""
    names = (name for _, maintenance in maintained_apps(app) for name in maintenance.variables)
    variables = {name: os.environ[name] for name in names if os.environ.get(name)}
    if os.environ.get(HOME_VARIABLE):
        variables[HOME_VARIABLE] = str(Home().root)
    return variables
