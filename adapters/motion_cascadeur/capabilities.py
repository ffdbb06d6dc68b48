"""The list of Cascadeur's tools, and the one tool that describes them all."""

import hashlib
from collections.abc import Sequence
from functools import cache
from typing import Any

import msgspec

from motion_broker import __version__
from motion_broker.base.messages import FORMAT
from motion_broker.tools.declaration import SHARED_ARGUMENTS, Read, Tool, declared_in, name_of
from motion_broker.tools.replies import Receipt, Reply, json_reply
from motion_broker.tools.schema import Schema, schema_of
from motion_cascadeur import tools
from motion_cascadeur.arguments import TabRead, TabWrite
from motion_cascadeur.contract import NOT_EVALUATED, RESTRICTIONS, limits, special_features
from motion_cascadeur.link import build

_RUNTIME_CHECKS = (
    "scene",
    "rig_compatibility",
    "track_write_safety",
    "export_entitlement",
    "native_operation_success",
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
        stated = declared["limits"] | result["limits"]
        own = {"host": host, "write_contract": contract, "limits": stated}
        return json_reply({**receipt, **declared, **own})


TOOLS: Sequence[type[Tool]] = (*declared_in(tools), GetBridgeCapabilities)


@cache
def _declared_capabilities() -> dict[str, Any]:
    declared = {name_of(tool): tool for tool in TOOLS}
    schemas = {name: schema_of(tool) for name, tool in declared.items()}
    writes = {name: schemas[name] for name, tool in declared.items() if tool.writes}
    write_schemas = msgspec.json.encode(writes, order="sorted")
    special = special_features(schemas)
    features = {name: _features(own) | special.get(name, {}) for name, own in schemas.items()}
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
        "runtime_checks": dict.fromkeys(_RUNTIME_CHECKS, NOT_EVALUATED),
        "read_features": {name: own for name, own in features.items() if name not in writes},
        "write_features": {name: features[name] for name in writes},
        "limits": limits(schemas),
        "restrictions": RESTRICTIONS,
    }


def _operation(tool: type[Tool]) -> dict[str, Any]:
    required = schema_of(tool).get("required", ())
    needs = {_NEEDED_BY_ARGUMENT[name] for name in required if name in _NEEDED_BY_ARGUMENT}
    return {
        "classification": "write" if tool.writes else "read",
        "requires_scene": issubclass(tool, TabRead | TabWrite),
        "runtime_preconditions": NOT_EVALUATED,
        "needs": sorted(needs),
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
