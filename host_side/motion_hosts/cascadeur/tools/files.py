"""Saves, scene copies and GLB files."""

from pathlib import Path
from typing import Any

import csc

from ..context import TabContext
from ..editing.gate import persist_gate
from ..failures import Refusal
from ..frames import frame_rate
from ..registry import handler
from ..replies import Result
from ..rig.character import rig_infos
from ..saving import save_copy, save_over
from .exporting import Output, export, other_objects, require_licence
from .retries import remembering_scene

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
def export_glb(
    context: TabContext,
    output_path: str,
    character_id: str | None = None,
    expected_sha256: str | None = None,
    **rest: Any,
) -> Result:
    require_licence()
    if not hasattr(csc, "glb"):
        raise Refusal("EXPORT_UNAVAILABLE", "GLB export needs Cascadeur 2026.2. Use export_fbx.")
    fps = frame_rate(context.tab.view)
    scope = {} if character_id is None else other_objects(context, character_id)
    if scope and len(rig_infos(context.tab.scene)) > 1:
        raise Refusal(
            "EXPORT_SCOPE",
            "The scene has other characters, which a GLB cannot leave out. Use export_fbx, or to "
            "export them all, call again without `character_id`.",
        )
    scope["scope"] = "Every joint and mesh of the scene, over the whole clip."

    def write(path: Path) -> None:
        options = csc.glb.ExportOptions()
        options.include_animation = options.throw_exception = True
        options.for_selected_objects = options.for_selected_interval = False
        options.fps, options.scale_factor = round(fps), _METRES_PER_UNIT
        csc.glb.process_export(context.tab.scene, path.as_posix(), options)

    settings = {"fps": round(fps), "scale_factor": _METRES_PER_UNIT}
    result, [file] = export(context, [Output(output_path, expected_sha256, write)], None, **rest)
    return result | file | scope | {"settings": settings}
