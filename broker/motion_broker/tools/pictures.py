"""Previews: where they are written, and how they are made to fit what clients accept."""

import io
import uuid
from pathlib import Path
from typing import Any

import anyio

from motion_broker.base.home import Home
from motion_broker.base.messages import Answer, ErrorInfo, State
from motion_broker.tools.replies import Image, Receipt, Reply, failure_reply, to_json

SIDE_LIMIT = 2000
BYTES_LIMIT = 700_000


def new_preview_path(home: Home) -> Path:
    """A path, without a suffix, that no picture has had."""
    home.previews.mkdir(mode=0o700, exist_ok=True)
    return home.previews / uuid.uuid4().hex


async def picture_reply(tool: str, path: Path, facts: dict[str, Any], receipt: Receipt) -> Reply:
    """The picture, then its facts. No structured content: some clients would drop the image."""
    try:
        image, size = await anyio.to_thread.run_sync(_fit, path)
    except OSError as error:
        fault = ErrorInfo(
            "RENDER_FAILED", f"Render failed: {path} is not a whole picture ({error})."
        )
        return failure_reply(tool, Answer(State.READ_FAILED, error=fault), receipt)
    caption = {**receipt, **facts, "path": str(path), "width": size[0], "height": size[1]}
    return Reply([image, to_json(caption)])


def _fit(path: Path) -> tuple[Image, tuple[int, int]]:
    """The file on disk stays as it was rendered."""
    import PIL.Image

    data = path.read_bytes()
    with PIL.Image.open(io.BytesIO(data)) as opened:
        if max(opened.size) <= SIDE_LIMIT and len(data) <= BYTES_LIMIT and opened.format == "PNG":
            size = opened.size
            try:
                opened.verify()
            except SyntaxError as error:  # Pillow's word for a broken PNG.
                raise OSError(str(error)) from error
            return Image(path, data, "image/png"), size
        picture = opened.convert("RGBA")
    picture.thumbnail((SIDE_LIMIT, SIDE_LIMIT))
    encoded = io.BytesIO()
    picture.save(encoded, "PNG", compress_level=3)
    if encoded.tell() <= BYTES_LIMIT:
        return Image(path, encoded.getvalue(), "image/png"), picture.size
    flat = PIL.Image.new("RGB", picture.size, "white")
    flat.paste(picture, mask=picture)
    while True:
        encoded = io.BytesIO()
        flat.save(encoded, "JPEG", quality=85)
        if encoded.tell() <= BYTES_LIMIT:
            return Image(path, encoded.getvalue(), "image/jpeg"), flat.size
        flat.thumbnail((max(flat.size) * 3 // 4,) * 2)
