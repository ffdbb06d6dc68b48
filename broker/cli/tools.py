"""`motion-broker tools`."""

from argparse import Namespace
from typing import Any

from broker.apps import open_apps
from broker.catalogue import Catalogue, describe_tool
from broker.cli.terminal import wants_json
from broker.replies import to_json


def run(options: Namespace) -> int:
    catalogue = Catalogue(open_apps(), read_only=False)
    if options.tool is None:
        found = {"tools": catalogue.listing()}
    else:
        found = describe_tool(catalogue.find(options.tool)[1])
    if wants_json(options):
        print(to_json(found))
    else:
        _print_for_people(found)
    return 0


def _print_for_people(found: dict[str, Any]) -> None:
    from rich.console import Console

    from broker.cli.tables import table

    def kind(tool: dict[str, Any]) -> str:
        return "read" if tool["annotations"]["readOnlyHint"] else "write"

    console = Console(markup=False, highlight=False, emoji=False)
    if "tools" in found:
        rows = ((tool["name"], kind(tool), tool["title"]) for tool in found["tools"])
        console.print(table(("Tool", "Kind", "Does"), rows))
        return
    console.print(f"{found['name']} ({kind(found)})\n\n{found['description']}")
    schema = found["inputSchema"]
    arguments = (
        (
            name + (" (required)" if name in schema.get("required", ()) else ""),
            field.pop("type"),
            f"{field.pop('description', '')} {to_json(field) if field else ''}".strip(),
        )
        for name, field in schema["properties"].items()
    )
    console.print(table(("Argument", "Type", "Details"), arguments))
