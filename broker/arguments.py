"""Turns a client's arguments into a tool's struct, or refuses them with the field named."""

import json
import math
import re
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from broker.errors import Refusal, did_you_mean
from broker.schema import Schema, schema_of
from broker.tools import Tool

T = TypeVar("T", bound=Tool)

SIZE_LIMIT = 8 * 1024 * 1024
_DEPTH_LIMIT = 64
_SENT_AS_TEXT = frozenset({"array", "object", "number", "integer", "boolean"})
_OPEN: Schema = {}


def parse(tool: type[T], arguments: dict[str, Any]) -> T:
    _refuse_oversize(arguments)
    cleaned = _clean(arguments, schema_of(tool), ())
    try:
        return msgspec.convert(cleaned, tool)
    except msgspec.ValidationError as error:
        problem = re.sub(r" - at `\$\.?", " for `", str(error)).replace(" | null", "")
        raise _invalid(f"{problem[:500]}.") from error


def _invalid(problem: str) -> Refusal:
    return Refusal("INVALID_PARAMS", f"{problem} Correct the arguments and call again.")


def _refuse_oversize(arguments: dict[str, Any]) -> None:
    try:
        size = len(msgspec.json.encode(arguments))
    except (ValueError, RecursionError) as error:
        raise _invalid(f"The arguments are not valid JSON: {error}.") from error
    if size > SIZE_LIMIT:
        largest = max(arguments, key=lambda name: len(msgspec.json.encode(arguments[name])))
        raise Refusal(
            "MESSAGE_TOO_LARGE",
            f"The arguments take {size:,} bytes, most of them in `{largest[:100]}`; the limit is "
            f"{SIZE_LIMIT:,}. Split the work into several calls.",
        )


def _clean(value: Any, schema: Schema, path: tuple[str | int, ...]) -> Any:
    """Decode what was sent as JSON text, drop null options, and find what msgspec lets by."""
    if isinstance(value, str) and schema.get("type") in _SENT_AS_TEXT:
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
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
        if item is not None or name not in fields or name in schema.get("required", ()):
            cleaned[name] = item
    return cleaned


def _spell(path: tuple[str | int, ...]) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{step[:100]}" for step in path)
    return "".join(steps).removeprefix(".")
