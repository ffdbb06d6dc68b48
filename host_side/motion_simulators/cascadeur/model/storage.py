"""Scene files: a zip of the value tables and a JSON description. Not the app's own format."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from .character import add_character
from .document import Document
from .hierarchy import add_object, delete_object
from .interpolation import refreshed
from .tracks import Section

_BUILDERS: dict[str, Callable[..., object]] = {
    build.__name__: build for build in (add_character, add_object, delete_object)
}


def describe(document: Document) -> dict[str, Any]:
    """Everything but the animated values, as plain data."""
    attributes = document.data | document.settings
    return {
        "count": document.count,
        "fps": document.fps,
        "objects": {
            node.id: {"name": node.name, "type": node.type, "track": node.track and node.track.id}
            for node in document.nodes.values()
        },
        "static": {key: a.value.tolist() for key, a in attributes.items() if not a.animated},
        "tracks": {
            track.id: {
                "name": track.name,
                "locked": track.locked,
                "has_cycle": track.has_cycle,
                "sections": {str(f): track.sections[f]._asdict() for f in track.keys},
            }
            for track in document.tracks.values()
        },
        "additive_layers": document.additive_layers,
    }


def save(document: Document, view: dict[str, Any], path: str) -> None:
    text = json.dumps(describe(document) | {"recipe": document.recipe, "view": view})
    no_columns = np.empty((document.count, 0), np.float32)
    with refreshed(document):
        values = np.hstack([no_columns, *(unit.values for unit in document.units)])
    with open(path, "wb") as file:
        np.savez(file, values=values, scene=np.frombuffer(text.encode(), np.uint8))


def load(path: str) -> tuple[Document, dict[str, Any]]:
    with np.load(path) as archive:
        values, scene = archive["values"], json.loads(archive["scene"].tobytes())
    document = Document(len(values), scene["fps"])
    for builder, arguments in scene["recipe"]:
        _BUILDERS[builder](document, **arguments)
    for key, saved in scene["objects"].items():
        node = document.nodes[key]
        node.name, node.track = saved["name"], document.tracks.get(saved["track"])
    attributes = document.data | document.settings
    for key, value in scene["static"].items():
        attributes[key].value = np.array(value, np.float32)
    for key, saved in scene["tracks"].items():
        track = document.tracks[key]
        track.name, track.locked = saved["name"], saved["locked"]
        track.has_cycle = saved["has_cycle"]
        for frame, section in saved["sections"].items():
            track.put(int(frame), Section(**section))
    document.additive_layers = scene["additive_layers"]
    for unit in document.units:
        unit.values, values = np.hsplit(values, [len(unit.defaults)])
        document.allocate(unit)
    return document, scene["view"]
