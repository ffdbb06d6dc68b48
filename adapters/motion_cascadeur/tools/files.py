"""Opening, saving and exporting Cascadeur scenes."""

from pathlib import PurePath
from typing import Annotated, Any, ClassVar, Literal

from msgspec import Meta, Struct, to_builtins

from motion_broker.base.home import Home
from motion_broker.base.paths import PathText
from motion_broker.tools.declaration import Write
from motion_cascadeur.arguments import TabRead, TabWrite, require_distinct
from motion_cascadeur.character_arguments import CharacterId
from motion_cascadeur.file_arguments import existing_file, new_file, output_file

Sha256 = Annotated[str, Meta(pattern="^[0-9a-fA-F]{64}$")]


def _copy_path(name: str, text: str, arguments: dict[str, Any], home: Home) -> str:
    """A call that runs again finds its own earlier copy there."""
    check = output_file if "earlier" in arguments else new_file
    return check(name, text, ".casc", home)


class OpenScene(Write):
    """Open a .casc file in a new background tab of Cascadeur and get its scene_id. An open file
    gives its tab."""

    title = "Open a scene"
    switches_scene = True
    destructive = False

    path: PathText
    activate: bool = False
    again: bool = False

    def for_host(self, arguments: dict[str, Any], home: Home) -> dict[str, Any]:
        return arguments | {"path": existing_file("path", self.path, ".casc")}


class SaveSceneCopy(TabWrite):
    """Save a Cascadeur scene as a new .casc file, to which its tab then belongs."""

    title = "Save a scene copy"
    only_saves = True
    makes_files = True
    unchanged_check = "is_as_written"
    destructive = False

    destination: PathText

    def for_host(self, arguments: dict[str, Any], home: Home) -> dict[str, Any]:
        return arguments | {
            "destination": _copy_path("destination", self.destination, arguments, home)
        }


class CascadeurSaveScene(TabWrite):
    """Save a Cascadeur scene to its file, or as path, to which its tab then belongs. A file that
    someone else has changed needs overwrite."""

    title = "Save the Cascadeur scene"
    only_saves = True
    makes_files = True
    unchanged_check = "is_as_written"

    path: PathText | None = None
    overwrite: bool = False

    def for_host(self, arguments: dict[str, Any], home: Home) -> dict[str, Any]:
        if self.path is None:
            return arguments
        return arguments | {"path": output_file("path", self.path, ".casc", home)}


class GetFbxExportStatus(TabRead):
    """Check whether Cascadeur's licence allows exports."""

    title = "Check the export licence"
    shows_scene = False


class _Export(TabWrite, kw_only=True):
    suffix: ClassVar[str]
    makes_files = True
    unchanged_check = "is_as_written"

    output_path: PathText
    source_copy_path: PathText | None = None
    expected_sha256: Sha256 | None = None
    character_id: CharacterId | None = None

    def for_host(self, arguments: dict[str, Any], home: Home) -> dict[str, Any]:
        checked = {"output_path": output_file("output_path", self.output_path, self.suffix, home)}
        if (copy := self.source_copy_path) is not None:
            checked["source_copy_path"] = _copy_path("source_copy_path", copy, arguments, home)
        if self.expected_sha256 is not None:
            checked["expected_sha256"] = self.expected_sha256.lower()
        return arguments | checked


class FbxOptions(Struct, forbid_unknown_fields=True):
    start_frame: int = 0
    end_frame: int | None = None
    include_animation: bool = True
    include_skeleton: bool = True

    def __post_init__(self) -> None:
        if not (self.include_animation or self.include_skeleton):
            raise ValueError("`include_animation` and `include_skeleton` cannot both be false")


class FbxClip(Struct, forbid_unknown_fields=True):
    name: Annotated[str, Meta(min_length=1, max_length=64)]
    start_frame: int
    end_frame: int
    expected_sha256: Sha256 | None = None

    def __post_init__(self) -> None:
        if set(self.name) & set("/\\"):
            raise ValueError("A clip's `name` goes into a file's name, so it takes no slash")


class ExportFbx(_Export, kw_only=True):
    """Export a Cascadeur scene, or one character, as FBX."""

    title = "Export FBX"
    suffix = ".fbx"

    options: FbxOptions | None = None
    mode: Literal["ascii", "binary"] = "ascii"
    up_axis: Literal["Y", "Z"] = "Y"
    clips: Annotated[list[FbxClip], Meta(min_length=1, max_length=40)] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.clips:
            require_distinct("clips", (clip.name.casefold() for clip in self.clips))
            options = self.options or FbxOptions()
            if options.start_frame or options.end_frame is not None or self.expected_sha256:
                raise ValueError("With `clips`, give each its own range and `expected_sha256`")

    def for_host(self, arguments: dict[str, Any], home: Home) -> dict[str, Any]:
        arguments = super().for_host(arguments, home)
        path = PurePath(arguments["output_path"])
        clips = []
        for clip in self.clips or ():
            own = str(path.with_name(f"{path.stem}_{clip.name}{path.suffix}"))
            sha256 = clip.expected_sha256 and clip.expected_sha256.lower()
            checked = {"path": output_file("clips", own, ".fbx", home), "expected_sha256": sha256}
            clips.append(to_builtins(clip) | checked)
        return arguments | {"options": to_builtins(self.options or FbxOptions()), "clips": clips}


class ExportGlb(_Export):
    """Export a whole Cascadeur scene as export_fbx does, but as GLB, in metres."""

    title = "Export GLB"
    suffix = ".glb"
