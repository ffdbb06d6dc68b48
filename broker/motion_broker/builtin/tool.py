"""The kinds of tool that belong to no app."""

from typing import Any

from motion_broker.calls.context import Call, Context
from motion_broker.calls.read import Dispatch
from motion_broker.tools.arguments import Checked
from motion_broker.tools.declaration import Tool


class SharedTool:
    """Beside `Read` or `Write`, for a tool that every app's hosts answer."""

    __slots__ = ()

    async def dispatch(self, context: Context, checked: Checked, call: Call) -> Dispatch:
        """Finds the app that is meant."""
        raise NotImplementedError


class BuiltinTool(Tool):
    """It works on the broker's own state."""

    async def run(self, context: Context, call: Call) -> dict[str, Any]:
        raise NotImplementedError
