"""Seeing a Cascadeur scene: pictures, and faults in a motion."""

from pathlib import Path
from typing import Annotated, Any

import anyio
from msgspec import Meta

from motion_broker.base.errors import Refusal
from motion_broker.base.home import Home
from motion_broker.tools.pictures import SIDE_LIMIT, new_preview_path, picture_reply
from motion_broker.tools.replies import Receipt, Reply
from motion_cascadeur.arguments import Frame, Name, Offset, TabRead, require_ordered
from motion_cascadeur.cameras import DIRECTIONS, View
from motion_cascadeur.character_arguments import CharacterId

SHEET_POSES_LIMIT = 24
Side = Annotated[int, Meta(ge=64, le=SIDE_LIMIT)]


def _with_picture_path(arguments: dict[str, Any], home: Home) -> dict[str, Any]:
    """Without `camera`, whose presets the host does not know."""
    own = {name: value for name, value in arguments.items() if name != "camera"}
    return own | {"path": f"{new_preview_path(home).as_posix()}.png"}


class CaptureViewport(TabRead):
    """See Cascadeur's viewport, from the artist's camera or a preset that fits the characters or
    `objects`. A `frame` off the playhead moves it there and back, which can add Undo steps and
    clear the artist's Redo; draw_pose_sheet never does."""

    title = "Capture the viewport"
    intrusive = True

    frame: Frame | None = None
    camera: View | None = None
    objects: Annotated[list[str], Meta(max_length=1000)] | None = None
    width: Side = 960
    height: Side = 540
    controllers: bool = False

    def for_host(self, arguments: dict[str, Any], home: Home) -> dict[str, Any]:
        direction = DIRECTIONS[self.camera] if self.camera else None
        return _with_picture_path(arguments, home) | {"direction": direction}

    async def present(self, result: dict[str, Any], receipt: Receipt) -> Reply:
        return await picture_reply("capture_viewport", Path(result["path"]), result, receipt)


class DrawPoseSheet(TabRead):
    """See poses of a Cascadeur character or joint tree (default: six frames), with trajectories of
    roles or joints. Works while minimised."""

    title = "Draw a pose sheet"

    character_id: CharacterId | None = None
    root: Name | None = None
    frames: Annotated[list[Frame], Meta(min_length=1, max_length=SHEET_POSES_LIMIT)] | None = None
    trajectories: Annotated[list[str], Meta(max_length=8)] | None = None
    camera: View = "three_quarter"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.character_id and self.root:
            raise ValueError("Give `character_id` or `root`, not both")

    def for_host(self, arguments: dict[str, Any], home: Home) -> dict[str, Any]:
        return _with_picture_path(arguments, home)

    async def present(self, result: dict[str, Any], receipt: Receipt) -> Reply:
        path, drawing = Path(result["path"]), result.pop("drawing")
        heading = f"{result['subject']}, {self.camera.replace('_', '-')} view"

        def draw() -> None:
            from motion_cascadeur.pose_sheet import draw_sheet  # Pillow would slow the start.

            draw_sheet(drawing, DIRECTIONS[self.camera], heading, path)

        try:
            await anyio.to_thread.run_sync(draw)
        except OSError as error:
            message = f"Cannot write {path}: {error.strerror}. Free some space, then call again."
            raise Refusal("FILESYSTEM_ERROR", message) from error
        return await picture_reply("draw_pose_sheet", path, result, receipt)


class InspectCharacterMotion(TabRead):
    """Find a Cascadeur character's foot sliding, ground penetration, sudden jumps, jitter, joints
    bent backwards and, with `loop`, a seam. Unless `findings_only`, `offset` pages the centre of
    mass of each frame."""

    title = "Inspect a motion"

    character_id: CharacterId | None = None
    start_frame: Frame = 0
    end_frame: Frame | None = None
    ground_height: float = 0
    offset: Offset = 0
    loop: bool = False
    findings_only: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        require_ordered(self.start_frame, self.end_frame)
        if self.findings_only and self.offset:
            raise ValueError("`findings_only` has no pages. Leave out `offset`")
