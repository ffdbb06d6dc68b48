"""Which scene is the scratch one. Its path says so; the scene_id in a write's reply does not."""

import re
from pathlib import Path
from typing import Any

from motion_broker.base.errors import Failure
from motion_broker.selfcheck.trial import Trial

_SCRATCH_FILE = re.compile(r"scratch(-copy|\.restored-\d+)?\.cv")


async def open_scene(trial: Trial) -> dict[str, Any]:
    """Its `path` and its `scene_id` are read in one turn."""
    read = await trial.call("cavalry_get_scene", scene_id=None, brief=True, limit=1)
    trial.private |= {read["path"], Path(read["path"]).name}
    return read


def is_scratch(trial: Trial, scene: dict[str, Any]) -> bool:
    path = Path(scene["path"])
    return path.parent.name == trial.folder.name and bool(_SCRATCH_FILE.fullmatch(path.name))


async def follow_scratch(trial: Trial) -> None:
    """After a call that has opened a scratch file. The artist may have left it already."""
    if not is_scratch(trial, scene := await open_scene(trial)):
        raise Failure("failed", "SCENE_MISMATCH", "The scratch scene is no longer open.")
    await trial.adopt(scene)
