"""One simulator process, with its control line."""

import json
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from bench.harness.process import Process


@dataclass(frozen=True)
class Cost:
    """What scripts have asked of the app. Only Cavalry serialises."""

    native_calls: int
    serialised_bytes: int

    def __sub__(self, earlier: "Cost") -> "Cost":
        calls = self.native_calls - earlier.native_calls
        return Cost(calls, self.serialised_bytes - earlier.serialised_bytes)


class Simulator(Process):
    def __init__(self, command: Sequence[str], environ: Mapping[str, str]) -> None:
        self.process = subprocess.Popen(
            [*command, "--control"],
            env=environ,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        assert self.process.stdout is not None
        ready = next((line for line in self.process.stdout if line.startswith("ready")), "")
        assert ready, "the simulator stopped before it was ready"
        _, self.app, where = ready.split()
        self.host = f"{self.app}:{where.rpartition(':')[2]}"

    def control(self, op: str, /, **fields: Any) -> Any:
        assert self.process.stdin is not None and self.process.stdout is not None
        self.process.stdin.write(json.dumps({"op": op, **fields}) + "\n")
        self.process.stdin.flush()
        answer = json.loads(self.process.stdout.readline())
        assert answer["ok"], answer["error"]
        return answer.get("value")

    def artist(self, code: str) -> Any:
        """Run code as the person at the app would act, and give its last expression."""
        return self.control("eval", code=code)

    def cost(self) -> Cost:
        stats = self.control("stats")
        return Cost(stats["native_calls"], stats.get("serialised_bytes", 0))

    def native_calls(self) -> int:
        return self.cost().native_calls

    def kill(self) -> None:
        super().kill()
        assert self.process.stdout is not None
        self.process.stdout.close()
