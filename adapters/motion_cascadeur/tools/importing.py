"""Bringing motion capture, animation and models into Cascadeur."""

import mmap
from pathlib import Path
from typing import Any, Literal

from motion_broker.base.errors import Refusal
from motion_broker.base.formats import is_whole
from motion_broker.base.home import Home
from motion_broker.base.paths import PathText
from motion_cascadeur.arguments import TabWrite
from motion_cascadeur.character_arguments import CharacterId
from motion_cascadeur.file_arguments import PATHS, existing_file

_MOST_MB = {".bvh": 256, ".fbx": 1024, ".glb": 1024}
_PLACES = {
    ".bvh": ["character"],
    ".fbx": ["character", "new_tab"],
    ".glb": ["character", "new_tab", "scene"],
}


class CascadeurImport(TabWrite):
    """Import a BVH, FBX or GLB file into Cascadeur. Motion replaces the character's animation: any
    humanoid's BVH is retargeted (then use cascadeur_edit's clean); FBX and GLB need its joints.
    Otherwise a GLB's objects join the scene, and an FBX's get a new tab."""

    title = "Import a file"
    edit_kind = "typed"

    path: PathText
    character_id: CharacterId | None = None
    into: Literal["character", "scene", "new_tab"] | None = None

    def for_host(self, arguments: dict[str, Any], home: Home) -> dict[str, Any]:
        suffix = PATHS.require_suffix("path", PATHS.file("path", self.path), _PLACES)
        path = Path(existing_file("path", self.path, suffix))
        places = ["character"] if self.character_id else _PLACES[suffix]
        if self.into not in (None, *places):
            given = "`character_id`" if self.character_id else f"a {suffix} file"
            raise Refusal("INVALID_PARAMS", f"With {given}, `into` can be {' or '.join(places)}.")
        checked = {"path": path.as_posix()} | ({"into": places[0]} if len(places) == 1 else {})
        try:
            return arguments | checked | _read(path, suffix)
        except OSError as error:
            message = f"Cannot read {path}: {error.strerror}. Check the file's permissions."
            raise Refusal("FILESYSTEM_ERROR", message) from error


def _read(path: Path, suffix: str) -> dict[str, Any]:
    """What the host needs besides the path."""
    if (size := path.stat().st_size >> 20) > (most := _MOST_MB[suffix]):
        message = f"{path.name} has {size} MB, and the limit is {most}. Export a part of it."
        raise Refusal("IMPORT_TOO_LARGE", message)
    if suffix == ".bvh":
        from motion_cascadeur.bvh_file import read_bvh  # numpy would slow the start.

        return {"take": read_bvh(path)}
    if not is_whole(str(path)):
        message = f"{path.name} is cut short, or is no {suffix} file. Export or copy it again."
        raise Refusal("IMPORT_DAMAGED", message)
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if suffix == ".fbx" and content.find(b"BlendShapeChannel") >= 0:
            raise Refusal(
                "IMPORT_FAILED",
                f"{path.name} has blend shapes, and importing those is reported to crash "
                "Cascadeur. Export it without them, or without meshes.",
            )
    return {}
