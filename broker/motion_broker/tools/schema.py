"""A tool's JSON schema, in the narrow form that every MCP client accepts.

Clients stumble on `$ref`, on unions, even with null, and on tuples. So references are inlined,
and optional means left out of `required`.
"""

from functools import cache
from typing import Any

import msgspec

from motion_broker.tools.declaration import SHARED_ARGUMENTS, Tool

Schema = dict[str, Any]


@cache
def schema_of(tool: type[Tool]) -> Schema:
    full = msgspec.json.schema(tool)
    schema = _flatten(full, full["$defs"])
    own, shared = {}, {}
    for name, field in schema["properties"].items():
        if name in SHARED_ARGUMENTS and not field.get("description"):
            # They recur in every tool, so their limits are left out.
            shared[name] = {"type": field["type"]}
        else:
            own[name] = field
    return {**schema, "properties": own | shared}


def _flatten(node: Schema, definitions: dict[str, Schema]) -> Schema:
    node = {key: value for key, value in node.items() if key not in ("$defs", "title")}
    if "$ref" in node:
        target = dict(definitions[node.pop("$ref").rpartition("/")[2]])
        target.pop("description", None)  # A docstring is for whoever reads the code.
        return _flatten(target | node, definitions)
    if "anyOf" in node:
        [only] = [option for option in node.pop("anyOf") if option != {"type": "null"}]
        return _flatten(only | node, definitions)
    if "enum" in node:
        node["enum"] = [value for value in node["enum"] if value is not None]
        node["type"] = "string" if isinstance(node["enum"][0], str) else "integer"
    if "properties" in node:
        fields = node["properties"].items()
        node["properties"] = {name: _flatten(field, definitions) for name, field in fields}
    for key in ("items", "additionalProperties"):
        if isinstance(node.get(key), dict):
            node[key] = _flatten(node[key], definitions)
    node.pop("propertyNames", None)
    return {
        key: value
        for key, value in node.items()
        if value not in (None, [], {}) or key == "properties"
    }
