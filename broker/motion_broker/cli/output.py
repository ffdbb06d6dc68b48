"""JSON for a pipe; tables and progress for a terminal. rich is slow to load, so it loads late."""

import errno
import json
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table

Report = dict[str, Any]

_CELL_STYLES = {
    **dict.fromkeys(("ready", "connected", "completed", "passed"), "green"),
    **dict.fromkeys(("busy", "outcome_unknown", "skipped"), "yellow"),
    **dict.fromkeys(("down", "silent", "failed"), "red"),
    "recovery_required": "bold red",
}


def wants_json(options: Namespace) -> bool:
    return options.format == "json" if options.format else not sys.stdout.isatty()


def print_json(report: Report) -> None:
    print(json.dumps(report, indent=2))


def plain_console() -> "Console":
    """Prints text as it is, so that brackets and colons in a name are not read as markup."""
    from rich.console import Console

    class PlainConsole(Console):
        def on_broken_pipe(self) -> None:
            """rich would exit by itself, with the code of a failure."""
            raise BrokenPipeError(errno.EPIPE, "The output was closed")

    return PlainConsole(markup=False, highlight=False, emoji=False)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> "Table":
    from rich.box import SIMPLE_HEAD
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for heading in headings:
        grid.add_column(heading, overflow="fold")
    for row in rows:
        grid.add_row(*(Text(cell, _CELL_STYLES.get(cell, "")) for cell in row))
    return grid


def host_label(host: Report, separator: str = " ") -> str:
    return f"{host['name']}{separator}(simulated)" if host.get("simulated") else str(host["name"])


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
