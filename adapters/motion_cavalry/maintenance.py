"""Puts the resident script in Cavalry's Scripts menu, and checks the ways into Cavalry."""

import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from motion_broker.base.errors import Failure, Refusal
from motion_broker.base.messages import ErrorInfo
from motion_broker.base.paths import COMMAND_LINE
from motion_broker.hosts.link import Presence
from motion_broker.install import copies
from motion_broker.install.maintenance import BundleSetting, Maintenance, Option
from motion_broker.install.places import config_folder
from motion_broker.install.plan import Plan
from motion_cavalry.app import STALLION_PORT
from motion_cavalry.scripts import OLDEST_CAVALRY, resident_script

if TYPE_CHECKING:
    from motion_broker.install.checkup import Checkup

_SCRIPT = "motion-broker.js"
_RECEIPT = "motion-broker_assets/receipt.json"  # The menu hides folders named like this.
_OPEN = (
    f"In Cavalry {OLDEST_CAVALRY} or later, open Scripts > motion-broker (or Scripts > Stallion), "
    "accept its trust prompt if one appears, and keep it open."
)
_OBSTACLES = {
    "AWAITING_TRUST": "seems to be waiting for the user to trust a script",
    "UNSUPPORTED_VERSION": "is too old",
}
_REOPEN = "close the motion-broker window in Cavalry and open it again from the Scripts menu"


class CavalryMaintenance(Maintenance):
    options = (Option("cavalry-scripts", "DIR", "Cavalry's Scripts folder, if not the usual one"),)
    variables = ("CAVALRY_HOST", "CAVALRY_PORT")
    examples = {  # noqa: RUF012 - declared as a ClassVar by the base class
        "serve": ["--app cavalry"],
        "sim": ["cavalry --port 8080 --layers 20"],
        "call": ["""cavalry_execute_script '{"code": "api.create(\\"textShape\\")"}'"""],
        "tools": ["cavalry_get_scene"],
        "install-host": ["cavalry --apply"],
        "uninstall-host": ["cavalry --apply"],
        "doctor": ["cavalry --live"],
    }
    bundle_settings = {  # noqa: RUF012
        "stallion_port": BundleSetting(
            "CAVALRY_PORT",
            {
                "type": "number",
                "title": "Stallion port",
                "description": "Where Cavalry's Stallion script listens. Few need to change it.",
                "default": STALLION_PORT,
                "min": 1,
                "max": 65535,
            },
        )
    }

    def is_on_this_machine(self) -> bool:
        return self._scripts().parent.is_dir()

    def plan_installation(self) -> Plan:
        if not self.is_on_this_machine() and (self.given or sys.platform == "linux"):
            raise Refusal(
                "APP_NOT_FOUND",
                f"There is no folder {self._scripts().parent}. Pass Cavalry's Scripts folder "
                "as --cavalry-scripts.",
            )
        copy = self._copy()
        outdated = copy.status() == copies.OUTDATED
        first_use = "After each start of Cavalry, open Scripts > motion-broker and keep it open."
        return Plan(
            copy.root / _SCRIPT,
            copy.installation(),
            f"Now {_REOPEN}." if outdated else first_use,
            fields={"replaces_old_code": outdated},
            prepare=self.app.home.prepare,  # The script announces itself only once that is there.
        )

    def plan_removal(self) -> Plan:
        copy = self._copy()
        return Plan(
            copy.root / _SCRIPT,
            copy.removal(),
            "Close the motion-broker window in Cavalry, if it is open.",
            removes=True,
            folders_to_remove=copy.made_folders(),
        )

    async def examine(self, checkup: "Checkup") -> None:
        status, path = self._copy().status(), self._scripts() / _SCRIPT
        checkup.fields["cavalry_script"] = {"status": status, "path": str(path)}
        folder = f' --cavalry-scripts "{path.parent}"' if self.given else ""
        install = f"motion-broker install-host cavalry{folder} --apply"
        checkup.report_copy(status, path, install, _REOPEN)
        next_step = _OPEN
        if status == copies.ABSENT:
            next_step += f" If the menu has neither, run `{install}`."
        for name in self.app.host_names():
            row = checkup.add_host(name, "down")
            presence = self._presence(name)
            if presence.down_because is not None:
                message = f"Neither Stallion nor motion-broker's script is open for {name}."
                checkup.error("CAVALRY_NOT_RUNNING", message, next_step)
                continue
            row["state"] = "found"
            if checkup.is_live:
                await _connect(checkup, row, next_step, install)
            elif presence.obstacle:
                _report_obstacle(checkup, row, presence.obstacle.error)
            if notice := self._presence(name).notice:
                checkup.warning("WINDOW_OUTDATED", f"{name} needs its window reopened.", notice)

    def _presence(self, host: str) -> Presence:
        with closing(self.app.link(host)) as link:
            return link.presence()

    def _scripts(self) -> Path:
        if given := self.given.get("cavalry-scripts"):
            return COMMAND_LINE.folder("--cavalry-scripts", given)
        return config_folder() / "Cavalry" / "Scripts"

    def _copy(self) -> copies.Copy:
        script = resident_script(self.app.home, self.app.host_names()[0])
        return copies.Copy(self._scripts(), {_SCRIPT: script.encode()}, _RECEIPT)


def _report_obstacle(checkup: "Checkup", row: dict[str, Any], cause: ErrorInfo | Failure) -> None:
    row["state"] = "silent"
    checkup.error(cause.code, f"{row['name']} {_OBSTACLES[cause.code]}.", cause.message)


async def _connect(checkup: "Checkup", row: dict[str, Any], next_step: str, install: str) -> None:
    try:
        # A page past the last layer costs the same in a scene of any size.
        scene = await checkup.connect(row, "cavalry_get_scene", offset=1_000_000)
        if restricted := scene.get("restricted"):
            checkup.warning(
                "LICENCE_RESTRICTED", f"{row['name']} has a Starter licence.", restricted
            )
    except Failure as failure:
        if failure.code in _OBSTACLES:
            _report_obstacle(checkup, row, failure)
        else:
            checkup.report_failed_read(row, failure, next_step)
    if row["route"] == "stallion":
        checkup.warning(
            "SLOW_ROUTE",
            f"{row['name']} answers through Stallion alone, so a call takes up to a second.",
            f"Run `{install}`, then open Scripts > motion-broker in Cavalry.",
        )
