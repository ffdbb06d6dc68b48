"""A picture of the viewport, with the artist's camera, playhead and tab put back."""

import math
import os
import time
from collections.abc import Generator
from typing import Any

import csc
import numpy as np

from ..context import TabContext
from ..failures import Failure
from ..frames import stored_frame
from ..playback import require_no_playback
from ..playhead import move_playhead, playhead
from ..registry import handler
from ..replies import Result
from ..scene_objects import SceneObject, object_named
from ..tab import Tab

# A picture takes 1 to 2 s in the app.
_PATIENCE_S = 6
_HALF_FIELD_OF_VIEW = math.radians(15)
_PNG_END = b"IEND\xaeB`\x82"


@handler
def capture_viewport(
    context: TabContext,
    path: str,
    width: int,
    height: int,
    controllers: bool,
    frame: int | None = None,
    direction: list[float] | None = None,
    objects: list[str] | None = None,
) -> Generator[None, None, Result]:
    tabs, tab = context.tabs, context.tab
    require_no_playback(context.tabs)
    earlier_tab, earlier_frame = tabs.active, playhead(tab)
    shown = earlier_frame if frame is None else stored_frame(tab.scene, frame)
    viewport = _viewport_of(tab)
    earlier_camera, earlier_mode = _camera_of(viewport), viewport.mode_visualizers()
    camera = earlier_camera
    if direction or objects:
        points = _positions_in_view(tab.scene, objects, stored_frame(tab.scene, frame))
        away = np.array(direction) if direction else earlier_camera[0] - earlier_camera[1]
        camera = (*_framing(points, away, width / height), csc.view.CameraType.PERSPECTIVE)
    try:
        if not move_playhead(tab, shown):
            raise _playhead_moved()
        if camera is not earlier_camera:
            _set_camera(viewport, *camera)
        if not controllers:
            viewport.set_mode_visualizers(csc.view.ViewportMode.View)
        yield from _take_picture(context, path, width, height)
    except Failure as failure:  # Also `next_turn`'s, which is worded for a write.
        raise Failure("read_failed", failure.code, failure.message) from failure
    finally:
        if tabs.is_open(tab):
            if camera is not earlier_camera:
                _set_camera(viewport, *earlier_camera)
            if playhead(tab) == shown:  # Otherwise the artist has moved it since.
                move_playhead(tab, earlier_frame)
            tabs.restore_front(tab, earlier_tab)
        if tabs.active is not None:  # The mode belongs to the whole window.
            _viewport_of(tabs.active).set_mode_visualizers(earlier_mode)
    return {
        "path": path,
        "scene_name": tab.name,
        "frame": shown,
        "camera_position": np.round(camera[0].astype(float), 1).tolist(),
        "camera_target": np.round(camera[1].astype(float), 1).tolist(),
    }


def _take_picture(
    context: TabContext, path: str, width: int, height: int
) -> Generator[None, None, None]:
    """The picture shows the state at a later repaint, so nothing may change until it is saved."""
    tabs, tab = context.tabs, context.tab
    frame, until = playhead(tab), time.monotonic() + _PATIENCE_S
    parameters = csc.tools.RenderParameters()
    parameters.width, parameters.height, parameters.samples = width, height, 4
    if tabs.activate(tab):
        renderer = csc.app.get_application().get_tools_manager().get_tool("RenderToFile")
        renderer.take_image(tab.view, parameters, path)
    while tabs.active is tab:
        if playhead(tab) != frame:
            raise _playhead_moved()
        if _is_whole_png(path):
            return
        if time.monotonic() > until:
            raise Failure(
                "read_failed",
                "VIEWPORT_STALLED",
                f"Cascadeur drew nothing in {_PATIENCE_S} s, as happens while its window is "
                "minimised. Ask the artist to restore it, or call draw_pose_sheet, which needs "
                "no window.",
            )
        yield from tabs.next_turn(tab)
    raise Failure(
        "read_failed",
        "TAB_NOT_IN_FRONT",
        f"{tab.name} did not stay in front, so the picture could show another tab. Ask the artist "
        "to select it, or call draw_pose_sheet.",
    )


def _playhead_moved() -> Failure:
    return Failure(
        "read_failed",
        "PLAYBACK_ACTIVE",
        "The playhead moved while the picture was taken. Call again once playback has stopped, "
        "or call draw_pose_sheet.",
    )


def _is_whole_png(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            file.seek(-len(_PNG_END), os.SEEK_END)
            return file.read() == _PNG_END
    except OSError:
        return False


def _positions_in_view(scene: Any, names: list[str] | None, frame: int) -> Any:
    """The positions to keep in view: those named, or else the characters, or else everything."""
    if names:
        chosen = [object_named(scene, name) for name in names]
    else:
        behaviours = scene.behaviour_viewer()
        ids = [
            joint
            for rig in behaviours.get_behaviours("RigInfo")
            for joint in behaviours.get_behaviour_objects_range(rig, "related_joints")
        ] or map(behaviours.get_behaviour_owner, behaviours.get_behaviours("Transform"))
        chosen = [SceneObject(scene, each) for each in ids]
    positions = [place for each in chosen if (place := each.numbers("global_position", frame))]
    return np.array(positions or [[0, 0, 0]])


def _framing(points: Any, away: Any, aspect: float) -> tuple[Any, Any]:
    """A camera position and target that fit the points, with a margin for the mesh around them."""
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    radius = 1.1 * np.linalg.norm(points - centre, axis=1).max() + 15
    distance = radius / math.sin(math.atan(math.tan(_HALF_FIELD_OF_VIEW) * min(aspect, 1)))
    return centre + away / np.linalg.norm(away) * distance, centre


def _viewport_of(tab: Tab) -> Any:
    return tab.view.active_viewport().domain_viewport()


def _camera_of(viewport: Any) -> tuple[Any, Any, Any]:
    camera = viewport.camera_struct()
    return np.array(camera.position), np.array(camera.target), camera.type


def _set_camera(viewport: Any, position: Any, target: Any, kind: Any) -> None:
    camera = viewport.camera_struct()
    camera.position, camera.target = position.astype(np.float32), target.astype(np.float32)
    camera.type = kind
    viewport.set_camera_struct(camera)
