"""Cavalry, as the broker sees it."""

import re
from collections.abc import Mapping, Sequence
from typing import ClassVar

from motion_broker.apps import App
from motion_broker.base.errors import Refusal
from motion_broker.base.home import Home
from motion_broker.tools.declaration import Tool, declared_in, name_of
from motion_cavalry import guidance, wording
from motion_cavalry import tools as tool_package
from motion_cavalry.link import CavalryLink
from motion_cavalry.notes import RESOURCES

STALLION_PORT = 8080


def _ports(setting: str) -> list[int]:
    """A typing error is refused: the default in its place could be another Cavalry than meant."""
    # A desktop client can pass a setting that was left empty as its `${placeholder}`.
    given = [] if setting.startswith("${") else setting.replace(",", " ").split()
    if not all(re.fullmatch("[0-9]{1,5}", part) and 0 < int(part) < 65536 for part in given):
        raise Refusal(
            "INVALID_PORT",
            f"CAVALRY_PORT is {setting!r}. Use Stallion's port, such as {STALLION_PORT}, or "
            "several with commas.",
        )
    return list(dict.fromkeys(map(int, given))) or [STALLION_PORT]


class Cavalry(App):
    name = "cavalry"
    keeps_history = True
    tools: ClassVar[Sequence[type[Tool]]] = declared_in(tool_package)
    arguments = wording.ARGUMENTS
    core_tools = frozenset(map(name_of, tools)) - guidance.NOT_CORE
    jobs = guidance.JOBS
    scene_suffix = ".cv"
    guide = guidance.GUIDE
    prompts = guidance.PROMPTS
    resources = RESOURCES
    simulator_options = ("--port", "0")

    def __init__(self, home: Home, environ: Mapping[str, str]) -> None:
        super().__init__(home, environ)
        self._hosts = [f"cavalry:{port}" for port in _ports(environ.get("CAVALRY_PORT", ""))]

    def host_names(self) -> list[str]:
        return self._hosts

    def link(self, host: str) -> CavalryLink:
        address = self.environ.get("CAVALRY_HOST", "").strip() or "127.0.0.1"
        return CavalryLink(self.home, address, int(host.partition(":")[2]))

    @staticmethod
    def simulator_environment(ready_line: str) -> dict[str, str]:
        address, _, port = ready_line.split()[-1].partition(":")
        return {"CAVALRY_HOST": address, "CAVALRY_PORT": port}
