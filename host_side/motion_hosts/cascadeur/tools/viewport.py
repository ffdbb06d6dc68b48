"""A picture of the viewport, with the artist's camera, playhead and tab put back."""

import math
import os
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from typing import Any

import csc
import numpy as np

from ..context import TabContext
from ..failures import Failure, Refusal
from ..frames import stored_frame
from ..playback import require_no_playback
from ..playhead import move_playhead, playhead
from ..registry import handler
from ..replies import Result
from ..scene_objects import SceneObject, object_named
from ..staleness.marks import frames_in_doubt, mark, stale_in_objects
from ..tab import Tab

Camera = tuple[Any, Any, Any]
"""Its position, target and type."""

MOVED = "The playhead was moved and put back, which may have added Undo steps and cleared Redo."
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
    read_only: bool = False,
) -> Generator[None, None, Result]:
    tabs, tab = context.tabs, context.tab
    require_no_playback(tabs)
    earlier_frame = playhead(tab)
    shown = earlier_frame if frame is None else stored_frame(tab.scene, frame)
    moves = shown != earlier_frame
    if moves and read_only:
        raise Refusal(
            "READ_ONLY",
            f"Showing frame {shown} would move the playhead from {earlier_frame}, which can clear "
            "the artist's Redo, and this server was started with --read-only. Leave `frame` out, "
            "or call draw_pose_sheet, which draws any frame from data.",
        )
    fitted = _objects_in_view(tab.scene, objects) if direction or objects else None
    try:
        yield from go_to_frame(context, shown)
        camera = None if fitted is None else _fitting_camera(tab, fitted, direction, width / height)
        with looking_through(context, camera, controllers) as (position, target, _):
            yield from take_picture(context, shown, path, width, height)
    except Failure as failure:
        message = f"{failure.message} {MOVED}" if moves else failure.message
        raise Failure(failure.state, failure.code, message, playhead_moved=moves) from failure
    finally:
        if tabs.is_open(tab) and playhead(tab) == shown:  # Otherwise the artist has moved it since.
            move_playhead(tab, earlier_frame)
    return {
        "path": path,
        "scene_name": tab.name,
        "frame": shown,
        "camera_position": np.round(position.astype(float), 1).tolist(),
        "camera_target": np.round(target.astype(float), 1).tolist(),
        "playhead_moved": moves,
        "history": MOVED if moves else "Undo and Redo were left alone.",
        **({} if moves else mark(_stale_at_playhead(tab))),
    }


def go_to_frame(context: TabContext, frame: int) -> Generator[None, None, None]:
    if not move_playhead(context.tab, frame):
        raise _playhead_moved()
    # Even with no move of ours: the request before may have changed the frame in this turn, and
    # the mesh follows only in the next.
    yield from context.tabs.next_turn(context.tab)


@contextmanager
def looking_through(
    context: TabContext, camera: Camera | None, controllers: bool
) -> Iterator[Camera]:
    """Gives the camera in use. Afterwards camera, viewport mode and front tab are the artist's."""
    tabs, tab, plain_view = context.tabs, context.tab, csc.view.ViewportMode.View
    viewport, earlier_tab = _viewport_of(tab), tabs.active
    earlier_camera, earlier_mode = _camera_of(viewport), viewport.mode_visualizers()
    try:
        if camera is not None:
            _set_camera(viewport, *camera)
        if not controllers:
            viewport.set_mode_visualizers(plain_view)
        yield camera or earlier_camera
    finally:
        if tabs.is_open(tab):
            if camera is not None:
                _set_camera(viewport, *earlier_camera)
            if not controllers:
                viewport.set_mode_visualizers(earlier_mode)
            tabs.restore_front(tab, earlier_tab)
        elif tabs.active and _viewport_of(tabs.active).mode_visualizers() == plain_view:
            # By some reports the mode belongs to the whole window, and so outlasts the tab.
            _viewport_of(tabs.active).set_mode_visualizers(earlier_mode)


def take_picture(
    context: TabContext, frame: int, path: str, width: int, height: int
) -> Generator[None, None, None]:
    """The picture shows the state at a later repaint, so nothing may change until it is saved."""
    tabs, tab = context.tabs, context.tab
    until = time.monotonic() + _PATIENCE_S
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
        with open(path.encode(), "rb") as file:  # As text, Linux builds take only ASCII.
            file.seek(-len(_PNG_END), os.SEEK_END)
            return file.read() == _PNG_END
    except OSError:
        return False


def _objects_in_view(scene: Any, names: list[str] | None) -> list[SceneObject]:
    """Those named, or else the characters, or else everything."""
    if names:
        return [object_named(scene, name) for name in dict.fromkeys(names)]
    behaviours = scene.behaviour_viewer()
    ids = [
        joint
        for rig in behaviours.get_behaviours("RigInfo")
        for joint in behaviours.get_behaviour_objects_range(rig, "related_joints")
    ] or map(behaviours.get_behaviour_owner, behaviours.get_behaviours("Transform"))
    return [SceneObject(scene, each) for each in ids]


def _stale_at_playhead(tab: Tab) -> set[int]:
    frames = frames_in_doubt(tab, [stored_frame(tab.scene, None)])
    return stale_in_objects(tab, _objects_in_view(tab.scene, None), frames) if frames else set()


def _fitting_camera(
    tab: Tab, objects: list[SceneObject], direction: list[float] | None, aspect: float
) -> Camera:
    """One that holds the objects at the playhead, with a margin for the mesh around them."""
    frame, (position, target, _) = stored_frame(tab.scene, None), _camera_of(_viewport_of(tab))
    places = [place for each in objects if (place := each.numbers("global_position", frame))]
    points = np.array(places or [[0, 0, 0]])
    away = np.array(direction) if direction else position - target
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    radius = 1.1 * np.linalg.norm(points - centre, axis=1).max() + 15
    distance = radius / math.sin(math.atan(math.tan(_HALF_FIELD_OF_VIEW) * min(aspect, 1)))
    return centre + away / np.linalg.norm(away) * distance, centre, csc.view.CameraType.PERSPECTIVE


def _viewport_of(tab: Tab) -> Any:
    return tab.view.active_viewport().domain_viewport()


def _camera_of(viewport: Any) -> Camera:
    camera = viewport.camera_struct()
    return np.array(camera.position), np.array(camera.target), camera.type


def _set_camera(viewport: Any, position: Any, target: Any, kind: Any) -> None:
    camera = viewport.camera_struct()
    camera.position, camera.target = position.astype(np.float32), target.astype(np.float32)
    camera.type = kind
    viewport.set_camera_struct(camera)
