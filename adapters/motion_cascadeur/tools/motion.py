"""A Cascadeur clip as trajectories and as moving pictures, which line up."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from motion_broker.base.home import Home
from motion_broker.base.paths import PathText
from motion_cascadeur.arguments import Frame, Name, TabRead, TabWrite, require_distinct
from motion_cascadeur.cameras import FixedCamera, Size, with_fixed_camera
from motion_cascadeur.character_arguments import CharacterId, Roles, require_roles
from motion_cascadeur.file_arguments import PATHS, output_file


def _require_range(start: int, end: int | None) -> None:
    if end is not None and end < start:
        raise ValueError("`end` must not be before `start`")


class CascadeurGetMotion(TabRead):
    """Get trajectories of Cascadeur roles or objects, in world cm. With `camera` or `size`, they
    are a Cavalry comp's pixels, over a cascadeur_playblast with the same two. A .csv `path` gets
    every frame (frame, right_hand.x, ...), for cavalry_edit's key."""

    title = "Get trajectories"
    intrusive = True

    roles: Roles | None = None
    objects: Annotated[list[Name], Meta(max_length=50)] | None = None
    character_id: CharacterId | None = None
    start: Frame = 0
    end: Frame | None = None
    step: Annotated[int, Meta(ge=1)] | None = None
    camera: FixedCamera | None = None
    size: Size | None = None
    path: PathText | None = None
    overwrite: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require_roles("roles", self.roles)
        require_distinct("roles` with `objects", [*(self.roles or ()), *(self.objects or ())])
        _require_range(self.start, self.end)

    def for_host(self, arguments: dict[str, Any], home: Home) -> dict[str, Any]:
        if self.path is not None:
            arguments = arguments | {"path": output_file("path", self.path, ".csv", home)}
        return with_fixed_camera(arguments) if self.camera or self.size else arguments


class CascadeurPlayblast(TabWrite):
    """Film a Cascadeur clip from one fixed camera (default: three_quarter, 960x540), as a .gif or a
    .png sequence (name.00000.png; import it as a sequence). Source joints draws figures and props,
    even while minimised; viewport is slow, and can clear the artist's Redo."""

    title = "Make a playblast"
    makes_files = True
    while_running = "The frames are still being made, and the outcome will name the files."

    path: PathText
    camera: FixedCamera | None = None
    size: Size | None = None
    source: Literal["joints", "viewport"] = "joints"
    start: Frame = 0
    end: Frame | None = None
    overwrite: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_range(self.start, self.end)

    def for_host(self, arguments: dict[str, Any], home: Home) -> dict[str, Any]:
        path = PATHS.output_file("path", self.path, home.root)
        PATHS.require_suffix("path", path, [".gif", ".png"])
        return with_fixed_camera(arguments) | {"path": path.as_posix()}
