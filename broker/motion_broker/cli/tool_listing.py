"""`motion-broker tools`: what `tools/list` would answer, or one tool's entry in it."""

from argparse import Namespace

from motion_broker.apps import open_apps
from motion_broker.catalogue import Catalogue
from motion_broker.cli.output import Report, plain_console, table, wants_json
from motion_broker.tools.replies import to_json


def tools(options: Namespace) -> int:
    catalogue = Catalogue(open_apps(), read_only=False)
    if options.tool is None:
        found, for_people = {"tools": catalogue.listing(core=options.tools == "core")}, _print_list
    else:
        found, for_people = catalogue.describe(options.tool), _print_tool
    if wants_json(options):
        print(to_json(found))
    else:
        for_people(found)
    return 0


def _print_list(found: Report) -> None:
    rows = ((tool["name"], _kind(tool), tool["title"]) for tool in found["tools"])
    plain_console().print(table(("Tool", "Kind", "Does"), rows))


def _print_tool(found: Report) -> None:
    schema = found["inputSchema"]
    rows = (
        (
            name + (" (required)" if name in schema.get("required", ()) else ""),
            str(field.pop("type")),
            f"{field.pop('description', '')} {to_json(field) if field else ''}".strip(),
        )
        for name, field in schema["properties"].items()
    )
    heading = f"{found['name']} ({_kind(found)})\n\n{found['description']}"
    plain_console().print(heading, table(("Argument", "Type", "Details"), rows))


def _kind(tool: Report) -> str:
    return "read" if tool["annotations"]["readOnlyHint"] else "write"
