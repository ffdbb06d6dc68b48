"""Going back: Cascadeur snapshots, pose files and the recovery gate."""

from typing import Annotated, Any

from msgspec import Meta

from motion_broker.base.home import Home
from motion_broker.base.paths import PathText
from motion_cascadeur.arguments import Frame, Name, TabEdit, TabRead, TabWrite
from motion_cascadeur.character_arguments import CharacterId
from motion_cascadeur.file_arguments import existing_file, new_file
from motion_cascadeur.pose_file import read_pose_file


class SavePoseSnapshot(TabWrite):
    """Keep the whole animation of a Cascadeur character (`character_id`) or a joint tree (`root`)
    until its tab closes. With `character_id` and `path`, write one frame's pose to a new .json
    file."""

    title = "Save a snapshot"
    destructive = False

    character_id: CharacterId | None = None
    root: Name | None = None
    path: PathText | None = None
    frame: Frame | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.character_id is None) == (self.root is None):
            raise ValueError("Give either `character_id` or `root`")
        if self.path is not None and self.root is not None:
            raise ValueError("`path` goes with `character_id`, not with `root`")
        if self.frame is not None and self.path is None:
            raise ValueError("`frame` goes with `path`; other snapshots hold every frame")

    def for_host(self, arguments: dict[str, Any], home: Home) -> dict[str, Any]:
        if self.path is None:
            return arguments
        return arguments | {"path": new_file("path", self.path, ".json", home, "SNAPSHOT_EXISTS")}


class RestorePoseSnapshot(TabEdit):
    """Take a Cascadeur character or joint tree back to a `snapshot_id`, such as the state before an
    edit, or the work that get_recovery_status offers after a crash. It never overwrites the
    artist's work. Or give `character_id` and `path` to key a pose file's frame."""

    title = "Restore a snapshot"
    idempotent = True

    snapshot_id: Annotated[str, Meta(pattern="^[0-9a-f]{32}$")] | None = None
    character_id: CharacterId | None = None
    path: PathText | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        given = [value is not None for value in (self.snapshot_id, self.character_id, self.path)]
        if given not in ([True, False, False], [False, True, True]):
            raise ValueError(
                "Give `snapshot_id` without `character_id`, or `character_id` and `path`"
            )

    def for_host(self, arguments: dict[str, Any], home: Home) -> dict[str, Any]:
        if self.path is None:
            return arguments
        path = existing_file("path", self.path, ".json", "SNAPSHOT_NOT_FOUND")
        return arguments | {"path": path, "file": read_pose_file(path)}


class GetRecoveryStatus(TabRead):
    """Check whether a crash took unsaved edits of a Cascadeur scene, or it refuses edits after a
    failed rollback, and the call that mends it."""

    title = "Get recovery status"
    shows_scene = False


class AcceptSceneState(TabWrite):
    """Let a Cascadeur scene take edits again after RECOVERY_REQUIRED, keeping it as it is. Try
    restore_pose_snapshot first, and call this only once the artist has checked the scene."""

    title = "Accept a scene's state"
    idempotent = True
