"""Every edit's time, against that of an earlier version. Both run on today's simulators."""

import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from bench.cases.stage import S, Stage, tool_of
from bench.harness.studio import Studio
from bench.report import Bench, Row, Target
from bench.trials import GROUPS, SIZES, SIZES_HEADING, measure_in_turns, scales

_FIND_HOSTS = "import motion_hosts; print(*motion_hosts.__path__)"
_WITH_HOSTS_FROM = """
import pathlib, sys
from motion_broker.cli.main import main
hosts = pathlib.Path(sys.argv.pop(1))
if "cascadeur" in sys.argv:
    from motion_simulators.cascadeur import boot
    boot.DEFAULT_HOOK = hosts / "cascadeur" / "hook.py"
sys.exit(main())
"""
"""Cavalry needs no such help: it gets its tools from the broker."""


def run(studio: Studio, bench: Bench, earlier_python: Path, only: str, at_most: float) -> None:
    """`only` is a pattern for the labels of the cases."""
    for title, (make, cases) in GROUPS.items():
        chosen = [label for label in cases if re.search(only, label)]
        if not chosen:
            continue
        rows = []
        with _pairs(studio, make, earlier_python, bench) as pairs:
            edits = _edits(pairs[0][0]) & _edits(pairs[0][1])
            labels = [label for label in chosen if tool_of(label) in edits]
            for label in bench.progress(labels, title):
                sizes = [measure_in_turns(label, cases[label], two, bench.effort) for two in pairs]
                rows.append(_row(label, sizes))
        if rows:
            bench.tables[f"{title}, against the earlier version ({SIZES_HEADING})"] = rows
            worst = max(rows, key=lambda row: max(row["Time x"]))
            measure = f"{title}, worst time against the earlier version: {worst['Tool']}"
            bench.targets.append(Target(measure, max(worst["Time x"]), at_most=at_most))


@contextmanager
def _pairs(
    studio: Studio, make: Callable[[Studio, int, int], S], earlier_python: Path, bench: Bench
) -> Iterator[list[list[S]]]:
    """For each size, the earlier version's stage and ours."""
    earlier = (str(earlier_python), "-m", "motion_broker")
    hosts = subprocess.check_output([earlier_python, "-c", _FIND_HOSTS], encoding="utf-8").strip()
    with_earlier_hosts = (sys.executable, "-c", _WITH_HOSTS_FROM, hosts)
    commands = {"earlier": (earlier, with_earlier_hosts), "ours": (studio.command, None)}
    with ExitStack() as stack:

        def stage(size: str, scale: int, version: str) -> S:
            own = stack.enter_context(Studio(studio.root / make.__name__ / size / version))
            own.command, own.simulator_command = commands[version]
            return make(own, scale, bench.seed)

        yield [
            [stage(size, scale, version) for version in commands]
            for size, scale in zip(SIZES, scales(bench.effort), strict=True)
        ]


def _edits(stage: Stage) -> set[str]:
    writes = (tool for tool in stage.broker.tools() if not tool["annotations"]["readOnlyHint"])
    return {tool["name"] for tool in writes} & stage.host_tools


def _row(label: str, sizes: list[list[Row]]) -> Row:
    return {
        "Tool": label,
        "Earlier p50 ms": tuple(earlier["p50_ms"] for earlier, _ in sizes),
        "p50 ms": tuple(ours["p50_ms"] for _, ours in sizes),
        "Time x": tuple(ours["p50_ms"] / earlier["p50_ms"] for earlier, ours in sizes),
        "Earlier native calls": tuple(earlier["native_calls"] for earlier, _ in sizes),
        "Native calls": tuple(ours["native_calls"] for _, ours in sizes),
    }
