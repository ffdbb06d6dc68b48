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
    to: str | None = None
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


class Fields(NamedTuple):
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    either: tuple[tuple[str, ...], ...] = ()
    """Just one of these sets is required."""

    @property
    def choice(self) -> str:
        return " | ".join("+".join(names) for names in self.either)

    def __str__(self) -> str:
        names = [*self.required, self.choice, *(f"{name}?" for name in self.optional)]
        return ", ".join(filter(None, names))


FIELDS = {
    "create": Fields(("type",), ("name", "parent", "values", "comp")),
    "set": Fields(("layer", "values")),
    "key": Fields(("layer",), ("easing", "expression"), (("frame", "values"), ("file", "columns"))),
    "unkey": Fields(("layer", "attr"), ("frame",)),
    "connect": Fields(("from", "to", "toAttr"), ("fromAttr", "replace")),
    "disconnect": Fields(("to", "toAttr"), ("from",)),
    "parent": Fields(("layer",), ("parent", "keepLocal")),
    "rename": Fields(("layer", "name")),
    "duplicate": Fields(("layer",), ("name", "parent", "values")),
    "delete": Fields(("layer",)),
    "expression": Fields(("layer", "attr", "expression")),
    "generator": Fields(("layer", "type"), ("values",)),
    "comp": Fields((), ("comp", "name", "values")),
    "order": Fields(("layer",), either=(("to",), ("above",), ("below",))),
    "precompose": Fields(("layers", "name")),
    "mask": Fields(("layer", "from"), ("mode",)),
    "loop": Fields(("layer",), ("attr", "mode", "before")),
    "marker": Fields(("frame", "name")),
    "stagger": Fields(
        ("layer", "values"),
        ("unit", "frame", "duration", "delay", "easing", "expression", "mode", "reverse"),
    ),
}


def check_fields(index: int, op: dict[str, Any]) -> None:
    if problem := _problem_with(op):
        raise Refusal(
            "INVALID_PARAMS",
            f"ops[{index}] ({op['op']}) {problem}. Its fields are: {FIELDS[op['op']]}.",
            op_index=index,
        )


def _problem_with(op: dict[str, Any]) -> str | None:
    fields = FIELDS[op["op"]]
    chosen = [names for names in fields.either if op.keys() & names]
    if len(chosen) > 1 or (fields.either and not chosen):
        return f"takes just one of {fields.choice}"
    required = fields.required + (chosen[0] if chosen else ())
    if stray := op.keys() - {"op", *required, *fields.optional}:
        return f"takes no `{min(stray)}`"
    if missing := [name for name in required if op.get(name, {}) in ({}, [])]:
        return f"needs `{missing[0]}`"
    if op["op"] == "order" and op.get("to", "front") not in ("front", "back"):
        return "takes front or back as `to`"
    if op["op"] == "comp" and "comp" in op and "name" in op:
        return "takes either `comp`, for one that exists, or `name`, for a new one"
    if op["op"] == "comp" and not op.keys() & {"comp", "name"} and not op.get("values"):
        return "needs `comp`, `name` or `values`"
    return None
