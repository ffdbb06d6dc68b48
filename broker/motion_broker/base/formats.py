"""Whether a file is whole, by its format's structure. Only a little of a large file is read."""

import hashlib
import json
import os
import struct
from collections.abc import Callable, Iterator
from typing import BinaryIO
from xml.parsers import expat

_FBX_END = bytes(120) + bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")
_FBX_TAKES_BYTES = 1 << 20
_BLOCK_BYTES = 1 << 20
_WEBM_CLUSTER, _WEBM_HAS_ALPHA = bytes.fromhex("1f43b675"), bytes.fromhex("53c08101")


def is_whole(path: str) -> bool | None:
    """None if the format is unknown. A missing or empty file is not whole in any."""
    check = _CHECKS.get(os.path.splitext(path)[1].lower())
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            return size > 0 and (check(file, size) if check else None)
    except (FileNotFoundError, ValueError, IndexError, struct.error, expat.ExpatError):
        return False


def lacks_alpha(path: str) -> bool:
    """True only for a WebM that says so. No setting tells whether its encoder writes alpha."""
    if not path.lower().endswith(".webm"):
        return False
    with open(path, "rb") as file:
        return _WEBM_HAS_ALPHA not in file.read(_BLOCK_BYTES).partition(_WEBM_CLUSTER)[0]


def content_digest(path: str) -> bytes:
    """Of a whole file, but for a movie's header, which holds dates and random ids."""
    suffix, digest = os.path.splitext(path)[1].lower(), hashlib.sha256()
    with open(path, "rb") as file:
        start, end = 0, os.fstat(file.fileno()).st_size
        if suffix == ".webm":
            start = max(file.read(_BLOCK_BYTES).find(_WEBM_CLUSTER), 0)
        elif suffix in (".mp4", ".mov"):
            start, end = next(span for kind, span in _boxes(file, end) if kind == b"mdat")
        file.seek(start)
        while block := file.read(min(end - file.tell(), _BLOCK_BYTES)):
            digest.update(block)
    return digest.digest()


def _tail(file: BinaryIO, size: int, count: int) -> bytes:
    file.seek(max(size - count, 0))
    return file.read()


def _json(file: BinaryIO, _size: int) -> bool:
    return isinstance(json.load(file), dict)


def _xml(file: BinaryIO, _size: int) -> bool:
    expat.ParserCreate().ParseFile(file)
    return True


def _png(file: BinaryIO, size: int) -> bool:
    if file.read(8) != b"\x89PNG\r\n\x1a\n":
        return False
    kind = b""
    while kind != b"IEND":
        length, kind = struct.unpack(">I4s", file.read(8))
        file.seek(length + 4, os.SEEK_CUR)
    return file.tell() <= size


def _jpeg(file: BinaryIO, size: int) -> bool:
    return file.read(2) == b"\xff\xd8" and _tail(file, size, 2) == b"\xff\xd9"


def _gif(file: BinaryIO, _size: int) -> bool:
    def skip_palette(flags: int) -> None:
        file.seek(6 << (flags & 7) if flags & 0x80 else 0, os.SEEK_CUR)

    header = file.read(13)
    if not header.startswith(b"GIF8"):
        return False
    skip_palette(header[10])
    while (kind := file.read(1)) in (b",", b"!"):
        if kind == b",":
            skip_palette(file.read(9)[8])
        file.read(1)  # An image's code size, or an extension's label.
        while length := file.read(1)[0]:
            file.seek(length, os.SEEK_CUR)
    return kind == b";"


def _boxes(file: BinaryIO, size: int) -> Iterator[tuple[bytes, tuple[int, int]]]:
    end = 0
    while end < size:
        file.seek(end)
        length, kind = struct.unpack(">I4s", file.read(8))
        if length == 1:
            [length] = struct.unpack(">Q", file.read(8))
        start, end = end, end + (max(length, 8) if length else size - end)
        yield kind, (start, end)


def _movie(file: BinaryIO, size: int) -> bool:
    """An encoder writes the index, and the true length of the frames, last."""
    boxes = dict(_boxes(file, size))
    return max(end for _, end in boxes.values()) == size and {b"moov", b"mdat"} <= boxes.keys()


def _webm(file: BinaryIO, size: int) -> bool:
    """The segment's length stays at "unknown", its largest value, until the encoder ends."""
    for element in (b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"):
        if file.read(4) != element:
            return False
        first = file.read(1)
        width = 9 - first[0].bit_length()
        length = int.from_bytes(first + file.read(width - 1)) & ((1 << 7 * width) - 1)
        if file.tell() + length > size:
            return False
        file.seek(length, os.SEEK_CUR)
    return True


def _fbx(file: BinaryIO, size: int) -> bool:
    header = file.read(27)
    if header.startswith(b"Kaydara FBX Binary"):
        ending = header[23:] + _FBX_END
        return _tail(file, size, len(ending)) == ending
    _, takes, rest = _tail(file, size, _FBX_TAKES_BYTES).rpartition(b"\nTakes:")
    return header.startswith(b"; FBX ") and bool(takes) and b"\n}" in rest


def _glb(file: BinaryIO, size: int) -> bool:
    return file.read(12) == struct.pack("<4sII", b"glTF", 2, size)


_CHECKS: dict[str, Callable[[BinaryIO, int], bool]] = {
    ".cv": _json,
    ".json": _json,
    ".svg": _xml,
    ".png": _png,
    ".jpg": _jpeg,
    ".jpeg": _jpeg,
    ".gif": _gif,
    ".mp4": _movie,
    ".mov": _movie,
    ".webm": _webm,
    ".fbx": _fbx,
    ".glb": _glb,
}
