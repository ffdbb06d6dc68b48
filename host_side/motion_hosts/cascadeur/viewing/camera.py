"""One fixed camera. A playblast and a trajectory line up because both take theirs from here."""

import math
from typing import Any, NamedTuple

import csc
import numpy as np

from ..failures import Refusal
from ..frames import frame_count
from ..motion.rotations import LEVEL, UP, Array
from ..nodes import Node
from ..replies import Result
from ..tab import Tab
from ..tracks import Track
from .puppet import cast_of, drawn_props, roles_if_any
from .sampling import Marker, places_of

_USUAL_FIELD_OF_VIEW = 30
_FITTED_FRAMES = 400
_MARGIN = 32
"""In cm: room for the head, hands and props around their origins."""
_NEARBY = 200
"""In cm. Props and a floor that are further from the characters would make them small."""
_NEAREST = 1.0


class Camera(NamedTuple):
    position: Array
    target: Array
    size: list[int]
    focal: float
    """In pixels."""

    def project(self, places: Array) -> Array:
        """Pixels from the picture's middle, with y up, then pixels to a cm. NaN if behind it."""
        local = (places - self.position) @ _axes(self.target - self.position)
        scale = self.focal / np.where(local[..., 2:] > _NEAREST, local[..., 2:], np.nan)
        return np.concatenate([local[..., :2] * scale, scale], axis=-1)

    def describe(self) -> Result:
        return {
            "size": self.size,
            "camera_position": (self.position.round(1) + 0.0).tolist(),
            "camera_target": (self.target.round(1) + 0.0).tolist(),
        }


def camera_for(tab: Tab, direction: list[float] | None, size: list[int]) -> Camera:
    """From `direction`, it holds the whole clip, whatever part is shown. None is the artist's."""
    degrees = csc.app.get_application().get_setting_manager().get_float_value("VIEWPORT/FOV")
    degrees = degrees if 1 <= degrees <= 170 else _USUAL_FIELD_OF_VIEW
    focal = size[1] / 2 / math.tan(math.radians(degrees) / 2)
    if direction is None:
        return Camera(*_artists_view(tab), size, focal)
    places, axes = _places_in_view(tab), _axes(-np.array(direction, float))
    local = places @ axes
    middle = (local.min(axis=0) + local.max(axis=0)) / 2
    reach = (np.abs(local - middle)[:, :2] + _MARGIN) * 2 * focal / size
    distance = (reach.max(axis=1) - (local - middle)[:, 2]).max()
    return Camera(axes @ middle - axes[:, 2] * distance, axes @ middle, size, focal)


def _artists_view(tab: Tab) -> tuple[Array, Array]:
    own = tab.view.active_viewport().domain_viewport().camera_struct()
    position, target = np.array(own.position, float), np.array(own.target, float)
    if own.type != csc.view.CameraType.PERSPECTIVE or not ((target - position) * LEVEL).any():
        message = "The artist's camera is isometric or vertical. Choose another `camera`."
        raise Refusal("INVALID_PARAMS", message)
    return position, target


def _axes(gaze: Array) -> Array:
    """Its columns point right, up and ahead."""
    right = np.cross(gaze, UP)
    axes = np.stack([right, np.cross(right, gaze), gaze], axis=1)
    unit: Array = axes / np.linalg.norm(axes, axis=0)
    return unit


def _places_in_view(tab: Tab) -> Array:
    characters, others = cast_of(tab)
    meshes, joints = drawn_props(tab.scene, others)
    leading: list[Node] = []
    for character in characters:
        roles = roles_if_any(character)
        centres = [slots.get("center") for slots in roles.points.values()] if roles else []
        leading += [point for point in centres if point] or character.points.values()
    places, props = _stored_places(tab, leading), _stored_places(tab, meshes + joints)
    if len(places):
        low, high = places.min(axis=0) - _NEARBY, places.max(axis=0) + _NEARBY
        props = props[((low < props) & (props < high)).all(axis=1)]
    places = np.concatenate([places, props]) if len(places) or len(props) else np.zeros((1, 3))
    is_on_floor = abs(places[:, 1].min()) < _NEARBY
    return np.concatenate([places, places * LEVEL]) if is_on_floor else places


def _stored_places(tab: Tab, nodes: list[Node]) -> Array:
    """On keys and baked frames alone, which never go stale, so that two calls agree."""
    track_of, count = tab.scene.layers_viewer().layer_id_by_obj_id_or_null, frame_count(tab.scene)
    spread = np.linspace(0, count - 1, min(count, _FITTED_FRAMES)).round().astype(int).tolist()
    by_track: dict[Any, list[Marker]] = {}
    for node in nodes:
        by_track.setdefault(track_of(node.id), []).append(Marker(node))
    found = [np.empty((0, 3))]
    for track_id, markers in by_track.items():
        frames = {0}
        if not track_id.is_null():
            track = Track(tab.scene, track_id)
            frames = {f if track.stores_value_at(f) else track.start_of(f) for f in spread}
        found.append(places_of(markers, sorted(frames)).reshape(-1, 3))
    return np.concatenate(found)
