"""The host code uses only names that the real app has, also on paths that no test runs.

The simulator stands for the app here. Its own tests compare its names with the app's listing.
"""

import ast
import builtins
import collections
import contextlib
import csv
import hashlib
import io
import os
import re
import sys
import uuid
from pathlib import Path

import numpy as np
import pytest
from PySide6 import QtCore

from tests.cascadeur_names import ACTIONS, MANAGERS, TOOLS, WALK

SOURCES = Path(__file__).parents[2] / "host_side" / "motion_hosts" / "cascadeur"
NODES = [
    node
    for path in SOURCES.rglob("*.py")
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
]
PYTHON_TYPES = [
    *(kind for kind in vars(builtins).values() if isinstance(kind, type)),
    *(collections.OrderedDict, collections.deque, collections.namedtuple("Any", "")),
    *(
        Path,
        io.TextIOWrapper,
        io.BufferedRandom,
        io.FileIO,
        io.StringIO,
        csv.DictWriter,
        contextlib.ExitStack,
        re.Pattern,
        re.Match,
        uuid.UUID,
        os.stat_result,
    ),
    *(os.DirEntry, hashlib.sha256(), np.ndarray, lambda: None),
    *(QtCore.QTimer, QtCore.QCoreApplication, QtCore.QFileSystemWatcher, QtCore.Signal),
]


@pytest.fixture
def symbols(cascadeur):
    return cascadeur.artist(WALK).keys()


def dotted(node):
    if isinstance(node, ast.Attribute):
        return f"{dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else "?"


def attributes():
    return {dotted(node) for node in NODES if isinstance(node, ast.Attribute)}


def own_names():
    """Methods, fields and constants that the host code defines."""
    defined = {n.name for n in NODES if isinstance(n, ast.FunctionDef | ast.ClassDef)}
    for node in NODES:
        if isinstance(node, ast.ClassDef | ast.Module):
            for line in node.body:
                targets = getattr(line, "targets", None) or [getattr(line, "target", None)]
                defined.update(dotted(target) for target in targets)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            defined.add(dotted(node).removeprefix("self."))
    return defined


def test_every_name_under_csc_is_real(symbols):
    used = {name for name in attributes() if name.startswith("csc.")}
    assert "csc.glb.process_export" in used
    assert used - symbols == set()


def test_every_member_that_is_not_ours_or_pythons_is_the_apps(cascadeur, symbols):
    libraries = {*sys.stdlib_module_names, "np", "Qt", "csc"}
    used = {name.rpartition(".")[2] for name in attributes() if name.split(".")[0] not in libraries}
    pythons = {name for kind in PYTHON_TYPES for name in dir(kind)}
    native = used - own_names() - pythons - {"__path__"}
    assert {"get_fbx_loader", "mirror_frame", "samples"} <= native
    real = {symbol.rpartition(".")[2] for symbol in symbols}
    real.update(*cascadeur.artist(MANAGERS).values())
    assert native - real == set()


@pytest.mark.parametrize(
    ("callers", "real"),
    [(("get_tool",), TOOLS), (("call_action", "run_action"), ACTIONS)],
    ids=["tools", "actions"],
)
def test_every_tool_and_action_is_real(callers, real):
    used = {
        node.args[0].value
        for node in NODES
        if isinstance(node, ast.Call) and dotted(node.func).rpartition(".")[2] in callers
        if isinstance(node.args[0], ast.Constant)
    }
    assert used and used <= real
