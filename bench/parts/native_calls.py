"""Native calls that must not grow with the scene or the clip."""

from bench import cascadeur_cost
from bench.harness.studio import Studio
from bench.report import Bench, Target

_PAGED_LAYERS = (1_000, 10_000)
_MOST_FOR_A_POSE = 7_000


def run(studio: Studio, bench: Bench) -> None:
    _first_page(studio, bench)
    _offset(studio, bench)
    _pose(studio, bench)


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


def _pose(studio: Studio, bench: Bench) -> None:
    with Studio(studio.root / "pose") as own:
        simulator = own.cascadeur("--frames", 401)
        calls = cascadeur_cost.pose_calls(own.broker("--app", "cascadeur"), simulator)
    bench.tables["A one-frame pose in Cascadeur"] = [
        {"Of": label, "Native calls": count} for label, count in calls.items()
    ]
    for label in ("a hand", "the pelvis"):
        measure = f"Native calls of a one-frame pose of {label}"
        bench.targets.append(Target(measure, calls[label], at_most=_MOST_FOR_A_POSE, unit=""))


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
