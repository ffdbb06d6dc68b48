"""Looking a comp over before it is delivered."""

from motion_broker.tools.declaration import Read
from motion_cavalry.arguments import Offset


class CavalryCheck(Read):
    """Find a comp's faults, each with its layer, frames and a fix: off_frame, text_overflow,
    never_visible, missing_font, missing_asset, keys_outside_comp, blank_frames and loop_seam."""

    title = "Check a Cavalry comp"

    comp: str | None = None
    loop: bool = False
    offset: Offset = 0
