"""Reading any GLB's nodes and curves, and the FBX files that `export` writes."""

import base64
import json
import re
import struct
from typing import Any, NamedTuple

import numpy as np

from ..geometry import IDENTITY, Array, unit
from .export import FBX_TICKS_PER_SECOND

_MODEL = re.compile(r'\tModel: (\d+), "Model::(.*?)", "(\w+)" {(.*?)\n\t}', re.S)
_WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}


class Item(NamedTuple):
    """An object of a file. Its local values have one row, or one for each frame."""

    name: str
    kind: str
    parent: int | None
    """Its place in the file's list."""
    positions: Array
    rotations: Array


def fbx_takes(content: bytes) -> list[str]:
    return re.findall(r'\tTake: "(.*?)"', content.decode(errors="replace"))


def fbx_items(content: bytes, fps: float) -> list[Item]:
    """Raises ValueError."""
    text = content.decode(errors="replace")
    span, models = re.search(r"LocalTime: (\d+),(\d+)", text), _MODEL.findall(text)
    if not (span and models):
        raise ValueError("no models or no take")
    seconds = (int(span[2]) - int(span[1])) / FBX_TICKS_PER_SECOND
    parents = dict(re.findall(r'C: "OO",(\d+),(\d+)', text))
    places = {model[0]: place for place, model in enumerate(models)}
    items = []
    for number, name, kind, body in models:
        found = re.search(r'Samples: "(.*)"', body)
        rows = np.frombuffer(base64.b64decode(found[1]), "<f4") if found else [0, 0, 0, *IDENTITY]
        samples = np.reshape(rows, (-1, 7))
        times = np.linspace(0, seconds, len(samples))
        positions, rotations = (_resampled(times, own, fps) for own in np.hsplit(samples, [3]))
        kind = "Joint" if kind == "LimbNode" else "Mesh Object"
        parent = places.get(parents.get(number, ""))
        items.append(Item(name.replace("&quot;", '"'), kind, parent, positions, rotations))
    return items


def glb_items(content: bytes, fps: float, scale: float, animated: bool) -> list[Item]:
    """Raises ValueError."""
    try:
        [size] = struct.unpack_from("<I", content, 12)
        return _glb_items(
            json.loads(content[20 : 20 + size]), content[28 + size :], fps, scale, animated
        )
    except (struct.error, LookupError, TypeError, AttributeError) as error:
        raise ValueError("not a glTF file") from error


def _glb_items(
    gltf: dict[str, Any], blob: bytes, fps: float, scale: float, animated: bool
) -> list[Item]:
    def table(index: int) -> Array:
        accessor = gltf["accessors"][index]
        start = gltf["bufferViews"][accessor["bufferView"]].get("byteOffset", 0)
        shape = accessor["count"], _WIDTHS[accessor["type"]]
        return np.ndarray(shape, "<f4", blob, start + accessor.get("byteOffset", 0))

    nodes = gltf.get("nodes", [])
    values = {
        (index, path): np.array([node.get(path, default)], float)
        for index, node in enumerate(nodes)
        for path, default in (("translation", (0, 0, 0)), ("rotation", (0, 0, 0, 1)))
    }
    for animation in gltf.get("animations", [])[: int(animated)]:
        for channel in animation["channels"]:
            sampler, target = animation["samplers"][channel["sampler"]], channel["target"]
            if sampler.get("interpolation") == "CUBICSPLINE":
                raise ValueError("CUBICSPLINE interpolation is not supported")
            if (key := (target["node"], target["path"])) in values:
                values[key] = _resampled(
                    table(sampler["input"])[:, 0], table(sampler["output"]), fps
                )
    parents = {child: n for n, node in enumerate(nodes) for child in node.get("children", ())}
    return [
        Item(
            node.get("name", f"node{index}"),
            "Mesh Object" if "mesh" in node or "mesh" in node.get("extras", ()) else "Joint",
            parents.get(index),
            scale * values[index, "translation"],
            np.roll(values[index, "rotation"], 1, axis=1),
        )
        for index, node in enumerate(nodes)
    ]


def _resampled(times: Array, values: Array, fps: float) -> Array:
    if is_rotation := values.shape[1] == 4:
        flips = np.cumprod(np.where((values[1:] * values[:-1]).sum(axis=1) < 0, -1, 1))
        values = values * np.append(1, flips)[:, None]
    frames = np.arange(round(times[-1] * fps) + 1) / fps
    found = np.stack([np.interp(frames, times, column) for column in values.T], axis=1)
    return unit(found) if is_rotation else found
