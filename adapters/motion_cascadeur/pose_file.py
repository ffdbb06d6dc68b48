"""Reading a pose file, as cascadeur-mcp or this project wrote it."""

import hashlib
import json
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field

from motion_broker.base.errors import Refusal
from motion_cascadeur.arguments import Frame, Position, require_unit_length
from motion_cascadeur.character_arguments import SLOTS, CharacterId, RolePose, require_role_pose

SIZE_LIMIT = 2 * 1024 * 1024

Hash = Annotated[str, Meta(pattern="^[0-9a-f]{64}$")]
_Numbers = Annotated[list[Annotated[float, Meta(ge=-1e12, le=1e12)]], Meta(max_length=3)]


class _Transform(Struct, forbid_unknown_fields=True):
    position: Position
    rotation_wxyz: Annotated[list[float], Meta(min_length=4, max_length=4)]

    def __post_init__(self) -> None:
        require_unit_length("rotation_wxyz", self.rotation_wxyz)


class _Joint(Struct, forbid_unknown_fields=True):
    name: str
    local: _Transform
    world: _Transform = field(name="global")


class _Payload(Struct, forbid_unknown_fields=True, omit_defaults=True):
    format: Literal["cascadeur-mcp.semantic-pose"]
    version: Literal[1, 2]
    scope: Literal["single-key-pose"]
    profile: Literal["cascy-points-v1", "humanoid-points-v1"]
    character_id: CharacterId
    rig_fingerprint: Hash
    frame: Frame
    frame_count: int
    static_sha256: Hash
    objects_sha256: Hash
    pose: RolePose
    reference_joints: dict[CharacterId, _Joint]
    tolerance: dict[str, float]
    channels: dict[str, _Numbers] | None = None
    """By data or setting id, each authored value but the Points. Rotations are Euler angles."""

    def __post_init__(self) -> None:
        if (self.channels is None) != (self.version == 1):
            raise ValueError("version 2 has `channels`, and version 1 has not")
        require_role_pose(self.pose)
        slot_count = sum(map(len, self.pose.values()))
        if self.profile == "cascy-points-v1" and slot_count < sum(map(len, SLOTS.values())):
            raise ValueError("`pose` lacks some slots")
        if self.frame >= self.frame_count:
            raise ValueError("`frame` is not below `frame_count`")
        if self.tolerance != {"position_scene_units": 0.01, "quaternion_component": 0.0001}:
            raise ValueError("`tolerance` was changed")


class _File(Struct, forbid_unknown_fields=True):
    payload: _Payload
    sha256: Hash


def read_pose_file(path: str) -> dict[str, Any]:
    """The checksum covers the values, so an editor may change encoding, spacing and order."""
    try:
        with open(path, "rb") as file:
            content = file.read(SIZE_LIMIT + 1)
    except OSError as error:
        raise Refusal("FILESYSTEM_ERROR", f"Cannot read {path}: {error.strerror}.") from error
    if len(content) > SIZE_LIMIT:
        raise Refusal("SNAPSHOT_TOO_LARGE", f"{path} is over 2 MiB, so it is not a pose file.")
    try:
        loaded: dict[str, Any] = json.loads(content, object_pairs_hook=_without_repeats)
        typed = msgspec.convert(loaded, _File)
        # Tools written in JavaScript save 1.0 as 1; the typed payload has the fraction back.
        spellings = loaded["payload"], msgspec.to_builtins(typed.payload)
        if typed.sha256 not in map(_checksum, spellings):
            raise ValueError("its checksum does not match, so a value was changed after saving")
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise Refusal(
            "INVALID_SNAPSHOT",
            f"{path} is not an intact pose file: {str(error)[:500]}. Use a file as "
            "save_pose_snapshot wrote it, or pass an edited `pose` to set_semantic_pose.",
        ) from error
    return loaded


def _checksum(payload: dict[str, Any]) -> str:
    text = json.dumps(payload, sort_keys=True, separators=(",", ":"), allow_nan=False)
    return hashlib.sha256(text.encode()).hexdigest()


def _without_repeats(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(unique := dict(fields)) < len(fields):
        raise ValueError("a field is given twice")
    return unique
