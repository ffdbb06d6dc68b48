"""Generators and editable paths as polylines."""

import math
from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from ..model.curves import cubic
from ..model.moment import Moment
from ..model.nodes import Node
from ..model.path_objects import Contours, to_contours
from ..model.transform import Point

ROUND = 48  # segments in a full circle; a multiple of four keeps bounds exact
CURVE = 16  # segments in a Bezier curve
MAX_POINTS = 10_000
HANDLE = 0.5522847366333008  # of a quarter circle, in radii


class Contour(NamedTuple):
    points: list[Point]
    closed: bool = True


def polar(radius: float, degrees: float) -> Point:
    return radius * math.cos(math.radians(degrees)), radius * math.sin(math.radians(degrees))


def _arc(
    radii: Point, start: float, sweep: float, steps: int, centre: Point = (0, 0)
) -> list[Point]:
    units = (polar(1, start + sweep * step / steps) for step in range(steps + 1))
    return [(centre[0] + radii[0] * x, centre[1] + radii[1] * y) for x, y in units]


def oval(radii: Point, sides: int = ROUND) -> Contour:
    return Contour(_arc(radii, 90, 360, max(3, min(sides, MAX_POINTS)))[:-1])


def box(left: float, bottom: float, right: float, top: float) -> Contour:
    return Contour([(left, top), (right, top), (right, bottom), (left, bottom)])


def rectangle(size: Point, radius: float = 0) -> Contour:
    x, y = abs(size[0]) / 2, abs(size[1]) / 2
    radius = min(radius, x, y)
    if radius <= 0:
        return Contour(box(-x, -y, x, y).points[::-1])  # anticlockwise from the bottom left
    x, y = x - radius, y - radius
    corners = enumerate([(x, y), (-x, y), (-x, -y), (x, -y)])
    return Contour([p for n, at in corners for p in _arc((radius, radius), 90 * n, 90, 8, at)])


def _spikes(radii: list[float], repeats: int) -> Contour:
    ring = radii * max(3, min(repeats, MAX_POINTS))
    return Contour([polar(radius, 90 + 360 * n / len(ring)) for n, radius in enumerate(ring)])


def generated(at: Moment, node: Node) -> list[Contour]:
    def value(name: str) -> Any:
        return at.get(node, f"generator.{name}")

    def pair(name: str) -> Point:
        return at.pair(node, f"generator.{name}")

    generator = at.scene.part(node, "generator")
    match generator.type if generator else "a shape without a generator":
        case "rectangleShape":
            return [rectangle(pair("dimensions"), value("cornerRadius"))]
        case "ellipseShape" | "circleShape" | "superEllipseShape":
            half = value("semicircle")
            return [Contour(_arc(pair("radius"), 0, 180, ROUND)) if half else oval(pair("radius"))]
        case "polygonShape":
            return [oval(pair("radius"), value("sides"))]
        case "starShape":
            inner = value("innerRadius") if value("useInnerRadius") else value("radius") * 0.4
            return [_spikes([value("radius"), inner], value("sides"))]
        case "ringShape":
            inner = value("radius") - value("width")
            return [oval(pair("radius")), oval((inner, inner))]
        case "arcShape":
            inner = value("radius") - value("width")
            start, sweep = value("startAngle"), value("endAngle") - value("startAngle")
            back = _arc((inner, inner), start + sweep, -sweep, ROUND)
            return [Contour(_arc(pair("radius"), start, sweep, ROUND) + back)]
        case "cogwheelShape":
            root, tip = value("radius"), value("radius") + value("thickness")
            return [_spikes([root, root, tip, tip], value("teeth")), oval(pair("radiusHole"))]
        case "arrowShape":
            x, y = value("bodyLength") / 2, value("bodyWidth") / 2
            upper = [(-x, y), (x, y), (x, 2 * y)]
            return [Contour([*upper, (x + 2 * y, 0), *((px, -py) for px, py in upper[::-1])])]
        case "simpleLine":
            return [Contour([(-value("length") / 2, 0), (value("length") / 2, 0)], False)]
        case "bezierLine":
            a, d = pair("startPosition"), pair("endPosition")
            (bx, by), (cx, cy) = pair("startOffset"), pair("endOffset")
            return [
                Contour([a, *_curve(a, (a[0] + bx, a[1] + by), (d[0] + cx, d[1] + cy), d)], False)
            ]
        case other:
            at.scene.app.leave_out(f"Drawing {other}")
            return []


def _curve(a: Point, b: Point, c: Point, d: Point, steps: int = CURVE) -> list[Point]:
    if a == b and c == d:
        return [d]
    shares = (step / steps for step in range(1, steps + 1))
    return [(cubic(a[0], b[0], c[0], d[0], t), cubic(a[1], b[1], c[1], d[1], t)) for t in shares]


def knots(at: Moment, node: Node) -> Contours:
    """An editable shape's path, or what a primitive would become when made editable."""
    if node.type == "editableShape":
        return to_contours(at.get(node, "inputPath"))
    generator = at.scene.part(node, "generator")
    if generator and generator.type == "ellipseShape" and not at.get(generator, "semicircle"):
        return ellipse(at.pair(generator, "radius"))
    return editable(generated(at, node))


def ellipse(radii: Point, centre: Point = (0, 0)) -> Contours:
    """Four knots, anticlockwise from the top."""

    def spot(x: float, y: float) -> dict[str, float]:
        return {"x": centre[0] + x * radii[0], "y": centre[1] + y * radii[1]}

    points = [
        {
            "position": spot(x, y),
            "inHandle": spot(x + y * HANDLE, y - x * HANDLE),
            "outHandle": spot(x - y * HANDLE, y + x * HANDLE),
        }
        for x, y in ((0, 1), (-1, 0), (0, -1), (1, 0))
    ]
    return [{"isClosed": True, "points": points}]


def flatten(contours: Contours, steps: int = CURVE) -> list[Contour]:
    """From the form that `getEditablePath` gives."""

    def spot(point: dict[str, Any], name: str = "position") -> Point:
        found = point.get(name) or point["position"]
        return found["x"], found["y"]

    flat = []
    for contour in (contour for contour in contours if contour["points"]):
        ring = contour["points"] + contour["points"][: contour["isClosed"]]
        points = [spot(ring[0])]
        for a, b in pairwise(ring):
            points += _curve(spot(a), spot(a, "outHandle"), spot(b, "inHandle"), spot(b), steps)
        flat.append(Contour(points, contour["isClosed"]))
    return flat


def editable(contours: list[Contour]) -> Contours:
    return [
        {"isClosed": closed, "points": [{"position": {"x": x, "y": y}} for x, y in points]}
        for points, closed in contours
    ]


def map_knots(contours: Contours, move: Callable[[Point], Point]) -> Contours:
    def moved(knot: dict[str, Any]) -> dict[str, Any]:
        return {n: dict(zip("xy", move((p["x"], p["y"])), strict=True)) for n, p in knot.items()}

    return [{**contour, "points": [moved(k) for k in contour["points"]]} for contour in contours]


def trim(contour: Contour, start: float, end: float) -> Contour:
    """The stretch between two shares of a contour's length."""
    points = contour.points + contour.points[: contour.closed]
    lengths = [0, *accumulate(math.dist(*pair) for pair in pairwise(points))]
    kept = []
    for (a, b), (near, far) in zip(pairwise(points), pairwise(lengths), strict=True):
        low, high = max(near, start * lengths[-1]), min(far, end * lengths[-1])
        if low <= high and far > near:
            for share in ((low - near) / (far - near), (high - near) / (far - near)):
                kept.append((a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share))
    return Contour(kept, False)
