"""Turns a client's arguments into a tool's struct, or refuses them with the field named."""

import json
import math
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Literal

import msgspec
from msgspec import Struct

from motion_broker.base.errors import Refusal, did_you_mean
from motion_broker.tools.declaration import SHARED_ARGUMENTS, Tool
from motion_broker.tools.replies import shorten, to_json
from motion_broker.tools.schema import Schema, schema_of

SIZE_LIMIT = 8 * 1024 * 1024
_DEPTH_LIMIT = 64
_OPEN: Schema = {}
_PYTHON_TYPES = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
}


class Checked(Struct):
    tool: Tool
    own_arguments: dict[str, Any]
    """Without those that all tools share, with defaults, and without None."""
    canonical: bytes
    """The same as JSON with sorted keys, which is equal for equal calls."""


def check(tool_type: type[Tool], arguments: dict[str, Any]) -> Checked:
    tool = _parse(tool_type, arguments)
    own = {
        name: value
        for name, value in msgspec.to_builtins(tool).items()
        if name not in SHARED_ARGUMENTS and value is not None
    }
    return Checked(tool, own, _to_json(own, order="sorted"))


def _parse(tool: type[Tool], arguments: dict[str, Any]) -> Tool:
    schema = schema_of(tool)
    cleaned = _clean(arguments, schema, ())
    try:
        return msgspec.convert(cleaned, tool)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).replace(" | null", "").partition(" - at `$")
        where = f"In `{place.removeprefix('.')}: " if place else ""
        raise _invalid(_first_misfit(cleaned, schema, ()) or f"{where}{problem[:500]}.") from error


def _invalid(problem: str) -> Refusal:
    return Refusal("INVALID_PARAMS", f"{problem} Correct the arguments and call again.")


def _to_json(arguments: dict[str, Any], order: Literal["sorted"] | None = None) -> bytes:
    try:
        return msgspec.json.encode(arguments, order=order)
    except (ValueError, RecursionError) as error:
        raise _invalid(f"The arguments are not valid JSON: {error}.") from error


def size_of(arguments: dict[str, Any]) -> int:
    """In bytes. Refuses them if they are over the limit."""
    size = len(_to_json(arguments))
    if size > SIZE_LIMIT:
        largest = max(arguments, key=lambda name: len(msgspec.json.encode(arguments[name])))
        raise Refusal(
            "MESSAGE_TOO_LARGE",
            f"The arguments take {size:,} bytes, most of them in `{largest[:100]}`; the limit is "
            f"{SIZE_LIMIT:,}. Split the work into several calls.",
        )
    return size


def _clean(value: Any, schema: Schema, path: tuple[str | int, ...]) -> Any:
    """Decode what was sent as JSON text, drop unset options, and find what msgspec lets by."""
    if isinstance(value, str) and schema.get("type", "string") != "string":
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
        _to_json({"": value})  # An escape in the text may stand for half a surrogate pair.
    if isinstance(value, float):
        if not math.isfinite(value):
            raise _invalid(f"`{_spell(path)}` is {value}, which is not a finite number.")
    elif len(path) > _DEPTH_LIMIT:
        raise _invalid(f"`{path[0]}` is nested more than {_DEPTH_LIMIT} deep.")
    elif isinstance(value, list):
        items = schema.get("items", _OPEN)
        return [_clean(item, items, (*path, index)) for index, item in enumerate(value)]
    elif isinstance(value, dict):
        return _clean_object(value, schema, path)
    return value


def _clean_object(value: dict[str, Any], schema: Schema, path: tuple[str | int, ...]) -> Any:
    fields = schema.get("properties", _OPEN)
    others = schema.get("additionalProperties", _OPEN)
    cleaned = {}
    for name, given in value.items():
        if name not in fields and others is False:
            hint = did_you_mean(name, fields) or f" The arguments are: {', '.join(fields)}."
            raise _invalid(f"There is no argument `{_spell((*path, name))}`.{hint}")
        item = _clean(given, fields.get(name, others), (*path, name))
        is_option = name in fields and name not in schema.get("required", ())
        if not (is_option and _is_unset(item, fields[name])):
            cleaned[name] = item
    return cleaned


def _is_unset(value: Any, schema: Schema) -> bool:
    """Some models fill every option. Where "" has a meaning, the field says `min_length=0`."""
    return value is None or (value == "" and schema.get("minLength") != 0)


def _first_misfit(value: Any, schema: Schema, path: tuple[str | int, ...]) -> str | None:
    """What msgspec's own message leaves out: the valid choices, and the keys on the way."""

    def misfit(advice: str) -> str:
        return f"`{_spell(path)}` is {shorten(to_json(value), 60)}; {advice}."

    if type(value) not in _PYTHON_TYPES.get(schema.get("type", ""), (type(value),)):
        return misfit(f"expected {schema['type']}")
    if "enum" in schema and value not in schema["enum"]:
        return misfit(f"use one of: {', '.join(map(str, schema['enum']))}")
    if "pattern" in schema and not re.search(schema["pattern"], value):
        return misfit(f"expected {schema.get('description') or schema['pattern']}")
    children: Iterable[tuple[Any, Any, Schema]] = ()
    if isinstance(value, list):
        if not schema.get("minItems", 0) <= len(value) <= schema.get("maxItems", len(value)):
            bound = "minItems" if len(value) < schema.get("minItems", 0) else "maxItems"
            limit = f"at {'least' if bound == 'minItems' else 'most'} {schema[bound]}"
            return f"`{_spell(path)}` has {len(value)} items; expected {limit}."
        children = ((i, item, schema.get("items", _OPEN)) for i, item in enumerate(value))
    elif isinstance(value, dict):
        fields, others = schema.get("properties", _OPEN), schema.get("additionalProperties", _OPEN)
        children = ((key, item, fields.get(key, others)) for key, item in value.items())
    misfits = (_first_misfit(item, inner, (*path, step)) for step, item, inner in children if inner)
    return next(filter(None, misfits), None)


def _spell(path: tuple[str | int, ...]) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step[:100]}" for step in path)
    return "".join(steps).removeprefix(".")
