"""Bringing motion capture, animation and models into Cascadeur."""

from pathlib import Path
from typing import Any

from motion_broker.base.home import Home
from motion_broker.base.paths import PathText
from motion_cascadeur.arguments import TabWrite
from motion_cascadeur.character_arguments import CharacterId
from motion_cascadeur.file_arguments import PATHS, existing_file


class CascadeurImport(TabWrite):
    """Import a file into Cascadeur. Any humanoid's BVH is retargeted onto the character, where it
    stands, and replaces its animation; then use cascadeur_edit's clean."""

    title = "Import a file"
    edit_kind = "typed"

    path: PathText
    character_id: CharacterId | None = None

    def for_host(self, arguments: dict[str, Any], home: Home) -> dict[str, Any]:
        suffix = PATHS.require_suffix("path", PATHS.file("path", self.path), [".bvh"])
        path = existing_file("path", self.path, suffix)
        from motion_cascadeur.bvh_file import read_bvh  # numpy would slow the start.

        return arguments | {"path": path, "take": read_bvh(Path(path))}
