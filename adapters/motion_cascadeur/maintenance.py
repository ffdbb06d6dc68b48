"""Chooses the hook that the user means, and checks the ones that are installed."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from motion_broker.base.errors import Refusal
from motion_broker.base.paths import COMMAND_LINE, PathPolicy
from motion_broker.install import copies
from motion_broker.install.maintenance import Maintenance, Option
from motion_broker.install.plan import Plan
from motion_cascadeur import hooks
from motion_cascadeur.app import Cascadeur
from motion_cascadeur.variables import INSTANCE_VARIABLE

if TYPE_CHECKING:
    from motion_broker.install.checkup import Checkup

# cascadeur-mcp had two of these options, and refused wrong paths under these codes.
_PROGRAM_PATHS = PathPolicy(
    relative="ABSOLUTE_PATH_REQUIRED",
    dot_dot="ABSOLUTE_PATH_REQUIRED",
    file_in_the_way="INVALID_CASCADEUR_LAYOUT",
)
_SOURCE_PATHS = replace(_PROGRAM_PATHS, file_in_the_way="INVALID_SOURCE")


class CascadeurMaintenance(Maintenance):
    options = (
        Option("cascadeur-home", "DIR", "Cascadeur's program folder, for a hook for all its users"),
        Option("cascadeur-user-dir", "DIR", "the folder of its settings.json, if not the usual"),
        Option("source", "DIR", "another motion-broker checkout to take Cascadeur's code from"),
        Option("instance", "NAME", "the Cascadeur instance, such as c01", doctor_only=True),
    )
    variables = (INSTANCE_VARIABLE,)
    examples = {  # noqa: RUF012 - declared as a ClassVar by the base class
        "sim": ["cascadeur --scenes 2"],
        "call": ["get_scene_info", """set_current_frame '{"frame": 10}'"""],
        "install-host": ['--cascadeur-home "C:\\Program Files\\Cascadeur" --apply'],
        "doctor": ["--instance c02 --live --format json"],
    }

    def is_on_this_machine(self) -> bool:
        return self._user_folder().is_dir() or bool(hooks.usual_program_folders(self.app.environ))

    def plan_installation(self) -> Plan:
        return self._hook(self._program_folder()).installation()

    def plan_removal(self) -> Plan:
        return self._hook(self._program_folder()).removal()

    async def examine(self, checkup: "Checkup") -> None:
        from motion_cascadeur.doctor import examine_hosts  # Too slow to load for `--help`.

        app = self.app
        if "instance" in self.given:
            app = Cascadeur(app.home, {INSTANCE_VARIABLE: self.given["instance"]})
        checkup.fields["source"] = str(self._source())
        is_installed = self._examine_hooks(checkup)
        await examine_hosts(app, checkup)
        # A host that runs was started somehow, if only from a folder that we do not know.
        if not is_installed and (not checkup.is_running or "cascadeur-home" in self.given):
            checkup.error(
                "HOOK_NOT_INSTALLED",
                "Cascadeur has no motion-broker hook.",
                f"Quit Cascadeur, run `{self._command(self._program_folder())}`, and "
                "start it again.",
            )

    def _examine_hooks(self, checkup: "Checkup") -> bool:
        """Every hook counts, as Cascadeur runs the code of whichever it meets first."""
        chosen = self._program_folder()
        folders = (
            [chosen, None] if chosen else [None, *hooks.usual_program_folders(self.app.environ)]
        )
        found = []
        for folder in folders:
            hook, status, fault = self._hook(folder), copies.ABSENT, None
            try:
                status = hook.status()
                fault = None if status == copies.ABSENT else hook.events_fault()
            except Refusal as refusal:
                checkup.warning(
                    refusal.code, "Cascadeur's settings are unreadable.", refusal.message
                )
            if fault:
                checkup.error(
                    "EVENTS_LIST_CHANGED",
                    f"{fault} Another plug-in may have rewritten it, which can keep the hook from "
                    "starting.",
                    f"Quit Cascadeur, run `{self._command(folder)}`, and start it again.",
                )
            if not (fault and status == copies.OUTDATED):  # That command mends both.
                checkup.report_copy(status, hook.path, self._command(folder), "restart Cascadeur")
            found.append({"ok": status == copies.MATCH, "status": status, "path": str(hook.path)})
        installed = [hook for hook in found if hook["status"] != copies.ABSENT]
        checkup.fields["hook"] = found[0] if chosen or not installed else installed[0]
        return bool(installed)

    def _hook(self, program_folder: Path | None) -> hooks.Hook:
        context = (self.app.home, self.app.environ, self._source())
        if program_folder is None:
            return hooks.UserHook(self._user_folder(), *context)
        return hooks.StartupHook(program_folder, self._user_folder(), *context)

    def _command(self, program_folder: Path | None) -> str:
        where = ""
        if program_folder is not None:
            where = f' --cascadeur-home "{program_folder}"'
        if "cascadeur-user-dir" in self.given:
            where += f' --cascadeur-user-dir "{self._user_folder()}"'
        return f"motion-broker install-host cascadeur{where} --apply"

    def _user_folder(self) -> Path:
        if given := self.given.get("cascadeur-user-dir"):
            return COMMAND_LINE.folder("--cascadeur-user-dir", given)
        return hooks.usual_user_folder()

    def _program_folder(self) -> Path | None:
        given = self.given.get("cascadeur-home")
        return None if given is None else _PROGRAM_PATHS.folder("--cascadeur-home", given)

    def _source(self) -> Path:
        given = self.given.get("source")
        return hooks.OWN_SOURCE if given is None else _SOURCE_PATHS.folder("--source", given)
