"""Pictures of a Cavalry scene."""

from pathlib import Path
from typing import Annotated, Any

import anyio.to_thread
from msgspec import Meta

from motion_broker.base.home import Home
from motion_broker.base.messages import Answer, ErrorInfo, State
from motion_broker.tools.declaration import Read
from motion_broker.tools.pictures import new_preview_path, picture_reply
from motion_broker.tools.replies import Receipt, Reply, failure_reply

_DEFAULT_SCALE = 0.5
_MOST_TILES = 36


class CavalryRenderFrame(Read):
    """See one frame as a picture. The playhead stays put."""

    title = "Preview a Cavalry frame"

    scale: float = _DEFAULT_SCALE
    frame: int | None = None
    comp: str | None = None
    layer: str | None = None

    def for_host(self, arguments: dict[str, Any], home: Home) -> dict[str, Any]:
        scale = min(max(self.scale or _DEFAULT_SCALE, 0.1), 2)
        return arguments | {"scale": scale, "path": new_preview_path(home).as_posix()}

    async def present(self, result: dict[str, Any], receipt: Receipt) -> Reply:
        return await picture_reply("cavalry_render_frame", Path(result["path"]), result, receipt)


class CavalryContactSheet(Read):
    """Check motion: several labelled frames in one picture."""

    title = "Preview several Cavalry frames"

    frames: Annotated[list[int], Meta(min_length=1, max_length=_MOST_TILES)] | None = None
    count: Annotated[int, Meta(ge=1, le=_MOST_TILES)] = 9
    comp: str | None = None
    onion: bool = False

    def for_host(self, arguments: dict[str, Any], home: Home) -> dict[str, Any]:
        return arguments | {"path": new_preview_path(home).as_posix()}

    async def present(self, result: dict[str, Any], receipt: Receipt) -> Reply:
        facts = {name: fact for name, fact in result.items() if name != "tiles"}
        try:
            await anyio.to_thread.run_sync(_compose, result, self.onion)
        except OSError as error:
            fault = ErrorInfo("RENDER_FAILED", f"Render failed: the sheet was not made ({error}).")
            answer = Answer(State.READ_FAILED, error=fault)
            return failure_reply("cavalry_contact_sheet", answer, receipt)
        return await picture_reply("cavalry_contact_sheet", Path(result["path"]), facts, receipt)


def _compose(result: dict[str, Any], onion: bool) -> None:
    from motion_cavalry.contact_sheet import compose  # Pillow would slow the server's start.

    tiles = [Path(tile) for tile in result["tiles"]]
    compose(tiles, result["frames"], result["columns"], Path(result["path"]), onion=onion)
