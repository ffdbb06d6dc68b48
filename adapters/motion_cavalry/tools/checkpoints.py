"""Checkpoints. Cavalry writes them; docs/cavalry-undo.md defines the files."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from motion_broker.apps import App, LocalTool
from motion_broker.base import files
from motion_broker.base.messages import RESULT_LIMIT
from motion_broker.tools.declaration import Label, Write
from motion_broker.tools.replies import Reply, json_reply, to_json
from motion_cavalry.arguments import Offset

_NAME = re.compile(r"([0-9]{13})-([0-9a-f]{12})")


class _Note(Struct):
    reason: str
    scene_path: str
    size_kb: float
    kind: str | None = None
    unsaved: bool = False


class CavalryListCheckpoints(LocalTool):
    """List checkpoints, newest first, also while Cavalry is down. They are taken within seconds of
    edits, and before deletes. After a crash, restore the one marked unsaved_work."""

    title = "List Cavalry checkpoints"

    scene: str = ""
    offset: Offset = 0

    def run(self, app: App) -> Reply:
        stored = _stored(app.home.root / "checkpoints")
        wanted = _comparable(self.scene)
        found = [one for one in stored if wanted in _comparable(one["scene_path"] or "Untitled")]
        page: dict[str, Any] = {"total": len(found), "checkpoints": []}
        room = RESULT_LIMIT // 3  # The newest are nearly always the ones wanted.
        for index in range(self.offset, len(found)):
            if room < 0:
                return json_reply(page | {"next_offset": index})
            page["checkpoints"].append(found[index])
            room -= len(to_json(found[index]))
        return json_reply(page)


class CavalryTakeCheckpoint(Write):
    """Keep a copy of the scene as it is now."""

    title = "Take a Cavalry checkpoint"
    only_saves = True
    destructive = False

    label: Label = "asked for"


class CavalryRestoreCheckpoint(Write):
    """Go back to a checkpoint. The present state is checkpointed first; then a new file,
    name.restored-N.cv, is opened beside the original, which is untouched."""

    title = "Restore a Cavalry checkpoint"
    switches_scene = True

    checkpoint: Label


def _comparable(path: str) -> str:
    return path.replace("\\", "/").casefold()


def _stored(folder: Path) -> Iterator[dict[str, Any]]:
    scenes = set()
    for path in sorted(folder.glob("*.cv"), reverse=True):
        if not (name := _NAME.fullmatch(path.stem)):
            continue
        try:
            note = msgspec.json.decode(path.with_suffix(".json").read_bytes(), type=_Note)
        except (OSError, msgspec.MsgspecError):
            continue  # It is unfinished, or has just been pruned.
        taken_at = datetime.fromtimestamp(int(name[1]) / 1000, UTC)
        is_last = name[2] not in scenes
        scenes.add(name[2])
        saved_at = files.modified_at(note.scene_path) if is_last and note.scene_path else None
        is_only_copy = is_last and note.unsaved and (saved_at or 0) < taken_at.timestamp()
        yield {
            "checkpoint": path.stem,
            "taken_at": taken_at.isoformat(timespec="seconds"),
            "reason": note.reason,
            "scene_path": note.scene_path,
            "bytes": round(note.size_kb * 1024),
            "path": path.as_posix(),
            **({"kind": note.kind} if note.kind else {}),
            **({"unsaved_work": True} if is_only_copy else {}),
        }
