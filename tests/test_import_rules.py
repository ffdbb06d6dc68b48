"""Each folder imports only what docs/architecture.md allows it."""

import ast
import sys
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PROJECT = {"adapters", "bench", "broker", "host_side", "tests"}
IN_CASCADEUR = sys.stdlib_module_names | {"numpy", "PySide6", "csc", "events"}
MAY_IMPORT = {
    "broker": ["broker"],
    "adapters/cavalry": ["broker", "adapters.cavalry"],
    "adapters/cascadeur": ["broker", "adapters.cascadeur"],
    "host_side/cascadeur": ["host_side.cascadeur"],
    "host_side/simulators/cavalry": ["host_side.simulators.cavalry"],
    "host_side/simulators/cascadeur": ["host_side.simulators.cascadeur"],
}


def imports(folder):
    """Each import in a folder: the file, the full name, and whether it is written relatively."""
    paths = list((ROOT / folder).rglob("*.py"))
    assert paths
    for path in paths:
        package = ".".join(path.parent.relative_to(ROOT).parts)
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name, False) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((path, f"{module}.{a.name}", node.level > 0) for a in node.names)


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_a_folder_keeps_to_its_part_of_the_project(folder):
    allowed = tuple(f"{package}." for package in MAY_IMPORT[folder])
    strays = [
        (path, name)
        for path, name, _ in imports(folder)
        if name.partition(".")[0] in PROJECT and not f"{name}.".startswith(allowed)
    ]
    assert strays == []


def test_code_for_cascadeur_imports_only_what_the_app_has():
    strays = [
        (path, name)
        for path, name, is_relative in imports("host_side/cascadeur")
        if not is_relative and name.partition(".")[0] not in IN_CASCADEUR
    ]
    assert strays == []


def test_the_broker_names_no_app():
    for path in (ROOT / "broker").rglob("*.py"):
        text = path.read_text(encoding="utf-8").lower()
        assert "cavalry" not in text and "cascadeur" not in text, path
