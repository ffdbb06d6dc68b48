"""A Cascadeur tab: its contents and playhead."""

from typing import Annotated

from msgspec import Meta

from adapters.cascadeur.arguments import Frame, TabRead, TabWrite


class GetSceneInfo(TabRead):
    """Get a Cascadeur scene's name, scene_id, current frame and object count."""

    title = "Get Cascadeur scene info"


class GetObjects(TabRead):
    """List the names and types of a Cascadeur scene's objects, a page at a time."""

    title = "List Cascadeur objects"

    offset: Annotated[int, Meta(ge=0, le=1_000_000)] = 0
    limit: Annotated[int, Meta(ge=1, le=200)] = 100


class GetCurrentFrame(TabRead):
    """Get Cascadeur's playhead and the number of stored frames."""

    title = "Get Cascadeur's playhead"


class SetCurrentFrame(TabWrite):
    """Move Cascadeur's playhead to a stored frame."""

    title = "Move Cascadeur's playhead"
    destructive = False
    idempotent = True

    frame: Frame
