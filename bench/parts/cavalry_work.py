"""Much work for Cavalry: one large build, and many small reads at once."""

import json
import statistics
import time

from bench.baselines import peer
from bench.cavalry_scenes import animated_build
from bench.harness.client import Client
from bench.harness.simulator import Simulator
from bench.harness.studio import Studio
from bench.measure import Subject, calls_per_second, warm_up
from bench.report import Bench, Target

_LAYERS = 200
_IN_FLIGHT = 16
_PLAIN_BUILD = """{
let id;
for (const {op, type, name, values, frame, easing} of OPS) {
  if (op === "create") {
    id = api.primitive(type, name);
    api.set(id, {"material.materialColor": values.fill, scale: [values.scale, values.scale]});
    continue;
  }
  const [x, y] = values.position;
  const leaves = {"position.x": x, "position.y": y, opacity: values.opacity};
  api.keyframe(id, frame, leaves);
  if (easing) for (const leaf in leaves) api.magicEasing(id, leaf, frame, easing);
}
}"""
"""What the operations of `animated_build` do, in the fewest calls."""


def run(studio: Studio, bench: Bench) -> None:
    cavalry, broker = studio.cavalry(), studio.broker()
    _reads(studio, bench, broker)
    _build(bench, cavalry, broker)


def _reads(studio: Studio, bench: Bench, broker: Client) -> None:
    [layer] = broker.ok("cavalry_edit", ops=animated_build(1, bench.seed)).data["created"]
    arguments = {"layer": layer["id"], "attrs": ["position"]}
    subjects = (
        Subject("Cavalry: cavalry_get_values", broker, "cavalry_get_values", arguments),
        peer(studio, "draining-cavalry"),
    )
    warm_up(subjects)
    title = f"{_IN_FLIGHT} small Cavalry reads in flight"
    rounds = [
        [calls_per_second(subject, _IN_FLIGHT, 1.5) for subject in subjects]
        for _ in bench.rounds(5, title)
    ]
    ours, model = map(statistics.median, zip(*rounds, strict=True))
    bench.tables[title] = [
        {"Call": subject.label, "Calls/s": rate}
        for subject, rate in zip(subjects, (ours, model), strict=True)
    ]
    bench.targets.append(Target(f"{title}, against {subjects[1].label}", ours / model, at_least=4))


def _build(bench: Bench, cavalry: Simulator, broker: Client) -> None:
    def clear() -> None:
        broker.ok("cavalry_new_scene", discard_unsaved=True)
        broker.ok("cavalry_take_checkpoint")  # Or else the timed write would take it.
        cavalry.artist("0")

    title = f"{_LAYERS} animated layers"
    rounds = []
    for _ in bench.rounds(9, title):
        ops = animated_build(_LAYERS, bench.chance.getrandbits(32))
        script = _PLAIN_BUILD.replace("OPS", json.dumps(ops))
        clear()
        began = time.perf_counter()
        cavalry.artist(script)
        plain_s = time.perf_counter() - began
        clear()
        began = time.perf_counter()
        reply_s = broker.ok("cavalry_edit", ops=ops).took_s
        cavalry.artist("0")
        rounds.append((plain_s, reply_s, time.perf_counter() - began))
    plain, reply, free = (1000 * statistics.median(each) for each in zip(*rounds, strict=True))
    bench.tables[title] = [
        {"Way": "A plain script", "p50 ms": plain},
        {"Way": "cavalry_edit, to its reply", "p50 ms": reply},
        {"Way": "cavalry_edit, until the app is free", "p50 ms": free},
    ]
    measure = f"{title} by cavalry_edit, against a plain script"
    bench.targets.append(Target(measure, reply / plain, at_most=2.5))
