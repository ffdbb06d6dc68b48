"""New, open and save."""

from ..app import App
from ..model import making
from ..model.fonts import is_installed
from ..model.scene import Scene
from ..registry import edit, native
from ..saving import read, write
from .files import read_bytes, write_bytes


def _with_extension(path: str) -> str:
    return path if path.endswith(".cv") else f"{path}.cv"


def _warn_of_missing_fonts(app: App, scene: Scene) -> None:
    texts = (node for node in scene.nodes.values() if "font" in node.values)
    fonts = {(text.values["font"]["font"], text.values["font"]["style"]) for text in texts}
    missing = sorted(" ".join(font) for font in fonts if not is_installed(*font))
    if missing and app.switches.missing_font_blocks:
        app.ask("fonts", f"These fonts are missing: {', '.join(missing)}")


@native
def get_scene_file_path(scene: Scene) -> str:
    return scene.path


@native
def scene_has_unsaved_changes(scene: Scene) -> bool:
    return scene.unsaved


@native
def export_scene_as(scene: Scene, path: str) -> bool:
    return write_bytes(_with_extension(path), write.whole(scene))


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
    app.replace_scene(making.new_scene(app))


@native
def open_scene(app: App, path: str, force: bool = False) -> None:
    if app.scene.unsaved and not force and not app.ask("open", "Discard the unsaved changes?"):
        return
    try:
        scene = read.scene_from(app, read_bytes(app, path))
    except read.DAMAGED:
        app.log(f"Could not open the scene {path}")
        return
    scene.path = path if app.switches.open_rebinds_path else app.scene.path or path
    if app.switches.open_delay_ms:
        app.scene = making.new_scene(app)
        app.loop.later(app.switches.open_delay_ms / 1000, lambda: app.replace_scene(scene))
    else:
        app.replace_scene(scene)
    _warn_of_missing_fonts(app, scene)


@edit
def import_scene(app: App, path: str) -> None:
    try:
        read.add_copies(app.scene, read_bytes(app, path))
    except read.DAMAGED:
        app.log(f"Could not import the scene {path}")
