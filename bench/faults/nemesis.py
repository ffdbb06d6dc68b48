"""Injects faults, several at a time, from a seeded schedule."""

import random
import resource
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from bench.faults.hosts import Host
from bench.faults.weather import Weather
from bench.harness.client import ServerProcess
from bench.harness.studio import Studio

Fault = Callable[[random.Random], bool]
"""Injects one fault and ends it. False if it found nothing to hit."""


class Nemesis:
    def __init__(
        self,
        studio: Studio,
        weather: Weather,
        hosts: Sequence[Host],
        brokers: list[ServerProcess],
        start_broker: Callable[[int], ServerProcess],
    ) -> None:
        self.injected: Counter[str] = Counter()
        self._studio = studio
        self._weather = weather
        self._hosts = hosts
        self._brokers = brokers
        self._start_broker = start_broker
        self.disk = threading.Lock()
        self._in_use: dict[object, threading.Lock] = {"disk": self.disk}
        self._in_use |= {host: host.in_use for host in hosts}

    def run(
        self, seed: str, spacing: int, operations: Callable[[], int], stop: threading.Event
    ) -> None:
        """Paced by the count of operations, so that a slow machine is not buried in restarts."""
        # A kill costs a start of a second or so, hence the small weights.
        weights: dict[Fault, int] = {
            self.kill_broker: 2,
            self.kill_app: 2,
            self.freeze_broker: 6,
            self.freeze_app: 6,
            self.switch_scene: 8,
            self.truncate_results: 6,
            self.delay_results: 6,
            self.fail_file_operations: 6,
            self.fill_disk: 3,
            self.fill_output_disk: 4,
            self.step_clock: 4,
        }
        chance = random.Random(seed)
        with ThreadPoolExecutor(16) as pool:
            faults, due = [], 0.0
            while not stop.wait(0.01):
                if operations() < due:
                    continue
                due += chance.uniform(0, 2 * spacing)
                [fault] = chance.choices(list(weights), list(weights.values()))
                faults.append(pool.submit(self._inject, fault, random.Random(chance.random())))
        for done in faults:
            done.result()

    def _inject(self, fault: Fault, chance: random.Random) -> None:
        with suppress(_InUse):
            self.injected[fault.__name__] += fault(chance)

    @contextmanager
    def _claim(self, thing: object) -> Iterator[None]:
        lock = self._in_use.setdefault(thing, threading.Lock())
        if not lock.acquire(timeout=0.05):
            raise _InUse
        try:
            yield
        finally:
            lock.release()

    @contextmanager
    def _frozen_broker(self, chance: random.Random) -> Iterator[None]:
        with self._claim(slot := chance.randrange(len(self._brokers))):
            self._brokers[slot].freeze()
            try:
                yield
            finally:
                self._brokers[slot].thaw()

    def kill_broker(self, chance: random.Random) -> bool:
        with self._claim(slot := chance.randrange(len(self._brokers))):
            self._brokers[slot].kill()
            self._brokers[slot] = self._start_broker(slot)
        return True

    def kill_app(self, chance: random.Random) -> bool:
        with self._claim(host := chance.choice(self._hosts)):
            host.restart()
        return True

    def freeze_broker(self, chance: random.Random) -> bool:
        with self._frozen_broker(chance):
            time.sleep(_duration_s(chance))
        return True

    def freeze_app(self, chance: random.Random) -> bool:
        with self._claim(host := chance.choice(self._hosts)):
            host.simulator.freeze()
            time.sleep(_duration_s(chance))
            host.simulator.thaw()
        return True

    def switch_scene(self, chance: random.Random) -> bool:
        with self._claim(host := chance.choice(self._hosts)):
            host.switch_scene(chance)
        return True

    def truncate_results(self, chance: random.Random) -> bool:
        return self._spoil_results(chance, put_back=False)

    def delay_results(self, chance: random.Random) -> bool:
        return self._spoil_results(chance, put_back=True)

    def _spoil_results(self, chance: random.Random, *, put_back: bool) -> bool:
        """A result lies there for microseconds, unless its broker is held still."""
        taken = {}
        with self._frozen_broker(chance):
            time.sleep(0.03)
            for path in self._studio.home.glob("mailbox/results/*.json"):
                with suppress(FileNotFoundError), path.open("r+b") as file:
                    if (whole := file.read()).endswith(b"}"):
                        taken[path] = whole
                        file.truncate(0 if put_back else chance.randrange(len(whole)))
        if put_back:
            time.sleep(_duration_s(chance))
            for path, whole in taken.items():
                with suppress(FileNotFoundError), path.open("r+b") as file:
                    file.write(whole)
        return bool(taken)

    def fail_file_operations(self, chance: random.Random) -> bool:
        with self._claim("files"):
            self._weather.file_failure_rate = chance.uniform(0.05, 0.5)
            time.sleep(chance.uniform(0.02, 0.3))
            self._weather.file_failure_rate = 0
        return True

    def fill_disk(self, chance: random.Random) -> bool:
        """With no room for a byte, a file can be made but not written, as on a full disk."""
        with self._claim("disk"):
            owners = [*self._brokers, *(host.simulator for host in self._hosts)]
            for room in (0, resource.RLIM_INFINITY):
                for owner in owners:
                    with suppress(ProcessLookupError):
                        if owner.process.returncode is None:
                            limits = (room, resource.RLIM_INFINITY)
                            resource.prlimit(owner.process.pid, resource.RLIMIT_FSIZE, limits)
                time.sleep(0 if room else chance.uniform(0.02, 0.3))
        return True

    def fill_output_disk(self, chance: random.Random) -> bool:
        """The app then writes only the start of a scene, render or export."""
        host = chance.choice(self._hosts)
        with self._claim(host.outputs):
            with host.in_use:
                host.limit_disk(chance.randrange(600))
            time.sleep(chance.uniform(0.5, 3))
            with host.in_use:
                host.limit_disk(None)
        return True

    def step_clock(self, chance: random.Random) -> bool:
        self._weather.clock_step_s = chance.choice([-1, 1]) * chance.choice([0.2, 5, 60, 3600])
        return True


class _InUse(Exception):
    """Another fault has hold of that process."""


def _duration_s(chance: random.Random) -> float:
    """Mostly short, but now and then past every timeout and heartbeat."""
    return chance.uniform(0.6, 2) if chance.random() < 0.15 else chance.uniform(0.02, 0.3)
