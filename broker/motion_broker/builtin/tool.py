"""The kind of tool that works on the broker's own state."""

from typing import Any

from motion_broker.calls.context import Call, Context
from motion_broker.tools.declaration import Tool


class BuiltinTool(Tool):
    async def run(self, context: Context, call: Call) -> dict[str, Any]:
        raise NotImplementedError
