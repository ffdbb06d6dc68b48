"""What all exports share: the licence, the staging, and the check that the scene is unchanged."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import csc

from ..checksums import sha256_if_readable
from ..context import TabContext
from ..failures import Failure, Refusal, State
from ..files import describe_file, had_room, make_folder_for, require_replaceable, staging_file
from ..frames import frame_count
from ..recording.capture import capture, difference
from ..recording.spans import spans_of
from ..recording.subjects import subjects_of
from ..replies import Result, take_fitting
from ..saving import save_copy
from ..staleness.refreshing import LEFT_ALONE, refresh_for_file
from .retries import remembering_scene

UNLICENSED = (
    "Cascadeur's licence does not allow exports; the free one saves only .casc files. Use "
    "save_scene_copy, or sign in with an Indie or Pro licence."
)


class Output(NamedTuple):
    path: str
    expected_sha256: str | None
    write: Callable[[Path], None]


def export(
    context: TabContext,
    outputs: list[Output],
    history: str | None,
    note: str,
    source_copy_path: str | None = None,
    earlier: Result | None = None,
) -> tuple[Result, list[Result]]:
    """Files in one folder, all or none. Gives the result, and each file's path, size and hash.

    `history` is what writing them does to it. The broker checks each file's format, and only then
    touches the targets.
    """
    own = (
        {file["path"]: file["sha256"] for file in earlier.get("clips", [earlier])}
        if earlier
        else {}
    )
    expected = {
        path: own[path] if path in own and sha256_if_readable(path) == own[path] else sha256
        for path, sha256, _ in outputs
    }
    for path, sha256 in expected.items():
        require_replaceable(path, sha256)
    make_folder_for(outputs[0].path)
    saved = None
    if source_copy_path:
        saved = save_copy(context, source_copy_path, note, is_rerun=earlier is not None)
    also = f"The scene was saved as {source_copy_path}, its tab's file now." if saved else ""
    refreshed = saved or {"history": LEFT_ALONE}
    try:
        with remembering_scene(context, note), staging_file(outputs[0].path, note) as first:
            refreshed = saved or refresh_for_file(context.tab)
            if refreshed.get("may_be_stale"):
                raise Failure("rolled_back", "EXPORT_FAILED", refreshed["stale_note"])
            if history:
                told = f"{refreshed['history'].removeprefix(LEFT_ALONE)} {history}"
                refreshed = {"history": told.lstrip()}
            staged = {path: first.with_name(os.path.basename(path)) for path in expected}
            find_change = _watch_scene(context)
            for path, _, write in outputs:
                _write_checked(write, staged[path], find_change)
            for path, sha256 in expected.items():
                require_replaceable(path, sha256)  # An export can take minutes.
            written = [describe_file(str(file)) | {"path": path} for path, file in staged.items()]
    except Failure as failure:
        state: State = "failed" if saved or failure.state == "failed" else "rolled_back"
        message = f"{failure.message} No file was replaced. {also}".rstrip()
        details = {"saved_scene": saved, "history": refreshed["history"]}
        raise Failure(state, failure.code, message, **details) from failure
    return {
        "exported": True,
        "saved_scene": saved,
        "history": refreshed["history"],
        "stored_frame_count": frame_count(context.tab.scene),
        "scene_state_preserved": True,
        "scene_state_checked": "Objects, clip length, and the first, middle and last frame.",
        "staged": {
            "folder": first.parent.as_posix(),
            "moves": [(file.as_posix(), path) for path, file in staged.items()],
            "replace": any(expected.values()),
            "code": "EXPORT_FAILED",
            "also": also,
        },
    }, written


def other_objects(context: TabContext, character_id: str) -> Result:
    """The joints and meshes that are not the character's."""
    character, model = context.tab.character(character_id), context.tab.scene.model_viewer()
    others = [
        model.get_object_name(each)
        for each in model.get_objects()
        if each not in character.owned
        and model.get_object_type_name(each) in ("Joint", "Mesh Object")
    ]
    listed = take_fitting(others, context.result_limit // 50)
    return {"character_id": character_id, "other_objects": listed, "other_count": len(others)}


def is_licensed() -> bool:
    return bool(csc.app.get_application().is_export_available())


def require_licence() -> None:
    """Unlicensed, an export silently writes nothing, and a second try has hung the app."""
    if not is_licensed():
        raise Refusal("EXPORT_UNAVAILABLE", UNLICENSED)


def _write_checked(
    write: Callable[[Path], None], staged: Path, find_change: Callable[[], str | None]
) -> None:
    problem = None
    try:
        write(staged)
    except (RuntimeError, OSError) as error:
        problem = f"The exporter failed: {error}."
    if change := find_change():
        message = f"The export changed {change}, so its file was discarded. Check the scene."
        raise Failure("failed", "EXPORT_STATE_CHANGED", message)
    if problem is None and not staged.is_file():
        problem = "Cascadeur wrote no usable file. Its log may say why."
    # Not left to the broker: on a full disk, it might never get this answer.
    if problem is None and not had_room(str(staged)):
        problem = "The disk is full. Free some space, or export to another disk."
    if problem is not None:
        raise Failure("rolled_back", "EXPORT_FAILED", problem)


def _watch_scene(context: TabContext) -> Callable[[], str | None]:
    scene = context.tab.scene

    def outline() -> tuple[int, set[Any]]:
        return frame_count(scene), set(scene.model_viewer().get_objects())

    count, objects = earlier = outline()
    spans = spans_of([0, count // 2, count - 1])
    before = {s: capture(scene, s, spans) for s in subjects_of(context.tab.rigs, objects)}

    def find_change() -> str | None:
        if outline() != earlier:
            return "the scene's objects or length"
        changes = (difference(s, old, capture(scene, s, spans)) for s, old in before.items())
        return next(filter(None, changes), None)

    return find_change
