"""Cavalry, as the broker sees it."""

from typing import TYPE_CHECKING

from adapters.cavalry import tools as tool_package
from adapters.cavalry.link import CavalryLink
from adapters.cavalry.notes import RESOURCES
from broker.apps import App
from broker.tools import declared_in

if TYPE_CHECKING:
    from broker.cli.demo import Demo
    from broker.install.maintenance import Maintenance
    from broker.selfcheck.trial import Selfcheck

STALLION_PORT = 8080


class Cavalry(App):
    name = "cavalry"
    tools = declared_in(tool_package)
    resources = RESOURCES
    simulator_options = ("--port", "0")

    def host_names(self) -> list[str]:
        given = (part.strip() for part in self.environ.get("CAVALRY_PORT", "").split(","))
        ports = [int(part) for part in given if part.isdecimal() and 0 < int(part) < 65536]
        return [f"cavalry:{port}" for port in dict.fromkeys(ports or [STALLION_PORT])]

    def link(self, host: str) -> CavalryLink:
        address = self.environ.get("CAVALRY_HOST", "").strip() or "127.0.0.1"
        return CavalryLink(self.home, address, int(host.partition(":")[2]))

    @staticmethod
    def simulator_environment(ready_line: str) -> dict[str, str]:
        address, _, port = ready_line.split()[-1].partition(":")
        return {"CAVALRY_HOST": address, "CAVALRY_PORT": port}

    @staticmethod
    async def demonstrate(demo: "Demo") -> None:
        from adapters.cavalry.demo import demonstrate

        await demonstrate(demo)

    @staticmethod
    def maintenance() -> "type[Maintenance]":
        from adapters.cavalry.maintenance import CavalryMaintenance

        return CavalryMaintenance

    @staticmethod
    def selfcheck() -> "type[Selfcheck]":
        from adapters.cavalry.selfcheck.scratch import CavalrySelfcheck

        return CavalrySelfcheck
