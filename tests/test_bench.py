"""The benchmark of every tool runs. What it measures is not judged here."""

import json
import subprocess
import sys

import pytest

from bench.cases.stage import tool_of
from bench.trials import GROUPS, SIZES

LABELS = {label for _, cases in GROUPS.values() for label in cases}


def test_every_tool_has_a_case(studio):
    assert set(map(tool_of, LABELS)) == {tool["name"] for tool in studio.local_broker().tools()}


@pytest.mark.slow
def test_a_run_reports_every_case_at_every_size(tmp_path):
    command = [
        sys.executable,
        "-m",
        "bench",
        "tools",
        "native_calls",
        "small_edits",
        "cavalry_work",
    ]
    subprocess.run(
        [*command, "--effort", "0.01", "--seed", "1", "--out", tmp_path], check=True, timeout=1800
    )
    results = json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))

    assert results["tools"].keys() == LABELS
    assert all(tuple(sizes) == SIZES for sizes in results["tools"].values())
    _, usual, large = results["tools"]["cavalry_edit"].values()
    assert 0 < usual["bytes"] < large["bytes"] and usual["native_calls"] < large["native_calls"]
    assert list(usual["split_ms"]) == ["broker", "queue", "host", "delivery"]
    measures = " ".join(target["measure"] for target in results["targets"])
    for subject in (
        "worst time",
        "worst command",
        "first page",
        "offset",
        "small edit",
        "plain script",
        "drains",
    ):
        assert subject in measures


@pytest.mark.slow
def test_small_calls_are_timed_beside_every_baseline(tmp_path):
    command = [sys.executable, "-m", "bench", "latency", "--effort", "0.01", "--out", tmp_path]
    subprocess.run(command, check=True, timeout=600)
    timed = json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))["latencies_ms"]
    assert sum("(model)" in label for label in timed) == 4
    assert sum(label.startswith("floor") for label in timed) == 3
    assert all(timed.values()) and (tmp_path / "latency.png").stat().st_size


@pytest.mark.slow
def test_edits_are_timed_beside_an_earlier_version(tmp_path):
    command = [sys.executable, "-m", "bench", "--against", sys.executable, "--effort", "0.01"]
    only = "one value|get_transform|set_transform"
    subprocess.run([*command, "--only", only, "--out", tmp_path], check=True, timeout=600)
    tables = json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))["tables"]
    timed = [row["Tool"] for rows in tables.values() for row in rows]
    assert timed == ["cavalry_edit: one value", "set_transform"]
