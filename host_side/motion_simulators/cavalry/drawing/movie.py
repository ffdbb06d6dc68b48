"""A minimal MP4 or QuickTime file: motion JPEG, and optionally a track of silence."""

import struct
from itertools import accumulate

_UNITY = struct.pack(">9i", 0x10000, 0, 0, 0, 0x10000, 0, 0, 0, 0x40000000)
_SAMPLE_RATE = 8000
_TICKS_PER_FRAME = 1000


def _box(kind: str, *parts: bytes) -> bytes:
    body = b"".join(parts)
    return struct.pack(">I4s", len(body) + 8, kind.encode()) + body


def _table(kind: str, *words: int) -> bytes:
    return _box(kind, struct.pack(f">4x{len(words)}I", *words))


def _track(
    number: int, handler: str, size: tuple[int, int], clock: int, ticks: int, *media: bytes
) -> bytes:
    header, *tables = media
    sound = handler == "soun"
    timing = struct.pack(">I8xI4xI12xH2x", 3, number, ticks * 1000 // clock, 0x100 * sound)
    here = _box("dinf", _box("dref", struct.pack(">4xI", 1), _box("url ", struct.pack(">I", 1))))
    return _box(
        "trak",
        _box("tkhd", timing, _UNITY, struct.pack(">2I", size[0] << 16, size[1] << 16)),
        _box(
            "mdia",
            _box("mdhd", struct.pack(">12x2IH2x", clock, ticks, 0x55C4)),
            _box("hdlr", struct.pack(">8x4s13x", handler.encode())),
            _box("minf", header, here, _box("stbl", *tables)),
        ),
    )


def _described(kind: str, fields: bytes) -> bytes:
    return _box("stsd", struct.pack(">4xI", 1), _box(kind, struct.pack(">6xH", 1), fields))


def movie(jpegs: list[bytes], size: tuple[int, int], fps: float, brand: str, audio: bool) -> bytes:
    head = _box("ftyp", brand.encode(), bytes(4), brand.encode())
    count, sizes = len(jpegs), [len(jpeg) for jpeg in jpegs]
    *offsets, end = accumulate(sizes, initial=len(head) + 8)
    picture = struct.pack(">16x2H2I4xH32xHh", *size, 72 << 16, 72 << 16, 1, 24, -1)
    tracks = [
        _track(
            1,
            "vide",
            size,
            round(fps * _TICKS_PER_FRAME),
            count * _TICKS_PER_FRAME,
            _box("vmhd", struct.pack(">I8x", 1)),
            _described("jpeg", picture),
            _table("stts", 1, count, _TICKS_PER_FRAME),
            _table("stsc", 1, 1, 1, 1),
            _table("stsz", 0, count, *sizes),
            _table("stco", count, *offsets),
        )
    ]
    samples = round(count / fps * _SAMPLE_RATE) * audio
    if audio:
        tracks.append(
            _track(
                2,
                "soun",
                (0, 0),
                _SAMPLE_RATE,
                samples,
                _box("smhd", bytes(8)),
                _described("sowt", struct.pack(">8x2H4xI", 1, 16, _SAMPLE_RATE << 16)),
                _table("stts", 1, samples, 1),
                _table("stsc", 1, 1, samples, 1),
                _table("stsz", 2, samples),
                _table("stco", 1, end),
            )
        )
    timing = struct.pack(">12x3IH10x", 1000, round(count / fps * 1000), 0x10000, 0x100)
    header = _box("mvhd", timing, _UNITY, struct.pack(">24xI", len(tracks) + 1))
    return head + _box("mdat", *jpegs, bytes(2 * samples)) + _box("moov", header, *tracks)
