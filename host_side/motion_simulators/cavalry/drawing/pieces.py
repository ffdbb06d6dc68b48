"""What a layer comes to at one moment: a tree of outlines with their paint and effects."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from ..model.transform import IDENTITY, Matrix, Point
from .outlines import Contour

Colour = tuple[int, int, int, float]  # alpha from 0 to 1
Box = tuple[float, float, float, float]  # left, bottom, right, top
NORMAL = 3  # the app's blend modes have Skia's numbers
UNION, SUBTRACT, INTERSECT = 0, 1, 2


class Gradient(NamedTuple):
    """A linear one runs along x from -1 to 1, and a radial one out to the unit circle."""

    stops: list[tuple[float, Colour]]
    radial: bool = False
    degrees: float = 0
    scale: Point = (1, 1)
    offset: Point = (0, 0)
    radius: float | None = None  # None: it fits the shape's box
    screen: Point | None = None  # the size of the comp, if that serves as the box


class Ink(NamedTuple):
    coats: list[Colour | Gradient]  # bottom first
    alpha: float


class Stroke(NamedTuple):
    ink: Ink
    width: float
    cap: int
    join: int
    miter: float
    trim: tuple[float, float, float] | None  # start, end and travel, as shares of the length
    dashes: list[float]
    dash_offset: float


class Filter(NamedTuple):
    kind: str  # blur, glow or shadow
    amount: Point
    colour: Colour = (0, 0, 0, 1)
    offset: Point = (0, 0)


class Effects(msgspec.Struct, frozen=True):
    """Masks and mattes are in the space of the piece that they act on."""

    masks: list[tuple[int, "Piece"]] = []
    mattes: list["Piece"] = []
    inverts_mattes: bool = False
    filters: list[Filter] = []
    blend: int = NORMAL


class Piece(msgspec.Struct, frozen=True):
    contours: list[Contour] = []
    inner: list["Piece"] = []  # in painting order
    matrix: Matrix = IDENTITY
    opacity: float = 1
    fill: Ink | None = None
    stroke: Stroke | None = None
    winding: bool = False  # the fill rule, which is otherwise even-odd
    picture: bytes = b""  # an image file, which fills the box of the contours
    effects: Effects | None = None
    name: str = ""
    is_comp: bool = False
    glyph: str = ""  # its face and its number there
    hull: list[Contour] | None = None  # of a glyph: fewer points with the same bounds
    in_text: tuple[int, ...] = ()  # of a glyph: the numbers of its line, word and character

    def inside(self, matrix: Matrix, opacity: float = 1) -> "Piece":
        return replace(self, matrix=matrix.times(self.matrix), opacity=self.opacity * opacity)

    def leaves(self, outer: Matrix = IDENTITY) -> Iterator[tuple["Piece", Matrix]]:
        """The pieces that have contours, each with its way into the outer space."""
        matrix = self.matrix if outer is IDENTITY else outer.times(self.matrix)
        if self.contours:
            yield self, matrix
        for piece in self.inner:
            yield from piece.leaves(matrix)

    def outline(self) -> list[Contour]:
        return [each for leaf, matrix in self.leaves() for each in moved(leaf.contours, matrix)]

    def extent(self) -> Iterator[Point]:
        for leaf, matrix in self.leaves():
            for contour in leaf.hull or leaf.contours:
                yield from map(matrix.point, contour.points)


def moved(contours: list[Contour], matrix: Matrix) -> list[Contour]:
    return [Contour([*map(matrix.point, points)], closed) for points, closed in contours]


def bounds(points: Iterable[Point]) -> Box:
    xs, ys = zip(*list(points) or [(0, 0)], strict=True)
    return min(xs), min(ys), max(xs), max(ys)
