"""The native calls of `cavalry_check` on 600 layers over 250 frames, and of twelve versions."""

from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

from bench.cavalry_scenes import animated_build
from bench.harness.client import Client
from bench.harness.simulator import Simulator
from bench.harness.studio import Studio
from bench.report import Bench, Row, Target

_LAYERS = 600
_MOST_CALLS = 30_000
_VERSIONS = 12

Ops = list[dict[str, Any]]


def _each(kind: str, values: dict[str, Any], keys: Callable[[Random], dict[int, Any]]) -> Ops:
    random, ops = Random(1), list[dict[str, Any]]()
    for name in map("Layer {}".format, range(_LAYERS)):
        ops.append({"op": "create", "type": kind, "name": name, "values": values})
        for frame, keyed in keys(random).items():
            ops.append({"op": "key", "layer": name, "frame": frame, "values": keyed})
    return ops


def _busy(random: Random) -> dict[int, Any]:
    return {
        frame: {
            "position": [random.randint(-400, 400), random.randint(-300, 300)],
            "scale": random.uniform(0.2, 1),
            "rotation": random.randint(0, 360),
            "opacity": random.randint(0, 100),
            "fill": f"#{random.getrandbits(24):06x}",
        }
        for frame in random.sample(range(250), 6)
    }


def _looping(random: Random) -> dict[int, Any]:
    keys = _busy(random)
    return keys | dict.fromkeys((0, 250), keys[min(keys)] | {"opacity": 100})


def _astray(random: Random) -> dict[int, Any]:
    return {frame: {"position.x": random.randint(2000, 4000)} for frame in (0, 249)}


_SCENES: dict[str, Callable[[], Ops]] = {
    "Still shapes": lambda: _each("star", {}, lambda _: {}),
    "Each moves and fades in": lambda: animated_build(_LAYERS, seed=1),
    "Each has 6 keys on 9 numbers": lambda: _each("star", {}, _busy),
    "Texts that loop, with 8": lambda: _each("textShape", {"text": "Two words"}, _looping),
    "Each moves outside the frame": lambda: _each("star", {}, _astray),
}


def run(studio: Studio, bench: Bench) -> None:
    simulator, broker = studio.cavalry(), studio.broker("--app", "cavalry")
    _versions(simulator, broker, studio.root, bench)
    _checks(simulator, broker, bench)


def _versions(simulator: Simulator, broker: Client, folder: Path, bench: Bench) -> None:
    broker.ok("cavalry_edit", ops=[{"op": "create", "type": "textShape", "name": "Title"}])
    rows = "".join(f"Version {number}\n" for number in range(_VERSIONS))
    (folder / "rows.csv").write_text(f"title\n{rows}", encoding="utf-8")
    before = simulator.native_calls()
    broker.ok(
        "cavalry_render",
        path=str(folder / "out" / "{title}.gif"),
        data=str(folder / "rows.csv"),
        bind=[{"layer": "Title", "attr": "text", "column": "title"}],
        end=1,
        scale=0.25,
    )
    distinct = len({file.read_bytes() for file in (folder / "out").iterdir()})
    bench.tables["Versions from one cavalry_render"] = [
        {"Versions": distinct, "Native calls": simulator.native_calls() - before}
    ]
    bench.targets.append(Target("Versions from one call", distinct, at_least=_VERSIONS, unit=""))


def _checks(simulator: Simulator, broker: Client, bench: Bench) -> None:
    rows: list[Row] = []
    counts = []
    for scene in bench.progress(list(_SCENES), "cavalry_check"):
        broker.ok("cavalry_new_scene", discard_unsaved=True, timeout_s=300)
        broker.ok("cavalry_edit", ops=_SCENES[scene](), timeout_s=300)
        for loop in (False, True):
            before = simulator.native_calls()
            result = broker.ok("cavalry_check", loop=loop, timeout_s=300).data
            counts.append(simulator.native_calls() - before)
            findings = result.get("total", len(result["findings"]))
            rows.append(
                {
                    "Layers": scene,
                    "Loop": "yes" if loop else "no",
                    "Native calls": counts[-1],
                    "Findings": findings,
                }
            )
    bench.tables[f"cavalry_check on {_LAYERS} layers over 250 frames"] = rows
    measure = f"Native calls of a check of {_LAYERS} layers, at most"
    bench.targets.append(Target(measure, max(counts), at_most=_MOST_CALLS, unit=""))
