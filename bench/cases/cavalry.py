"""Cavalry's tools, on 10, 100 and 1,000 animated layers."""

import json
from collections.abc import Callable

from PIL import Image

from bench.cases.stage import Arguments, Cases, Stage
from bench.cavalry_scenes import animated_build
from bench.harness.studio import Studio


class CavalryStage(Stage):
    """Beside its shapes, the scene has a curve and a list that are as long as they are many."""

    app = "cavalry"

    def __init__(self, studio: Studio, scale: int, seed: int) -> None:
        super().__init__(studio, studio.cavalry(), scale, seed)
        self.count = 10 * scale
        self.shapes = [f"Shape {index}" for index in range(self.count)]
        others = {"Curve": "null", "Group": "group", "Copies": "duplicator", "List": "duplicator"}
        self.edit(
            *animated_build(self.count, seed),
            *({"op": "create", "type": kind, "name": name} for name, kind in others.items()),
            {"op": "create", "type": "random", "name": "Random"},
            {"op": "create", "type": "valueArray", "name": "Values"},
            {"op": "set", "layer": "Values", "values": {"array": self.numbers(self.count)}},
            *map(self.curve_key, range(self.count)),
        )
        self.file = str(self.new_path(".cv"))
        self.ok("cavalry_save_scene", path=self.file)

    def edit(self, *ops: Arguments) -> None:
        self.ok("cavalry_edit", ops=ops)

    def numbers(self, count: int) -> list[int]:
        return [self.chance.randint(1, 99) for _ in range(count)]

    def curve_key(self, frame: int) -> Arguments:
        values = {"position.x": self.chance.randint(-900, 900)}
        return {"op": "key", "layer": "Curve", "frame": frame, "values": values}

    def any_shape(self) -> str:
        return self.chance.choice(self.shapes)

    def any_shape_id(self) -> str:
        return str(self.ok("cavalry_get_scene", name=self.any_shape())["layers"][0]["id"])

    def reopen_afterwards(self) -> None:
        self.afterwards.callback(self._reopen)

    def _reopen(self) -> None:
        self.ok("cavalry_open_scene", path=self.file, discard_unsaved=True)
        self.ok("cavalry_take_checkpoint")  # Or else the next timed write would take it.


CASES = Cases[CavalryStage](
    {
        "cavalry_help": lambda stage: {"topic": "gotchas"},
        "cavalry_api_search": lambda stage: {"pattern": "key|shape"},
        "cavalry_get_scene": lambda stage: {},
        "cavalry_get_scene: by name": lambda stage: {"name": stage.shapes[-1]},
        "cavalry_get_values": lambda stage: {"layer": stage.any_shape(), "frame": 50},
        "cavalry_get_values: a list": lambda stage: {"layer": "Values", "attrs": ["array"]},
        "cavalry_describe_layer": lambda stage: {"layer": stage.any_shape()},
        "cavalry_get_keyframes": lambda stage: {"layer": "Curve", "attr": "position"},
        "cavalry_lookup_enum": lambda stage: {
            "layer": stage.any_shape(),
            "attr": "blendMode",
            "value": 3,
        },
        "cavalry_check": lambda stage: {},
        "cavalry_render_frame": lambda stage: {"frame": 120},
        "cavalry_contact_sheet": lambda stage: {"count": 4},
        "cavalry_render": lambda stage: {
            "path": str(stage.new_path(".mp4")),
            "start": 120,
            "end": 121,
            "scale": 0.25,
        },
        "cavalry_take_checkpoint": lambda stage: {},
        "cavalry_list_checkpoints": lambda stage: {},
        "cavalry_open_scene": lambda stage: {"path": stage.file, "discard_unsaved": True},
        "cavalry_save_scene": lambda stage: {},
    }
)


@CASES.add("cavalry_execute_script")
def _script(stage: CavalryStage) -> Arguments:
    ids = f"api.getCompLayers(false).slice(0, {stage.count})"
    offsets = json.dumps(stage.numbers(stage.count))
    return {"code": f"const by = {offsets}; {ids}.map((id, i) => api.getInFrame(id) + by[i])"}


@CASES.add("cavalry_connect")
def _connect(stage: CavalryStage) -> Arguments:
    target = {"to": stage.any_shape(), "toAttr": "rotation.z"}
    stage.afterwards.callback(stage.edit, {"op": "disconnect", **target})
    return {"from": "Random", **target}


@CASES.add("cavalry_parent")
def _parent(stage: CavalryStage) -> Arguments:
    child = stage.any_shape()
    stage.afterwards.callback(stage.edit, {"op": "parent", "layer": child})
    return {"child": child, "target": "Group"}


@CASES.add("cavalry_set_distribution")
def _distribution(stage: CavalryStage) -> Arguments:
    stage.afterwards.callback(stage.edit, {"op": "generator", "layer": "Copies", "type": "grid"})
    return {"layer": "Copies", "type": "fibonacci"}


@CASES.add("cavalry_import")
def _import(stage: CavalryStage) -> Arguments:
    size = 256, 16 * stage.scale
    noise = Image.frombytes("L", size, stage.chance.randbytes(size[0] * size[1]))
    noise.save(path := stage.new_path(".png"))
    stage.reopen_afterwards()
    return {"path": str(path)}


@CASES.add("cavalry_new_scene")
def _new_scene(stage: CavalryStage) -> Arguments:
    stage.reopen_afterwards()
    return {"discard_unsaved": True}


@CASES.add("cavalry_restore_checkpoint")
def _restore(stage: CavalryStage) -> Arguments:
    stage.reopen_afterwards()
    return {"checkpoint": stage.ok("cavalry_take_checkpoint")["checkpoint"]}


@CASES.add("cavalry_edit")
def _build(stage: CavalryStage) -> Arguments:
    stage.reopen_afterwards()
    return {"ops": animated_build(stage.count, stage.chance.getrandbits(32))}


Operation = Callable[[CavalryStage, int], Arguments]


def _repeated(operation: Operation, first: Operation | None = None) -> Callable[..., Arguments]:
    """A case that gives one operation for each shape, after an untimed edit of `first`."""

    def case(stage: CavalryStage) -> Arguments:
        order = stage.chance.sample(range(stage.count), stage.count)
        if first:
            stage.edit(*(first(stage, index) for index in range(stage.count)))
        stage.reopen_afterwards()
        return {"ops": [operation(stage, index) for index in order]}

    return case


def _on_shape(op: str, **fields: object) -> Operation:
    return lambda stage, index: {"op": op, "layer": stage.shapes[index], **fields}


def _with_list(op: str) -> Operation:
    return lambda stage, i: {"op": op, "from": stage.shapes[i], "to": "List", "toAttr": "shapes"}


def _unkey(stage: CavalryStage, frame: int) -> Arguments:
    return {"op": "unkey", "layer": "Curve", "attr": "position.x", "frame": frame}


def _drive(stage: CavalryStage, index: int) -> Arguments:
    return {"op": "connect", "from": "Random", "to": stage.shapes[index], "toAttr": "rotation.z"}


def _drive_list(op: str) -> Operation:
    """One source, and each shape's own list."""
    return lambda stage, i: {
        "op": op,
        "from": "Random",
        "to": stage.shapes[i],
        "toAttr": "deformers",
    }


def _pick_comp(stage: CavalryStage, index: int) -> Arguments:
    return {"op": "comp", "comp": f"Comp {index}", "values": {"fps": 30}}


def _new_comp(stage: CavalryStage, index: int) -> Arguments:
    return {"op": "comp", "name": f"Comp {index}"}


@CASES.add("cavalry_edit: one value")
def _one_value(stage: CavalryStage) -> Arguments:
    values = {"scale": stage.numbers(2)}
    return {"ops": [{"op": "set", "layer": stage.any_shape_id(), "values": values}]}


@CASES.add("cavalry_edit: one key")
def _one_key(stage: CavalryStage) -> Arguments:
    where = {"layer": stage.any_shape_id(), "frame": 200}
    return {"ops": [{"op": "key", **where, "values": {"position": stage.numbers(2)}}]}


@CASES.add("cavalry_edit: move keys among other edits")
def _move_keys(stage: CavalryStage) -> Arguments:
    stage.reopen_afterwards()
    ops = []
    for frame, shape in enumerate(stage.shapes):
        scale = {"op": "set", "layer": shape, "values": {"scale": 2}}
        ops += [_unkey(stage, frame), scale, stage.curve_key(stage.count + frame)]
    return {"ops": ops}


@CASES.add("cavalry_edit: set a whole list")
def _set_list(stage: CavalryStage) -> Arguments:
    stage.reopen_afterwards()
    values = {"array": stage.numbers(2 * stage.count)}
    return {"ops": [{"op": "set", "layer": "Values", "values": values}]}


def _new_path(stage: CavalryStage, index: int) -> Arguments:
    values = {"d": f"M0 0 h{index + 1} a20 20 0 1 1 0 40 z"}
    return {"op": "create", "type": "path", "name": f"Path {index}", "values": values}


def _key_path(stage: CavalryStage, index: int) -> Arguments:
    values = {"d": "M0 0 L9 9" + " l5 -9" * (index % 3)}
    return {"op": "key", "layer": "Path 0", "frame": index, "values": values}


def _new_text(stage: CavalryStage, index: int) -> Arguments:
    return {"op": "create", "type": "text", "name": f"Text {index}"}


def _stagger(stage: CavalryStage, index: int) -> Arguments:
    return {"op": "stagger", "layer": f"Text {index}", "values": {"opacity": 0}}


def _mask(stage: CavalryStage, index: int) -> Arguments:
    return {"op": "mask", "layer": stage.shapes[index], "from": "Copies", "mode": "subtract"}


def _precompose(stage: CavalryStage, index: int) -> Arguments:
    return {"op": "precompose", "layers": [stage.shapes[index]], "name": f"Precomp {index}"}


def _marker(stage: CavalryStage, index: int) -> Arguments:
    return {"op": "marker", "frame": index, "name": f"Beat {index}"}


_gradient = _on_shape("set", values={"fill": "linear-gradient(30deg, red, gold 30%, navy)"})


@CASES.add("cavalry_edit: order among new layers")
def _order_among_new(stage: CavalryStage) -> Arguments:
    stage.reopen_afterwards()
    new = {"op": "create", "type": "null"}
    return {
        "ops": [
            op for one in stage.shapes for op in (new, {"op": "order", "layer": one, "to": "front"})
        ]
    }


@CASES.add("cavalry_edit: precompose all")
def _precompose_all(stage: CavalryStage) -> Arguments:
    stage.reopen_afterwards()
    fade = {"op": "set", "layer": "All", "values": {"opacity": 50}}
    return {"ops": [{"op": "precompose", "layers": stage.shapes, "name": "All"}, fade]}


@CASES.add("cavalry_edit: key from a file")
def _key_file(stage: CavalryStage) -> Arguments:
    stage.reopen_afterwards()
    rows = (f"{frame};{number},5" for frame, number in enumerate(stage.numbers(stage.count)))
    (path := stage.new_path(".csv")).write_text("\n".join(["frame;y", *rows]), encoding="utf-8")
    columns = {"position.y": "y"}
    return {"ops": [{"op": "key", "layer": "Curve", "file": str(path), "columns": columns}]}


CASES |= {
    "cavalry_describe_layer: a type": lambda stage: {"type": "star"},
    "cavalry_edit: paths": _repeated(_new_path),
    "cavalry_edit: key one path": _repeated(_key_path, first=_new_path),
    "cavalry_edit: gradients": _repeated(_gradient),
    "cavalry_edit: gradients back to flat": _repeated(
        _on_shape("set", values={"fill": "#f80"}), first=_gradient
    ),
    "cavalry_edit: filters and trims": _repeated(
        _on_shape("set", values={"filter": "blur(2px)", "trim": 50})
    ),
    "cavalry_edit: mask": _repeated(_mask),
    "cavalry_edit: order": _repeated(_on_shape("order", above="Group")),
    "cavalry_edit: precompose": _repeated(_precompose),
    "cavalry_edit: loop": _repeated(_on_shape("loop")),
    "cavalry_edit: marker": _repeated(_marker),
    "cavalry_edit: stagger": _repeated(_stagger, first=_new_text),
    "cavalry_edit: set": _repeated(_on_shape("set", values={"fill": "#f80", "scale": 2})),
    "cavalry_edit: key one curve": _repeated(CavalryStage.curve_key),
    "cavalry_edit: unkey one curve": _repeated(_unkey),
    "cavalry_edit: connect one source": _repeated(_drive),
    "cavalry_edit: connect one source to many lists": _repeated(_drive_list("connect")),
    "cavalry_edit: disconnect one source from many lists": _repeated(
        _drive_list("disconnect"), first=_drive_list("connect")
    ),
    "cavalry_edit: connect to one list": _repeated(_with_list("connect")),
    "cavalry_edit: disconnect from one list": _repeated(
        _with_list("disconnect"), first=_with_list("connect")
    ),
    "cavalry_edit: parent": _repeated(_on_shape("parent", parent="Group")),
    "cavalry_edit: duplicate": _repeated(_on_shape("duplicate")),
    "cavalry_edit: pick comps": _repeated(_pick_comp, first=_new_comp),
    "cavalry_edit: delete": _repeated(_on_shape("delete")),
}


def _revision(op: str, **fields: object) -> Callable[[CavalryStage], Arguments]:
    def case(stage: CavalryStage) -> Arguments:
        stage.reopen_afterwards()
        return {"ops": [{"op": op, **fields}]}

    return case


CASES |= {
    "cavalry_edit: retime a comp": _revision("retime", comp="Composition 1", scale=2),
    "cavalry_edit: retime layers": _repeated(_on_shape("retime", by=5), first=_drive),
    "cavalry_edit: copy a comp": _revision("duplicate", comp="Composition 1"),
    "cavalry_edit: reframe": _revision("reframe", resolution=[1080, 1920]),
    "cavalry_edit: lengthen a comp": _revision("comp", values={"endFrame": 500}),
}


@CASES.add("cavalry_edit: replace a colour")
def _replace_colour(stage: CavalryStage) -> Arguments:
    stage.reopen_afterwards()
    stage.edit(*({"op": "set", "layer": one, "values": {"fill": "red"}} for one in stage.shapes))
    return {"ops": [{"op": "replace", "what": "color", "from": "red", "to": "teal"}]}


def _moves(stage: CavalryStage) -> list[Arguments]:
    turns = zip(stage.shapes, stage.numbers(stage.count), strict=True)
    return [{"op": "set", "layer": name, "values": {"rotation": by}} for name, by in turns]


@CASES.add("get_changes: Cavalry")
def _changes(stage: CavalryStage) -> Arguments:
    stage.ok("get_changes", agent="watcher")
    stage.edit(*_moves(stage)[:5])
    return {"agent": "watcher"}


@CASES.add("undo_edit: Cavalry")
def _undo(stage: CavalryStage) -> Arguments:
    stage.edit(*_moves(stage))
    return {}
