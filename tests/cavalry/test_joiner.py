"""Modules become one script that means the same, or are refused."""

import os
import re
from graphlib import CycleError, TopologicalSorter

import pytest
import quickjs

from motion_cavalry.joiner import join
from motion_cavalry.scripts import SOURCES

ONE = "export const one = 1;\n"


def joined(folder, **modules):
    for name, source in modules.items():
        (folder / f"{name}.js").write_text(source, encoding="utf-8")
    return join([folder / "main.js"])


def test_each_import_runs_once_and_before_its_importer(tmp_path):
    script = joined(
        tmp_path,
        main='import { one } from "./one.js";\nimport {\n  two,\n} from "./two.js";\none + two;\n',
        two='import { one } from "./one.js";\nexport const two = one * 2;\n',
        one=ONE,
        unused="throw 1;\n",
    )
    assert quickjs.Context().eval(script) == 3


@pytest.mark.parametrize(
    ("main", "complaint"),
    [
        ('import { one as uno } from "./one.js";\n', "cannot be joined"),
        ('import * as all from "./one.js";\n', "cannot be joined"),
        ('import { readFile } from "node:fs";\n', "cannot be joined"),
        ("export default 1;\n", "cannot be joined"),
        ('import { one } from "./one.js";\nfunction hidden() {}\n', "both declare hidden"),
    ],
)
def test_what_one_scope_would_change_is_refused(tmp_path, main, complaint):
    with pytest.raises(ValueError, match=complaint):
        joined(tmp_path, main=main, one=f"{ONE}function hidden() {{}}\n")


def test_a_circle_is_refused(tmp_path):
    with pytest.raises(CycleError):
        joined(
            tmp_path,
            main='import { one } from "./one.js";\n',
            one='import { two } from "./main.js";\n',
        )


def test_not_even_the_imports_of_types_form_a_circle():
    """The linter does not follow JSDoc's `@import`."""
    imports = {
        str(path): [
            os.path.normpath(path.parent / name)
            for name in re.findall(r'} from "(\..+?)"', path.read_text(encoding="utf-8"))
        ]
        for path in SOURCES.rglob("*.js")
    }
    assert str(SOURCES / "messages.js") in imports[str(SOURCES / "drain.js")]
    TopologicalSorter(imports).prepare()
