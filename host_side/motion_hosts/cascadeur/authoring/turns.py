"""Long work that lets the app have its turns.

Such work is a generator. It yields how many frames it has just read, written or worked out, and
whoever runs it decides when that is enough for one turn.
"""

from collections.abc import Generator, Iterator
from typing import TypeVar

T = TypeVar("T")

Work = Generator[int, None, T]

OPEN_TRANSACTION = -1
"""Yielded before a write, or a read that could be stale. The work goes on inside a transaction."""

WINDOW = 100
"""The frames that are handled between two yields."""


def windows(count: int, size: int = WINDOW) -> Iterator[slice]:
    return (slice(start, min(start + size, count)) for start in range(0, count, size))
