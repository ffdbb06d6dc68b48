"""The operations of `cavalry_edit`.

Clients reject unions in a schema, so all operations share one struct, and `FIELDS` says which of
its fields each one takes.
"""

from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct, field

from motion_broker.base.errors import Refusal
from motion_broker.base.paths import PathText
from motion_cavalry.arguments import LAST_FRAME, Frame

Name = Annotated[str, Meta(min_length=1)]
Pixels = Annotated[int, Meta(ge=1, le=100_000)]


class Operation(
    Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True, rename="camel"
):
    op: Literal[
        "create",
        "set",
        "key",
        "unkey",
        "connect",
        "disconnect",
        "parent",
        "rename",
        "duplicate",
        "delete",
        "expression",
        "generator",
        "comp",
        "order",
        "precompose",
        "mask",
        "loop",
        "marker",
        "stagger",
        "retime",
        "replace",
        "reframe",
    ]
    layer: str | None = None
    type: str | None = None
    name: Name | None = None
    parent: str | None = None
    keep_local: bool | None = None
    values: dict[str, Any] | None = None
    frame: Frame | None = None
    easing: str | None = None
    source: str | None = field(default=None, name="from")
    from_attr: str | None = None
    to: Annotated[str, Meta(min_length=0)] | None = None
    to_attr: str | None = None
    replace: bool | None = None
    attr: str | None = None
    expression: Annotated[str, Meta(min_length=0)] | None = None
    comp: str | None = None
    file: PathText | None = None
    columns: dict[str, str] | None = None
    above: str | None = None
    below: str | None = None
    layers: Annotated[list[str], Meta(max_length=10_000)] | None = None
    mode: str | None = None
    before: str | None = None
    unit: Literal["letter", "word", "line"] | None = None
    duration: Annotated[int, Meta(ge=1, le=LAST_FRAME)] | None = None
    delay: Annotated[float, Meta(ge=0, le=LAST_FRAME)] | None = None
    reverse: bool | None = None
    by: Frame | None = None
    scale: Annotated[float, Meta(gt=0, le=1000)] | None = None
    start: Frame | None = None
    end: Frame | None = None
    what: Literal["color", "font", "text"] | None = None
    resolution: Annotated[list[Pixels], Meta(min_length=2, max_length=2)] | None = None


class Fields(NamedTuple):
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    either: tuple[tuple[str, ...], ...] = ()
    """Just one of these sets is required."""
    subject: tuple[tuple[str, ...], ...] = ()
    """Likewise, for what the operation acts on."""

    def __str__(self) -> str:
        choices = map(_spelled, (self.subject, self.either))
        names = [*self.required, *choices, *(f"{name}?" for name in self.optional)]
        return ", ".join(filter(None, names))


def _spelled(choice: tuple[tuple[str, ...], ...]) -> str:
    return " | ".join("+".join(names) for names in choice)


_LAYER_OR_COMP = (("layer",), ("comp",))
FIELDS = {
    "create": Fields(("type",), ("name", "parent", "values", "comp")),
    "set": Fields(("layer", "values")),
    "key": Fields(("layer",), ("easing", "expression"), (("frame", "values"), ("file", "columns"))),
    "unkey": Fields(("layer", "attr"), ("frame",)),
    "connect": Fields(("from", "to", "toAttr"), ("fromAttr", "replace")),
    "disconnect": Fields(("to", "toAttr"), ("from",)),
    "parent": Fields(("layer",), ("parent", "keepLocal")),
    "rename": Fields(("layer", "name")),
    "duplicate": Fields((), ("name", "parent", "values"), subject=_LAYER_OR_COMP),
    "delete": Fields(("layer",)),
    "expression": Fields(("layer", "attr", "expression")),
    "generator": Fields(("layer", "type"), ("values",)),
    "comp": Fields((), ("comp", "name", "values")),
    "order": Fields(("layer",), either=(("to",), ("above",), ("below",))),
    "precompose": Fields(("layers", "name")),
    "mask": Fields(("layer", "from"), ("mode",)),
    "loop": Fields(("layer",), ("attr", "mode", "before")),
    "marker": Fields(("frame",), either=(("name",), ("mode",))),
    "stagger": Fields(
        ("layer", "values"),
        ("unit", "frame", "duration", "delay", "easing", "expression", "mode", "reverse"),
    ),
    "retime": Fields((), ("start", "end"), (("by",), ("scale",)), _LAYER_OR_COMP),
    "replace": Fields(("what", "from", "to"), ("layer", "comp")),
    "reframe": Fields(("resolution",), ("comp", "name")),
}


def check_fields(index: int, op: dict[str, Any]) -> None:
    # Only a text can be replaced with nothing. Elsewhere, "" counts as left out.
    if op.get("to") == "" and op.get("what") != "text":
        del op["to"]
    if problem := _problem_with(op):
        raise Refusal(
            "INVALID_PARAMS",
            f"ops[{index}] ({op['op']}) {problem}. Its fields are: {FIELDS[op['op']]}.",
            op_index=index,
        )


def _problem_with(op: dict[str, Any]) -> str | None:
    fields = FIELDS[op["op"]]
    required = fields.required
    for choice in filter(None, (fields.subject, fields.either)):
        chosen = [names for names in choice if op.keys() & names]
        if len(chosen) != 1:
            return f"takes just one of {_spelled(choice)}"
        required += chosen[0]
    if stray := op.keys() - {"op", *required, *fields.optional}:
        return f"takes no `{min(stray)}`"
    if missing := [name for name in required if op.get(name, {}) in ({}, [])]:
        return f"needs `{missing[0]}`"
    if op["op"] == "order" and op.get("to", "front") not in ("front", "back"):
        return "takes front or back as `to`"
    if op["op"] == "marker" and op.get("mode", "remove") != "remove":
        return "takes only remove as `mode`"
    if op.get("start", -LAST_FRAME) > op.get("end", LAST_FRAME):
        return "has its `start` after its `end`"
    if op["op"] == "replace" and "layer" in op and "comp" in op:
        return "takes `layer` or `comp`, not both"
    if op["op"] == "comp" and "comp" in op and "name" in op:
        return "takes either `comp`, for one that exists, or `name`, for a new one"
    if op["op"] == "comp" and not op.keys() & {"comp", "name"} and not op.get("values"):
        return "needs `comp`, `name` or `values`"
    return None
