"""Builds that were recorded in the real app give the same state here."""

import json
import re

import pytest


def filled(value, names):
    """Put results in the place of `$name` and `$name[0]`."""
    if isinstance(value, list):
        return [filled(item, names) for item in value]
    if isinstance(value, dict):
        return {field: filled(item, names) for field, item in value.items()}
    if not isinstance(value, str):
        return value
    return re.sub(
        r"\$(\w+)(?:\[(\d+)\])?",
        lambda found: names[found[1]][int(found[2])] if found[2] else names[found[1]],
        value,
    )


def matches(got, recorded):
    if isinstance(recorded, dict):
        return isinstance(got, dict) and all(matches(got.get(n), v) for n, v in recorded.items())
    if isinstance(recorded, list):
        return (
            isinstance(got, list) and len(got) == len(recorded) and all(map(matches, got, recorded))
        )
    if isinstance(recorded, bool | str):
        return type(got) is type(recorded) and got == recorded
    return not isinstance(got, bool) and got == pytest.approx(recorded, abs=1e-4)


TESTS = {"is": matches, "has": lambda got, item: item in got, "starts": str.startswith}


@pytest.mark.parametrize("reopened", [False, True])
def test_every_recorded_fact_holds(sim, oracle, reopened):
    def call(step):
        return sim.js(f"api.{step['call']}(...{json.dumps(filled(step['args'], names))})")

    held, broken = 0, []
    for scene in oracle("cavalry-recorded.json")["scenes"]:
        sim.js("api.newScene()")
        names = {"folder": sim.home.as_posix()}
        for step in scene["steps"]:
            names[step.get("as")] = call(step)
        if reopened:
            sim.reopen()
        for fact in scene["facts"]:
            got, [test] = call(fact), TESTS.keys() & fact
            if TESTS[test](got, filled(fact[test], names)):
                held += 1
            else:
                broken.append((scene["name"], fact, got))
    assert (broken, held) == ([], 175)
