"""A short run of bench.faults, and proof that its checker can fail."""

import json
import subprocess
import sys

import pytest

from bench.faults.checker import Applied, Edit, find_violations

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
    report = run("--edits", "3000")
    assert report["violations"] == {}
    assert report["faults"] > 0 and report["applied"] > 1000


@pytest.mark.slow
@linux_only
@pytest.mark.parametrize(("sabotage", "violation"), [("joining", "doubled"), ("fence", "ghost")])
def test_a_broken_promise_is_caught(sabotage, violation):
    assert violation in run("--edits", "2000", "--sabotage", sabotage)["violations"]


@pytest.mark.parametrize(
    ("violation", "edit", "applied"),
    [
        ("lost", Edit(1, "a", ["completed"]), []),
        ("misplaced", Edit(1, "a", ["completed"]), [(1, "b")]),
        ("ghost", Edit(1, "a", ["outcome_unknown"], looked_up="not_started"), [(1, "a")]),
        ("unsettled", Edit(1, "a", ["outcome_unknown"], looked_up="outcome_unknown"), []),
        ("reordered", Edit(2, "a", ["completed"], follows=1), [(2, "a"), (1, "a")]),
        ("failed", Edit(1, "a", ["recovery_required"]), []),
    ],
)
def test_the_checker_names_each_other_violation(violation, edit, applied):
    assert find_violations([edit], [Applied(*entry) for entry in applied]) == {violation: [edit]}
