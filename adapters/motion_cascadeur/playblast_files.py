"""Makes a playblast's GIF or PNG files out of what the host has staged, a frame at a time."""

import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from PIL import GifImagePlugin, Image, ImageChops

from motion_broker.hosts.outputs import Staged
from motion_cascadeur.playblast_frames import draw_frames

_SHORTEST_DELAY = 2
"""In hundredths of a second. Players take anything shorter for a tenth."""


def make_playblast(staged: Staged, recipe: dict[str, Any]) -> None:
    folder, files = Path(staged.folder), [Path(source) for source, _ in staged.moves]
    frames = range(recipe["first"], recipe["first"] + recipe["count"])
    if drawing := recipe["drawing"]:
        pictures = draw_frames(folder / "drawing.npz", drawing, frames)
    else:
        pictures = (_opened(folder / f"viewport-{frame}.png") for frame in frames)
    if files[0].suffix.lower() == ".gif":
        with _writing(files[0]) as file:
            _write_gif(file, pictures, recipe["fps"])
        return
    for path, picture in zip(files, pictures, strict=True):
        with _writing(path) as file:
            picture.save(file, "PNG", compress_level=1)


def _opened(path: Path) -> Image.Image:
    with Image.open(path) as picture:
        return picture.convert("RGB")


@contextmanager
def _writing(path: Path) -> Iterator[BinaryIO]:
    """Another broker may be making the same file, and the first that is whole stays."""
    own = path.with_name(uuid.uuid4().hex)
    with own.open("wb") as file:
        yield file
    if not path.exists():
        with suppress(FileExistsError):
            os.rename(own, path)


def _write_gif(file: BinaryIO, pictures: Iterable[Image.Image], fps: float) -> None:
    """Pillow's own writer holds every frame in memory, and merges equal ones."""
    before = None
    for number, picture in enumerate(pictures):
        changed = before and (ImageChops.difference(before, picture).getbbox() or (0, 0, 1, 1))
        part = picture.crop(changed).quantize(method=Image.Quantize.FASTOCTREE)
        if before is None:
            file.writelines(GifImagePlugin.getheader(part.copy(), info={"loop": 0})[0])
        delay = max(round((number + 1) * 100 / fps) - round(number * 100 / fps), _SHORTEST_DELAY)
        corner = changed[:2] if changed else (0, 0)
        file.writelines(
            GifImagePlugin.getdata(
                part, corner, duration=delay * 10, disposal=1, include_color_table=True
            )
        )
        before = picture
    file.write(b";")
