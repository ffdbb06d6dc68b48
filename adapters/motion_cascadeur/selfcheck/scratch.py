"""The scratch scene is a tab of its own: a copy of a sample, or else an empty one."""

import shutil
from contextlib import suppress
from pathlib import Path

import psutil

from motion_broker.apps import App
from motion_broker.base.errors import Failure, Refusal
from motion_broker.selfcheck.trial import Selfcheck, Skipped, expect
from motion_cascadeur import hooks
from motion_cascadeur.selfcheck.characters import CharacterChecks
from motion_cascadeur.selfcheck.facts import (
    APP_FACTS,
    CHARACTER_FACTS,
    EXPORT_FACTS,
    NEVER_PROBED,
    ProbedCascadeur,
)
from motion_cascadeur.selfcheck.tools import check_exports, check_scene

_NO_SAMPLE = "Cascadeur's samples/Cascy.casc was not found. Name a scene with --sample."


class CascadeurSelfcheck(Selfcheck):
    facts = APP_FACTS | CHARACTER_FACTS | EXPORT_FACTS
    never_probed = NEVER_PROBED
    sample_suffix = ".casc"

    _has_sample = False
    _may_be_open = False

    @staticmethod
    def with_probe_tools(app: App) -> App:
        return ProbedCascadeur(app.home, app.environ)

    async def enter(self) -> None:
        trial = self.trial
        ping = await trial.call("ping_cascadeur")
        await trial.survey()  # It notes the tabs' names, which a refusal may list.
        sample, copy = self.sample or self._cascy(ping["pid"]), None
        if sample is not None:
            copy = self._copy(sample)
        self._has_sample = copy is not None
        kind = "named by the user" if self.sample else "Cascy" if sample else "none"
        trial.about |= {"app_python": ping["python"], "sample": kind}
        try:
            opened = await trial.call("selfcheck_open", folder_name=trial.folder.name, path=copy)
        except Failure as failure:
            self._may_be_open = failure.state not in ("not_started", "rolled_back")
            raise
        trial.note_probes(opened["probes"])
        await trial.adopt(opened)

    async def examine(self) -> None:
        trial, obstacle = self.trial, None if self._has_sample else _NO_SAMPLE
        await check_scene(trial, obstacle)
        with trial.checking("The probes of the app run"):
            probed = await trial.call("selfcheck_probe_app", folder=str(trial.folder))
            trial.note_probes(probed["probes"])
        characters = CharacterChecks(trial, is_user_sample=self.sample is not None)
        await characters.run(obstacle)
        if characters.obstacle is not None:
            trial.answers |= dict.fromkeys(CHARACTER_FACTS, Skipped(characters.obstacle))
        await check_exports(trial, obstacle)
        await characters.run_import()

    async def leave(self) -> None:
        trial, by_hand = self.trial, "Close the scratch tab yourself, without saving."
        if trial.scene_id is None:
            expect(not self._may_be_open, f"A scratch tab may have been opened. {by_hand}")
            return
        path = (trial.folder / "closed.casc").as_posix()
        try:
            await trial.call("selfcheck_close", scratch_id=trial.scene_id, path=path)
        except Failure as failure:
            if failure.code != "SCENE_MISMATCH":  # It is closed already, or the artist's.
                raise Failure(failure.state, failure.code, f"{failure.message} {by_hand}") from None
            paths = (Path(scene["path"]) for scene in (await trial.survey())["scenes"])
            is_in_use = any(trial.folder.name in path.parts for path in paths)
            expect(not is_in_use, "A tab was saved in the scratch folder. Save it elsewhere.")

    def _copy(self, sample: Path) -> str:
        try:
            return shutil.copyfile(sample, self.trial.folder / "scratch.casc").as_posix()
        except OSError as error:
            message = f"Cannot copy the sample: {error.strerror}. Name another with --sample."
            raise Refusal("FILESYSTEM_ERROR", message) from None

    def _cascy(self, pid: int) -> Path | None:
        folders = hooks.usual_program_folders(self.app.environ)
        with suppress(psutil.Error):
            folders.insert(0, Path(psutil.Process(pid).exe()).parent)
        samples = (folder / "samples" / "Cascy.casc" for folder in folders)
        return next(filter(Path.is_file, samples), None)
