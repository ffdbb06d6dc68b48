"""Conditions that every process of a run shares, through one mapped file."""

import mmap
from pathlib import Path

VARIABLE = "FAULT_WEATHER"
_CLOCK_STEP, _FILE_FAILURES = range(2)


class Weather:
    def __init__(self, path: Path) -> None:
        if not path.exists():
            path.write_bytes(bytes(16))
        with path.open("r+b") as file:
            self._values = memoryview(mmap.mmap(file.fileno(), 0)).cast("d")

    @property
    def clock_step_s(self) -> float:
        return self._values[_CLOCK_STEP]

    @clock_step_s.setter
    def clock_step_s(self, seconds: float) -> None:
        self._values[_CLOCK_STEP] = seconds

    @property
    def file_failure_rate(self) -> float:
        return self._values[_FILE_FAILURES]

    @file_failure_rate.setter
    def file_failure_rate(self, rate: float) -> None:
        self._values[_FILE_FAILURES] = rate
