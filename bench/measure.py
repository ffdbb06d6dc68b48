"""Timed calls."""

import math
import random
import statistics
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from bench.harness.client import Client, Pending, Result
from motion_broker.server.serving import TIMING_KEY


@dataclass
class Subject:
    """One call to one server, and the results that it has had."""

    label: str
    client: Client
    tool: str = "call"
    arguments: dict[str, Any] | Callable[[], dict[str, Any]] = field(default_factory=dict)
    every: int = 1
    """A slow baseline takes part only in every so many rounds."""
    period_s: float = 0
    """Its own cycle. Rounds take nearly equal times, so a further pause spreads calls over it."""
    results: list[Result] = field(default_factory=list)

    def start(self) -> Pending:
        arguments = self.arguments() if callable(self.arguments) else self.arguments
        params = {"name": self.tool, "arguments": arguments, "_meta": {TIMING_KEY: True}}
        return self.client.request("tools/call", params)

    def call(self) -> Result:
        return _succeeded(self.start())

    def sample(self) -> None:
        self.results.append(self.call())

    @property
    def times_ms(self) -> list[float]:
        return sorted(result.took_s * 1000 for result in self.results)

    @property
    def p50(self) -> float:
        return statistics.median(self.times_ms)

    @property
    def p99(self) -> float:
        return self.times_ms[math.ceil(len(self.results) * 0.99) - 1]

    def split_ms(self) -> dict[str, float]:
        """Medians. `broker` is what is left of a call: stdio, the SDK and the broker's own work."""
        timings = [
            timing | {"broker": result.took_s * 1000 - sum(timing.values())}
            for result in self.results
            if (timing := result.raw.get("_meta", {}).get(TIMING_KEY))
        ]
        parts = ("broker", "queue", "host", "delivery") if timings else ()
        return {part: statistics.median(timing[part] for timing in timings) for part in parts}

    def p50_without_host(self) -> float:
        return statistics.median(
            result.took_s * 1000 - float(result.raw["_meta"][TIMING_KEY]["host"])
            for result in self.results
        )


def _succeeded(pending: Pending) -> Result:
    result = pending.result()
    assert not result.is_error, result.text
    return result


def interleave(
    subjects: Sequence[Subject],
    rounds: Iterable[int],
    chance: random.Random,
    pause_s: tuple[float, float] = (0.010, 0.040),
) -> None:
    """Each round calls every subject once, in a new order, each after a random pause."""
    for number in rounds:
        for subject in chance.sample(subjects, len(subjects)):
            if number % subject.every == 0:
                time.sleep(chance.uniform(*pause_s) + chance.uniform(0, subject.period_s))
                subject.sample()


def warm_up(subjects: Iterable[Subject]) -> None:
    for subject in subjects:
        for _ in range(1 if subject.every > 1 else 20):
            subject.call()


def calls_per_second(subject: Subject, in_flight: int, seconds: float) -> float:
    began, done = time.perf_counter(), 0
    pending = deque(subject.start() for _ in range(in_flight))
    while pending:
        _succeeded(pending.popleft())
        done += 1
        if time.perf_counter() - began < seconds:
            pending.append(subject.start())
    return done / (time.perf_counter() - began)
