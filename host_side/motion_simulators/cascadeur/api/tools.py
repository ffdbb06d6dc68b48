"""`csc.tools`: viewport capture, mirror and contacts."""

from pathlib import Path
from typing import NoReturn

import numpy as np

from ..geometry import Array
from ..model.mirror import mirror
from ..model.rig import Rig
from ..process import crash, not_simulated
from ..studio import studio
from .domain import Scene
from .ids import BehaviourId, ObjectId
from .math import Plane
from .model import behaviour_of, node_of, stored_frame
from .native import Native, OfTab, Struct, expect, field, integer
from .view import View

_TOUCH_CM, _STILL_CM, _SUNK_CM = 1.5, 0.1, -0.1
_ENFORCED, _NEVER = 1, 2


class RenderParameters(Struct, module="csc.tools"):
    __slots__ = ()
    width = field("width", integer)
    height = field("height", integer)
    samples = field("samples", integer)

    def __init__(self) -> None:
        self._values = {"width": 1280, "height": 720, "samples": 1}


class RenderToFile(Native, module="csc.tools"):
    __slots__ = ()

    def take_image(
        self, scene_view: View, render_parameters: RenderParameters, file_name: str
    ) -> None:
        values = expect(render_parameters, RenderParameters)._values
        size = values["width"], values["height"]
        if min(size) < 1:
            not_simulated("an image with no pixels")
        tab = expect(scene_view, View)._tab.alive
        studio().window.capture(tab, size, Path(expect(file_name, str)))

    def play_to_video_file(self, *arguments: object) -> NoReturn:
        crash("a range of frames was rendered from a script")

    play_to_images_sequence = play_to_video_file


class Core(OfTab, module="csc.tools.mirror"):
    __slots__ = ()

    def _plane(self) -> Plane:
        return self._tab.alive.mirror_plane or Plane((1, 0, 0), (0, 0, 0))

    def _mirror(self, ids: set[ObjectId], frames: range) -> None:
        nodes, plane = {node_of(self._tab, key) for key in expect(ids, set)}, self._plane()
        stored = range(max(frames.start, 0), min(frames.stop, self._tab.document.count))
        studio().transact(
            self._tab, "Mirror", lambda t: mirror(t, nodes, stored, plane._normal, plane._point)
        )

    def plane(self) -> Plane:
        return self._plane()

    def set_plane(self, plane: Plane) -> None:
        self._tab.alive.mirror_plane = expect(plane, Plane)

    def mirror_frame(self, ids: set[ObjectId], /) -> None:
        self._mirror(ids, range(self._tab.frame, self._tab.frame + 1))

    def mirror_interval(self, ids: set[ObjectId], /) -> None:
        self._mirror(ids, self._tab.selected_span[1])


class MirrorTool(OfTab, module="csc.tools"):
    __slots__ = ()

    def core(self) -> Core:
        return Core._of(self._tab.alive)


class StaticPointsTypes(Native, module="csc.tools"):
    __slots__ = ("_rigs",)

    def __init__(self, scene: Scene, rigid_bodies: list[BehaviourId], /) -> None:
        tab = expect(scene, Scene)._tab
        units = {behaviour_of(tab, key).owner.unit for key in expect(rigid_bodies, list)}
        self._rigs = [unit for unit in units if isinstance(unit, Rig)]


class FulcrumCollisionInfo(Native, module="csc.tools"):
    """Contacts with the ground plane, by height and speed."""

    __slots__ = ("_frames", "_fulcrum", "_heights", "_points")

    def __init__(self, first: int, last: int, scene: Scene, types: StaticPointsTypes, /) -> None:
        tab = expect(scene, Scene)._tab
        self._frames = np.arange(stored_frame(tab, first), stored_frame(tab, last) + 1)
        self._points = [p for rig in expect(types, StaticPointsTypes)._rigs for p in rig.points]

        def read(name: str, frames: Array) -> Array:
            return np.stack([p.data[name].values[frames] for p in self._points], axis=1)

        places = read("global_position", self._frames)
        moves = places - read("global_position", np.maximum(self._frames - 1, 0))
        states = read("fulcrum_state", self._frames)[..., 0]
        self._heights = places[..., 1]
        planted = (self._heights < _TOUCH_CM) & (np.linalg.norm(moves, axis=-1) < _STILL_CM)
        self._fulcrum = (states == _ENFORCED) | (planted & (states != _NEVER))

    def _by_frame(self, mask: Array) -> dict[int, set[ObjectId]]:
        return {
            frame: {ObjectId._of(self._points[index].id) for index in np.flatnonzero(row)}
            for frame, row in zip(self._frames.tolist(), mask, strict=True)
        }

    def get_fulcrum_points(self) -> dict[int, set[ObjectId]]:
        return self._by_frame(self._fulcrum)

    def get_touch_points(self) -> dict[int, set[ObjectId]]:
        return self._by_frame(self._heights < _TOUCH_CM)

    def get_collision_points(self) -> dict[int, set[ObjectId]]:
        return self._by_frame(self._heights < _SUNK_CM)
