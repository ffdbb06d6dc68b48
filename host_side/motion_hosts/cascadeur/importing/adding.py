"""Adding a GLB's objects to the artist's scene, once a trial has shown that the app can read it."""

import json
import struct
import tempfile
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

from ..failures import Failure
from ..frames import frame_count
from ..native import in_front, run_action
from ..nodes import parent_of
from ..recording.capture import capture, difference
from ..recording.spans import spans_of
from ..recording.subjects import subjects_of
from ..tab import Tab
from .trial import load

_JSON_STARTS = 20


def names_in(scene: Any, object_ids: Any = None) -> list[str]:
    model = scene.model_viewer()
    return [*map(model.get_object_name, model.get_objects() if object_ids is None else object_ids)]


def add_objects(tab: Tab, path: str, fps: float) -> list[str]:
    """Gives their names."""
    model, find_harm = tab.scene.model_viewer(), _watch(tab)
    earlier = set(model.get_objects())
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "import.glb")
        copy.write_bytes(_with_free_names(Path(path).read_bytes(), set(names_in(tab.scene))))
        cause = load(tab, copy.as_posix(), fps)
    added = [each for each in model.get_objects() if each not in earlier]
    harm = find_harm()
    if added and not (cause or harm):
        return names_in(tab.scene, added)
    message = f"The import failed: {harm or cause or 'it added nothing'}."
    if added or harm:
        with in_front(tab):
            run_action("Scene.Undo")
        message += " It was undone. Save before closing this tab, as that may now crash Cascadeur."
    is_as_before = set(model.get_objects()) == earlier and not find_harm()
    raise Failure("rolled_back" if is_as_before else "failed", "IMPORT_FAILED", message)


def _with_free_names(content: bytes, taken: set[str]) -> bytes:
    """The app skips an object whose name is taken, and has detached and rescaled its namesake."""
    [size] = struct.unpack_from("<I", content, 12)
    gltf, rest = json.loads(content[_JSON_STARTS:][:size]), content[_JSON_STARTS + size :]
    used = taken | {node.get("name") for node in gltf["nodes"]}
    for node in gltf["nodes"]:
        if (name := node.get("name")) is None or name in taken:
            names = (f"{name or 'node'}_{number}" for number in count(2))
            node["name"] = next(each for each in names if each not in used)
            used.add(node["name"])
    text = json.dumps(gltf).encode()
    text += b" " * (-len(text) % 4)
    whole = _JSON_STARTS + len(text) + len(rest)
    return struct.pack("<4sIII4s", b"glTF", 2, whole, len(text), b"JSON") + text + rest


def _watch(tab: Tab) -> Callable[[], str | None]:
    """Of what the scene holds now: the parents, and the first, middle and last frame."""
    scene, last = tab.scene, frame_count(tab.scene) - 1
    objects, spans = scene.model_viewer().get_objects(), spans_of([0, last // 2, last])

    def parents() -> list[Any]:
        return [parent_of(scene.behaviour_viewer(), each) for each in objects]

    before = {own: capture(scene, own, spans) for own in subjects_of(tab.rigs, objects)}
    earlier_parents = parents()

    def find_harm() -> str | None:
        if not set(objects) <= set(scene.model_viewer().get_objects()):
            return "it removed objects"
        if parents() != earlier_parents:
            return "it gave objects other parents"
        changes = (difference(own, old, capture(scene, own, spans)) for own, old in before.items())
        return next((f"it changed {change}" for change in changes if change), None)

    return find_harm
