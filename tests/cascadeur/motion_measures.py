"""Judging a motion as the simulator holds it. Nothing here is shared with the cleaner."""

import base64
import itertools

import numpy as np

from tests.cascadeur.slide_detector import worst_slide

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
_PINS = [
    (part, name.format(side))
    for part, name in zip(("heel", "ball"), _SOLE, strict=False)
    for side in "lr"
]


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

    def slide_below(self, height):
        """The worst drift of a heel or ball that stays this low for three frames, at any speed."""
        drifts = [0]
        for _, name in _PINS:
            down = self.height(name) < height
            for is_down, frames in itertools.groupby(range(len(down)), down.__getitem__):
                if len(own := self[name][list(frames)][:, ::2]) >= 3 and is_down:
                    drifts.append(np.linalg.norm(own - own[0], axis=1).max())
        return max(drifts)

    def slide_in_plants(self):
        return self.slide_below(0.3)

    def slide_found_afresh(self):
        return max(
            worst_slide(part, self[name], self.rest[self.names.index(name), 1], self["pelvis"])
            for part, name in _PINS
        )

    def knee_acceleration(self):
        knees = np.stack([self["calf_l"], self["calf_r"]], axis=1)
        return np.linalg.norm(np.diff(knees, 2, axis=0), axis=-1).max()

    def distance_to(self, other):
        return np.linalg.norm(self.places - other.places, axis=-1).max()


def imported(shot, folder, walk):
    """`walk` is a Walk, or the text of a BVH file."""
    path = folder / "walk.bvh"
    path.write_bytes((walk if isinstance(walk, str) else walk.text()).encode())
    return shot.ok("cascadeur_import", path=str(path), timeout_s=600)
