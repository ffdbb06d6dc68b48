"""What each argument means, as a tool's listing says it.

An app gives one table. A key is an argument's name, or a longer end of its path where it means
something else there: `frame`, `ops.frame` or `some_tool.ops.frame`. The longest match wins.
"""

from collections.abc import Mapping, Sequence

from motion_broker.tools.declaration import Tool, name_of
from motion_broker.tools.schema import Schema, schema_of

# The first five recur in every tool, so each byte counts some forty times.
BROKER_ARGUMENTS = {
    "host": "From list_hosts",
    "scene_id": "From your read",
    "agent": "Your name",
    "timeout_s": "Wait, seconds",
    "request_id": "Unique per edit",
    "offset": "Last next_offset",
    "get_outcome.request_id": "The write's",
    "get_outcome.agent": "Only this agent's",
    "wait_s": "Seconds to wait for it",
    "get_outcome.limit": "Writes per page",
    "cursor": "Last next_cursor",
    "ttl_s": "Seconds until it lapses",
    "undo_edit.edit": "The write's request_id",
}

# The broker checks these and explains a miss. A model gains nothing from reading them first.
_UNLISTED = ("minLength", "maxLength", "pattern", "additionalProperties")


def described_schema(tool: type[Tool], meanings: Mapping[str, str]) -> Schema:
    return _describe(schema_of(tool), [name_of(tool)], {**BROKER_ARGUMENTS, **meanings})


def _describe(node: Schema, path: Sequence[str], meanings: Mapping[str, str]) -> Schema:
    listed = {key: value for key, value in node.items() if key not in _UNLISTED}
    if not listed.get("default"):
        listed.pop("default", None)  # False, 0 and "" go without saying.
    for key in ("items", "additionalProperties"):
        if isinstance(node.get(key), dict):
            listed[key] = _describe(node[key], path, meanings)
    if "properties" in node:
        listed["properties"] = {
            name: _describe(field, [*path, name], meanings) | _meaning([*path, name], meanings)
            for name, field in node["properties"].items()
        }
    return listed


def _meaning(path: Sequence[str], meanings: Mapping[str, str]) -> Schema:
    keys = (".".join(path[start:]) for start in range(len(path)))
    return next(({"description": meanings[key]} for key in keys if key in meanings), {})
