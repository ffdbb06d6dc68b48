"""What a small edit asks of the app, which must not grow with the scene or the clip."""

from collections.abc import Callable

from bench.cases.stage import Arguments
from bench.harness.client import Client
from bench.harness.simulator import Cost, Simulator
from bench.harness.studio import Studio
from bench.report import Bench, Row, Target

Edits = dict[str, tuple[str, Arguments]]
"""By label: the tool and its arguments."""

_MOST_GROWTH = 1.25


def run(studio: Studio, bench: Bench) -> None:
    cavalry = {
        "100 layers": lambda own: _cavalry(own, layers=100, frames=250),
        "10 times the layers": lambda own: _cavalry(own, layers=1_000, frames=250),
        "10 times the frames": lambda own: _cavalry(own, layers=100, frames=2_500),
    }
    cascadeur = {
        "121 frames": lambda own: _cascadeur(own, characters=1, frames=121),
        "10 times the characters": lambda own: _cascadeur(own, characters=10, frames=121),
        "10 times the frames": lambda own: _cascadeur(own, characters=1, frames=1_210),
    }
    _compare(studio, bench, "Cavalry", cavalry)
    _compare(studio, bench, "Cascadeur", cascadeur)


def _compare(
    studio: Studio, bench: Bench, app: str, scenes: dict[str, Callable[[Studio], dict[str, Cost]]]
) -> None:
    """The first scene is the measure for the others."""
    found = []
    for name in bench.progress(list(scenes), f"Small edits in {app}"):
        with Studio(studio.root / app / name) as own:
            found.append(scenes[name](own))
    rows: dict[str, Row] = {label: {"Edit": label} for label in found[0]}
    for field, heading in (
        ("native_calls", "Native calls"),
        ("serialised_bytes", "Serialised bytes"),
    ):
        figures = {label: [getattr(costs[label], field) for costs in found] for label in rows}
        if not any(map(any, figures.values())):
            continue
        growth = {label: max(each) / max(each[0], 1) for label, each in figures.items()}
        worst = max(growth, key=growth.__getitem__)
        measure = (
            f"{app}: {heading.lower()} of a small edit in ten times the scene or clip: {worst}"
        )
        bench.targets.append(Target(measure, growth[worst], at_most=_MOST_GROWTH))
        for label, each in figures.items():
            rows[label][heading] = tuple(each)
    bench.tables[f"Small edits in {app} ({' / '.join(scenes)})"] = list(rows.values())


def _costs(simulator: Simulator, broker: Client, edits: Edits) -> dict[str, Cost]:
    costs = {}
    for label, (tool, arguments) in edits.items():
        before = simulator.cost()
        broker.ok(tool, **arguments)
        costs[label] = simulator.cost() - before
    return costs


def _cavalry(studio: Studio, layers: int, frames: int) -> dict[str, Cost]:
    """Layers are given by id, since finding a name reads every name."""
    simulator, broker = studio.cavalry(), studio.broker("--app", "cavalry")
    kinds = {"Group": "group", "Copies": "duplicator", "Blur": "blurFilter", "Logo": "ellipse"}
    made = broker.ok(
        "cavalry_edit",
        ops=[
            {"op": "comp", "values": {"endFrame": frames - 1}},
            *({"op": "create", "type": kind, "name": name} for name, kind in kinds.items()),
            *({"op": "create", "type": "rectangle", "parent": "Group"} for _ in range(layers)),
        ],
    ).data["created"]
    group, copies, blur, logo, child = (layer["id"] for layer in made[:5])
    broker.ok("cavalry_take_checkpoint")  # Or else one may fall due during a measured edit.
    ops: dict[str, Arguments] = {
        "set a value": {"op": "set", "layer": child, "values": {"scale": 2}},
        "set a value on the group of all": {"op": "set", "layer": group, "values": {"scale": 2}},
        "set a value on the comp": {"op": "comp", "values": {"fps": 30}},
        "key": {"op": "key", "layer": child, "frame": 9, "values": {"position": [5, 5]}},
        "add a filter": {"op": "connect", "from": blur, "to": child, "toAttr": "filters"},
        "parent into the group": {"op": "parent", "layer": logo, "parent": group},
        "feed a duplicator": {"op": "connect", "from": logo, "to": copies, "toAttr": "shapes"},
        "create": {"op": "create", "type": "star"},
    }
    edits = {label: ("cavalry_edit", {"ops": [op]}) for label, op in ops.items()}
    return _costs(simulator, broker, edits)


def _cascadeur(studio: Studio, characters: int, frames: int) -> dict[str, Cost]:
    simulator = studio.cascadeur("--characters", characters, "--frames", frames)
    broker = studio.broker("--app", "cascadeur")
    who = {"character_id": broker.ok("list_characters").data["characters"][0]["character_id"]}
    raise_hand = who | {"frames": [60], "offsets": {"right_hand": [0, 2, 0]}}
    broker.ok("offset_semantic_pose_sequence", **raise_hand)  # The first edit finds the rig.
    fingers = [{"frame": 60, "hands": {"right": {"index1": [0.8, 0.6, 0, 0]}}}]
    edits: Edits = {
        "move a prop": ("set_transform", {"object": "Cube", "frame": 60, "position": [1, 2, 3]}),
        "raise a hand": ("offset_semantic_pose_sequence", raise_hand),
        "the same, preserving curves": (
            "offset_semantic_pose_sequence_preserving_curves",
            raise_hand,
        ),
        "crouch": (
            "offset_semantic_pose_sequence",
            raise_hand | {"offsets": {"pelvis": [0, -5, 0]}},
        ),
        "bend a finger": ("set_hand_pose_sequence", who | {"poses": fingers}),
        "add a key": ("edit_keys", who | {"action": "add", "frames": [65]}),
        "mirror": ("mirror_pose", who | {"frame": 60}),
    }
    return _costs(simulator, broker, edits)
