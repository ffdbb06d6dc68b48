"""Where a duplicator puts its clones."""

import math
from typing import Any

from ..model.drivers import chance
from ..model.moment import Moment
from ..model.nodes import Node
from ..model.transform import Point
from .outlines import Contour, polar, trim

GOLDEN_ANGLE = 137.50776405
MAX_CLONES = 100_000


def _spread(count: int, size: float, by_step: bool) -> list[float]:
    step = size if by_step else size / max(count - 1, 1)
    return [(index - (count - 1) / 2) * step for index in range(min(count, MAX_CLONES))]


def distribute(at: Moment, node: Node, guide: list[Contour]) -> list[tuple[Point, float]]:
    """Each clone's position and angle. `guide` is the outline of the input shape, if any."""

    def value(name: str) -> Any:
        return at.get(node, f"generator.{name}")

    generator = at.scene.part(node, "generator")
    kind = generator.type if generator else "a duplicator without a distribution"
    by_step = bool(value("distributionMode"))
    count: Any = value("count") or 0
    indexes = range(min(count, MAX_CLONES) if isinstance(count, int) else 0)
    points: list[Point] = []
    match kind:
        case "gridDistribution":
            across, down = (_spread(count[axis], value("size")[axis], by_step) for axis in "xy")
            points = [(x, -y) for y in down[: MAX_CLONES // (len(across) or 1)] for x in across]
        case "linearDistribution":
            line = _spread(count, value("size"), by_step)
            points = [(0, spot) if value("direction") else (spot, 0) for spot in line]
        case "circleDistribution":
            step = value("angle") / max(count - value("includeEnd"), 1)
            angles = [value("startAngle") + value("travel") * 3.6 + n * step for n in indexes]
            turned = value("calculateRotations")
            return [(polar(value("radius"), 90 - a), -a if turned else 0) for a in angles]
        case "fibonacciDistribution":
            turn, radius = GOLDEN_ANGLE * value("angle") / 360, value("radius")
            points = [polar(radius * math.sqrt(n / max(count - 1, 1)), n * turn) for n in indexes]
        case "randomDistribution":
            seed, (width, height) = value("seed"), at.pair(node, "generator.size")
            for n in indexes:
                u, v = chance(seed, n, "x"), chance(seed, n, "y")
                x, y = (
                    polar(math.sqrt(u) / 2, v * 360) if value("shapeType") else (u - 0.5, v - 0.5)
                )
                points.append((x * width, y * height))
        case "roseDistribution":
            petals, over = at.pair(node, "generator.seed")
            angles = [360 * value("length") * n / count for n in indexes]
            reach = value("radius") * value("length")
            points = [polar(reach * polar(1, a * petals / (over or 1))[0], a) for a in angles]
        case "pointDistribution":
            points = [(0, 0)] * len(indexes)
        case "arrayDistribution":
            points = [at.pair(node, slot) for slot in at.slots(node, "generator.array")]
        case "pathDistribution":
            for n in indexes if guide else ():
                share = n / max(count - (not guide[0].closed), 1) * value("length") / 100
                share += value("travel") / 100
                points += trim(guide[0], 0, share if 0 <= share <= 1 else share % 1).points[-1:]
        case "shapePointDistribution":
            points = [point for contour in guide for point in contour.points]
        case _:
            at.scene.app.leave_out(f"Drawing {kind}")
    return [(point, 0) for point in points]
