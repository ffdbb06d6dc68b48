"""The person at an app, who edits, undoes, deletes, locks and saves while the agents work."""

import itertools
import random
import threading
import time
from collections import Counter
from collections.abc import Callable

from bench.faults.hosts import Host
from bench.faults.record import Lock

_SPACING = 40
"""Mean operations, over all apps, between two of one artist's steps."""
_numbers = itertools.count(1)


class Artist:
    def __init__(self, host: Host, disk: threading.Lock, seed: str) -> None:
        self.acts: Counter[str] = Counter()
        self.locks: list[Lock] = []
        self._host = host
        self._disk = disk
        self._chance = random.Random(seed)
        self._next_step: Callable[[], object] | None = None
        self._launch = 0

    def work(self, operations: Callable[[], int], stop: threading.Event) -> None:
        weights = {self.edit: 10, self.undo: 4, self.delete: 1, self.lock: 2, self.save: 1}
        due = 0.0
        while not stop.wait(0.01):
            if operations() < due:
                continue
            with self._host.in_use:
                step, self._next_step = self._next_step, None
                if step is None or self._launch != self._host.launches:
                    [step] = self._chance.choices([*weights], [*weights.values()])
                    self.acts[step.__name__] += 1
                self._launch = self._host.launches
                step()
            due = operations() + self._chance.uniform(0, 2 * _SPACING)

    def edit(self) -> None:
        self._host.change(next(_numbers), self._chance)

    def undo(self) -> None:
        """By the time of the Undo, the last step may be an agent's."""
        self._next_step = self._host.change(next(_numbers), self._chance)

    def delete(self) -> None:
        self._host.delete(self._chance)

    def lock(self) -> None:
        place, layer, unlock = self._host.lock(self._chance)
        since = time.monotonic()

        def release() -> None:
            self.locks.append(Lock(place, layer, since, time.monotonic()))
            unlock()

        self._next_step = release

    def save(self) -> None:
        with self._disk:  # What the app itself does on a full disk is not ours to answer for.
            self._host.save()
