"""The picture that an image, a numbered sequence or a GIF shows on one of its frames."""

import io
import re
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

from .assets import content_of
from .nodes import Node
from .scene import Scene


def picture_of(scene: Scene, asset: Node, frame: int, fps: float) -> bytes:
    """The first picture is on frame 0, whatever its number, and the last one holds."""
    content, frame = content_of(scene, asset), max(frame, 0)
    try:
        if asset.is_sequence and (files := _sequence(Path(asset.file))):
            return files[min(frame, len(files) - 1)].read_bytes()
        if content.startswith(b"GIF8"):
            pictures, ends = _gif(content)
            if scene.switches.gif_timing == "delays":
                frame = bisect_right(ends, (frame + 0.5) * 1000 / fps)
            return pictures[min(frame, len(pictures) - 1)]
    except OSError:
        return b""
    return content


def _sequence(file: Path) -> list[Path]:
    return _numbered(file, file.parent.stat().st_mtime_ns)


@lru_cache(maxsize=4)
def _numbered(file: Path, _folder_changed: int) -> list[Path]:
    name = re.escape(file.stem.rstrip("0123456789")) + r"(\d+)" + re.escape(file.suffix)
    found = (re.fullmatch(name, other.name) for other in file.parent.iterdir())
    return [file.with_name(m[0]) for m in sorted(filter(None, found), key=lambda m: int(m[1]))]


@lru_cache(maxsize=2)
def _gif(content: bytes) -> tuple[list[bytes], list[float]]:
    """Each picture as a PNG file, and the millisecond at which it ends."""
    from PIL import Image, ImageSequence

    pictures, delays = [], []
    with Image.open(io.BytesIO(content)) as gif:
        for picture in ImageSequence.Iterator(gif):
            picture.save(encoded := io.BytesIO(), "PNG", compress_level=1)
            pictures.append(encoded.getvalue())
            delays.append(picture.info.get("duration", 0))
    return pictures, list(accumulate(delays))
