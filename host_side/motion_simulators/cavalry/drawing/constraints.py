"""Drivers whose output depends on another layer's outline."""

from typing import Any

from ..model.drivers import Driver
from ..model.nodes import Node
from ..model.transform import world_matrix
from . import outlines


def _point(at: Any, node: Node, channel: str) -> dict[str, float] | None:
    target = at.source(node, "target")
    if target is None:
        return None
    has_outline = target.type in ("basicShape", "basicLine", "editableShape")
    contours = outlines.knots(at, target) if has_outline else []
    spots = [knot["position"] for contour in contours for knot in contour["points"]]
    spot = spots[at.get(node, "index") % len(spots)] if spots else {"x": 0, "y": 0}
    x, y = world_matrix(at, target).point((spot["x"], spot["y"]))
    across, up = at.pair(node, "offset")
    return {"x": x + across, "y": y + up}


def _component(at: Any, node: Node, channel: str) -> dict[str, float] | None:
    generator = at.scene.part(node, "generator")
    return _point(at, generator, channel) if generator else None


CONSTRAINTS: dict[str, Driver] = {"pointConstraint": _point, "componentConstraint": _component}
