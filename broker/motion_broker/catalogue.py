"""The tools that a server offers: always the same, whichever apps are running."""

from collections.abc import Sequence
from typing import Any

from motion_broker.apps import App
from motion_broker.base.errors import Refusal, did_you_mean
from motion_broker.builtin.history import GetChanges, UndoEdit
from motion_broker.builtin.hosts import ListHosts
from motion_broker.builtin.leases import LeaseScene, ReleaseScene
from motion_broker.builtin.outcomes import GetOutcome
from motion_broker.tools.declaration import Tool, description_of, name_of
from motion_broker.tools.wording import described_schema

BROKER_TOOLS: tuple[type[Tool], ...] = (
    ListHosts,
    GetOutcome,
    LeaseScene,
    ReleaseScene,
    GetChanges,
    UndoEdit,
)


class Catalogue:
    def __init__(self, apps: Sequence[App], *, read_only: bool) -> None:
        self._read_only = read_only
        self._tools: dict[str, tuple[App | None, type[Tool]]] = {
            name_of(tool): (None, tool) for tool in BROKER_TOOLS
        }
        for app in apps:
            for tool in app.tools:
                self._add(app, tool)

    def _add(self, app: App, tool: type[Tool]) -> None:
        name = name_of(tool)
        if name in self._tools:
            first, _ = self._tools[name]
            raise Refusal(
                "NAME_CONFLICT",
                f"Both {first.name if first else 'motion-broker'} and {app.name} declare the tool "
                f"`{name}`. Its author must rename one, beginning with the app's name. Until then, "
                "uninstall that app, or serve one app alone with --app.",
            )
        self._tools[name] = (app, tool)

    def find(self, name: str) -> tuple[App | None, type[Tool]]:
        if name not in self._tools:
            hint = did_you_mean(name, self._tools) or " List the tools to see their names."
            raise Refusal("UNKNOWN_METHOD", f"There is no tool `{name[:100]}`.{hint}")
        if self._read_only and self._tools[name][1].writes:
            raise Refusal(
                "READ_ONLY",
                f"`{name}` makes changes, and this server was started with --read-only. "
                "Ask the user to start it without that option.",
            )
        return self._tools[name]

    def app_of(self, name: str) -> App | None:
        return self._tools[name][0] if name in self._tools else None

    def listing(self, *, core: bool = False) -> list[dict[str, Any]]:
        """The entries of `tools/list`. A tool that `core` leaves out can still be called."""
        return [
            self.describe(name)
            for name, (app, tool) in self._tools.items()
            if not core or app is None or app.core_tools is None or name in app.core_tools
            if not (self._read_only and tool.writes)
        ]

    def describe(self, name: str) -> dict[str, Any]:
        app, tool = self.find(name)
        return {
            "name": name,
            "title": tool.title,
            "description": description_of(tool),
            "inputSchema": described_schema(tool, app.arguments if app else {}),
            "annotations": {
                "readOnlyHint": not tool.writes and (self._read_only or not tool.intrusive),
                "destructiveHint": tool.destructive,
                "idempotentHint": tool.idempotent,
                "openWorldHint": tool.open_world,
            },
        }
