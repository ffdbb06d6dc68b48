"""Reading a BVH file into what the host retargets: its joints, and its table of channel values."""

import base64
import codecs
import io
import re
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pybvh
from numpy.typing import NDArray

from motion_broker.base.errors import Refusal

MOST_JOINTS = 500
MOST_VALUES = 24_000_000

_LONGEST_HEADER = 1 << 20
_LARGEST_VALUE = 1e9
_MOTION = re.compile(rb"\bMOTION\s+Frames\s*:\s*(\S+)\s+Frame\s+Time\s*:\s*(\S+)", re.I)
_JOINT = re.compile(
    r"\b(ROOT|JOINT) ([^{}]{1,300}?) ?\{ ?(OFFSET[^{}]{1,200}?)CHANNELS((?: \w+){1,20}?)"
    r"(?= (?:JOINT|End)\b| ?\})",
    re.I,
)
_CHANNEL = re.compile(r"[xyz](position|rotation|scale)")
_PLAIN_CHANNELS = {
    "ROOT": "CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation",
    "JOINT": "CHANNELS 3 Zrotation Xrotation Yrotation",
}


def read_bvh(path: Path) -> dict[str, Any]:
    """`values` is the table as little-endian float32, in base64. An End Site has no name."""
    content = path.read_bytes()
    try:
        if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            content = content.decode("utf-16").encode()
        return _parse(path, content.removeprefix(codecs.BOM_UTF8))
    except ValueError as error:
        message = f"{path.name} is no whole BVH file: {str(error)[:300]}. Export or copy it again."
        raise Refusal("IMPORT_DAMAGED", message) from error


def _parse(path: Path, content: bytes) -> dict[str, Any]:
    if not re.match(rb"\s*HIERARCHY\b", content, re.I):
        raise ValueError("it does not begin with HIERARCHY")
    if not (motion := _MOTION.search(content, 0, _LONGEST_HEADER)):
        raise ValueError("it ends before its MOTION, Frames and Frame Time lines, or lacks them")
    header = " ".join(content[: motion.start()].decode(errors="replace").split())
    if (count := len(re.findall(r"\b(?:ROOT|JOINT)\s", header, re.I))) > MOST_JOINTS:
        raise _too_large(path, f"{count} joints, and the limit is {MOST_JOINTS}")
    if not motion[1].isdigit() or not (frames := int(motion[1])):
        raise ValueError("its number of frames is not a whole number above zero")
    if not 1e-4 <= (frame_time := float(motion[2])) <= 10:
        raise ValueError(f"its Frame Time is {frame_time}, which is not 0.0001 to 10 seconds")
    joints = _joints(header)
    width = sum(len(joint["channels"]) for joint in joints)
    if frames * width > MOST_VALUES:
        what = f"{frames:,} frames of {width} channels, and the limit is {MOST_VALUES:,} values"
        raise _too_large(path, what)
    table = _table(content[motion.end() :], frames, width)
    values = base64.b64encode(table.astype("<f4").tobytes()).decode()
    return {"joints": joints, "frame_time": frame_time, "frames": frames, "values": values}


def _joints(header: str) -> list[dict[str, Any]]:
    """pybvh takes no spaces in names and one set of channels, so it gets stand-ins for both."""
    own: list[tuple[str, list[str]]] = []

    def stand_in(joint: re.Match[str]) -> str:
        count, *channels = joint[4].lower().split()
        if count != str(len(channels)) or not all(map(_CHANNEL.fullmatch, channels)):
            raise ValueError(f"the CHANNELS of {joint[2][:60]} are miscounted or unknown")
        own.append((joint[2], channels))
        kind, offset = joint[1].upper(), joint[3].upper()
        return f"\n{kind} {len(own) - 1}\n{{\n{offset}\n{_PLAIN_CHANNELS[kind]}\n"

    plain = re.sub(r"\bEnd\s+\w+\s*\{", "\nEnd Site\n{\n", _JOINT.sub(stand_in, header), flags=re.I)
    if plain.count("{") != plain.count("}"):
        raise ValueError("the braces of its hierarchy do not pair up")
    if len(own) != len(re.findall(r"\b(?:ROOT|JOINT)\b", plain, re.I)):
        raise ValueError("a joint lacks its OFFSET or its CHANNELS")
    plain = plain.replace("}", "\n}\n") + "\nFrames: 1\nFrame Time: 1\n" + "0 " * (3 * len(own) + 3)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "hierarchy.bvh")
        file.write_text(plain, "ascii", "replace")
        try:
            nodes = pybvh.read_bvh_file(file, world_up="+y").nodes
        except (ValueError, RecursionError) as error:
            cause = re.sub(r",? (at line \d+ )?in (file )?" + re.escape(str(file)), "", str(error))
            raise ValueError(f"its hierarchy is damaged ({cause})") from error
    numbers = {id(node): number for number, node in enumerate(nodes)}
    joints = []
    for node in nodes:
        name, channels = ("", []) if node.is_end_site() else own[int(node.name)]
        if not np.abs(node.offset).max() < _LARGEST_VALUE:
            raise ValueError(f"the OFFSET of {name[:60] or 'an End Site'} is no usable number")
        parent, offset = numbers.get(id(node.parent), -1), np.asarray(node.offset).tolist()
        joints.append({"name": name, "parent": parent, "offset": offset, "channels": channels})
    return joints


def _table(text: bytes, frames: int, width: int) -> NDArray[np.float64]:
    if not (text := text.rstrip(b"\0\x1a \t\r\n")):
        raise ValueError(f"it is cut short, with none of its {frames} frames")
    try:
        lines = io.TextIOWrapper(io.BytesIO(text), "ascii", "replace")
        table = np.loadtxt(lines, ndmin=2, comments=None)
    except ValueError as error:
        cause = str(error).partition(";")[0].rstrip(".")
        raise ValueError(f"its frames are cut short or damaged ({cause})") from error
    if len(table) < frames:
        raise ValueError(f"it is cut short, with {len(table)} of its {frames} frames")
    if table.shape[1] != width:
        raise ValueError(f"its frames have {table.shape[1]} values for {width} channels")
    if len(broken := np.flatnonzero(~(np.abs(table[:frames]) < _LARGEST_VALUE).all(axis=1))):
        raise ValueError(f"frame {broken[0]} has a value that is no usable number")
    return table[:frames]


def _too_large(path: Path, what: str) -> Refusal:
    return Refusal("IMPORT_TOO_LARGE", f"{path.name} has {what}. Export a part of it.")
