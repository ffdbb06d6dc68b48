"""An editable path as files and keys hold it, and as `getEditablePath` gives it."""

from typing import Annotated, Any

import msgspec

from .nodes import Vector

Contours = list[dict[str, Any]]
_SPOTS = ("inHandle", "outHandle", "position")


class _Vertex(msgspec.Struct, rename="camel"):
    points: Annotated[list[Vector], msgspec.Meta(min_length=3, max_length=3)]
    gradient_locked: bool = True
    weight_locked: bool = True


class _Contour(msgspec.Struct):
    points: list[_Vertex]
    closed: bool = False


class _PathObject(msgspec.Struct, rename="camel"):
    contours: list[_Contour]
    fill_type: int = 0
    version: float = 1


def checked(value: object) -> dict[str, Any] | None:
    """A path object with all its fields, or None for anything else."""
    try:
        path: dict[str, Any] = msgspec.to_builtins(msgspec.convert(value, _PathObject))
    except msgspec.ValidationError:
        return None
    return path


def from_contours(contours: Contours) -> dict[str, Any] | None:
    def vertex(knot: dict[str, Any]) -> dict[str, Any]:
        return {"points": [knot.get(spot, knot["position"]) for spot in _SPOTS]}

    listed = [{"closed": c["isClosed"], "points": [*map(vertex, c["points"])]} for c in contours]
    return checked({"contours": listed})


def to_contours(path: dict[str, Any] | None) -> Contours:
    def knot(vertex: dict[str, Any]) -> dict[str, Any]:
        spots = dict(zip(_SPOTS, vertex["points"], strict=True))
        return {n: p for n, p in spots.items() if n == "position" or p != spots["position"]}

    contours = path["contours"] if path else []
    return [{"isClosed": c["closed"], "points": [*map(knot, c["points"])]} for c in contours]


def padded(path: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    """With the last point of each contour repeated, up to the other path's count."""
    contours = list(path["contours"])
    for index, (own, its) in enumerate(zip(contours, other["contours"], strict=False)):
        points = own["points"]
        contours[index] = own | {
            "points": points + points[-1:] * (len(its["points"]) - len(points))
        }
    return path | {"contours": contours}


def blend(start: Any, end: Any, share: float) -> Any:
    """Between two numbers or two paths. What has no counterpart stays as at the start."""
    if isinstance(start, dict):
        return {name: blend(value, end[name], share) for name, value in start.items()}
    if isinstance(start, list):
        pairs = zip(start, end, strict=False)
        return [blend(*pair, share) for pair in pairs] if len(start) == len(end) else start
    return start + (end - start) * share if isinstance(start, float) else start
