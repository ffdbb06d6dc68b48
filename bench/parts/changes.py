"""`get_changes` on a large Cavalry scene, against saving that scene and parsing the file."""

import statistics
import time

from bench.harness.studio import Studio
from bench.report import Bench, Row, Target

_LAYERS = 10_000
_CHANGED = (0, 10, 100)
_MOST_RATIO = 2


def run(studio: Studio, bench: Bench) -> None:
    layers = max(round(_LAYERS * min(bench.effort, 1)), max(_CHANGED))
    simulator, broker = studio.cavalry("--layers", layers), studio.broker("--app", "cavalry")
    broker.ok("cavalry_get_scene")
    copy = (studio.root / "floor").as_posix()
    floor = f"api.exportSceneAs({copy!r}); JSON.parse(api.readFromFile({copy + '.cv'!r})); 0"
    rows: list[Row] = []
    for changed in _CHANGED:
        floors, ours = [], []
        for _ in bench.rounds(5, f"get_changes, {changed} changed"):
            simulator.artist(
                f"for (var id of api.getCompLayers(false).slice(0, {changed}))"
                "api.set(id, {'position.x': api.get(id, 'position.x') + 1})"
            )
            began = time.perf_counter()
            simulator.artist(floor)
            parsed = time.perf_counter()
            assert broker.ok("get_changes").data["total"] == changed
            ours.append(time.perf_counter() - parsed)
            floors.append(parsed - began)
        floor_ms, our_ms = (statistics.median(times) * 1000 for times in (floors, ours))
        rows.append(
            {
                "Layers changed": changed,
                "Save and parse ms": floor_ms,
                "get_changes ms": our_ms,
                "Time x": our_ms / floor_ms,
            }
        )
    bench.tables[f"get_changes on {layers:,} Cavalry layers"] = rows
    measure = f"get_changes on {layers:,} layers, against saving the scene and parsing the file"
    bench.targets.append(Target(measure, max(row["Time x"] for row in rows), at_most=_MOST_RATIO))
