"""The list of Cascadeur's tools, and the one tool that describes them all."""

import hashlib
from collections.abc import Sequence
from functools import cache
from typing import Any

import msgspec

from motion_broker import __version__
from motion_broker.base.messages import FORMAT, TEXT_LIMIT
from motion_broker.hosts.channel import QUEUE_LIMIT
from motion_broker.tools.arguments import SIZE_LIMIT
from motion_broker.tools.declaration import SHARED_ARGUMENTS, Read, Tool, declared_in, name_of
from motion_broker.tools.replies import Receipt, Reply, json_reply
from motion_broker.tools.schema import Schema, schema_of
from motion_cascadeur import tools
from motion_cascadeur.arguments import TabRead, TabWrite
from motion_cascadeur.character_arguments import POSES_LIMIT
from motion_cascadeur.link import build

_RUNTIME_CHECKS = (
    "scene",
    "rig_compatibility",
    "track_write_safety",
    "export_entitlement",
    "native_operation_success",
)
_UNLIMITED = (
    "character_stored_frames_max",
    "character_scene_objects_max",
    "character_outstanding_transactions_max",
    "character_snapshots_per_session_max",
)
_NEEDED_BY_ARGUMENT = {
    "character_id": "rigged_character",
    "root": "joint_tree",
    "object": "unique_object_name",
    "frame": "stored_frames",
    "frames": "stored_frames",
    "poses": "stored_frames",
    "end_frame": "stored_frames",
    "output_path": "export_licence",
}


class GetBridgeCapabilities(Read):
    """List Cascadeur's operations and limits."""

    title = "Get capabilities"

    async def present(self, result: dict[str, Any], receipt: Receipt) -> Reply:
        declared = _declared_capabilities()
        is_ours = result["build"] == build()
        host = {**result["host"], "bridge_package_version": __version__ if is_ours else None}
        contract = {
            **declared["write_contract"],
            "host_code_sha256": result["build"],
            "writes_accepted": is_ours,
        }
        limits = declared["limits"] | result["limits"]
        own = {"host": host, "write_contract": contract, "limits": limits}
        return json_reply({**receipt, **declared, **own})


TOOLS: Sequence[type[Tool]] = (*declared_in(tools), GetBridgeCapabilities)


@cache
def _declared_capabilities() -> dict[str, Any]:
    declared = {name_of(tool): tool for tool in TOOLS}
    schemas = {name: schema_of(tool) for name, tool in declared.items()}
    writes = {name: schemas[name] for name, tool in declared.items() if tool.writes}
    write_schemas = msgspec.json.encode(writes, order="sorted")
    return {
        "schema_version": 1,
        "protocol_version": FORMAT,
        "write_contract": {
            "protocol_version": FORMAT,
            "revision": 4,
            "schema_sha256": hashlib.sha256(write_schemas).hexdigest(),
        },
        "scope": "What the tools accept. Nothing here was checked against a scene.",
        "version_provenance": "The host's code is compared with this package's by digest.",
        "operations": {name: _operation(tool) for name, tool in declared.items()},
        "runtime_checks": dict.fromkeys(_RUNTIME_CHECKS, "NOT_EVALUATED"),
        "read_features": {n: _features(s) for n, s in schemas.items() if n not in writes},
        "write_features": {name: _features(schema) for name, schema in writes.items()},
        "limits": {
            **dict.fromkeys(_UNLIMITED),
            "pose_sequence_ordinary_frames_max": POSES_LIMIT,
            "pose_sequence_sampled_frames_max": POSES_LIMIT,
            "character_restore_native_actions_max": 0,
            "transport": {
                "request_bytes_max": SIZE_LIMIT,
                "reply_characters_max": TEXT_LIMIT,
                "queued_calls_per_agent_max": QUEUE_LIMIT,
            },
            "note": "null means no limit. Each tool's own maxima are among its features.",
        },
        "restrictions": [
            "No tool runs arbitrary Python or menu actions.",
            "A character's body joints are read-only, because its rig overwrites them.",
            "A character with CLAMPED_BEZIER intervals is not edited: Undo fails on them.",
            "Exports cover the whole scene and clip, and need an Indie or Pro licence.",
            "Writes wait for play_animation to end, and for a scene's recovery gate to lift.",
        ],
    }


def _operation(tool: type[Tool]) -> dict[str, Any]:
    required = schema_of(tool).get("required", ())
    needs = {_NEEDED_BY_ARGUMENT[name] for name in required if name in _NEEDED_BY_ARGUMENT}
    return {
        "classification": "write" if tool.writes else "read",
        "requires_scene": issubclass(tool, TabRead | TabWrite),
        "runtime_preconditions": sorted(needs),
    }


def _features(schema: Schema) -> dict[str, Any]:
    """A tool's optional arguments, and the most that its numbers and lists may be."""
    own = {n: f for n, f in schema["properties"].items() if n not in {*SHARED_ARGUMENTS, "scene"}}
    features = {
        "options": [name for name in own if name not in schema.get("required", ())],
        "maxima": {
            name: most
            for name, field in own.items()
            if (most := field.get("maximum", field.get("maxItems")))
            not in (None, field.get("minItems"))
        },
    }
    return {name: listed for name, listed in features.items() if listed}
