"""A short run of bench.faults, and proof that its checker can fail."""

import json
import subprocess
import sys

import pytest

from bench.faults.checker import find_violations
from bench.faults.record import Applied, Cell, Edit, Lock, Record, Sighting

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it fills the disk with prlimit")


def run(*options):
    command = [sys.executable, "-m", "bench.faults", "--spacing", "25", *options]
    finished = subprocess.run(command, stdout=subprocess.PIPE, timeout=900)
    report = json.loads(finished.stdout)
    assert finished.returncode == bool(report["violations"])
    return report


@pytest.mark.slow
@linux_only
def test_no_promise_is_broken():
    report = run("--operations", "3000")
    assert report["violations"] == {}
    assert report["faults"] > 0 and report["calls_by_code"]["STALE_READ"] > 0
    assert report["completed"]["set"] > 200 and report["completed"]["undo"] > 20


@pytest.mark.slow
@linux_only
def test_a_lone_agent_is_never_refused_as_stale():
    report = run("--operations", "800", "--agents", "1", "--brokers", "1", "--no-artist")
    assert report["violations"] == {} and "STALE_READ" not in report["calls_by_code"]


@pytest.mark.slow
@linux_only
@pytest.mark.parametrize(
    ("sabotage", "violation"),
    [
        ("joining", "doubled"),
        ("fence", "ghost"),
        ("sightings", "overwritten unseen"),
        ("undo", "bad undo"),
    ],
)
def test_a_broken_promise_is_caught(sabotage, violation):
    assert violation in run("--operations", "2000", "--sabotage", sabotage)["violations"]


@pytest.mark.slow
@linux_only
def test_a_torn_file_is_caught():
    """With many files and faults, since few renders meet a full disk."""
    report = run("--operations", "2000", "--files", "60", "--spacing", "5", "--sabotage", "files")
    assert "torn file" in report["violations"]


CELL, ELSEWHERE = Cell("a", "Dot", "x"), Cell("b", "Dot", "x")


def edit(value, *told, **fields):
    return Edit("set", 0, "a", {CELL: value}, told=[*told], sent=value, **fields)


def applied(*values, cell=CELL):
    """The artist's are negative. Each is applied at the time of its place in the list."""
    steps = enumerate(zip((0, *values), values, strict=False), 10)
    return [Applied(cell, old, new, new < 0, at) for at, (old, new) in steps]


def undo(target, *told):
    return Edit("undo", 0, "a", undoes=target, told=[*told])


FIRST, SECOND = edit(1, "completed"), edit(2, "completed")


@pytest.mark.parametrize(
    ("violation", "record"),
    [
        ("lost", Record([FIRST])),
        ("misplaced", Record([FIRST], applied(1, cell=ELSEWHERE))),
        ("ghost", Record([edit(1, "outcome_unknown", looked_up="not_started")], applied(1))),
        ("unsettled", Record([edit(1, "outcome_unknown", looked_up="outcome_unknown")])),
        ("reordered", Record([FIRST, edit(2, "completed", follows=FIRST)], applied(2, 1))),
        ("failed", Record([edit(1, "recovery_required")])),
        ("doubled", Record([FIRST], applied(1, 1))),
        ("bad undo", Record([FIRST, undo(FIRST, "completed")], applied(1))),
        ("bad undo", Record([FIRST, SECOND, undo(FIRST, "outcome_unknown")], applied(1, 2, 0))),
        ("overwritten locked", Record([FIRST], applied(1), locks=[Lock("a", "Dot", 9, 11)])),
        (
            "overwritten unseen",
            Record([FIRST], applied(-1, 1), {0: [Sighting("a", "Dot", 0, 0.5, is_sure=True)]}),
        ),
    ],
)
def test_the_checker_names_each_violation(violation, record):
    assert find_violations(record).keys() == {violation}


def test_the_checker_passes_undos_in_order_and_an_overwrite_that_was_seen():
    undone = undo(SECOND, "completed")
    edits = [FIRST, SECOND, undone, undo(undone, "completed")]
    seen = [Sighting("a", "Dot", 0, 0.5, is_sure=True), Sighting("a", "Dot", 10.2, 10.4)]
    assert find_violations(Record(edits, applied(-1, 1, 2, 1, 2), {0: seen})) == {}
