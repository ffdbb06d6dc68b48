"""Turns a Render Queue item into files, one frame at a time."""

import io
import os
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import Any

from PIL import Image

from ... import disk
from ..errors import NotSimulated
from ..model import codecs
from ..model.moment import Moment
from ..model.nodes import Node
from ..model.scene import Scene
from .lottie import Lottie
from .paint import frame_size, paint, view_matrix, write_svg

SEQUENCES = {"renderPNG": "png", "renderJPEG": "jpg", "renderSVG": "svg", "renderWebP": "webp"}
ANIMATIONS = {"renderGIF": "gif", "renderAPNG": "png"}
MOVIES = {"renderMP4": "mp4", "renderHVEC": "mp4", "renderProRes": "mov", "renderQuicktime": "mov"}
MOVIES["renderWebM"] = "webm"
SINGLE_FILES = {**ANIMATIONS, **MOVIES, "renderLottie": "json"}
WITH_AUDIO = ("renderMP4", "renderQuicktime", "renderWebM")
WHOLE_COMP, CUSTOM_RANGE = 0, 2


def _encode(image: Image.Image, suffix: str, **options: Any) -> bytes:
    data = io.BytesIO()
    if suffix == "jpg":
        image.convert("RGB").save(data, "JPEG", quality=90)
    else:
        image.save(data, suffix, compress_level=1, **options)
    return data.getvalue()


class Render:
    def __init__(self, scene: Scene, item: Node, comp: Node) -> None:
        self.scene, self.item, self.comp = scene, item, comp
        generator = scene.part(item, "generator")
        self.format = generator.type if generator else "A render without a format"
        if self.format not in SEQUENCES | SINGLE_FILES:
            raise NotSimulated(self.format)
        at = Moment.now(scene, comp)
        first, last = at.get(comp, "startFrame"), at.get(comp, "endFrame")
        if at.get(item, "frameRangeMode") == CUSTOM_RANGE:
            first, last = at.pair(item, "frameRange")
        elif at.get(item, "frameRangeMode") != WHOLE_COMP:
            first = max(first, at.get(comp, "playbackStart"))
            last = min(last, at.get(comp, "playbackEnd"))
        self.frames = range(first, last + 1)
        self.folder = at.get(item, "filePath") or str(Path.home())
        self.stem = os.path.join(self.folder, at.get(item, "fileName") or comp.name)
        self.percent, self.padding = at.get(item, "resolutionScale"), at.get(item, "padding")
        self.fps, self.size = at.get(comp, "fps"), frame_size(at, comp, self.percent)

    def steps(self) -> Iterator[None]:
        """Yields before each frame. A render that fails only leaves a line in the log."""
        try:
            if self.frames:
                os.makedirs(self.folder, exist_ok=True)
                yield from self._sequence() if self.format in SEQUENCES else self._single_file()
        except (OSError, ValueError) as error:
            self.scene.app.log(f"Render failed: {error}")

    def _picture(self, frame: int) -> Image.Image:
        return paint(Moment(self.scene, frame), self.comp, self.percent)

    def _sequence(self) -> Iterator[None]:
        suffix, separator = SEQUENCES[self.format], self.scene.switches.sequence_separator
        for frame in self.frames:
            yield
            if suffix == "svg":
                data = write_svg(Moment(self.scene, frame, purpose="svg"), self.comp, self.percent)
            else:
                data = _encode(self._picture(frame), suffix)
            path = f"{self.stem}{separator}{frame:0{self.padding}}.{suffix}"
            Path(path).write_bytes(data)
            disk.wrote(path)

    def _single_file(self) -> Iterator[None]:
        """As with any encoder, the file is there from the start and usable only at the end."""
        suffix = SINGLE_FILES[self.format]
        encode = {"json": self._lottie, "gif": self._animation, "png": self._animation}
        with open(f"{self.stem}.{suffix}", "wb") as file:
            file.write((yield from encode.get(suffix, self._movie)(suffix)))
        disk.wrote(file.name)

    def _setting(self, name: str) -> Any:
        return self.scene.stored(self.item, f"generator.{name}")

    def _lottie(self, suffix: str) -> Generator[None, None, bytes]:
        lottie = Lottie(self.comp, self.size, view_matrix(self.size, self.percent), self.fps)
        for frame in self.frames:
            yield
            lottie.add(Moment(self.scene, frame, purpose="lottie"))
        return lottie.finish()

    def _animation(self, suffix: str) -> Generator[None, None, bytes]:
        options: dict[str, Any] = {"duration": 1000 / self.fps, "loop": 0}
        if self._setting("looping") is False:
            options["loop"] = 1
        if suffix == "gif":
            options["disposal"] = 2  # or a frame would show through the clear parts of the next
        stills = []
        for frame in self.frames:
            yield
            stills.append(_encode(self._picture(frame), "png"))
        first, *rest = (Image.open(io.BytesIO(still)) for still in stills)
        return _encode(first, suffix, save_all=True, append_images=rest, **options)

    def _codec_label(self, attribute: str) -> str:
        return codecs.label(self.scene.switches, self.format, attribute, self._setting(attribute))

    def _movie(self, suffix: str) -> Generator[None, None, bytes]:
        from . import movie

        codec = movie.MOTION_JPEG
        if suffix == "webm":
            codec = movie.vp9(
                self.scene.switches.webm_alpha and self._codec_label("codec") != "AV1"
            )
        elif suffix == "mov" and self._codec_label("codec").startswith("ProRes"):
            label = self._codec_label(codecs.PRORES_ATTRIBUTES[self.format])
            codec = movie.prores(codecs.PRORES.index(label))
        sounds = any(node.type == "sound" for node in self.scene.descendants(self.comp))
        sounds = sounds and self.format in WITH_AUDIO and self._setting("exportAudio")
        if sounds:
            self.scene.app.leave_out("The sound of a movie")
        file = movie.Movie(suffix, codec, self.size, self.fps, sounds)
        for frame in self.frames:
            yield
            file.add(self._picture(frame))
        return file.finish()
