"""What a run found: tables and targets, for the terminal, as JSON and as Markdown."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, TypeVar

from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.progress import track
from rich.table import Table

T = TypeVar("T")
Row = dict[str, Any]


@dataclass
class Target:
    measure: str
    value: float
    at_least: float | None = None
    at_most: float | None = None
    unit: str = "x"

    def row(self) -> Row:
        if self.at_least is not None:
            goal, met = f"at least {self.at_least:g}{self.unit}", self.value >= self.at_least
        else:
            assert self.at_most is not None
            goal, met = f"at most {self.at_most:g}{self.unit}", self.value <= self.at_most
        measured = f"{_cell(float(self.value))}{self.unit}"
        return {"Measure": self.measure, "Measured": measured, "Target": goal, "Met": met}


@dataclass
class Bench:
    """One run: its settings, and what its parts have found so far."""

    seed: int
    effort: float
    tables: dict[str, list[Row]] = field(default_factory=dict)
    targets: list[Target] = field(default_factory=list)
    curves: dict[str, list[float]] = field(default_factory=dict)
    """Sorted latencies in milliseconds, for the plot."""
    details: dict[str, Any] = field(default_factory=dict)
    """Figures that go only into the JSON."""

    def __post_init__(self) -> None:
        self.chance = random.Random(self.seed)

    def rounds(self, usual: int, what: str) -> Iterable[int]:
        return self.progress(range(max(2, round(usual * self.effort))), what)

    def progress(self, steps: Sequence[T], what: str) -> Iterable[T]:
        console = Console(stderr=True)
        if not console.is_terminal:
            console.print(f"{what}...")
        # Redrawn between calls only, never by a thread in the middle of one.
        return track(
            steps,
            what,
            console=console,
            auto_refresh=False,
            transient=True,
            disable=not console.is_terminal,
        )

    def all_tables(self) -> dict[str, list[Row]]:
        targets = [target.row() for target in self.targets]
        return ({"Targets": targets} if targets else {}) | self.tables

    def as_json(self) -> dict[str, Any]:
        targets = [asdict(target) | {"met": target.row()["Met"]} for target in self.targets]
        return {
            "seed": self.seed,
            "targets": targets,
            "tables": self.tables,
            "latencies_ms": self.curves,
            **self.details,
        }

    def as_markdown(self) -> str:
        lines = []
        for title, rows in self.all_tables().items():
            headings, cells = _grid(rows)
            lines += [f"### {title}", ""]
            lines += [
                f"| {' | '.join(row)} |" for row in (headings, ["---"] * len(headings), *cells)
            ]
            lines.append("")
        return "\n".join(lines)

    def show(self) -> None:
        console = Console(markup=False, width=None if Console().is_terminal else 200)
        for title, rows in reversed(self.all_tables().items()):
            headings, cells = _grid(rows)
            table = Table(*headings, title=title, title_justify="left", box=SIMPLE_HEAD)
            for row in cells:
                table.add_row(*row)
            console.print(table)


def _grid(rows: list[Row]) -> tuple[list[str], list[list[str]]]:
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    return headings, [[_cell(row.get(heading, "")) for heading in headings] for row in rows]


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "NO"
    if isinstance(value, tuple):
        return " / ".join(map(_cell, value))
    if isinstance(value, float):
        return f"{value:,.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2}f}"
    return f"{value:,}" if isinstance(value, int) else str(value)
