"""Letting the app import a file where that can do no harm.

Its importers only log a failure, may leave objects behind, and bind animation by name anywhere in a
scene. Undoing an import is no way out either: the tab is then reported to crash the app on closing.
"""

from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePath
from typing import Any

import csc

from ..app_log import listening
from ..failures import Failure, Refusal
from ..native import in_front
from ..playback import require_no_playback
from ..playhead import is_playing
from ..tab import Tab
from ..tabs import Tabs

_CM_PER_METRE = 100.0


def is_glb(path: str) -> bool:
    return path.lower().endswith(".glb")


def opened_alone(tabs: Tabs, path: str, fps: float) -> Generator[None, None, Tab]:
    """A new background tab with the file's objects and animation."""
    if is_glb(path) and not hasattr(csc, "glb"):
        raise Refusal("IMPORT_FAILED", "GLB import needs Cascadeur 2026.2. Use FBX.")
    require_no_playback(tabs)
    if (yield from is_playing(tabs)):  # Loading during playback is reported to crash the app.
        raise Refusal("PLAYBACK_ACTIVE", "The artist is playing a scene. Call again after.")
    tab = tabs.create()
    try:
        yield from tabs.next_turn(tab)
        cause = load(tab, path, fps)
        yield from tabs.next_turn(tab)
        if cause or not tab.scene.model_viewer().get_objects():
            message = f"Cascadeur could not import {PurePath(path).name}: {cause or 'it is empty'}."
            raise Refusal("IMPORT_FAILED", f"{message} Export it again, with baked animation.")
    except (Failure, RuntimeError):
        tabs.close_blank(tab)
        raise
    return tab


def load(tab: Tab, path: str, fps: float) -> str | None:
    """Add a file's objects to a tab, and give the app's complaint if it has one."""
    with in_front(tab), _errors_in(tab.scene) as errors:
        try:
            if is_glb(path):
                options = csc.glb.ImportOptions()
                options.include_objects = options.include_animation = True
                options.is_update_mode = options.throw_exception = True
                options.fps, options.scale_factor = fps, _CM_PER_METRE
                csc.glb.process_import(tab.scene, path, options)
            else:
                tool = csc.app.get_application().get_tools_manager().get_tool("FbxSceneLoader")
                tool.get_fbx_loader(tab.view).import_scene(path)
        except RuntimeError as error:
            errors.append(str(error))
    return errors[0][:300].rstrip(".") if errors else None


@contextmanager
def _errors_in(scene: Any) -> Iterator[list[str]]:
    errors: list[str] = []

    def on_message(source: Any, _full: str, level: Any, message: str) -> None:
        with suppress(TypeError):
            if source == scene and int(level) == int(csc.MessageLevel.Error):
                errors.append(message)

    with listening(on_message):
        yield errors
