"""Typed edits. Each is read back, and undone if any part of it fails."""

from typing import Annotated, Any

from msgspec import Meta, field

from motion_broker.base.home import Home
from motion_broker.tools.declaration import Write
from motion_cavalry.operations import Operation, check_fields
from motion_cavalry.translation import Translator

MOST_OPERATIONS = 50_000


class CavalryEdit(Write):
    """Build, animate, wire and revise a Cavalry scene in one call. The ops run in order and are
    read back; if one fails, all are undone. A name from an earlier op can be used. values:
    {"position": [0, 90], "scale": 2, "rotation": 45, "fill": "#ff8800", "stroke.width": 3,
    "blendMode": "Screen", "generator.radius": 40, "generator.dimensions": [600, 90], "text": "Hi",
    "fontSize": 48, "autoWidth": true, "font": "Lato Bold", "inFrame": 10}. Units are px and
    degrees; the origin is the comp's centre, +y is up, opacity is 0-100. The comp op makes (name)
    or picks (comp) a comp and leaves it active; with only values (resolution, fps, endFrame) it
    sets the active one. Type path takes "d": SVG path data (y down). fill and stroke take CSS
    gradients, "filter": "blur(8px) drop-shadow(0 4px 9px #0008)", "trim": [0, 50]; all can be
    keyed. stagger brings a text in from values (position, opacity, scale). reframe copies a comp in
    another size. Deletes and precomposing happen last."""

    title = "Edit the Cavalry scene"
    edit_kind = "typed"

    ops: Annotated[list[Operation], Meta(min_length=1, max_length=MOST_OPERATIONS)]
    comp: str | None = None

    def for_host(self, arguments: dict[str, Any], home: Home) -> dict[str, Any]:
        for index, op in enumerate(arguments["ops"]):
            check_fields(index, op)
        translator = Translator()
        ops = [translator.operation(index, op) for index, op in enumerate(arguments["ops"])]
        return arguments | {"ops": ops}


class CavalryConnect(Write, kw_only=True):
    """Connect one layer's output to another's attribute, adding list slots as needed. If it
    fails, the old input stays."""

    title = "Connect Cavalry layers"
    edit_kind = "typed"

    source: str = field(name="from")
    to: str
    to_attr: str = field(name="toAttr")
    from_attr: str = field(default="id", name="fromAttr")
    replace: bool = True


class CavalrySetDistribution(Write):
    """Change a duplicator's distribution (grid, circle, linear, fibonacci, path, shapeEdge...)
    and get its new attributes. The old one's settings are lost."""

    title = "Set a duplicator's distribution"
    edit_kind = "typed"

    layer: str
    type: str


class CavalryParent(Write):
    """Move a layer under target, or with no target to the top level. It stays in place on screen,
    so its local values may change."""

    title = "Parent a Cavalry layer"
    edit_kind = "typed"

    child: str
    target: str | None = None
