"""`csc.view`: a tab, its timeline bounds and its viewport."""

from typing import Any

import numpy as np

from ..model import picture
from ..process import not_simulated
from ..studio import studio
from . import domain
from .native import OfTab, Struct, enumeration, expect, field, integer, number_of, of_type, vector

CameraType = enumeration("csc.view.CameraType", ISOMETRIC=0, PERSPECTIVE=1)
ViewportMode = enumeration(
    "csc.view.ViewportMode",
    View=0,
    AutoPosing=1,
    PointController=2,
    Controller=3,
    Joint=4,
    Mesh=5,
    Rigging=6,
    ModeCount=7,
)


def _bound(name: str) -> Any:
    def write(boundary: OfTab, frame: object) -> None:
        if boundary._tab.transaction:
            not_simulated("setting the timeline bounds inside a transaction")
        setattr(boundary._tab.alive.bounds, name, integer(frame))

    return property(lambda boundary: getattr(boundary._tab.alive.bounds, name), write)


class AnimationBoundary(OfTab, module="csc.view"):
    __slots__ = ()
    first_frame = _bound("first_frame")
    last_frame = _bound("last_frame")
    first_visible_frame = _bound("first_visible_frame")
    last_visible_frame = _bound("last_visible_frame")


def _camera_values(camera: picture.Camera) -> dict[str, Any]:
    kind = CameraType(int(camera.perspective))
    return {"position": camera.position, "target": camera.target, "type": kind}


class SphericalCameraStruct(Struct, module="csc.view"):
    __slots__ = ()
    position = field("position", vector, np.array)
    target = field("target", vector, np.array)
    type = field("type", of_type(CameraType))

    def __init__(self) -> None:
        self._values = _camera_values(picture.Camera())


class Camera(OfTab, module="csc.view"):
    __slots__ = ()

    def zoom_to_points(self, points: list[object], /) -> None:
        if expect(points, list):
            self._tab.alive.camera.zoom_to(np.array([vector(point) for point in points]))


class ViewportDomain(OfTab, module="csc.view"):
    __slots__ = ()

    def camera(self) -> Camera:
        return Camera._of(self._tab.alive)

    def camera_struct(self) -> SphericalCameraStruct:
        return SphericalCameraStruct._over(_camera_values(self._tab.alive.camera))

    def set_camera_struct(self, camera_struct: SphericalCameraStruct) -> None:
        values = expect(camera_struct, SphericalCameraStruct)._values
        perspective = values["type"] is CameraType.PERSPECTIVE
        self._tab.alive.camera = picture.Camera(values["position"], values["target"], perspective)

    def mode_visualizers(self) -> Any:
        return ViewportMode(studio().window.mode_holder(self._tab).viewport_mode)

    def set_mode_visualizers(self, mode: object) -> None:
        studio().window.mode_holder(self._tab).viewport_mode = number_of(ViewportMode)(mode)


class Viewport(OfTab, module="csc.view"):
    __slots__ = ()

    def domain_viewport(self) -> ViewportDomain:
        return ViewportDomain._of(self._tab.alive)


class SettingsHandler(OfTab, module="csc.app"):
    __slots__ = ()

    def get_float_value(self, group: str, name: str, /) -> float:
        if (group, name) != ("Scene", "Fps"):
            not_simulated(f"the setting {group}/{name}")
        return self._tab.document.fps


class View(OfTab, module="csc.view", name="Scene"):
    __slots__ = ("__weakref__",)

    def name(self) -> str:
        return self._tab.alive.name

    def get_path_name(self) -> str:
        return self._tab.alive.path

    def domain_scene(self) -> domain.Scene:
        # The one call that a closed tab survives.
        if self._tab.closed:
            raise RuntimeError("the scene has been removed")
        return domain.Scene._of(self._tab)

    def save(self, path_name: str) -> None:
        studio().save(self._tab.alive, expect(path_name, str))

    def animation_boundary(self) -> AnimationBoundary:
        return AnimationBoundary._of(self._tab.alive)

    def active_viewport(self) -> Viewport:
        return Viewport._of(self._tab.alive)

    def get_setting_handler(self) -> SettingsHandler:
        return SettingsHandler._of(self._tab.alive)
