"""`python -m bench`: times motion-broker through MCP stdio. docs/benchmark.md has the method."""

import argparse
import importlib
import json
import platform
import random
import tempfile
from pathlib import Path

import psutil

from bench.harness.studio import Studio
from bench.parts import earlier, live
from bench.plot import save_plot
from bench.report import Bench

USUAL_PARTS = (
    "latency",
    "load",
    "doorbell",
    "start",
    "tools",
    "native_calls",
    "small_edits",
    "cavalry_work",
)
SLOW_PARTS = ("sparse", "idle", "soak", "changes", "mocap", "checking")


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parts = ", ".join(USUAL_PARTS + SLOW_PARTS)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {parts}")
    parser.add_argument("--all", action="store_true", help=f"add {', '.join(SLOW_PARTS)}")
    parser.add_argument("--live", action="store_true", help="time reads on the running apps")
    parser.add_argument(
        "--against",
        type=Path,
        metavar="PYTHON",
        help="time every edit beside the earlier version that this interpreter has installed",
    )
    parser.add_argument("--only", default="", metavar="PATTERN", help="with --against: these cases")
    parser.add_argument("--at-most", type=float, default=1.5, help="with --against: the target")
    parser.add_argument("--effort", type=float, default=1, help="scales the number of samples")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: fresh")
    parser.add_argument("--out", type=Path, default=Path("bench-results"), metavar="DIR")
    options = parser.parse_args()
    if unknown := set(options.parts) - {*USUAL_PARTS, *SLOW_PARTS}:
        parser.error(f"there is no part {unknown.pop()}; use {parts}")
    return options


def main() -> None:
    options = _options()
    bench = Bench(options.seed, options.effort)
    if options.live:
        live.run(bench)
    elif options.against:
        with tempfile.TemporaryDirectory() as root, Studio(Path(root)) as studio:
            earlier.run(studio, bench, options.against, options.only, options.at_most)
    else:
        for part in options.parts or USUAL_PARTS + (SLOW_PARTS if options.all else ()):
            with tempfile.TemporaryDirectory() as root, Studio(Path(root)) as studio:
                importlib.import_module(f"bench.parts.{part}").run(studio, bench)

    hosts = (
        "running hosts"
        if options.live
        else "simulated hosts; peers are models of published intervals"
    )
    machine = (
        f"{platform.system()} {platform.machine()}, {psutil.cpu_count()} cores, "
        f"Python {platform.python_version()}"
    )
    options.out.mkdir(parents=True, exist_ok=True)
    results = {"hosts": hosts, "machine": machine, **bench.as_json()}
    (options.out / "results.json").write_text(json.dumps(results, indent=1), encoding="utf-8")
    (options.out / "results.md").write_text(bench.as_markdown(), encoding="utf-8")
    if bench.curves:
        save_plot(bench.curves, options.out / "latency.png", f"Small calls ({hosts})")
    bench.show()
    print(f"Seed {bench.seed}; {machine}; {hosts}. Written to {options.out}.")


main()
