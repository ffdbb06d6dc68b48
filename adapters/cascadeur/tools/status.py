"""What a Cascadeur host is and can do."""

import hashlib
from functools import cache
from typing import Any

import msgspec

from adapters.cascadeur import tools
from adapters.cascadeur.arguments import TabRead, TabWrite
from adapters.cascadeur.link import build
from broker import __version__
from broker.arguments import SIZE_LIMIT
from broker.channel import QUEUE_LIMIT
from broker.messages import FORMAT
from broker.replies import TEXT_LIMIT, Receipt, Reply, json_reply
from broker.schema import schema_of
from broker.tools import Read, declared_in, name_of

_RUNTIME_CHECKS = (
    "scene",
    "rig_compatibility",
    "track_write_safety",
    "export_entitlement",
    "native_operation_success",
)


class PingCascadeur(Read):
    """Check that Cascadeur answers. Needs no scene."""

    title = "Ping Cascadeur"


class GetBridgeCapabilities(Read):
    """List Cascadeur's operations, limits and write contract. Needs no scene, and says nothing
    about whether a given edit will succeed."""

    title = "Get Cascadeur capabilities"

    async def present(self, result: dict[str, Any], receipt: Receipt) -> Reply:
        declared = _declared_capabilities()
        host = {**result["host"], "bridge_package_version": None}
        if result["build"] == build():
            host["bridge_package_version"] = __version__
        contract = {
            **declared["write_contract"],
            "host_code_sha256": result["build"],
            "writes_accepted": result["build"] == build(),
        }
        return json_reply({**receipt, **declared, "host": host, "write_contract": contract})


@cache
def _declared_capabilities() -> dict[str, Any]:
    declared = {name_of(tool): tool for tool in declared_in(tools)}
    writes = {name: schema_of(tool) for name, tool in declared.items() if tool.writes}
    schemas = msgspec.json.encode(writes, order="sorted")
    return {
        "schema_version": 1,
        "protocol_version": FORMAT,
        "write_contract": {
            "protocol_version": FORMAT,
            "revision": 4,
            "schema_sha256": hashlib.sha256(schemas).hexdigest(),
        },
        "scope": "What the tools accept. Nothing here was checked against a scene.",
        "version_provenance": "The host's code is compared with this package's by digest.",
        "operations": {
            name: {
                "classification": "write" if tool.writes else "read",
                "requires_scene": issubclass(tool, TabRead | TabWrite),
                "runtime_preconditions": "NOT_EVALUATED",
            }
            for name, tool in declared.items()
        },
        "runtime_checks": dict.fromkeys(_RUNTIME_CHECKS, "NOT_EVALUATED"),
        "read_features": {name: {} for name in declared if name not in writes},
        "write_features": {name: {} for name in writes},
        "limits": {
            "transport": {
                "request_bytes_max": SIZE_LIMIT,
                "reply_characters_max": TEXT_LIMIT,
                "queued_calls_per_agent_max": QUEUE_LIMIT,
            }
        },
        "restrictions": ["No tool runs arbitrary Python or menu actions."],
    }
