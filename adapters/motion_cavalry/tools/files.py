"""Scene files, and files brought into a scene."""

from typing import Any, Literal

from motion_broker.base.errors import Refusal
from motion_broker.base.home import Home
from motion_broker.tools.declaration import Write
from motion_cavalry.paths import UserPath, absolute_path, unknown_suffix

_ASSET_SUFFIXES = {
    "image": ".png .jpg .jpeg .webp .gif .psd .exr",
    "svg": ".svg",
    "audio": ".wav .mp3 .aac .aif .aiff .caf",
    "movie": ".mp4 .mov .webm",
    "spreadsheet": ".csv .xlsx",
}
_KINDS = {suffix: kind for kind, known in _ASSET_SUFFIXES.items() for suffix in known.split()}


class CavalryImport(Write):
    """Import an image, SVG, audio, movie or spreadsheet file. mode: layer adds it to the comp,
    asset only loads it (as for any spreadsheet), shapes makes an SVG editable."""

    title = "Import a file into Cavalry"
    destructive = False

    path: UserPath
    mode: Literal["layer", "asset", "shapes"] = "layer"
    sequence: bool = False
    comp: str | None = None

    def for_host(self, arguments: dict[str, Any], home: Home) -> dict[str, Any]:
        path = absolute_path(self.path)
        kind = _KINDS.get(path.suffix.lower())
        if kind is None:
            raise unknown_suffix(path, "import", list(_KINDS))
        if self.mode == "shapes" and kind != "svg":
            raise unknown_suffix(path, "make shapes from", [".svg"])
        if self.sequence and kind != "image":
            raise Refusal("INVALID_PARAMS", f"Only images form a sequence; {path.name} is not one.")
        return arguments | {"path": path.as_posix(), "kind": kind}


class CavalryOpenScene(Write):
    """Open a .cv file. Refused if there are unsaved changes, unless discard_unsaved."""

    title = "Open a Cavalry scene"

    path: UserPath
    discard_unsaved: bool = False

    def for_host(self, arguments: dict[str, Any], home: Home) -> dict[str, Any]:
        path = absolute_path(self.path)
        if path.suffix.lower() != ".cv":
            raise unknown_suffix(path, "open", [".cv"])
        return arguments | {"path": path.as_posix()}


class CavalrySaveScene(Write):
    """Save the scene to its file, or as path. Replacing another file needs overwrite."""

    title = "Save the Cavalry scene"

    path: UserPath | None = None
    overwrite: bool = False

    def for_host(self, arguments: dict[str, Any], home: Home) -> dict[str, Any]:
        if self.path is None:
            return arguments
        # Cavalry would add the extension, and then the wrong file would have been checked.
        return arguments | {"path": absolute_path(self.path).as_posix().removesuffix(".cv") + ".cv"}


class CavalryNewScene(Write):
    """Start an empty scene. Refused if there are unsaved changes, unless discard_unsaved."""

    title = "Start a new Cavalry scene"

    discard_unsaved: bool = False
