"""Reading a Cavalry scene."""

from typing import Annotated

from msgspec import Meta

from motion_broker.tools.declaration import Read
from motion_cavalry.arguments import Offset


class CavalryGetScene(Read):
    """Read the open scene: active comp, frame, selection, and each layer with its changed values,
    keyed attributes, connections and locks. A large scene comes in pages."""

    title = "Read the Cavalry scene"

    comp: str | None = None
    subtree: str | None = None
    type: str | None = None
    name: str | None = None
    brief: bool = False
    offset: Offset = 0
    limit: Annotated[int, Meta(ge=1)] | None = None
