"""Pictures of a Cavalry scene."""

from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from broker.home import Home
from broker.pictures import new_preview_path, picture_reply
from broker.replies import Receipt, Reply
from broker.tools import Read

_DEFAULT_SCALE = 0.5


class CavalryRenderFrame(Read):
    """See the active comp at the playhead, as a picture."""

    title = "Preview a Cavalry frame"

    scale: Annotated[float, Meta(description="0.1 to 2")] = _DEFAULT_SCALE

    def for_host(self, arguments: dict[str, Any], home: Home) -> dict[str, Any]:
        scale = min(max(self.scale or _DEFAULT_SCALE, 0.1), 2)
        return {"scale": scale, "path": new_preview_path(home).as_posix()}

    async def present(self, result: dict[str, Any], receipt: Receipt) -> Reply:
        return await picture_reply("cavalry_render_frame", Path(result["path"]), result, receipt)
