"""Writes a comp's outlines and text as SVG. Pictures and masks are left out."""

from xml.etree.ElementTree import Element, SubElement, tostring

from ..model.moment import Moment
from ..model.nodes import Node
from .compose import Colour, children
from .outlines import Contour
from .paint import frame_size, view_matrix


def _ink(colour: Colour | None) -> str:
    return "rgba({},{},{},{:g})".format(*colour) if colour else "none"


def _data(contours: list[Contour]) -> str:
    return "".join(
        "M" + " ".join(f"{x:g},{y:g}" for x, y in points) + "Z" * closed
        for points, closed in contours
        if points
    )


def write_svg(at: Moment, comp: Node, percent: float) -> bytes:
    width, height = frame_size(at, comp, percent)
    root = Element("svg", xmlns="http://www.w3.org/2000/svg", width=str(width), height=str(height))
    view = view_matrix((width, height), percent)
    for piece in children(at, comp):
        matrix = ",".join(f"{number:g}" for number in view.times(piece.matrix))
        group = SubElement(root, "g", transform=f"matrix({matrix})", opacity=f"{piece.opacity:g}")
        if line := piece.text:
            upright = f"matrix(1,0,0,-1,{line.left:g},{line.baseline:g})"
            style = {"font-size": f"{line.size:g}", "fill": _ink(piece.fill), "transform": upright}
            SubElement(group, "text", style).text = line.text
            continue
        SubElement(group, "path", d=_data(piece.contours), fill=_ink(piece.fill))
        if stroke := piece.stroke:
            pen = {"stroke": _ink(stroke.colour), "stroke-width": f"{stroke.width:g}"}
            SubElement(group, "path", pen, d=_data(stroke.contours), fill="none")
    return tostring(root)
