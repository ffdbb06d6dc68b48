"""The main thread's timers, and the jobs that other threads hand to it."""

import contextlib
import math
from collections.abc import Callable
from queue import Empty, Queue
from time import perf_counter


class Alarm:
    def __init__(
        self, action: Callable[[], object], interval_s: float, repeats: bool = True
    ) -> None:
        self.action = action
        self.interval_s = interval_s
        self.repeats = repeats


class Loop:
    def __init__(self) -> None:
        # Not SimpleQueue: on Python 3.11, a get with a tiny timeout was seen to block for ever.
        self.jobs: Queue[Callable[[], None]] = Queue()
        self.due: dict[Alarm, float] = {}

    def start(self, alarm: Alarm) -> None:
        self.due[alarm] = perf_counter() + alarm.interval_s

    def stop(self, alarm: Alarm) -> None:
        self.due.pop(alarm, None)

    def later(self, delay_s: float, action: Callable[[], object]) -> None:
        self.start(Alarm(action, delay_s, repeats=False))

    def ring(self) -> None:
        """Fire each alarm that is due, once. Missed beats are dropped, as Qt drops them."""
        for alarm in list(self.due):
            now = perf_counter()
            if self.due.get(alarm, math.inf) > now:
                continue
            if alarm.repeats:
                beat = self.due[alarm] + alarm.interval_s
                self.due[alarm] = beat if beat > now else now + alarm.interval_s
            else:
                del self.due[alarm]
            alarm.action()

    def wait(self, for_alarms: bool) -> None:
        """Sleep until a job arrives, and run it, or until the next alarm is due."""
        timeout = None
        if for_alarms and self.due:
            timeout = max(0.0, min(self.due.values()) - perf_counter())
        job = None
        with contextlib.suppress(Empty):
            job = self.jobs.get(timeout=timeout)
        if job:
            job()
