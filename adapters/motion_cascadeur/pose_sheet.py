"""Draws poses as stick figures among props: all together with trajectories, then one by one."""

import math
from collections.abc import Callable, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw, ImageFont

Vector = Sequence[float]
Spot = tuple[float, float]
Prop = tuple[str, list[Spot]]
"""Its name, and the corners of its box."""

_WIDTH, _OVERVIEW_HEIGHT, _CELL_HEIGHT, _COLUMNS = 1200, 420, 280, 6
_MARGIN = 26
_SMOOTHING = 2
"""Pillow draws jagged lines, so the sheet is drawn this much larger and then reduced."""
_PAPER, _RULE, _INK, _GHOST, _GROUND = "#ffffff", "#e2e2e2", "#222222", "#c4c4c4", "#9c8f7a"
_PROP, _FACING = "#3f8f68", "#7a6a4f"
_ARROW = ((0, 0), (0, 45), (-9, 30), (9, 30), (0, 45))
"""In cm to the figure's left and ahead of it."""
_IN_OVERVIEW, _IN_CELL = 200, 35
"""How near to a joint a prop must come, in cm. Further ones would make the figures small."""
_SIDES = {"left": "#0072b2", "right": "#d55e00"}
_TRAILS = ("#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a4fb5", "#8c6d31", "#b2182b", "#555555")


def draw_sheet(data: dict[str, Any], direction: Vector, heading: str, path: Path) -> None:
    """`direction` leads from the figure to the viewer. Distant parts are not drawn smaller."""
    flatten = _projection(direction)
    poses = {pose["frame"]: list(map(flatten, pose["positions"])) for pose in data["poses"]}
    trails = {name: list(map(flatten, places)) for name, places in data["trails"].items()}
    columns = min(len(poses), _COLUMNS)
    rows = math.ceil(len(poses) / columns)
    sheet = _Sheet(data, rows, shows_ground=direction[1] == 0)

    arrows = [_arrow(direction, *stance) for stance in data["stances"] or ()]
    arrows = arrows or [[] for _ in poses]
    around = [_props_near(data, number, _IN_OVERVIEW, flatten) for number in range(len(poses))]
    boxes = [corners for props in around for _, corners in props]
    groups = (*poses.values(), *trails.values(), *arrows, *boxes)
    everything = [spot for spots in groups for spot in spots]
    size = (_WIDTH, _OVERVIEW_HEIGHT)
    place = sheet.panel((0, 0), size, everything, sheet.scale_to_fit([everything], size), heading)
    for number, spots in enumerate(poses.values(), 1):
        sheet.setting(arrows[number - 1], around[number - 1], place, ghost=number < len(poses))
        sheet.figure(list(map(place, spots)), ghost=number < len(poses))
    for number, (name, spots) in enumerate(trails.items()):
        sheet.trail(list(map(place, spots)), _TRAILS[number])
        sheet.write((10, 32 + 20 * number), name, _TRAILS[number])
    for number, (side, colour) in enumerate(_SIDES.items()):
        if side in data["sides"]:
            sheet.write((_WIDTH - 90, 8 + 20 * number), f"{side} side", colour)
    if data["stances"]:
        sheet.write((_WIDTH - 90, 48), "facing", _FACING)

    size = (_WIDTH // columns, _CELL_HEIGHT)
    around = [_props_near(data, number, _IN_CELL, flatten) for number in range(len(poses))]
    cells = [
        [*spots, *arrow, *(corner for _, corners in props for corner in corners)]
        for spots, arrow, props in zip(poses.values(), arrows, around, strict=True)
    ]
    scale = sheet.scale_to_fit(cells, size)
    stale = {pose["frame"] for pose in data["poses"] if pose.get("may_be_stale")}
    for number, (frame, spots) in enumerate(poses.items()):
        label = f"Frame {frame}, may be stale" if frame in stale else f"Frame {frame}"
        corner = number % columns * size[0], _OVERVIEW_HEIGHT + number // columns * _CELL_HEIGHT
        place = sheet.panel(corner, size, cells[number], scale, label)
        sheet.setting(arrows[number], around[number], place, ghost=False)
        sheet.figure(list(map(place, spots)), ghost=False)
    sheet.image.reduce(_SMOOTHING).save(path, "PNG", compress_level=3)


class _Sheet:
    def __init__(self, data: dict[str, Any], rows: int, *, shows_ground: bool) -> None:
        height = _OVERVIEW_HEIGHT + rows * _CELL_HEIGHT
        self.image = Image.new("RGB", (_WIDTH * _SMOOTHING, height * _SMOOTHING), _PAPER)
        self._pen = ImageDraw.Draw(self.image)
        self._font = ImageFont.load_default(15 * _SMOOTHING)
        self._parents, self._sides = data["parents"], data["sides"]
        self._shows_ground = shows_ground

    def scale_to_fit(self, groups: list[list[Spot]], size: tuple[int, int]) -> float:
        return min(
            (size[axis] - 2 * _MARGIN) / max(high - low, 1e-3)
            for spots in groups
            for axis, (low, high) in enumerate(self._extent(spots))
        )

    def panel(
        self, corner: Spot, size: tuple[int, int], spots: list[Spot], scale: float, label: str
    ) -> Callable[[Spot], Spot]:
        """Draw an empty panel, and give the way from the scene into it."""
        (left, top), (width, height) = corner, size
        (x_low, x_high), (y_low, _) = self._extent(spots)
        floor = top + height - _MARGIN / 2

        def place(spot: Spot) -> Spot:
            across = (spot[0] - (x_low + x_high) / 2) * scale
            return left + width / 2 + across, floor - (spot[1] - y_low) * scale

        self._line([(left, top + height), (left, top), (left + width, top)], _RULE, 1)
        if self._shows_ground:
            level = place((0, 0))[1]
            self._line([(left + 6, level), (left + width - 6, level)], _GROUND, 1)
        self.write((left + 10, top + 8), label, _INK)
        return place

    def figure(self, spots: list[Spot], *, ghost: bool) -> None:
        joints = zip(spots, self._parents, self._sides, strict=True)
        for spot, parent, side in sorted(joints, key=lambda joint: joint[2] or ""):
            colour = _GHOST if ghost else _SIDES.get(side, _INK)
            if parent is not None:
                self._line([spots[parent], spot], colour, 2)
            self._dot(spot, colour, 1.5)

    def setting(
        self, arrow: list[Spot], props: list[Prop], place: Callable[[Spot], Spot], *, ghost: bool
    ) -> None:
        """The way that a figure faces, and the props around it."""
        if arrow:
            self._line(list(map(place, arrow)), _GHOST if ghost else _FACING, 2)
        for name, corners in props:
            spots = list(map(place, corners))
            for one, other in combinations(range(len(spots)), 2):
                if (one ^ other).bit_count() == 1:
                    self._line([spots[one], spots[other]], _GHOST if ghost else _PROP, 1)
            if not ghost:
                left, top = map(min, zip(*spots, strict=True))
                self.write((left, top - 18), name[:24], _PROP)

    def trail(self, spots: list[Spot], colour: str) -> None:
        """The dots are evenly spaced in time, so their spacing shows speed."""
        self._line(spots, colour, 1)
        for spot in spots:
            self._dot(spot, colour, 1.5)

    def write(self, spot: Spot, text: str, colour: str) -> None:
        self._pen.text(_enlarged(spot), text, colour, self._font)

    def _extent(self, spots: list[Spot]) -> list[Spot]:
        across, up = (list(values) for values in zip(*spots, strict=True))
        up += [0] * self._shows_ground
        return [(min(across), max(across)), (min(up), max(up))]

    def _line(self, spots: list[Spot], colour: str, width: int) -> None:
        self._pen.line(list(map(_enlarged, spots)), colour, width * _SMOOTHING)

    def _dot(self, spot: Spot, colour: str, radius: float) -> None:
        self._pen.circle(_enlarged(spot), radius * _SMOOTHING, colour)


def _arrow(direction: Vector, x: float, y: float, z: float, facing: float) -> list[Spot]:
    """It lies on the floor, but is seen from above: a level view would show a mere line."""
    sin, cos = math.sin(facing), math.cos(facing)
    across, up = _projection(direction)((x, y, z))
    from_above = _projection((direction[0], direction[1] or 0.6, direction[2]))
    spots = (from_above((left * cos + on * sin, 0, on * cos - left * sin)) for left, on in _ARROW)
    return [(across + spot[0], up + spot[1]) for spot in spots]


def _props_near(
    data: dict[str, Any], number: int, reach: float, flatten: Callable[[Vector], Spot]
) -> list[Prop]:
    joints = data["poses"][number]["positions"]
    return [
        (name, list(map(flatten, corners)))
        for name, corners in zip(data["props"], data["boxes"][number], strict=True)
        if any(math.dist(corner, joint) < reach for corner in corners[::7] for joint in joints)
    ]


def _enlarged(spot: Spot) -> Spot:
    return spot[0] * _SMOOTHING, spot[1] * _SMOOTHING


def _projection(direction: Vector) -> Callable[[Vector], Spot]:
    turn = math.atan2(direction[0], direction[2])
    tilt = math.atan2(direction[1], math.hypot(direction[0], direction[2]))

    def flatten(place: Vector) -> Spot:
        x, y, z = place
        nearness = x * math.sin(turn) + z * math.cos(turn)
        across = x * math.cos(turn) - z * math.sin(turn)
        return across, y * math.cos(tilt) - nearness * math.sin(tilt)

    return flatten
