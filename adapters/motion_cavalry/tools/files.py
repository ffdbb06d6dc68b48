"""Scene files, and files brought into a scene."""

import os
import re
from pathlib import Path
from typing import Any, Literal

from motion_broker.base.errors import Refusal
from motion_broker.base.home import Home
from motion_broker.base.paths import PathText
from motion_broker.tools.declaration import Write
from motion_cavalry.arguments import PATHS
from motion_cavalry.spreadsheets import describe_sheet

_ASSET_SUFFIXES = {
    "image": ".png .jpg .jpeg .webp .gif .psd .exr",
    "svg": ".svg",
    "audio": ".wav .mp3 .aac .aif .aiff .caf",
    "movie": ".mp4 .mov .webm",
    "spreadsheet": ".csv .xlsx",
}
_KINDS = {suffix: kind for kind, known in _ASSET_SUFFIXES.items() for suffix in known.split()}
# How sounds and movies begin. They are too large for the host, which can only read a file whole.
_MEDIA_START = re.compile(
    rb"RIFF|RF64|BW64|FORM|caff|ID3|ADIF|\xff[\xe0-\xff]|\x1a\x45\xdf\xa3|\0{8}"
    rb"|.{4}(ftyp|moov|mdat|free|skip|wide|pnot)",
    re.DOTALL,
)


def _require_media(path: Path, kind: str) -> None:
    with path.open("rb") as file:
        if not _MEDIA_START.match(file.read(8)):
            message = f"{path} holds no {kind} that Cavalry reads. Export it again."
            raise Refusal("UNREADABLE_FILE", message)


class CavalryImport(Write):
    """Import an image, SVG, audio, movie or spreadsheet file. A CSV gives its first rows."""

    title = "Import a file into Cavalry"
    edit_kind = "untyped"
    destructive = False

    path: PathText
    mode: Literal["layer", "asset", "shapes"] = "layer"
    sequence: bool = False
    comp: str | None = None

    def for_host(self, arguments: dict[str, Any], home: Home) -> dict[str, Any]:
        # The host checks that the file is there, and suggests names if it is not.
        path = PATHS.file("path", self.path, if_folder="FILE_NOT_FOUND")
        known = [".svg"] if self.mode == "shapes" else list(_KINDS)
        kind = _KINDS[PATHS.require_suffix("path", path, known)]
        if self.sequence and kind != "image":
            raise Refusal("INVALID_PARAMS", f"Only images form a sequence; {path.name} is not one.")
        arguments = arguments | {"path": path.as_posix(), "kind": kind}
        if not (os.path.isfile(path) and os.access(path, os.R_OK) and os.path.getsize(path)):
            return arguments
        if kind in ("audio", "movie"):
            _require_media(path, kind)
        return arguments | ({"sheet": describe_sheet(path)} if kind == "spreadsheet" else {})


class CavalryOpenScene(Write):
    """Open a .cv file. Refused if there are unsaved changes, unless discard_unsaved."""

    title = "Open a Cavalry scene"
    switches_scene = True

    path: PathText
    discard_unsaved: bool = False

    def for_host(self, arguments: dict[str, Any], home: Home) -> dict[str, Any]:
        path = PATHS.file("path", self.path, if_folder="FILE_NOT_FOUND")
        PATHS.require_suffix("path", path, [".cv"])
        return arguments | {"path": path.as_posix()}


class CavalrySaveScene(Write):
    """Save the scene to its file, or as path. One that someone else has changed needs overwrite."""

    title = "Save the Cavalry scene"
    only_saves = True
    makes_files = True
    unchanged_check = "is_as_saved"

    path: PathText | None = None
    overwrite: bool = False

    def for_host(self, arguments: dict[str, Any], home: Home) -> dict[str, Any]:
        if self.path is None:
            return arguments
        path = PATHS.output_file("path", self.path, home.root)
        # Cavalry would add `.cv`, maybe even to `.CV`, and write a file that nobody had checked.
        stem = path.with_suffix("") if path.suffix.lower() == ".cv" else path
        saved = PATHS.output_file("path", f"{stem}.cv", home.root)
        return arguments | {"path": saved.as_posix()}


class CavalryNewScene(Write):
    """Start an empty scene. Refused if there are unsaved changes, unless discard_unsaved."""

    title = "Start a new Cavalry scene"
    switches_scene = True

    discard_unsaved: bool = False
