"""What an exported FBX file holds, found without reading its curves."""

import mmap
import re
import struct
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from .rig.names import unprefixed

_TICKS_PER_SECOND = 46_186_158_000
# Each as text, then as binary records: there a property is a type's letter and its bytes.
_SPAN = re.compile(rb"LocalTime(?:: *(-?\d+), *(-?\d+)\s|L(.{8})L(.{8}))", re.S)
_TEXT_MODEL = re.compile(rb'Model: -?\d+, "Model::([^"]*)"')
_BINARY_MODEL = re.compile(rb"\x05ModelL.{8}S.{4}([^\0]*)\0\x01Model", re.S)


class Contents(NamedTuple):
    seconds: tuple[float, float] | None
    """Where its take starts and ends."""
    models: Counter[str]
    """By name, without a character's prefix."""


def contents_of(path: Path) -> Contents:
    if not path.stat().st_size:
        return Contents(None, Counter())
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        found = _SPAN.match(data, max(data.rfind(b"LocalTime"), 0))
        span = found.groups() if found else None
        names = _TEXT_MODEL.findall(data) or _BINARY_MODEL.findall(data)
    models = Counter(unprefixed(n.decode(errors="replace").replace("&quot;", '"')) for n in names)
    if span is None:
        return Contents(None, models)
    first, last = map(int, span[:2]) if span[0] else struct.unpack("<qq", span[2] + span[3])
    return Contents((first / _TICKS_PER_SECOND, last / _TICKS_PER_SECOND), models)
