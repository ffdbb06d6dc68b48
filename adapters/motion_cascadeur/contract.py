"""The limits and rules that get_bridge_capabilities reports, under cascadeur-mcp's field names."""

from collections.abc import Mapping
from typing import Any

from motion_broker.base.messages import TEXT_LIMIT
from motion_broker.hosts.channel import QUEUE_LIMIT
from motion_broker.tools import arguments
from motion_broker.tools.declaration import LONGEST_TIMEOUT_S
from motion_broker.tools.schema import Schema
from motion_cascadeur import pose_file
from motion_cascadeur.character_arguments import SLOTS

NOT_EVALUATED = "NOT_EVALUATED"

_UNCAPPED = 2**31 - 1
"""Callers compare limits as numbers, so one that we do not have is not null."""
_UNCAPPED_LIMITS = (
    "legacy_object_frame_index_max",
    "character_frame_index_max",
    "character_stored_frames_max",
    "character_scene_objects_max",
    "character_joints_max",
    "character_point_controls_max",
    "character_snapshots_per_session_max",
    "character_outstanding_transactions_max",
    "joint_hierarchy_scene_scan_objects_max",
    "joint_stored_frames_max",
)
_PRESERVING = "offset_semantic_pose_sequence_preserving_curves"
_LONGEST_LISTS = {
    "pose_sequence_ordinary_frames_max": ("set_pose_sequence", "poses"),
    "pose_sequence_sampled_frames_max": ("set_pose_sequence", "poses"),
    "pose_sequence_frames_max": ("set_pose_sequence", "poses"),
    "semantic_read_sequence_frames_max": ("get_semantic_pose_sequence", "frames"),
    "semantic_offset_sequence_frames_max": ("offset_semantic_pose_sequence", "frames"),
    "curve_preserving_sequence_frames_max": (_PRESERVING, "frames"),
    "hand_sequence_frames_max": ("set_hand_pose_sequence", "poses"),
    "retime_keys_max": ("retime_character_motion", "keys"),
}

RESTRICTIONS = {
    "clamped_recovery": "CLAMPED_BEZIER is allowed. A failed edit of it is rewritten, not undone.",
    "runtime": "A listed tool can still be refused for the scene, the rig or the licence.",
    "scene_and_identity": "Any open tab will do, saved or not. Its scene_id ends when it closes.",
    "frames": "Only stored frames are read or keyed; extend_timeline adds more. An in-between "
    "past the playhead that may be out of date is marked may_be_stale.",
    "joint_writes": "Names must be unique, and written tracks unlocked. set_transform needs a key "
    "and a track of its own. set_pose takes a whole tree of unscaled joints with no rig.",
    "character_writes": "A body is posed by its Points, as the rig overwrites its joints. The "
    "tracks that are written or moved must be unlocked.",
    "sampled_motion": "Poses must be complete and in frame order, and limbs must not stretch.",
    "relative_edits": "An offset moves all slots of a role, and adds up when it is repeated.",
    "hand_writes": "Fingers take local unit quaternions. A track to be keyed may hold no Point.",
    "retiming": "List every keyed frame in order. The first and the last stay put.",
    "snapshots": "They last until the tab closes. A pose file holds one frame, and lasts.",
    "playback": "Writes are refused until play_animation ends. The artist's own is never stopped.",
    "file_output": "Paths are absolute and local. Scene copies and pose files need a new name.",
    "export": "It needs an Indie or Pro licence. Only FBX can cover a range or one character.",
    "timeouts": "A write that timed out either never runs, or is settled later: see get_outcome.",
    "not_provided": ["Python scripts", "menu actions", "AutoPosing", "AutoPhysics", "headless use"],
}


def limits(schemas: Mapping[str, Schema]) -> dict[str, Any]:
    """All but the size of a joint tree, which the host knows."""

    def field(tool: str, name: str) -> Schema:
        found: Schema = schemas[tool]["properties"][name]
        return found

    return {
        "transport": {
            "message_bytes_max": arguments.SIZE_LIMIT,
            "request_deadline_seconds_max": LONGEST_TIMEOUT_S,
            "client_timeout_seconds_max": LONGEST_TIMEOUT_S,
            "requests_per_tick_max": _UNCAPPED,
            "requests_per_session_max": _UNCAPPED,
            "request_bytes_max": arguments.SIZE_LIMIT,
            "reply_characters_max": TEXT_LIMIT,
            "queued_calls_per_agent_max": QUEUE_LIMIT,
        },
        "object_page_size_max": field("get_objects", "limit")["maximum"],
        **{name: field(*place)["maxItems"] for name, place in _LONGEST_LISTS.items()},
        "retime_keys_min": field("retime_character_motion", "keys")["minItems"],
        **dict.fromkeys(_UNCAPPED_LIMITS, _UNCAPPED),
        "character_restore_native_actions_max": 0,
        "joint_snapshots": {"normal_slots": _UNCAPPED, "restore_reserved_slots": 0},
        "durable_snapshot_bytes_max": pose_file.SIZE_LIMIT,
        "note": f"{_UNCAPPED} means no limit. Each tool's own maxima are among its features.",
    }


def special_features(schemas: Mapping[str, Schema]) -> dict[str, dict[str, Any]]:
    """By tool, what its schema does not tell."""
    stated, readiness = limits(schemas), schemas["get_character_edit_readiness"]["properties"]
    return {
        "get_recovery_status": {
            "read_only": True,
            "persistent_fence": "A rollback that was not verified; kept across restarts by path.",
            "checkpoint_verification": "The keys and values that the failed edit could reach.",
            "not_covered": ["a crash during a write", "the artist's own edits"],
        },
        "get_character_edit_readiness": {
            "advisory_only": True,
            "operations": readiness["operation"]["enum"],
            "checks": "Those that the edit itself makes before it writes.",
            "does_not_evaluate": ["a target's reach", "the artist's playback", "the write itself"],
            "capacity_scope": "Edits and snapshots have no cap.",
            "recheck": "The edit checks again.",
        },
        "get_semantic_pose": {
            "roles": list(SLOTS),
            "roles_max": len(SLOTS),
            "include_joint_state": True,
            "default": "Every role, with its joint's state.",
            "rig_validation": "The roles that are asked for must be mapped.",
        },
        "get_semantic_pose_sequence": {
            "frames_max": stated["semantic_read_sequence_frames_max"],
            "frame_order": "As given; each frame once.",
            "selection": "As for get_semantic_pose.",
            "rig_validation": "As for get_semantic_pose.",
        },
        _PRESERVING: {
            "frames_max": stated["curve_preserving_sequence_frames_max"],
            "keys": "Existing keys, and frames that you have posed.",
            "channels": "World positions of Points.",
            "preserves": "Keys, modes, easing weights and tangents.",
            "protects": "Baked tracks, and keys on other frames.",
            "solver_coupling": "Other Points can follow; edit_impact lists them.",
            "edit_impact": {
                "schema_version": 1,
                "grouping": "By frame, role and slot.",
                "evidence": "Points as read before and after the edit.",
                "reporting_threshold": 0.001,
                "scope": "Points on the edited frames.",
            },
            "rejects": "Additive layers; moving a track that is baked, cyclic or has set tangents.",
            "trajectory_shape": "In-betweens follow the moved keys.",
            "runtime_preconditions": NOT_EVALUATED,
        },
    }
