"""What a Cascadeur host is and can do."""

from typing import Any

from motion_broker import __version__
from motion_broker.tools.declaration import Read
from motion_broker.tools.replies import Receipt, Reply, json_reply
from motion_cascadeur.capabilities import declared_capabilities
from motion_cascadeur.link import build


class PingCascadeur(Read):
    """Check that Cascadeur answers."""

    title = "Ping Cascadeur"


class GetBridgeCapabilities(Read):
    """List Cascadeur's operations and limits."""

    title = "Get capabilities"

    async def present(self, result: dict[str, Any], receipt: Receipt) -> Reply:
        declared = declared_capabilities()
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
