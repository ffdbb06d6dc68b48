"""Cascadeur, as the broker sees it."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import ClassVar

from motion_broker.apps import App
from motion_broker.base import files
from motion_broker.base.errors import Refusal
from motion_broker.base.home import Home
from motion_broker.tools.declaration import Tool
from motion_cascadeur import guidance, wording
from motion_cascadeur.capabilities import TOOLS
from motion_cascadeur.link import CascadeurLink
from motion_cascadeur.variables import INSTANCE_VARIABLE, SIMULATED_VARIABLE


class Cascadeur(App):
    name = "cascadeur"
    keeps_history = True
    tools: ClassVar[Sequence[type[Tool]]] = TOOLS
    arguments = wording.ARGUMENTS
    core_tools = guidance.CORE
    jobs = guidance.JOBS
    scene_suffix = ".casc"
    guide = guidance.GUIDE
    prompts = guidance.PROMPTS
    resources = guidance.RESOURCES
    simulator_options = ("--instance", "c01")

    def __init__(self, home: Home, environ: Mapping[str, str]) -> None:
        super().__init__(home, environ)
        instance = environ.get(INSTANCE_VARIABLE, "").strip()
        if instance and not re.fullmatch(r"[a-z][a-z0-9_-]{0,35}", instance):
            raise Refusal(
                "INVALID_INSTANCE",
                f"{INSTANCE_VARIABLE} is {instance!r}. Use a short lower-case name such as c01.",
            )
        self._default = f"cascadeur:{instance}" if instance else None
        self._seen = {self._default} if self._default else set()

    def host_names(self) -> list[str]:
        """Every instance that has ever run left a lock file."""
        with suppress(OSError):
            for name in files.names_in(str(self.home.locks)):
                if name.startswith("cascadeur-"):
                    self._seen.add(name.removesuffix(".lock").replace("-", ":", 1))
        return sorted(self._seen) or ["cascadeur:c01"]

    def link(self, host: str) -> CascadeurLink:
        return CascadeurLink(self.home, host)

    def default_host(self) -> str | None:
        return self._default

    @staticmethod
    def simulator_environment(ready_line: str) -> dict[str, str]:
        return {INSTANCE_VARIABLE: ready_line.split()[-1], SIMULATED_VARIABLE: "1"}
