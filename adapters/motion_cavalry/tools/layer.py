"""Reading one Cavalry layer closely."""

from typing import Annotated

from msgspec import Meta

from motion_broker.tools.declaration import Read
from motion_cavalry.arguments import Frame, Offset


class CavalryGetValues(Read):
    """Read a layer's values and bounds at a frame, and what is keyed or driven."""

    title = "Read a Cavalry layer's values"

    layer: str
    frame: Frame | None = None
    attrs: Annotated[list[str], Meta(max_length=1000)] | None = None
    offset: Offset = 0


class CavalryDescribeLayer(Read):
    """List a layer's attribute paths with types, values, ranges and enum labels."""

    title = "Describe a Cavalry layer"
    intrusive = True

    layer: str | None = None
    type: str | None = None
    match: str | None = None
    offset: Offset = 0

    def __post_init__(self) -> None:
        if (self.layer is None) == (self.type is None):
            raise ValueError("Give either `layer` or `type`")


class CavalryGetKeyframes(Read):
    """List an attribute's keys and loops, with each easing as cavalry_edit's key takes it. For a
    vector or colour, each key names its channel."""

    title = "Read Cavalry keyframes"

    layer: str
    attr: str
    offset: Offset = 0


class CavalryLookupEnum(Read):
    """Get the label for a dropdown attribute's number, and all its labels."""

    title = "Look up a Cavalry enum"
    shows_scene = False

    layer: str
    attr: str
    value: float
