"""A file counts as whole, and no part of it does."""

import io
import random
import struct

import pytest
from PIL import Image

from motion_broker.base.formats import is_whole


def picture(kind, frames=1):
    chance, data = random.Random(1), io.BytesIO()
    first, *rest = (Image.frombytes("RGB", (9, 9), chance.randbytes(243)) for _ in range(frames))
    first.save(data, kind, **({"save_all": True, "append_images": rest} if rest else {}))
    return data.getvalue()


def box(kind, body):
    return struct.pack(">I4s", len(body) + 8, kind) + body


HEAD, INDEX = box(b"ftyp", b"isom"), box(b"moov", bytes(20))
EBML, SEGMENT = b"\x1a\x45\xdf\xa3\x84abcd", b"\x18\x53\x80\x67"
VERSION = struct.pack("<I", 7700)
FBX_END = bytes(120) + bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")
WHOLE = {
    "a.cv": b'{"nodes": [{}]}',
    "a.svg": b"<svg><svg></svg></svg>",
    "a.PNG": picture("PNG"),
    "a.jpg": picture("JPEG"),
    "a.gif": picture("GIF", frames=3),
    "index last.mp4": HEAD + box(b"mdat", bytes(50)) + INDEX,
    "index first.mp4": HEAD + INDEX + box(b"mdat", bytes(50)),
    "long.mov": HEAD + struct.pack(">I4sQ", 1, b"mdat", 20) + bytes(4) + INDEX,
    "a.webm": EBML + SEGMENT + b"\x01" + (30).to_bytes(7) + bytes(30),
    "text.fbx": b'; FBX 7\nConnections:  {\n}\nTakes:  {\n\tTake: "a" {\n\t}\n}',
    "binary.fbx": b"Kaydara FBX Binary  \0\x1a\0" + VERSION + bytes(200) + VERSION + FBX_END,
    "a.glb": struct.pack("<4sII", b"glTF", 2, 40) + bytes(28),
}


@pytest.mark.parametrize("name", WHOLE)
def test_a_file_is_whole_only_with_its_last_byte(tmp_path, name):
    path, content = tmp_path / name, WHOLE[name]
    assert is_whole(str(path)) is False
    for length in range(len(content) + 1):
        path.write_bytes(content[:length])
        assert is_whole(str(path)) is (length == len(content)), length


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.webm", EBML + SEGMENT + b"\x01" + b"\xff" * 7 + bytes(30)),
        ("a.mp4", HEAD + struct.pack(">I4s", 0, b"mdat") + bytes(50)),
    ],
)
def test_a_movie_that_its_encoder_never_closed_is_not_whole(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert is_whole(str(tmp_path / name)) is False
