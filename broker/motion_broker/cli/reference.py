"""Writes the tool reference: `python -m motion_broker.cli.reference docs/tools.md`."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from motion_broker.apps import installed_apps
from motion_broker.catalogue import BROKER_TOOLS
from motion_broker.tools.declaration import (
    SHARED_ARGUMENTS,
    HostTool,
    Tool,
    name_of,
)
from motion_broker.tools.replies import to_json
from motion_broker.tools.schema import Schema, schema_of
from motion_broker.tools.wording import BROKER_ARGUMENTS

_INTRODUCTION = """\
# Tools

Generated from the code by `uv run python -m motion_broker.cli.reference docs/tools.md`.
Each section ends with what its arguments mean. `motion-broker tools TOOL` gives one tool's schema,
with its ranges. [Error codes](errors.md) lists the failures.

`?` marks an optional argument, `=` gives a default and `[]` is a list. A *destructive* write can
overwrite or remove what was there. Every tool that reaches an app also takes these:

| Argument | Meaning |
|---|---|
| `host?`, `scene_id?` | From `list_hosts`; needed when several apps or scenes are open |
| `agent?` | The caller's name, for [order, leases and retries](agents.md) |
| `timeout_s=30` | How long to wait, queue time included |
| `request_id?` | On writes: a repeated id [never runs twice](outcomes.md) |"""


def reference() -> str:
    sections = [
        _section("broker", BROKER_TOOLS, BROKER_ARGUMENTS),
        *(_section(app.name, app.tools, app.arguments) for app in installed_apps()),
    ]
    return "\n\n".join([_INTRODUCTION, *map("\n".join, sections)]) + "\n"


def _section(name: str, tools: Sequence[type[Tool]], meanings: Mapping[str, str]) -> Iterator[str]:
    yield f"## {name.title()}\n\n| Tool | Arguments | Does |\n|---|---|---|"
    for tool in sorted(tools, key=name_of):
        kind = "destructive write" if tool.destructive else "write" if tool.writes else "read"
        kind = "read or write" if tool.intrusive else kind
        left_out = SHARED_ARGUMENTS if issubclass(tool, HostTool) else frozenset()
        arguments = ", ".join(f"`{each}`" for each in _arguments(schema_of(tool), left_out))
        does = " ".join((tool.__doc__ or "").split())
        yield _row(f"`{name_of(tool)}` ({kind})", arguments, does)
    yield "\n| Argument | Means |\n|---|---|"
    for key in sorted(meanings.keys() - SHARED_ARGUMENTS, key=lambda key: key.split(".")[::-1]):
        yield _row(f"`{key}`", meanings[key])


def _row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _arguments(schema: Schema, left_out: frozenset[str] = frozenset()) -> Iterator[str]:
    fields, required = schema["properties"], schema.get("required", ())
    for name in sorted(fields, key=lambda name: name not in required):
        if name not in left_out:
            default = f"={to_json(fields[name]['default'])}" if "default" in fields[name] else ""
            is_optional = not default and name not in required
            yield f"{name}{'?' * is_optional}{default}{_shape(fields[name])}"


def _shape(field: Schema) -> str:
    """What a name alone does not tell: choices, lists and fields."""
    if "enum" in field:
        return f" ({'|'.join(map(str, field['enum']))})"
    if "items" in field:
        return f"[]{_shape(field['items'])}"
    return f" {{{', '.join(_arguments(field))}}}" if field.get("properties") else ""


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(reference(), encoding="utf-8", newline="\n")
