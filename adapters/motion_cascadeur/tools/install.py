"""Installs the hook from a chat, for those who never open a terminal."""

from typing import Any

from motion_broker.apps import App, LocalTool
from motion_broker.base.errors import Refusal
from motion_broker.tools.declaration import Label
from motion_broker.tools.replies import Reply, json_reply
from motion_cascadeur.variables import SIMULATED_VARIABLE


class InstallCascadeurHook(LocalTool):
    """Connect Cascadeur by installing or updating its hook for this user, as the install-host
    command does; remove takes it out. Without confirm it only previews. Show the user the preview;
    if they agree, have them quit Cascadeur, and call again with the preview's confirm value."""

    title = "Install the Cascadeur hook"
    writes = True
    destructive = True

    confirm: Label | None = None
    remove: bool = False

    def run(self, app: App) -> Reply:
        return json_reply(self._carry_out(app))

    def _carry_out(self, app: App) -> dict[str, Any]:
        from motion_broker.install.plan import file_errors  # These would slow the server's start.
        from motion_cascadeur import hooks

        if SIMULATED_VARIABLE in app.environ:
            raise Refusal(
                "SIMULATED",
                "This server drives a simulator, which needs no hook. To set up the real "
                "Cascadeur, start the server without --simulate.",
            )
        with file_errors():
            folder = hooks.usual_user_folder()
            hook = hooks.UserHook(folder, app.home, app.environ, hooks.OWN_SOURCE)
            plan = hook.removal() if self.remove else hook.installation()
        if self.confirm is None or not plan.changes:
            preview = plan.carry_out(apply=False)
            if plan.changes:
                preview["confirm"] = plan.fingerprint()
                preview["next_step"] = "Nothing was changed yet. Ask the user, then pass confirm."
            return preview
        if self.confirm != plan.fingerprint():
            raise Refusal(
                "PREVIEW_REQUIRED",
                "That confirm value is not from a preview of these changes. Call again without "
                "confirm, and pass the value that comes back.",
            )
        return plan.carry_out(apply=True)
