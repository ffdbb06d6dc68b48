"""The bundle's `server.py`: turns the settings chosen in the client into a `serve` command."""

import os
import sys

from motion_broker.apps import installed_apps
from motion_broker.cli.main import main

ALL_TOOLS_VARIABLE = "MOTION_BROKER_ALL_TOOLS"


def switch_variable(app: str) -> str:
    return f"MOTION_BROKER_USE_{app.upper()}"


if __name__ == "__main__":
    names = [app.name for app in installed_apps()]
    used = [name for name in names if os.environ.get(switch_variable(name)) != "false"]
    if not used:
        sys.exit("Every app is turned off. Turn one on in the settings of motion-broker.")
    tools = "all" if os.environ.get(ALL_TOOLS_VARIABLE) == "true" else "core"
    sys.exit(main(["serve", "--tools", tools, *([] if used == names else ["--app", *used])]))
