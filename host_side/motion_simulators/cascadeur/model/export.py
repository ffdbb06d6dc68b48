"""Export files. The GLB is valid glTF; the FBX has samples of its own in place of curves."""

import base64
import json
import struct
from pathlib import Path
from typing import Any

import numpy as np

from ..geometry import Array, from_euler
from ..switches import switches
from .document import Document, Node

_FBX_VERSION = 7700
FBX_TICKS_PER_SECOND = 46_186_158_000
_FBX_END = bytes(120) + bytes.fromhex("f85a8c6adef5d97eece90ce3758f290b")
_GL_FLOAT = 5126


def _quoted(text: str) -> str:
    return '"' + text.replace('"', "&quot;") + '"'


def _local_rotations(node: Node) -> Array:
    turn = node.data["local_rotation"]
    return from_euler(turn.values) if turn.kind == "angles" else turn.values


def fbx_bytes(
    document: Document, nodes: list[Node], frames: range, path: str, binary: bool, axis: int
) -> bytes:
    numbers: dict[Node | None, int] = {node: number for number, node in enumerate(nodes, 1)}
    timed = frames if switches["export_time"] == "scene" else range(len(frames))
    start, end = (round(f / document.fps * FBX_TICKS_PER_SECOND) for f in (timed[0], timed[-1]))
    lines = [
        "; FBX 7.7.0 project file",
        f"FBXHeaderExtension:  {{\n\tFBXVersion: {_FBX_VERSION}",
        '\tCreator: "Simulated Cascadeur"\n}',
        "GlobalSettings:  {\n\tProperties70:  {",
        f'\t\tP: "UpAxis", "int", "Integer", "",{axis}\n\t}}\n}}',
        "Objects:  {",
    ]
    for node in nodes:
        kind = "LimbNode" if node.type == "Joint" else "Mesh"
        lines.append(f'\tModel: {numbers[node]}, {_quoted("Model::" + node.name)}, "{kind}" {{')
        if attribute := node.data.get("local_position"):
            x, y, z = attribute.read(frames[0]).tolist()
            translation = f'"Lcl Translation", "Lcl Translation", "", "A",{x},{y},{z}'
            lines.append(f"\t\tProperties70:  {{\n\t\t\tP: {translation}\n\t\t}}")
            samples = np.hstack([attribute.values, _local_rotations(node)])[frames].astype("<f4")
            lines.append(f'\t\tSamples: "{base64.b64encode(samples.tobytes()).decode()}"')
        lines.append("\t}")
    lines += ["}", "Connections:  {"]
    lines += [f'\tC: "OO",{numbers[node]},{numbers.get(node.parent, 0)}' for node in nodes]
    # The app names the take after the file.
    lines += ["}", "Takes:  {", f"\tTake: {_quoted(Path(path).stem)} {{"]
    lines += [f"\t\tLocalTime: {start},{end}", "\t}", "}", ""]
    text, version = "\n".join(lines).encode(), struct.pack("<I", _FBX_VERSION)
    return b"Kaydara FBX Binary  \0\x1a\0" + version + text + version + _FBX_END if binary else text


def glb_bytes(
    document: Document, nodes: list[Node], animated: bool, fps: float, scale: float
) -> bytes:
    blob = bytearray()
    views: list[dict[str, Any]] = []
    accessors: list[dict[str, Any]] = []

    def store(values: Array, kind: str, **limits: list[float]) -> int:
        data = values.astype("<f4").tobytes()
        views.append({"buffer": 0, "byteOffset": len(blob), "byteLength": len(data)})
        blob.extend(data)
        layout = {"componentType": _GL_FLOAT, "count": len(values), "type": kind}
        accessors.append({"bufferView": len(views) - 1, **layout, **limits})
        return len(accessors) - 1

    times = (np.arange(document.count) / fps).astype(np.float32)
    clock = store(times, "SCALAR", min=[0.0], max=[float(times[-1])])
    entries: list[dict[str, Any]] = [{"name": node.name} for node in nodes]
    places: dict[Node | None, int] = {node: index for index, node in enumerate(nodes)}
    samplers: list[dict[str, int]] = []
    channels = []
    for index, (node, entry) in enumerate(zip(nodes, entries, strict=True)):
        if node.type != "Joint":
            entry["extras"] = {"mesh": True}
        if node.parent in places:
            entries[places[node.parent]].setdefault("children", []).append(index)
        if "local_position" not in node.data:
            continue
        positions = node.data["local_position"].values * scale
        rotations = np.roll(_local_rotations(node), -1, 1)
        for path, values in (("translation", positions), ("rotation", rotations)):
            entry[path] = values[0].tolist()
            if animated:
                channels.append({"sampler": len(samplers), "target": {"node": index, "path": path}})
                samplers.append({"input": clock, "output": store(values, f"VEC{values.shape[1]}")})
    gltf = {
        "asset": {"version": "2.0", "generator": "Simulated Cascadeur"},
        "scene": 0,
        "scenes": [{"nodes": [i for i, node in enumerate(nodes) if node.parent not in places]}],
        "nodes": entries,
        "buffers": [{"byteLength": len(blob)}],
        "bufferViews": views,
        "accessors": accessors,
    }
    if channels:
        gltf["animations"] = [{"channels": channels, "samplers": samplers}]
    text = json.dumps(gltf).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(blob), b"BIN\0") + blob
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
