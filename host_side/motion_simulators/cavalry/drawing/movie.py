"""Movie files, encoded by FFmpeg's libraries."""

import io
from fractions import Fraction
from typing import Any, NamedTuple, cast

import av
from av.video.reformatter import VideoReformatter
from PIL import Image

_SAMPLE_RATE = 8000
_SOUND_CODECS = {"mov": "pcm_s16le", "mp4": "aac", "webm": "libopus"}


class Codec(NamedTuple):
    name: str
    pixels: str
    options: dict[str, str]


MOTION_JPEG = Codec("mjpeg", "yuvj420p", {"qmin": "2", "qmax": "2", "huffman": "default"})


def prores(profile: int) -> Codec:
    """From Proxy to 4444 XQ. The last two of the six carry alpha."""
    pixels = "yuva444p10le" if profile > 3 else "yuv422p10le"
    return Codec("prores_aw", pixels, {"profile": str(profile)})


def vp9(alpha: bool) -> Codec:
    fast = {"deadline": "realtime", "cpu-used": "8", "crf": "20", "b": "0"}
    return Codec("libvpx-vp9", "yuva420p" if alpha else "yuv420p", fast)


class Movie:
    def __init__(self, suffix: str, codec: Codec, size: tuple[int, int], fps: float, sound: bool):
        self._data, self._count = io.BytesIO(), 0
        self._scaler = VideoReformatter()
        self._rate = Fraction(fps).limit_denominator(1001)
        self._file = cast(Any, av.open(self._data, "w", format=suffix))
        self._video = self._file.add_stream(codec.name, self._rate, options=codec.options)
        odd = size[0] % 2 if codec.pixels == "yuv422p10le" else 0  # which it cannot hold
        self._video.width, self._video.height = size[0] + odd, size[1]
        self._video.pix_fmt, self._video.thread_count = codec.pixels, 1
        self._sound = (
            self._file.add_stream(_SOUND_CODECS[suffix], _SAMPLE_RATE, layout="mono")
            if sound
            else None
        )

    def add(self, picture: Image.Image) -> None:
        frame = av.VideoFrame.from_bytes(picture.tobytes(), *picture.size, format="rgba")
        video = self._video
        frame = self._scaler.reformat(
            frame, video.width, video.height, video.pix_fmt, interpolation="POINT"
        )
        frame.pts, self._count = self._count, self._count + 1
        self._file.mux(self._video.encode(frame))

    def finish(self) -> bytes:
        """The sound, if any, is silence."""
        self._file.mux(self._video.encode())
        if self._sound:
            silence = av.AudioFrame("s16", "mono", round(self._count / self._rate * _SAMPLE_RATE))
            silence.planes[0].update(bytes(silence.planes[0].buffer_size))
            silence.sample_rate, silence.pts = _SAMPLE_RATE, 0
            self._file.mux([*self._sound.encode(silence), *self._sound.encode()])
        self._file.close()
        return self._data.getvalue()
