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
        image, size, is_clear = await anyio.to_thread.run_sync(_fit, path)
    except OSError as error:
        fault = ErrorInfo(
            "RENDER_FAILED", f"Render failed: {path} is not a whole picture ({error})."
        )
        return failure_reply(tool, Answer(State.READ_FAILED, error=fault), receipt)
    caption = {**receipt, **facts, "path": str(path), "width": size[0], "height": size[1]}
    if is_clear:
        caption["backdrop"] = "The chequerboard marks what is transparent; it is not in the file."
    return Reply([image, to_json(caption)])


def _fit(path: Path) -> tuple[Image, tuple[int, int], bool]:
    """Also says whether it got a backdrop. The file on disk stays as it was rendered."""
    import PIL.Image

    from motion_broker.tools.backdrop import is_see_through, on_backdrop

    data = path.read_bytes()
    try:
        with PIL.Image.open(io.BytesIO(data)) as opened:
            is_png, has_alpha, size = (
                opened.format == "PNG",
                opened.has_transparency_data,
                opened.size,
            )
            opened.verify()
    except SyntaxError as error:  # Pillow's word for a broken PNG.
        raise OSError(str(error)) from error
    fits = is_png and max(size) <= SIDE_LIMIT and len(data) <= BYTES_LIMIT
    if fits and not has_alpha:
        return Image(path, data, "image/png"), size, False
    with PIL.Image.open(io.BytesIO(data)) as opened:
        picture = opened.convert("RGBA")
    is_clear = is_see_through(picture)
    if fits and not is_clear:
        return Image(path, data, "image/png"), size, False
    picture.thumbnail((SIDE_LIMIT, SIDE_LIMIT))
    [flat] = on_backdrop([picture])
    encoded = io.BytesIO()
    flat.save(encoded, "PNG", compress_level=3)
    if encoded.tell() <= BYTES_LIMIT:
        return Image(path, encoded.getvalue(), "image/png"), flat.size, is_clear
    while True:
        encoded = io.BytesIO()
        flat.save(encoded, "JPEG", quality=85)
        if encoded.tell() <= BYTES_LIMIT:
            return Image(path, encoded.getvalue(), "image/jpeg"), flat.size, is_clear
        flat.thumbnail((max(flat.size) * 3 // 4,) * 2)
