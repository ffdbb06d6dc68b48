"""Motion capture in Cascadeur: what a whole job says, and what its maths costs."""

import json
import time
import tracemalloc

import numpy as np

from bench.cases.stage import Arguments
from bench.harness.bodies import body_of, finished, retargeted, take_of
from bench.harness.captures import Walk
from bench.harness.studio import Studio
from bench.report import Bench, Row, Target
from motion_hosts.cascadeur.mocap.take import Take
from motion_hosts.cascadeur.motion.body import Body
from motion_hosts.cascadeur.motion.cleaning import Wishes, cleaned
from motion_hosts.cascadeur.motion.reduction import Fit, Paths, for_solver, groups_of

_SHORT, _LONG = 300, 10_000
_MOST_GROWTH = 1.5


def run(studio: Studio, bench: Bench) -> None:
    _job(studio, bench)
    body, sizes = body_of("quinn"), (_SHORT, max(round(_LONG * min(bench.effort, 1)), 2 * _SHORT))
    costs = [_cost(body, take_of(_walk(frames), studio.root)) for frames in sizes]
    bench.tables["Retargeting, cleaning and reducing a walk"] = [
        {"Frames": frames, "CPU s": seconds, "Peak MB": peak / 1e6}
        for frames, (seconds, peak) in zip(sizes, costs, strict=True)
    ]
    measure = f"Motion maths for {_SHORT} frames"
    bench.targets.append(Target(measure, costs[0][0], at_most=1, unit=" s"))
    for name, short, long in zip(("time", "memory"), *costs, strict=True):
        measure = f"Motion maths: {name} a frame at {sizes[1]:,} frames, over that at {_SHORT}"
        growth = long / sizes[1] / (short / _SHORT)
        bench.targets.append(Target(measure, growth, at_most=_MOST_GROWTH))


def _walk(frames: int) -> Walk:
    return Walk(seconds=(frames - 1) / 30, slide_cm=5, uneven_cm=2, noise_degrees=0.3)


def _job(studio: Studio, bench: Bench) -> None:
    studio.cascadeur("--rig", "quinn")
    broker, path = studio.broker("--app", "cascadeur"), studio.root / "capture.bvh"
    path.write_text(_walk(_SHORT).text())
    cycle = [{"op": "trim", "start": 36, "end": 72}, {"op": "loop"}]
    calls: dict[str, Arguments] = {
        "cascadeur_import": {"path": str(path)},
        "cascadeur_edit": {"ops": [{"op": "clean", "reduce_cm": 1}, *cycle]},
        "export_fbx": {"output_path": str(studio.root / "walk.fbx")},
    }
    rows: list[Row] = []
    total = 0
    for tool, arguments in calls.items():
        sizes = len(json.dumps(arguments)), len(broker.ok(tool, **arguments).text.encode())
        rows.append({"Call": tool, "Bytes sent": sizes[0], "Bytes of reply": sizes[1]})
        total += sum(sizes)
    bench.tables["Importing, cleaning, looping and exporting a walk"] = rows
    measure = f"Text of the {len(calls)} calls that import, clean, loop and export"
    bench.targets.append(Target(measure, total / 1000, at_most=6, unit=" KB"))


def _cost(body: Body, take: Take) -> tuple[float, int]:
    """CPU seconds, and then in a second run, since tracing slows it, the peak of bytes."""
    began = time.process_time()
    _maths(body, take)
    seconds = time.process_time() - began
    tracemalloc.start()
    _maths(body, take)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak


def _maths(body: Body, take: Take) -> None:
    points = retargeted(body, take)
    everywhere = np.ones(points.shape[:2], bool)
    result = finished(cleaned(body, points, everywhere, 30, Wishes(True, True, True), []))
    allowed = np.where(result.pinned, 0.2, 1)
    curves = for_solver(body, Paths.around(body, result.points, allowed))
    for group in groups_of(body):
        finished(Fit(curves.taken(slice(None), group)).keys())
