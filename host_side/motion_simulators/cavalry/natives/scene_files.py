"""New, open and save. A `.cv` file here is the simulator's own JSON, not the app's format."""

import msgspec

from ..app import App
from ..model import edits
from ..model.nodes import SceneFile, from_json, to_json
from ..model.scene import Scene
from ..registry import edit, native
from .files import read_bytes, write_bytes


def _with_extension(path: str) -> str:
    return path if path.endswith(".cv") else f"{path}.cv"


def _read(app: App, path: str) -> SceneFile | None:
    try:
        return from_json(read_bytes(app, path), SceneFile)
    except msgspec.MsgspecError:
        app.log(f"Could not open the scene {path}")
        return None


@native
def get_scene_file_path(scene: Scene) -> str:
    return scene.path


@native
def scene_has_unsaved_changes(scene: Scene) -> bool:
    return scene.unsaved


@native
def export_scene_as(scene: Scene, path: str) -> bool:
    saved = SceneFile(scene.active, list(scene.nodes.values()))
    return write_bytes(_with_extension(path), to_json(saved))


@native
def save_scene_as(scene: Scene, path: str) -> bool:
    if not export_scene_as(scene, path):
        return False
    scene.path, scene.unsaved = _with_extension(path), False
    return True


@native
def save_scene(scene: Scene) -> bool:
    if not scene.path:
        scene.app.ask("save", "Choose where to save the scene")
        return False
    return save_scene_as(scene, scene.path)


@native
def new_scene(app: App) -> None:
    app.replace_scene(Scene.new(app))


@native
def open_scene(app: App, path: str, force: bool = False) -> None:
    if app.scene.unsaved and not force and not app.ask("open", "Discard the unsaved changes?"):
        return
    saved = _read(app, path)
    if saved is None:
        return
    scene = Scene.load(app, saved)
    scene.path = path if app.switches.open_rebinds_path else app.scene.path or path
    if app.switches.open_delay_ms:
        app.scene = Scene.new(app)
        app.loop.later(app.switches.open_delay_ms / 1000, lambda: app.replace_scene(scene))
    else:
        app.replace_scene(scene)


@edit
def import_scene(app: App, path: str) -> None:
    if saved := _read(app, path):
        edits.copy_nodes(app.scene, saved.nodes, with_inputs=True)
