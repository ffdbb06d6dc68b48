"""A Cascadeur tab: its contents and playhead."""

from typing import Annotated

from msgspec import Meta

from motion_cascadeur.arguments import Frame, TabRead, TabWrite


class CascadeurGetScene(TabRead):
    """Get your bearings in Cascadeur: fps, length, the artist's selection, and characters and props
    with their keyed frames. Places are at the playhead, in world cm; facing is in degrees from +Z
    towards +X."""

    title = "Read the Cascadeur scene"


class GetSceneInfo(TabRead):
    """Get a Cascadeur scene's name, scene_id and size."""

    title = "Get scene info"


class GetObjects(TabRead):
    """List a Cascadeur scene's object names and types."""

    title = "List Cascadeur objects"

    offset: Annotated[int, Meta(ge=0, le=1_000_000)] = 0
    limit: Annotated[int, Meta(ge=1, le=200)] = 100


class GetCurrentFrame(TabRead):
    """Get Cascadeur's playhead, clip length and playback status."""

    title = "Get Cascadeur's playhead"


class SetCurrentFrame(TabWrite):
    """Move Cascadeur's playhead to a stored frame. Reads up to it then lose `may_be_stale`."""

    title = "Move Cascadeur's playhead"
    destructive = False
    idempotent = True

    frame: Frame
