"""Our scripts, notes and tables use only names and argument counts that Cavalry has."""

import re
import sys
from collections import Counter
from pathlib import Path

import pytest

from motion_cavalry import scripts
from motion_cavalry.tools.search import signatures
from motion_simulators.cavalry.facts import ARGUMENT_COUNTS, PRIMITIVES
from motion_simulators.cavalry.model.curves import EASINGS
from tests.cavalry_names import DISTRIBUTIONS, PRIMITIVE_GENERATORS, PROPERTIES

HELP = Path(scripts.__file__).with_name("help")
COMMENT_OR_LITERAL = re.compile(
    r"""//[^\n]* | /\*.*?\*/ | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*'
    | (?<=[=(,:!&|?>\n])\ */(?:\\.|\[(?:\\.|[^\]\n])*\]|[^/\\\n])+/""",
    re.VERBOSE | re.DOTALL,
)
MEMBER = re.compile(r"(?<![\w.$/-])(new )?(api|cavalry|ui)\.(\w+)(\()?")
CONSTRUCTED = re.compile(r"(\w+) = new (api|cavalry|ui)\.(\w+)\(")


def without_literals(source):
    """Template literals keep only the code in their holes."""
    kept, nesting, at = [], [], 0
    while at < len(source):
        character, step = source[at], 1
        if nesting[-1:] == ["`"]:
            if character == "\\":
                step = 2
            elif character == "`":
                nesting.pop()
                kept.append("]")
            elif source.startswith("${", at):
                nesting.append("{")
                kept.append(" {")
                step = 2
        elif found := COMMENT_OR_LITERAL.match(source, at):
            kept.append("" if found[0].startswith(("//", "/*")) else '""')
            step = len(found[0])
        else:
            if character in "`{":
                nesting.append(character)
            elif character == "}" and nesting:
                nesting.pop()
            kept.append("[" if character == "`" else character)
        at += step
    return "".join(kept)


def arguments_at(code, start):
    arguments, depth = [""], 0
    for character in code[start:]:
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            return [argument.strip() for argument in arguments if argument.strip()]
        if character == "," and depth == 0:
            arguments.append("")
        else:
            arguments[-1] += character
    raise AssertionError(f"a call is never closed: {code[start - 30 : start + 50]}")


def misuses(source):
    """Gives the number of calls checked, and those that are wrong."""
    code = without_literals(source)
    calls, wrong = [], []
    for found in MEMBER.finditer(code):
        name = f"{found[2]}.{found[3]}"
        if counts := ARGUMENT_COUNTS.get(name) or ARGUMENT_COUNTS.get(f"{name}.new"):
            calls += [(found, counts)] if found[4] else []
        elif name not in PROPERTIES:
            wrong.append(f"{name} does not exist")
    for variable, space, kind in CONSTRUCTED.findall(code):
        owners = [f"{space}.{kind}", *["ui.Widget"] * (space == "ui")]
        for found in re.finditer(rf"\b{variable}\.(\w+)\(", code):
            known = (ARGUMENT_COUNTS.get(f"{owner}.{found[1]}") for owner in owners)
            if counts := next(filter(None, known), None):
                calls.append((found, counts))
            else:
                wrong.append(f"{kind}.{found[1]} does not exist")
    for found, counts in calls:
        given = arguments_at(code, found.end())
        spread = counts.stop != sys.maxsize and any(a.startswith("...") for a in given)
        if spread or len(given) not in counts:
            wrong.append(f"{found[0]}{', '.join(given)}) has the wrong number of arguments")
    return len(calls), wrong


def code_in(note):
    """Fenced blocks, and inline code."""
    prose_and_blocks = re.split(r"^ *```.*$", note, flags=re.MULTILINE)
    yield from prose_and_blocks[1::2]
    yield from re.findall(r"`([^`]+)`", "".join(prose_and_blocks[::2]))


@pytest.mark.parametrize(
    ("source", "complaints"),
    [
        ('api.set(id, {a: [1, 2], b: f(3, ",")}); // api.undo()', 0),
        ('x = /[("]/.test(`a, ${api.getFrame()} api.undo()`); api.get(`${a},${b}`, c,)', 0),
        ("api.undo()", 1),
        ("`${api.getFrame(1)}`", 1),
        ("api.duplicate(id); api.connect(...ends); new api.Timer()", 3),
        ("const timer = new api.Timer(o); timer.setInterval(); timer.pause()", 2),
    ],
)
def test_the_check_tells_right_from_wrong(source, complaints):
    assert len(misuses(source)[1]) == complaints


def test_every_call_in_the_host_side_is_listed():
    checked = 0
    for path in scripts.SOURCES.rglob("*.js"):
        count, wrong = misuses(path.read_text(encoding="utf-8"))
        assert not wrong, path
        checked += count
    assert checked > 300


def test_every_call_in_the_help_notes_is_listed():
    checked, wrong = 0, []
    for path in HELP.rglob("*.md"):
        for code in code_in(path.read_text(encoding="utf-8")):
            is_bare_call = code.partition("(")[0] in signatures() and "(" in code
            count, found = misuses(f"api.{code}" if is_bare_call else code)
            wrong += [f"{path.name}: {complaint}" for complaint in found]
            checked += count
    assert not wrong
    assert checked > 50


def test_no_two_tool_files_declare_the_same_name():
    """They share one scope, where a later function would silently replace an earlier one."""
    declared = r"^(?:function\*?|class|const|let) (\w+)"
    names = Counter(re.findall(declared, scripts.tools_script(), re.MULTILINE))
    assert [name for name, count in names.items() if count > 1] == []


def parameters():
    return {
        name: re.findall(r"(?:\(|, )(\w+\??)", signature.partition(")")[0])
        for name, signature in signatures().items()
    }


def test_the_signatures_take_the_simulators_argument_counts():
    assert {
        f"api.{name}": range(sum("?" not in one for one in taken), len(taken) + 1)
        for name, taken in parameters().items()
    } == {name: n for name, n in ARGUMENT_COUNTS.items() if name.rpartition(".")[0] == "api"}


def test_the_signatures_are_those_listed(oracle):
    assert parameters() == {
        name: [p["name"] + "?" * p["optional"] for p in function["params"]]
        for name, function in oracle("cavalry-api.json")["namespaces"]["api"]["functions"].items()
    }


def test_the_edit_tables_are_those_listed(studio):
    tables = "[MAGIC_EASINGS, PRIMITIVE_KINDS, DISTRIBUTIONS, PRIMITIVES]"
    body = scripts.tools_script().replace("return toolbox;", f"return {tables};")
    ours = studio.cavalry().artist(f"(function () {{{body}}})()")

    listed = [EASINGS, PRIMITIVES, DISTRIBUTIONS, PRIMITIVE_GENERATORS]
    assert list(map(sorted, ours)) == list(map(sorted, listed))
