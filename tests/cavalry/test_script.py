import json

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

SCRIPT = "cavalry_execute_script"
MAKE = "api.create('group', 'Once');"


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("1; 'last'", "last"),
        ("({a: [1]})", '{\n  "a": [\n    1\n  ]\n}'),
        ("return 6 * 7 // why not", "42"),
        ("if (true) { return 'early' }\n'late'", "early"),
        ("function f() { return 1 }\nf() + 1", "2"),
        ("'return'", "return"),
        ("null", "null"),
        ("0 / 0", "null"),
        ("new Date(0)", "1970-01-01T00:00:00.000Z"),
        ("(function named() {})", "[function named]"),
        ("2n ** 70n", "1180591620717411303424"),
        ("const console = 'mine'; console", "mine"),
        ("\ufeff'saved by Notepad'\r\n", "saved by Notepad"),
        ("[typeof toolbox, typeof takeCheckpoint].join()", "undefined,undefined"),
        ("(async () => 1)()", "[a Promise, which was not awaited]"),
    ],
)
def test_the_result_is_the_last_expression_or_a_return_and_it_runs_once(desk, code, text):
    result = desk.script(MAKE + code)
    assert (result.text, result.state) == (text, "completed")
    assert "structuredContent" not in result.raw
    assert desk.names() == ["Once"]


def test_console_output_comes_first_with_its_levels(desk):
    code = "console.log('a', {b: 1}); console.warn('w'); console.error('e'); console.info('i'); 7"
    assert desk.script(code).text == '[console]\na {"b":1}\nwarn: w\nerror: e\ninfo: i\n\n7'
    assert "returned no value" in desk.script("let unused = 1").text


@pytest.mark.parametrize(
    "code",
    [
        MAKE + " let = = 1",
        MAKE + " return (",
        MAKE + " 'unclosed",
        MAKE + " }); (function () { return 1",
        MAKE + " await 1",
        MAKE + " let a; let a;",
        "'use strict'; " + MAKE + " with ({}) {}",
    ],
)
def test_a_syntax_error_runs_nothing(desk, code):
    error = desk.refused(SCRIPT, code=code)
    assert error["message"].startswith("Error in script: SyntaxError")
    assert desk.names() == []


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("JSON.parse('{')", "SyntaxError"),
        ("eval('return 1')", "SyntaxError"),
        ("api.getFrame(1)", "Argument count does not match"),
        ("throw null", "null"),
        ("const loop = {}; loop.loop = loop; throw loop", "circular"),
        ("(function deep() { deep() })()", "stack"),
    ],
)
def test_a_script_that_throws_has_failed_once_and_its_edits_stay(desk, code, said):
    result = desk.call(SCRIPT, code=f"{MAKE} console.log('got here'); {code}")
    assert result.state == "failed"
    assert all(part in result.text for part in ("Error in script: ", said, "got here"))
    assert desk.names() == ["Once"]


@settings(
    max_examples=15,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.text(min_size=1))
@example("\"'`${x}\\ \\ud800 \\u0041 \r\n\t\u2028\u2029\0 </script> 日本語 שלום 👩‍🎨 $& $1")
def test_any_text_round_trips(desk, text):
    literal = json.dumps(text, ensure_ascii=False)
    code = f"console.log({literal}); api.getNiceName(api.create('group', {literal}))"
    assert desk.script(code).text == f"[console]\n{text}\n\n{text}"


def test_a_long_result_that_fits_is_whole(desk):
    assert desk.script("'é'.repeat(21000)").text == "é" * 21000
    assert json.loads(desk.script("Array.from({length: 2000}, (_, i) => i)").text)[-1] == 1999


@pytest.mark.parametrize("form", ["rows", "JSON.stringify(rows)", "JSON.stringify(rows, null, 2)"])
def test_quotes_and_indents_do_not_count_against_the_limit(desk, form):
    count = 400 if "null" in form else 750
    result = desk.script(f"const rows = Array({count}).fill({{a: 'x', b: 'y', c: 'z'}}); {form}")
    assert json.loads(result.text) == [{"a": "x", "b": "y", "c": "z"}] * count
    assert 19_000 < len(result.text) <= 22_000
    outcome = desk.ok("get_outcome", request_id=result.data["request_id"])
    assert "[cut" in outcome.data["result"]["value"] and len(outcome.text) <= 24_000


def test_an_error_comes_with_the_scripts_part_of_its_stack(desk):
    code = "function outer() { inner(); }\nfunction inner() { null.x; }\nouter()"
    first, *frames = desk.call(SCRIPT, code=code).error["message"].splitlines()
    assert first.startswith("Error in script: TypeError")
    assert ("inner" in frames[0], ":2" in frames[0], "outer" in frames[1]) == (True,) * 3
    assert "executeScript" not in "".join(frames)


FLOOD = "for (let i = 0; i < 20000; i++) console.log('\"line\"', i);"
UNRULY = [
    "'x'.repeat(2e7)",
    "'\\u0001\"\\\\'.repeat(1e5)",
    "'😀'.repeat(1e5)",
    "Array(1e8)",
    "new Float64Array(5e6)",
    "({['k'.repeat(1e6)]: 1})",
    "const a = {}; a.self = [a]; a",
    "let a = []; for (let i = 0; i < 3000; i++) a = [a]; a",
    "let a = [1]; for (let i = 0; i < 50; i++) a = [a, a]; a",
    "({get bad() { throw new Error('no') }})",
    "({toJSON() { throw Object.create(null) }})",
    "const r = Proxy.revocable({}, {}); r.revoke(); r.proxy",
    "console.log(...Array(3000).fill('\\u0001'.repeat(5000))); '\\u0001'.repeat(1e5)",
    "const a = {}; a.a = a; console.log(a); 1",
    FLOOD + "'y'.repeat(1e5)",
]


@pytest.mark.parametrize("code", UNRULY)
def test_an_unruly_value_is_cut_with_a_mark_and_the_write_completes(desk, code):
    result = desk.script(MAKE + code)
    assert "[cut" in result.text and "\ufffd" not in result.text
    assert len("".join(result.texts)) <= 24_000
    outcome = desk.ok("get_outcome", request_id=result.data["request_id"])
    assert outcome.data["execution_state"] == "completed" and len(outcome.text) <= 24_000
    assert desk.names() == ["Once"]


def test_a_huge_error_is_cut_too(desk):
    result = desk.call(SCRIPT, code=FLOOD + "throw new Error('\\u0001'.repeat(1e6))")
    assert result.state == "failed" and "[cut" in result.text
    assert len(json.dumps(result.data, ensure_ascii=False)) <= 24_000


def test_a_value_used_twice_is_not_taken_for_a_cycle(desk):
    text = desk.script("const a = {n: 1}; [a, a, new Map([['k', a]]), () => 1, 1 / 0]").text
    one = {"n": 1}
    assert json.loads(text) == [one, one, [["k", one]], None, None]
