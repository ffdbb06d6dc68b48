"""Cavalry holds one scene, so the user's makes way for a scratch one and is then reopened."""

from pathlib import Path
from typing import Any

from motion_broker.apps import App
from motion_broker.base.errors import Failure, Refusal
from motion_broker.selfcheck.trial import Selfcheck
from motion_broker.tools.declaration import Write
from motion_cavalry.app import Cavalry
from motion_cavalry.selfcheck.facts import FACTS, NEVER_PROBED, probe
from motion_cavalry.selfcheck.following import follow_scratch, is_scratch, open_scene
from motion_cavalry.selfcheck.tools import check_tools


class CavalryOpenScratch(Write):
    switches_scene = True

    path: str


class _ProbedCavalry(Cavalry):
    tools = (*Cavalry.tools, CavalryOpenScratch)


class CavalrySelfcheck(Selfcheck):
    facts = FACTS
    never_probed = NEVER_PROBED

    _user_scene: dict[str, Any] | None = None
    """The user's scene, from the moment that it may have been closed."""

    @staticmethod
    def with_probe_tools(app: App) -> App:
        return _ProbedCavalry(app.home, app.environ)

    async def enter(self) -> None:
        trial, user_scene = self.trial, await open_scene(self.trial)
        await trial.survey()  # It notes who holds leases, whom a refusal may name.
        if user_scene["path"] and not Path(user_scene["path"]).is_file():
            message = "The open scene's file is gone. Save the scene, then run this again."
            raise Refusal("UNSAVED_CHANGES", message)
        self._user_scene = user_scene
        scratch = (trial.folder / "scratch.cv").as_posix()
        try:
            # The host looks for unsaved changes in the same turn in which it closes the scene.
            await trial.call("cavalry_open_scratch", path=scratch, scene_id=user_scene["scene_id"])
        except Failure as failure:
            if failure.state == "not_started":
                self._user_scene = None
            if failure.code == "UNSAVED_CHANGES":
                message = "The open scene has unsaved changes. Save it, then run this again."
                raise Refusal(failure.code, message) from None
            raise
        await follow_scratch(trial)

    async def examine(self) -> None:
        await check_tools(self.trial)
        await probe(self.trial, self.trial.about["route"])

    async def leave(self) -> None:
        if self._user_scene is None:
            return
        path = self._user_scene["path"]
        try:
            await self._go_back(path)
        except Failure as failure:
            step = f"Open {path} yourself; it is unchanged." if path else "Start a new scene."
            raise Failure(failure.state, failure.code, f"{failure.message} {step}") from None
        await self._drop_checkpoints()

    async def _go_back(self, path: str) -> None:
        now = await open_scene(self.trial)
        if now["path"] == path:
            return
        if not is_scratch(self.trial, now):
            message = "Another scene was opened meanwhile, and stays open."
            raise Failure("failed", "SCENE_MISMATCH", message)
        leaving = {"scene_id": now["scene_id"], "discard_unsaved": True}
        if path:
            await self.trial.call("cavalry_open_scene", path=path, **leaving)
        else:
            await self.trial.call("cavalry_new_scene", **leaving)

    async def _drop_checkpoints(self) -> None:
        """Those of the scratch scene would take the place of the user's."""
        listed = await self.trial.call_as_given(
            "cavalry_list_checkpoints", scene=self.trial.folder.name
        )
        for checkpoint in listed["checkpoints"]:
            for suffix in (".json", ".cv"):
                Path(checkpoint["path"]).with_suffix(suffix).unlink(missing_ok=True)
