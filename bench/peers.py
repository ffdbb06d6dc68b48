"""Models of other bridges, built from their published polling intervals. Not the bridges.

Each is a stock SDK server with one tool that does no work and only waits as long as its bridge
must, so it is that bridge's best case. Run one as `python -m bench.peers NAME`.
"""

import math
import sys
import time
from dataclasses import dataclass

import anyio
from mcp.server.mcpserver import MCPServer


@dataclass(frozen=True)
class Model:
    label: str
    ticks_s: tuple[float, ...]
    """The host's timers; whichever fires first takes the call."""
    per_tick: int | None = None
    poll_s: float = 0
    """How often the server looks for the result."""


MODELS = {
    "fastest-cavalry": Model("fastest Cavalry peer (model)", (1 / 60, 0.025)),
    "fastest-cascadeur": Model("fastest Cascadeur peer (model)", (0.010,)),
    "draining-cavalry": Model("a 50 ms timer that drains its queue (model)", (0.050,)),
    "cavalry-claude-bridge": Model("cavalry-claude-bridge (model)", (1.0,), 1, 0.050),
    "cascadeur-mcp": Model("cascadeur-mcp (model)", (0.100,), 4, 0.050),
    "empty": Model("empty SDK server", ()),
}


class ModelledHost:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._taken_at = 0.0
        self._taken = 0

    def answer_time(self, now: float) -> float:
        model = self._model
        tick = self._next_tick(now)
        if model.per_tick is not None:
            if tick > self._taken_at + 1e-6:
                self._taken_at, self._taken = tick, 0
            elif self._taken == model.per_tick:
                self._taken_at, self._taken = self._taken_at + model.ticks_s[0], 0
            self._taken += 1
            tick = self._taken_at
        if model.poll_s:
            return now + math.ceil((tick - now) / model.poll_s) * model.poll_s
        return tick

    def _next_tick(self, now: float) -> float:
        # Timers that were started at different moments are out of phase.
        return min(
            now + (index * 0.0071 - now) % period
            for index, period in enumerate(self._model.ticks_s)
        )


def main() -> None:
    model = MODELS[sys.argv[1]]
    host = ModelledHost(model)
    server = MCPServer("peer", log_level="WARNING")

    @server.tool()
    async def call() -> str:
        if model.ticks_s:
            now = time.monotonic()
            await anyio.sleep(max(0, host.answer_time(now) - now))
        return "ok"

    server.run()


if __name__ == "__main__":
    main()
