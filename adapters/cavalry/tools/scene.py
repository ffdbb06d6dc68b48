"""Reading a Cavalry scene."""

from typing import Annotated

from msgspec import Meta

from broker.tools import Read


class CavalryGetScene(Read):
    """Read the open Cavalry scene: active comp, frame, selection, and each layer with its changed
    values, keyed attributes and connections. A large scene comes in pages; pass next_offset as
    offset for the rest."""

    title = "Read the Cavalry scene"

    offset: Annotated[int, Meta(ge=0)] = 0
