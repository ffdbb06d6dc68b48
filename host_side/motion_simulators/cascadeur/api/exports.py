"""`csc.fbx`, and `csc.glb`'s export."""

from pathlib import Path
from typing import Any, Self

from ..model.document import Node
from ..model.export import fbx_bytes, glb_bytes
from ..model.import_files import fbx_takes
from ..process import not_simulated
from ..studio import studio
from ..switches import switches
from ..tab import Tab
from .domain import Scene
from .imports import import_fbx_animation, import_fbx_objects
from .native import Native, OfTab, Struct, enumeration, expect, field, function, of_type, single
from .view import View

FbxSettingsMode = enumeration("csc.fbx.FbxSettingsMode", Binary=0, Ascii=1)
FbxSettingsAxis = enumeration("csc.fbx.FbxSettingsAxis", X=0, Y=1, Z=2)
_EVERYTHING = ("Joint", "Mesh Object")


def _nodes(tab: Tab, kinds: tuple[str, ...]) -> list[Node]:
    return [node for node in tab.document.nodes.values() if node.type in kinds]


def _flag(name: str) -> Any:
    return field(name, of_type(bool))


class FbxSettings(Struct, module="csc.fbx"):
    __slots__ = ()
    mode = field("mode", of_type(FbxSettingsMode))
    up_axis = field("up_axis", of_type(FbxSettingsAxis))
    bake_animation = _flag("bake")
    apply_euler_filter = _flag("filter")

    def __init__(self) -> None:
        self._values = {"mode": FbxSettingsMode.Binary, "up_axis": FbxSettingsAxis.Y}
        self._values.update(bake=False, filter=False)


class FbxLoader(OfTab, module="csc.fbx"):
    __slots__ = ("_settings",)
    _settings: dict[str, Any]

    @classmethod
    def _of(cls, tab: Tab) -> Self:
        loader = object.__new__(cls)
        loader._tab, loader._settings = tab, FbxSettings()._values
        return loader

    def _export(
        self, path: str, kinds: tuple[str, ...], *, objects: bool = False, span: bool = False
    ) -> None:
        tab, nodes, ignored = self._tab, _nodes(self._tab, kinds), switches["export_selection"]
        frames = range(tab.document.count)
        if objects and ignored != "ignores_objects":
            nodes = [node for node in nodes if node.id in tab.selection]
        if span and ignored != "ignores_frames":
            frames = frames[tab.selected_span[1].start : tab.selected_span[1].stop]
        if not frames:
            not_simulated("exporting the selected frames when none is selected")
        binary = self._settings["mode"] is FbxSettingsMode.Binary
        axis = int(self._settings["up_axis"])
        try:
            studio().export(
                tab, path, lambda: fbx_bytes(tab.document, nodes, frames, path, binary, axis)
            )
        except OSError as error:
            studio().log(tab, f"Export failed: {error}")

    def set_settings(self, settings: FbxSettings) -> None:
        self._settings = dict(expect(settings, FbxSettings)._values)

    def export_all_objects(self, file_name: str) -> None:
        self._export(expect(file_name, str), _EVERYTHING)

    def export_joints(self, file_name: str) -> None:
        self._export(expect(file_name, str), ("Joint",))

    def export_scene_selected(self, file_name: str) -> None:
        self._export(expect(file_name, str), _EVERYTHING, objects=True, span=True)

    def export_scene_selected_frames(self, file_name: str) -> None:
        self._export(expect(file_name, str), _EVERYTHING, span=True)

    def export_scene_selected_objects(self, file_name: str) -> None:
        self._export(expect(file_name, str), _EVERYTHING, objects=True)

    def export_joints_selected(self, file_name: str) -> None:
        self._export(expect(file_name, str), ("Joint",), objects=True, span=True)

    def export_joints_selected_frames(self, file_name: str) -> None:
        self._export(expect(file_name, str), ("Joint",), span=True)

    def export_joints_selected_objects(self, file_name: str) -> None:
        self._export(expect(file_name, str), ("Joint",), objects=True)

    def get_takes(self, file_name: str) -> list[str]:
        path = Path(expect(file_name, str))
        return fbx_takes(path.read_bytes()) if path.is_file() else []

    def import_animation(self, file_name: str, num_take: int = -1) -> None:
        import_fbx_animation(self._tab.alive, expect(file_name, str))

    def import_model(self, file_name: str) -> None:
        import_fbx_objects(self._tab.alive, expect(file_name, str), animated=False)

    def import_scene(self, file_name: str, num_take: int = -1, is_set_offset: bool = True) -> None:
        import_fbx_objects(self._tab.alive, expect(file_name, str), animated=True)


class FbxSceneLoader(Native, module="csc.fbx"):
    __slots__ = ()

    def get_fbx_loader(self, scene: View) -> FbxLoader:
        return FbxLoader._of(expect(scene, View)._tab.alive)


class ExportOptions(Struct, module="csc.glb"):
    __slots__ = ()
    include_animation = _flag("animated")
    throw_exception = _flag("throw")
    for_selected_objects = _flag("objects")
    for_selected_interval = _flag("interval")
    fps = field("fps", single)
    scale_factor = field("scale", lambda scale: None if scale is None else single(scale))

    def __init__(self) -> None:
        self._values = dict.fromkeys(("animated", "throw", "objects", "interval"), False)
        self._values.update(fps=30.0, scale=None)


@function("csc.glb")
def process_export(scene: Scene, path: str, options: ExportOptions, /) -> None:
    tab, chosen = expect(scene, Scene)._tab, expect(options, ExportOptions)._values
    if chosen["objects"] or chosen["interval"]:
        not_simulated("exporting a selection")
    arguments = _nodes(tab, _EVERYTHING), chosen["animated"], chosen["fps"], chosen["scale"] or 1.0
    try:
        studio().export(tab, expect(path, str), lambda: glb_bytes(tab.document, *arguments))
    except OSError as error:
        if chosen["throw"]:
            raise RuntimeError(f"Export failed: {error}") from None
        studio().log(tab, f"Export failed: {error}")
