"""What doing much in one call saves, and native calls that must not grow with the scene."""

import statistics

from bench import cascadeur_cost
from bench.baselines import peer
from bench.cavalry_scenes import animated_build
from bench.harness.studio import Studio
from bench.measure import Subject, warm_up
from bench.report import Bench, Target

_BUILD_LAYERS = 200
_BUILDS = 10
_PAGED_LAYERS = (1_000, 10_000)


def run(studio: Studio, bench: Bench) -> None:
    _build(studio, bench)
    _first_page(studio, bench)
    _offset(studio, bench)


def _build(studio: Studio, bench: Bench) -> None:
    """The peer takes seconds for one build, so its calls are spread between our builds."""
    simulator = studio.cavalry()
    ops = animated_build(_BUILD_LAYERS, bench.seed)
    ours = Subject("One cavalry_edit", studio.broker(), "cavalry_edit", {"ops": ops})
    theirs = peer(studio, "fastest-cavalry")
    warm_up([theirs])
    ours.call()
    for _ in bench.rounds(_BUILDS, f"A build of {_BUILD_LAYERS} layers"):
        ours.client.ok("cavalry_new_scene", discard_unsaved=True)
        ours.sample()
        for _ in range(len(ops) // _BUILDS):
            theirs.sample()
    simulator.kill()
    one_by_one_ms = statistics.mean(theirs.times_ms) * len(ops)
    bench.tables[f"An animated build of {_BUILD_LAYERS} layers"] = [
        {"Way": ours.label, "Calls": 1, "ms": ours.p50, **ours.split_ms()},
        {"Way": f"One call each, {theirs.label}", "Calls": len(ops), "ms": one_by_one_ms},
    ]
    measure = f"A {_BUILD_LAYERS}-layer build, faster than one call each to the fastest peer"
    bench.targets.append(Target(measure, one_by_one_ms / ours.p50, at_least=10))


def _first_page(studio: Studio, bench: Bench) -> None:
    calls = {}
    for layers in bench.progress(_PAGED_LAYERS, "First pages"):
        with Studio(studio.root / str(layers)) as own:
            simulator, broker = own.cavalry("--layers", layers), own.broker()
            broker.ok("cavalry_get_scene", limit=1)  # This one starts the resident script.
            before = simulator.native_calls()
            broker.ok("cavalry_get_scene")
            calls[layers] = simulator.native_calls() - before
    bench.tables["The first page of cavalry_get_scene"] = [
        {"Layers": layers, "Native calls": count} for layers, count in calls.items()
    ]
    fewer, more = _PAGED_LAYERS
    measure = f"Native calls of a first page, {more:,} layers against {fewer:,}"
    bench.targets.append(Target(measure, calls[more] / calls[fewer], at_most=2))


def _offset(studio: Studio, bench: Bench) -> None:
    cost = cascadeur_cost.measure(studio)
    bench.tables["An 8-frame offset in Cascadeur"] = [
        {"Way": "Four whole-scene captures, 121 frames (model)", "Native calls": cost.baseline},
        {"Way": "Ours, 121 frames", "Native calls": cost.offset},
        {"Way": "Ours, 1,210 frames", "Native calls": cost.offset_on_longer_clip},
    ]
    bench.targets += [
        Target(
            "Native calls of an 8-frame offset, fewer than four captures",
            cost.baseline / cost.offset,
            at_least=10,
        ),
        Target(
            "Native calls of an 8-frame offset, on ten times the clip",
            cost.offset_on_longer_clip / cost.offset,
            at_most=2,
        ),
    ]
