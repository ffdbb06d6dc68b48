"""The apps' prompts, as MCP offers them."""

from collections.abc import Sequence

import mcp_types as types
from mcp.shared.exceptions import MCPError

from motion_broker.apps import App


class Prompts:
    def __init__(self, apps: Sequence[App]) -> None:
        served = {None, *(app.name for app in apps)}
        offered = (each for app in apps for each in app.prompts if each.also_needs in served)
        self._prompts = {prompt.name: prompt for prompt in offered}

    async def list(self, context: object, params: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(
            prompts=[
                types.Prompt(
                    name=prompt.name,
                    title=prompt.title,
                    description=prompt.title,
                    arguments=[
                        types.PromptArgument(name=name, description=about, required=True)
                        for name, about in prompt.arguments.items()
                    ],
                )
                for prompt in self._prompts.values()
            ]
        )

    async def get(
        self, context: object, params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        prompt, given = self._prompts.get(params.name), params.arguments or {}
        if prompt is None:
            raise MCPError(types.INVALID_PARAMS, f"Use one of: {', '.join(self._prompts)}.")
        if missing := [name for name in prompt.arguments if not given.get(name)]:
            raise MCPError(types.INVALID_PARAMS, f"{prompt.name} needs: {', '.join(missing)}.")
        text = types.TextContent(type="text", text=prompt.text.format_map(given))
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=text)])
