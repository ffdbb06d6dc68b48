"""What differs between a person's terminal and a pipe."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager


def wants_json(options: Namespace) -> bool:
    return options.format == "json" if options.format else not sys.stdout.isatty()


@contextmanager
def status_line() -> Iterator[Callable[[str], None]]:
    """A line of progress that each call rewrites, and that leaves no trace. Pipes get none."""
    width = 0

    def say(text: str) -> None:
        nonlocal width
        if sys.stderr.isatty():
            width = max(width, len(text))
            print(f"\r{text:{width}}\r", end="", file=sys.stderr, flush=True)

    try:
        yield say
    finally:
        if width:
            say("")
