"""Builds contours in the form that `getEditablePath` gives."""

from typing import Any

from .transform import Point


def _spot(x: float, y: float) -> dict[str, float]:
    return {"x": x, "y": y}


class Pen:
    def __init__(self) -> None:
        self.contours: list[dict[str, Any]] = []
        self.at: Point = (0, 0)

    def _knots(self) -> list[dict[str, Any]]:
        if not self.contours or self.contours[-1]["isClosed"]:
            self.move_to(*self.at)
        knots: list[dict[str, Any]] = self.contours[-1]["points"]
        return knots

    def move_to(self, x: float, y: float) -> None:
        self.contours.append({"isClosed": False, "points": [{"position": _spot(x, y)}]})
        self.at = (x, y)

    def line_to(self, x: float, y: float) -> None:
        self._knots().append({"position": _spot(x, y)})
        self.at = (x, y)

    def cubic_to(self, x1: float, y1: float, x2: float, y2: float, x: float, y: float) -> None:
        self._knots()[-1]["outHandle"] = _spot(x1, y1)
        self.line_to(x, y)
        self._knots()[-1]["inHandle"] = _spot(x2, y2)

    def quad_to(self, x1: float, y1: float, x: float, y: float) -> None:
        x0, y0 = self.at
        first, second = (((px + 2 * x1) / 3, (py + 2 * y1) / 3) for px, py in ((x0, y0), (x, y)))
        self.cubic_to(*first, *second, x, y)

    def close(self) -> None:
        if self.contours:
            self.contours[-1]["isClosed"] = True
            start = self.contours[-1]["points"][0]["position"]
            self.at = (start["x"], start["y"])
