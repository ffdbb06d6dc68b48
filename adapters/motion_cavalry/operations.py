"""The operations of `cavalry_edit`.

Clients reject unions in a schema, so all operations share one struct, and `FIELDS` says which of
its fields each one takes.
"""

from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct, field

from motion_broker.base.errors import Refusal
from motion_cavalry.arguments import Frame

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


class Fields(NamedTuple):
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()

    def __str__(self) -> str:
        return ", ".join([*self.required, *(f"{name}?" for name in self.optional)])


FIELDS = {
    "create": Fields(("type",), ("name", "parent", "values", "comp")),
    "set": Fields(("layer", "values")),
    "key": Fields(("layer", "frame", "values"), ("easing", "expression")),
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
}


def check_fields(index: int, op: dict[str, Any]) -> None:
    if problem := _problem_with(op):
        raise Refusal(
            "INVALID_PARAMS",
            f"ops[{index}] ({op['op']}) {problem}. Its fields are: {FIELDS[op['op']]}.",
            op_index=index,
        )


def _problem_with(op: dict[str, Any]) -> str | None:
    required, optional = FIELDS[op["op"]]
    if stray := op.keys() - {"op", *required, *optional}:
        return f"takes no `{min(stray)}`"
    if missing := [name for name in required if op.get(name, {}) == {}]:
        return f"needs `{missing[0]}`"
    if op["op"] == "comp" and "comp" in op and "name" in op:
        return "takes either `comp`, for one that exists, or `name`, for a new one"
    if op["op"] == "comp" and not op.keys() & {"comp", "name"} and not op.get("values"):
        return "needs `comp`, `name` or `values`"
    return None
