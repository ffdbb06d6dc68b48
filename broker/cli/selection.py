"""Which apps a maintenance command is about."""

import os
from argparse import Namespace

from broker.errors import Refusal
from broker.home import Home
from broker.install.maintenance import Maintenance, maintained_apps


def select_apps(options: Namespace) -> tuple[list[Maintenance], bool]:
    """The apps, and whether the user chose them, by name or by giving one of their options."""
    apps = []
    for app, kind in maintained_apps():
        values = {option.name: getattr(options, option.name, None) for option in kind.options}
        given = {name: value for name, value in values.items() if value is not None}
        if given and options.app not in (None, app.name):
            message = f"--{min(given)} is for {app.name}, not {options.app}. Leave one of them out."
            raise Refusal("INVALID_PARAMS", message)
        apps.append((app, kind, given))
    chosen = [each for each in apps if each[2] or each[0].name == options.app]
    opened = [kind(app(Home(), os.environ), given) for app, kind, given in chosen or apps]
    return opened, bool(chosen)
