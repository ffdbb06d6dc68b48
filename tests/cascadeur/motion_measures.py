"""Judging a motion as the simulator holds it. Nothing here is shared with the cleaner."""

import base64
import itertools

import numpy as np

_READ = """
import base64, numpy
rig = next(u for u in app.current_scene()._tab.document.units if hasattr(u, 'body'))
sim.set_frame(len(rig.values) - 1)
places = rig.values[:, rig.point_columns].astype('<f4').tobytes()
tracks = {node.track for node in rig.nodes}
[
    ['.'.join(point) for point in rig.body.points],
    rig.body.rest.tolist(),
    base64.b64encode(places).decode(),
    sum(len(track.keys) for track in tracks),
    max(track.keys[-1] for track in tracks),
]
"""
_SOLE = (
    "foot_{}.Self0Point",
    "toe_{}.MainPoint",
    "toe_{}.DirectionPoint",
    "toe_{}.AdditionalPoint",
)


class Motion:
    """The first character of the tab in front, up to its last key. `places` is frames by Points."""

    def __init__(self, cascadeur):
        self.names, rest, places, self.keys, last = cascadeur.artist(_READ)
        self.rest = np.array(rest)
        every = np.frombuffer(base64.b64decode(places), "<f4").reshape(-1, len(rest), 3)
        self.places = every[: last + 1].astype(float)

    def __getitem__(self, name):
        return self.places[:, self.names.index(name if "." in name else f"{name}.MainPoint")]

    def height(self, name):
        return self[name][:, 1] - self.rest[self.names.index(name), 1]

    def sunk(self):
        names = {name.format(side) for name in _SOLE for side in "lr"} & {*self.names}
        return max(0, *(-self.height(name).min() for name in names))

    def slide(self, heel, ball, speed=np.inf):
        """The worst drift of a heel or ball that stays this low, and as slow, for three frames."""
        pelvis = _paces(self["pelvis"])
        drifts = [0]
        for (name, limit), side in itertools.product(zip(_SOLE, (heel, ball), strict=False), "lr"):
            path = self[name.format(side)]
            down = (self.height(name.format(side)) < limit) & (_paces(path) < speed + pelvis / 5)
            for is_down, frames in itertools.groupby(range(len(down)), down.__getitem__):
                if len(own := path[list(frames)][:, ::2]) >= 3 and is_down:
                    drifts.append(np.linalg.norm(own - own[0], axis=1).max())
        return max(drifts)

    def slide_in_plants(self):
        return self.slide(0.3, 0.3)

    def slide_near_the_floor(self):
        """By height alone, and by the height and speed at which a captured foot counts as down."""
        return max(self.slide(1, 1), self.slide(3, 5, speed=25))

    def knee_acceleration(self):
        knees = np.stack([self["calf_l"], self["calf_r"]], axis=1)
        return np.linalg.norm(np.diff(knees, 2, axis=0), axis=-1).max()

    def distance_to(self, other):
        return np.linalg.norm(self.places - other.places, axis=-1).max()


def _paces(path):
    """In cm a second, at 30 fps."""
    return 30 * np.linalg.norm(np.gradient(path[:, ::2], axis=0), axis=1)


def imported(shot, folder, walk):
    """`walk` is a Walk, or the text of a BVH file."""
    path = folder / "walk.bvh"
    path.write_bytes((walk if isinstance(walk, str) else walk.text()).encode())
    return shot.ok("cascadeur_import", path=str(path), timeout_s=600)
