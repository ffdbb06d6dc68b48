"""Long parameter lists run in part by default, and in full with `pytest -m slow`."""

import pytest


def sampled(cases, quick):
    """The cases as parameters, of which all but the `quick` ones are slow."""
    cases, quick = list(cases), list(quick)
    assert all(case in cases for case in quick), "a quick case is not among the cases"
    return [
        pytest.param(
            *(case if isinstance(case, tuple) else [case]),
            marks=() if case in quick else pytest.mark.slow,
        )
        for case in cases
    ]
