"""Scene copies, and exports through the app's own exporters."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import csc

from ..checksums import sha256_if_readable
from ..context import TabContext
from ..editing.gate import persist_gate
from ..failures import Failure, Refusal, State
from ..files import describe_file, had_room, make_folder_for, require_replaceable, staging_file
from ..frames import frame_count, frame_rate
from ..recording.capture import capture, difference
from ..recording.spans import spans_of
from ..recording.subjects import subjects_of
from ..registry import handler
from ..replies import Result, take_fitting
from ..rig.character import rig_infos
from ..saving import save_copy, save_over
from ..staleness.refreshing import LEFT_ALONE, refresh_for_file
from .retries import remembering_scene

_UNLICENSED = (
    "Cascadeur's licence does not allow exports; the free one saves only .casc files. Use "
    "save_scene_copy, or sign in with an Indie or Pro licence."
)
_METRES_PER_UNIT = 0.01


@handler
def save_scene_copy(
    context: TabContext, destination: str, note: str, earlier: Result | None = None
) -> Result:
    try:
        with remembering_scene(context, note):
            return save_copy(context, destination, note, is_rerun=earlier is not None)
    finally:
        persist_gate(context)


@handler
def cascadeur_save_scene(
    context: TabContext, overwrite: bool, note: str, path: str | None = None, earlier: object = None
) -> Result:
    if not (path := path or context.tab.view.get_path_name()):
        raise Refusal("INVALID_PARAMS", "This scene has never been saved. Give a path.")
    try:
        with remembering_scene(context, note):
            return save_over(context, path, note, overwrite=overwrite)
    finally:
        persist_gate(context)


@handler
def get_fbx_export_status(context: TabContext) -> Result:
    is_licensed, loader = _is_licensed(), _fbx_loader(context)
    return {
        "scene_name": context.tab.name,
        "export_available": is_licensed,
        "loader_type": type(loader).__name__,
        "loader_methods": [name for name in dir(loader) if not name.startswith("_")],
        "export_verified": False,
        "status": "AVAILABLE_NOT_VALIDATED" if is_licensed else "EXPORT_UNAVAILABLE",
        "message": "The licence allows exports; none was tried." if is_licensed else _UNLICENSED,
    }


@handler
def export_fbx(
    context: TabContext,
    mode: str,
    character_id: str | None = None,
    options: Any = None,
    **target: Any,
) -> Result:
    _require_licence()
    last = frame_count(context.tab.scene) - 1
    whole = {"start_frame": 0, "end_frame": last}
    if any((options or {}).get(name) not in (None, frame) for name, frame in whole.items()):
        raise Refusal(
            "EXPORT_RANGE", f"Only the whole clip can be exported: frames 0 to {last}. Use those."
        )
    scope = {} if character_id is None else _scope_of(context, character_id)

    def write(path: Path) -> None:
        settings = csc.fbx.FbxSettings()
        modes = csc.fbx.FbxSettingsMode
        settings.mode = modes.Binary if mode == "binary" else modes.Ascii
        settings.up_axis = csc.fbx.FbxSettingsAxis.Y
        settings.bake_animation = settings.apply_euler_filter = True
        loader = _fbx_loader(context)
        loader.set_settings(settings)
        loader.export_all_objects(path.as_posix())

    return {
        **_export(context, write, **target),
        **scope,
        "options": whole | {"include_animation": True, "include_skeleton": True},
        "settings": {
            "mode": mode.title(),
            "up_axis": "Y",
            "bake_animation": True,
            "apply_euler_filter": True,
        },
    }


@handler
def export_glb(context: TabContext, character_id: str | None = None, **target: Any) -> Result:
    _require_licence()
    if not hasattr(csc, "glb"):
        raise Refusal("EXPORT_UNAVAILABLE", "GLB export needs Cascadeur 2026.2. Use export_fbx.")
    fps = frame_rate(context.tab.view)
    scope = {} if character_id is None else _scope_of(context, character_id)

    def write(path: Path) -> None:
        options = csc.glb.ExportOptions()
        options.include_animation = options.throw_exception = True
        options.for_selected_objects = options.for_selected_interval = False
        options.fps, options.scale_factor = round(fps), _METRES_PER_UNIT
        csc.glb.process_export(context.tab.scene, path.as_posix(), options)

    settings = {"fps": round(fps), "scale_factor": _METRES_PER_UNIT}
    return _export(context, write, **target) | scope | {"settings": settings}


def _export(
    context: TabContext,
    write: Callable[[Path], None],
    output_path: str,
    note: str,
    source_copy_path: str | None = None,
    expected_sha256: str | None = None,
    earlier: Result | None = None,
) -> Result:
    """The broker checks the file's format, and only then touches the target."""
    if earlier is not None and sha256_if_readable(output_path) == earlier["sha256"]:
        expected_sha256 = earlier["sha256"]
    require_replaceable(output_path, expected_sha256)
    make_folder_for(output_path)
    saved = None
    if source_copy_path:
        saved = save_copy(context, source_copy_path, note, is_rerun=earlier is not None)
    also = f"The scene was saved as {source_copy_path}, its tab's file now." if saved else ""
    refreshed = saved or {"history": LEFT_ALONE}
    try:
        with remembering_scene(context, note), staging_file(output_path, note) as staged:
            refreshed = saved or refresh_for_file(context.tab)
            if refreshed.get("may_be_stale"):
                raise Failure("rolled_back", "EXPORT_FAILED", refreshed["stale_note"])
            _write_checked(write, staged, _watch_scene(context))
            require_replaceable(output_path, expected_sha256)  # An export can take minutes.
            described = describe_file(str(staged)) | {"path": output_path}
    except Failure as failure:
        state: State = "failed" if saved or failure.state == "failed" else "rolled_back"
        message = f"{failure.message} No file was replaced. {also}".rstrip()
        details = {"saved_scene": saved, "history": refreshed["history"]}
        raise Failure(state, failure.code, message, **details) from failure
    return {
        "exported": True,
        **described,
        "saved_scene": saved,
        "history": refreshed["history"],
        "stored_frame_count": frame_count(context.tab.scene),
        "scope": "Every joint and mesh of the scene, over the whole clip.",
        "scene_state_preserved": True,
        "scene_state_checked": "Objects, clip length, and the first, middle and last frame.",
        "staged": {
            "folder": staged.parent.as_posix(),
            "moves": [(staged.as_posix(), output_path)],
            "replace": expected_sha256 is not None,
            "code": "EXPORT_FAILED",
            "also": also,
        },
    }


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


def _scope_of(context: TabContext, character_id: str) -> Result:
    """The exporter takes the whole scene, so props come along."""
    character, model = context.tab.character(character_id), context.tab.scene.model_viewer()
    if len(rig_infos(context.tab.scene)) > 1:
        raise Refusal(
            "EXPORT_SCOPE",
            "The scene has other characters, and the exporter cannot leave them out. To export "
            "them all, call again without `character_id`.",
        )
    others = [
        model.get_object_name(each)
        for each in model.get_objects()
        if each not in character.owned
        and model.get_object_type_name(each) in ("Joint", "Mesh Object")
    ]
    listed = take_fitting(others, context.result_limit // 10)
    return {"character_id": character_id, "other_objects": listed, "other_count": len(others)}


def _is_licensed() -> bool:
    return bool(csc.app.get_application().is_export_available())


def _require_licence() -> None:
    """Unlicensed, an export silently writes nothing, and a second try has hung the app."""
    if not _is_licensed():
        raise Refusal("EXPORT_UNAVAILABLE", _UNLICENSED)


def _fbx_loader(context: TabContext) -> Any:
    tool = csc.app.get_application().get_tools_manager().get_tool("FbxSceneLoader")
    return tool.get_fbx_loader(context.tab.view)
