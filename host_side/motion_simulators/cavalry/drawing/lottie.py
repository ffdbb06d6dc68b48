"""A comp as Lottie. Motion is baked: a layer is written anew for each frame in which it changes."""

from collections.abc import Iterator
from typing import Any

import msgspec

from ..model.moment import Moment
from ..model.nodes import Node
from ..model.transform import Matrix
from . import inks
from .compose import children
from .outlines import Contour
from .pieces import SUBTRACT, UNION, Box, Gradient, Ink, Piece, bounds, moved

Json = dict[str, Any]
_MASK_MODES = {UNION: "a", SUBTRACT: "s"}


def _fixed(**values: object) -> Json:
    return {name: {"a": 0, "k": value} for name, value in values.items()}


def _unmoved(opacity: float = 1) -> Json:
    return _fixed(a=[0, 0], p=[0, 0], s=[100, 100], r=0, o=opacity * 100)


def _shape(contour: Contour) -> Json:
    points, flat = (
        [[round(n, 2) for n in p] for p in contour.points],
        [[0, 0]] * len(contour.points),
    )
    return {"c": contour.closed, "v": points, "i": flat, "o": flat}


def _paint(ink: Ink, kinds: tuple[str, str], box: Box, matrix: Matrix) -> Json:
    """Of its top coat. `kinds` are those for a colour and for a gradient."""
    coat = ink.coats[-1]
    if not isinstance(coat, Gradient):
        rgb = [channel / 255 for channel in coat[:3]]
        return {"ty": kinds[0], **_fixed(c=[*rgb, 1], o=coat[3] * ink.alpha * 100)}
    onto = matrix.times(inks.gradient_matrix(coat, box))
    colours = [n for at, stop in coat.stops for n in (at, *(c / 255 for c in stop[:3]))]
    alphas = [n for at, stop in coat.stops for n in (at, stop[3])]
    ends = _fixed(s=onto.point((coat.radial - 1, 0)), e=onto.point((1, 0)), o=ink.alpha * 100)
    stops = {"p": len(coat.stops), **_fixed(k=colours + alphas)}
    return {"ty": kinds[1], "t": 1 + coat.radial, "g": stops, **ends}


def _groups(at: Moment, piece: Piece, outer: Matrix, opacity: float = 1) -> Iterator[Json]:
    """Top first."""
    matrix, opacity = outer.times(piece.matrix), opacity * piece.opacity
    for inner in reversed(piece.inner):
        if inner.effects and inner.effects.masks:
            at.scene.app.leave_out("Writing an inner layer's masks to Lottie")
        yield from _groups(at, inner, matrix, opacity)
    if piece.picture:
        at.scene.app.leave_out("Writing an image to Lottie")
    elif piece.contours:
        box = bounds(point for contour in piece.contours for point in contour.points)
        paths = [{"ty": "sh", **_fixed(ks=_shape(c))} for c in moved(piece.contours, matrix)]
        if stroke := piece.stroke:
            zoom = abs((outer if piece.in_text else matrix).determinant) ** 0.5
            pen = {"lc": stroke.cap + 1, "lj": stroke.join + 1, **_fixed(w=stroke.width * zoom)}
            start, end, travel = stroke.trim or (0, 1, 0)
            trim = {"ty": "tm", "m": 1, **_fixed(s=start * 100, e=end * 100, o=travel * 360)}
            yield _group(
                [*paths, trim, _paint(stroke.ink, ("st", "gs"), box, matrix) | pen], opacity
            )
        if piece.fill:
            rule = {"r": 1 if piece.winding else 2}
            yield _group([*paths, _paint(piece.fill, ("fl", "gf"), box, matrix) | rule], opacity)


def _group(items: list[Json], opacity: float) -> Json:
    return {"ty": "gr", "it": [*items, {"ty": "tr", **_unmoved(opacity)}]}


class Lottie:
    def __init__(self, comp: Node, size: tuple[int, int], view: Matrix, fps: float) -> None:
        self._comp, self._view = comp, view
        self._head = {"v": "5.7.0", "nm": comp.name, "w": size[0], "h": size[1], "fr": fps}
        self._layers: list[tuple[int, Json]] = []  # each with its height in the stack
        self._shown: dict[int, tuple[Piece, Json]] = {}  # in the last frame, by height
        self._count = 0

    def add(self, at: Moment) -> None:
        shown = {}
        for height, piece in enumerate(children(at, self._comp)):
            before, layer = self._shown.get(height, (None, {}))
            if before != piece:
                layer = self._layer(at, piece)
                self._layers.append((height, layer))
            layer["op"], shown[height] = self._count + 1, (piece, layer)
        self._shown, self._count = shown, self._count + 1

    def _layer(self, at: Moment, piece: Piece) -> Json:
        masks = [
            {"mode": _MASK_MODES.get(mode, "i"), "inv": False, **_fixed(pt=_shape(c), o=100, x=0)}
            for mode, mask in (piece.effects.masks if piece.effects else ())
            for c in mask.inside(self._view.times(piece.matrix)).outline()
        ]
        return {
            **{"ty": 4, "nm": piece.name, "ip": self._count, "st": 0, "ks": _unmoved()},
            **({"hasMask": True, "masksProperties": masks} if masks else {}),
            "shapes": [*_groups(at, piece, self._view)],
        }

    def finish(self) -> bytes:
        layers = [layer for _, layer in sorted(self._layers, key=lambda entry: -entry[0])]
        whole = {"ip": 0, "op": self._count, "assets": [], "layers": layers}
        return msgspec.json.encode(self._head | whole)
