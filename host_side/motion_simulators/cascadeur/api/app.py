"""`csc.app`: the application and its managers."""

import math

from PySide6.QtCore import QTimer

from ..model.picture import HALF_FIELD_OF_VIEW
from ..model.tracks import FK, GR, IK
from ..model.transaction import Transaction
from ..process import crash, gate, not_simulated
from ..studio import studio
from ..switches import switches
from ..tab import Tab
from .exports import FbxSceneLoader
from .native import Native, expect, function, single
from .tools import MirrorTool, RenderToFile
from .view import View

# These exist in the app, so they must not pass for unknown names, which it ignores.
OTHER_TOOLS = """
    AnimationDataCopier AnimationLayersTool AnimationUnbakingTool AnimationWithLayersCopier
    AttractorTool Audio AutoPhysicsTool AutoPosingTool BallisticTrajectoryTool
    CameraOrientationTool CompositionTool ControlPicker CopierTool DefaultFbxSynchronizationTool
    DockingSystem DomainStateController EventSystem FixCollisionsTool FixFootTool GhostTool
    GlbSceneLoader Gui Hotkeys InbetweeningTool LayerHierarchyCopier LayersCopier LinkedScenes
    LiveLinkTool LogDeleter ManipulatorsTool MocapTool NodeEditorTool ObjectWatchingTool
    OutlinerTool PythonConsole Retargeting RiggingModeTool RiggingToolWindowTool Scene
    SceneAutosaver SelectionGroupsTool Sf3Loader ShowFulcrumPointsTool Textures Timeline
    TopologyController TrajectoryTool UsdSceneLoader ViewActionCreatorTool ViewGridTool
    ViewportModesManager ViewportSelector ViewportsTool
""".split()  # noqa: SIM905 - a list would take a line for each name
OTHER_ACTIONS = (
    *("Application.Select all", "AutoPosingTool.", "AutoPhysicsTool.", "MirrorTool."),
    *("View.", "Commands.", "MCP."),
)
_KINEMATICS = {
    f"Timeline.IK FK type.{name} type on selected interval": mode
    for name, mode in (("IK", IK), ("FK", FK), ("GR", GR))
}


def _set_kinematics(tab: Tab, action: str) -> None:
    """The interval that starts on the last selected frame changes too."""
    (keys, frames), mode = tab.selected_span, _KINEMATICS[action]

    def change(transaction: Transaction) -> None:
        for track in (tab.document.tracks[key] for key in keys):
            for start in {track.key_before(frame) for frame in frames}:
                section = track.sections[start]._replace(interval_ik_fk=mode)
                if start in frames:
                    section = section._replace(key_ik_fk=mode)
                transaction.put_section(track, start, section)

    studio().transact(tab, action, change)


def _current_view() -> View | None:
    tab = studio().active
    return View._of(tab) if tab else None


def _wait_for_a_person() -> None:
    studio().window.modal(math.inf)


class _TabBar:
    """With `tab_switch=reverts`, the bar reselects its own tab after a script's turn."""

    own: Tab | None = None

    def hold(self) -> None:
        if self.own is None and switches["tab_switch"] == "reverts" and not gate.artist:
            self.own = studio().active
            QTimer.singleShot(0, self.reselect)

    def reselect(self) -> None:
        tab, self.own = self.own, None
        if tab and not tab.closed:
            studio().activate(tab)


_tab_bar = _TabBar()


class SceneManager(Native, module="csc.app"):
    __slots__ = ()

    def scenes(self) -> list[View]:
        # In the app, this is not the order in which the tabs were opened.
        return [View._of(tab) for tab in reversed(studio().tabs)]

    def current_scene(self) -> View | None:
        return _current_view()

    def set_current_scene(self, view: View, /) -> None:
        _tab_bar.hold()
        studio().activate(expect(view, View)._tab)

    def create_application_scene(self) -> View:
        return View._of(studio().new_tab())

    def remove_application_scene(self, view: View, /) -> None:
        studio().close(expect(view, View)._tab)


class DataSourceManager(Native, module="csc.app"):
    __slots__ = ()

    def load_scene(self, file_name: str) -> bool:
        return studio().load(expect(file_name, str))

    def save_scene_as(self, scene_view: View, full_file_name: str) -> None:
        """Returns without writing, as it was seen to."""
        expect(scene_view, View)
        expect(full_file_name, str)

    def close_scene(self, scene: View) -> None:
        tab = expect(scene, View)._tab.alive
        if any(step.changes for step in tab.history.done):
            _wait_for_a_person()
        studio().close(tab)


class ActionManager(Native, module="csc.app"):
    __slots__ = ()

    def call_action(self, action: str, /) -> None:
        tab, playback = studio().active, studio().playback
        if expect(action, str).startswith(OTHER_ACTIONS):
            not_simulated(f"the action {action}")
        elif action.startswith(("Dialog.", "File.")):
            _wait_for_a_person()
        elif action == "Timeline.Create cycle":
            crash("a cycle was created from a script")
        elif tab and action in ("Scene.Undo", "Scene.Redo"):
            studio().travel(tab, action.removeprefix("Scene."))
        elif tab and action in _KINEMATICS:
            _set_kinematics(tab, action)
        elif action == "Timeline.Play" and playback.tab:
            playback.stop()
        elif action == "Timeline.Play" and tab:
            playback.start(tab)


class CascadeurTool(Native, module="csc.app"):
    """The mirror tool, which is the only simulated one with an editor."""

    __slots__ = ()

    def name(self) -> str:
        return "MirrorTool"

    def editor(self, view: View, /) -> MirrorTool:
        return MirrorTool._of(expect(view, View)._tab.alive)


TOOLS = {
    "FbxSceneLoader": FbxSceneLoader(),
    "RenderToFile": RenderToFile(),
    "MirrorTool": CascadeurTool(),
}


class ToolsManager(Native, module="csc.app"):
    __slots__ = ()

    def get_tool(self, name: str, /) -> Native | None:
        if expect(name, str) in OTHER_TOOLS:
            not_simulated(f"the tool {name}")
        return TOOLS.get(name)


class SettingsManager(Native, module="csc.app"):
    __slots__ = ()

    def get_float_value(self, name: str, /) -> float:
        """As in the app, an unknown name is no error."""
        known = expect(name, str) == "VIEWPORT/FOV"
        return single(math.degrees(2 * HALF_FIELD_OF_VIEW)) if known else 0.0


class Application(Native, module="csc.app"):
    __slots__ = ()

    def current_scene(self) -> View | None:
        return _current_view()

    def get_scene_manager(self) -> SceneManager:
        return SceneManager()

    def get_data_source_manager(self) -> DataSourceManager:
        return DataSourceManager()

    def get_action_manager(self) -> ActionManager:
        return ActionManager()

    def get_setting_manager(self) -> SettingsManager:
        return SettingsManager()

    def get_tools_manager(self) -> ToolsManager:
        return ToolsManager()

    def is_export_available(self) -> bool:
        return switches["licence"] != "free"

    def is_pro_features_available(self) -> bool:
        return switches["licence"] == "pro"


_application = Application()


@function("csc.app")
def get_application() -> Application:
    return _application
