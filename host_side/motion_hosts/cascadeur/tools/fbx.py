"""FBX files of a scene, a character, a range or several clips, each checked for what it holds."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import csc

from ..context import TabContext
from ..failures import Failure, Refusal
from ..fbx_contents import contents_of
from ..frames import frame_count, frame_rate
from ..registry import handler
from ..replies import Result
from ..rig.names import unprefixed
from ..selection import BORROWED, selecting
from .exporting import UNLICENSED, Output, export, is_licensed, other_objects, require_licence

_EXPORTERS = {
    # By whether it takes meshes, only the selected objects, and only the selected frames.
    (True, False, False): "export_all_objects",
    (True, False, True): "export_scene_selected_frames",
    (True, True, False): "export_scene_selected_objects",
    (True, True, True): "export_scene_selected",
    (False, False, False): "export_joints",
    (False, False, True): "export_joints_selected_frames",
    (False, True, False): "export_joints_selected_objects",
    (False, True, True): "export_joints_selected",
}


@handler
def get_fbx_export_status(context: TabContext) -> Result:
    licensed, loader = is_licensed(), _loader(context)
    return {
        "scene_name": context.tab.name,
        "export_available": licensed,
        "loader_type": type(loader).__name__,
        "loader_methods": [name for name in dir(loader) if not name.startswith("_")],
        "export_verified": False,
        "status": "AVAILABLE_NOT_VALIDATED" if licensed else "EXPORT_UNAVAILABLE",
        "message": "The licence allows exports; none was tried." if licensed else UNLICENSED,
    }


@handler
def export_fbx(
    context: TabContext,
    output_path: str,
    mode: str,
    up_axis: str,
    options: Result,
    clips: list[Result] | None = None,
    character_id: str | None = None,
    expected_sha256: str | None = None,
    **rest: Any,
) -> Result:
    require_licence()
    whole = range(frame_count(context.tab.scene))
    files = clips or [options | {"path": output_path, "expected_sha256": expected_sha256}]
    ranges = [_range_of(each, whole, options["include_animation"]) for each in files]
    exporter = _Exporter(context, character_id, mode, up_axis, options["include_skeleton"])
    outputs = [
        Output(each["path"], each.get("expected_sha256"), partial(exporter.write, frames))
        for each, frames in zip(files, ranges, strict=True)
    ]
    selects = exporter.chosen is not None or any(frames != whole for frames in ranges)
    result, written = export(context, outputs, BORROWED if selects else None, **rest)
    spans = [{"start_frame": frames[0], "end_frame": frames[-1]} for frames in ranges]
    if clips:
        parts = zip(clips, written, spans, strict=True)
        result["clips"] = [{"name": clip["name"], **file, **span} for clip, file, span in parts]
    else:
        result |= written[0] | {"options": options | spans[0]}
    kinds = "joints and meshes" if options["include_skeleton"] else "joints"
    if character_id is None:
        result["scope"] = f"All the scene's {kinds}."
    else:
        result["scope"] = f"The character's {kinds}. The `other_objects` are left out."
        result |= other_objects(context, character_id)
    settings = {"mode": mode.title(), "up_axis": up_axis}
    return result | {
        "range_checked": exporter.has_checked_all,
        "settings": settings | {"bake_animation": True, "apply_euler_filter": True},
    }


class _Exporter:
    def __init__(
        self, context: TabContext, character_id: str | None, mode: str, axis: str, meshes: bool
    ) -> None:
        self._context, self._mode, self._axis, self._meshes = context, mode, axis, meshes
        self.has_checked_all = True
        model = context.tab.scene.model_viewer()
        types = {each: model.get_object_type_name(each) for each in model.get_objects()}
        every = {each for each, kind in types.items() if kind in ("Joint", "Mesh Object")}
        own = every if character_id is None else every & context.tab.character(character_id).owned
        self.chosen = None if own == every else own
        """The objects to select, if there are others."""

        def names(ids: set[Any]) -> Counter[str]:
            return Counter(unprefixed(model.get_object_name(each)) for each in ids)

        self._needed = names({each for each in own if types[each] == "Joint"})
        self._allowed, self._foreign = names(own), names(every - own)

    def write(self, frames: range, path: Path) -> None:
        scene, settings = self._context.tab.scene, csc.fbx.FbxSettings()
        modes, axes = csc.fbx.FbxSettingsMode, csc.fbx.FbxSettingsAxis
        settings.mode = modes.Binary if self._mode == "binary" else modes.Ascii
        settings.up_axis = axes.Z if self._axis == "Z" else axes.Y
        settings.bake_animation = settings.apply_euler_filter = True
        loader, is_part = _loader(self._context), len(frames) < frame_count(scene)
        loader.set_settings(settings)
        write = getattr(loader, _EXPORTERS[self._meshes, self.chosen is not None, is_part])
        with selecting(scene, self.chosen, frames if is_part else None):
            write(path.as_posix())
        if path.is_file():
            self._check(path, frames, is_part)

    def _check(self, path: Path, frames: range, is_part: bool) -> None:
        seconds, models = contents_of(path)
        if seconds is None and not is_part and self.chosen is None:
            self.has_checked_all = False  # If it is torn, the broker says so.
            return
        if seconds is None:
            message = f"{path.name} has no take whose range can be checked; the disk may be full."
            raise Failure("rolled_back", "EXPORT_FAILED", message)
        first, last = (round(each * frame_rate(self._context.tab.view)) for each in seconds)
        # Whether a range's time starts at 0 is unknown.
        if (first, last) not in ((0, len(frames) - 1), (frames[0], frames[-1])):
            raise Failure(
                "rolled_back",
                "EXPORT_RANGE",
                f"Cascadeur wrote frames {first} to {last}, not {frames[0]} to {frames[-1]}. Trim "
                "a copy of the scene to the range, and export all of that.",
            )
        if self.chosen is not None:
            missing, extra = self._needed - models, (models - self._allowed) & self._foreign
            if missing or extra:
                did = f"left out {min(missing)}" if missing else f"also wrote {min(extra)}"
                message = f"Cascadeur {did}. To export everything, leave `character_id` out."
                raise Failure("rolled_back", "EXPORT_SCOPE", message)


def _range_of(given: Result, whole: range, is_animated: bool) -> range:
    first, last = given["start_frame"], given.get("end_frame")
    last = first if not is_animated else whole[-1] if last is None else last
    if not 0 <= first <= last <= whole[-1]:
        message = f"Frames {first} to {last} are no range of this clip, which has 0 to {whole[-1]}."
        raise Refusal("EXPORT_RANGE", message)
    return range(first, last + 1)


def _loader(context: TabContext) -> Any:
    tool = csc.app.get_application().get_tools_manager().get_tool("FbxSceneLoader")
    return tool.get_fbx_loader(context.tab.view)
