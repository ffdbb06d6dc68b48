"""The rules that neither import-linter nor ruff can hold. The others are in pyproject.toml."""

import ast
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
IN_CASCADEUR = sys.stdlib_module_names | {"numpy", "PySide6", "csc", "events"}


def sources(*folders):
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*.py")]
    assert paths
    return {path: path.read_text(encoding="utf-8") for path in paths}


def absolute_imports(*folders):
    """Each file, with the parts of each dotted name that it imports."""
    for path, text in sources(*folders).items():
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield from ((path, [*node.module.split("."), alias.name]) for alias in node.names)


def test_the_cascadeur_host_imports_itself_relatively_and_else_only_what_the_app_has():
    imports = absolute_imports("host_side/motion_hosts/cascadeur")
    assert [(path, parts) for path, parts in imports if parts[0] not in IN_CASCADEUR] == []


def test_nothing_private_is_imported_from_the_mcp_sdk():
    """Ruff's PLC2701 passes `import mcp._x`, and names that only annotations use."""
    private = [
        (path, parts)
        for path, parts in absolute_imports("adapters", "bench", "broker", "host_side", "tests")
        if parts[0] in ("mcp", "mcp_types") and any(part.startswith("_") for part in parts)
    ]
    assert private == []


def test_the_broker_names_no_app():
    named = [
        (path, app)
        for path, text in sources("broker").items()
        for app in ("cavalry", "cascadeur")
        if app in text.lower()
    ]
    assert named == []
