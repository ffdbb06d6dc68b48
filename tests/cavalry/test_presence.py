"""The presence table: the broker, the scripts and the page all say the same."""

import re
from pathlib import Path

import msgspec
import pytest
import quickjs

from motion_broker.base.messages import Descriptor
from motion_cavalry import presence
from motion_cavalry.joiner import join
from motion_cavalry.presence import (
    TABLE,
    BrokerStep,
    DoorbellStep,
    Notes,
    Observations,
    PresenceState,
    Reach,
    SavedAs,
    WindowStep,
    reach_of,
    state_of,
)
from motion_cavalry.scripts import PRESENCE_RULES, SOURCES

PAGE = (Path(__file__).parents[2] / "docs" / "cavalry-presence.md").read_text(encoding="utf-8")
TYPES = (SOURCES / "messages.js").read_text(encoding="utf-8")
NOW_MS = 1_000_000


def rows_under(heading):
    """The rows of a section that begin with a name in code, by that name."""
    section = PAGE.partition(f"## {heading}\n")[2].partition("\n## ")[0]
    lines = (line for line in section.splitlines() if line.startswith("| `"))
    rows = ([cell.strip(" `") for cell in line.split("|")[1:-1]] for line in lines)
    return {name: cells for name, *cells in rows}


def descriptor(route, age_ms, launch=None, **notes):
    return Descriptor(launch, route, [], beat_ms=NOW_MS - age_ms, notes=notes)


def test_the_page_shows_the_table():
    shown = {state: tuple(cells[1:]) for state, cells in rows_under("States").items()}
    assert shown == {state: tuple(TABLE[state]) for state in PresenceState}
    assert rows_under("Steps").keys() == {*BrokerStep, *DoorbellStep, *WindowStep}
    assert rows_under("Before a call").keys() == set(Reach)


@pytest.mark.parametrize(
    ("heading", "row", "limit_ms"),
    [
        ("States", "starting", presence.START_MS),
        ("States", "beating", presence.SILENCE_MS),
        ("States", "doubted", presence.DOUBT_MS),
        ("Before a call", "busy", presence.BUSY_MS),
        ("Before a call", "busy", presence.BUSY_WRITING_MS),
    ],
)
def test_the_page_gives_the_limits(heading, row, limit_ms):
    assert f" {limit_ms / 1000:g} s " in rows_under(heading)[row][0]


def test_the_notes_have_the_same_fields_everywhere():
    words = {
        str | None: "string",
        bool: "boolean",
        float | None: "number",
        SavedAs | None: "SavedAs",
    }
    fields = {field.name: words[field.type] for field in msgspec.structs.fields(Notes)}
    typedef = TYPES.partition("@typedef {object} Notes")[2].partition("*/")[0]
    assert {name: kind for kind, name in re.findall(r"{(\w+)} \[(\w+)]", typedef)} == fields
    assert {name: cells[0] for name, cells in rows_under("Notes").items()} == fields


@pytest.mark.parametrize("names", [PresenceState, DoorbellStep, WindowStep])
def test_the_scripts_types_name_the_same_states_and_steps(names):
    [union] = re.findall(rf"@typedef {{([^}}]*)}} {names.__name__}\b", TYPES)
    assert set(re.findall(r'"(\w+)"', union)) == set(names)


@pytest.mark.parametrize(
    ("announced", "state"),
    [
        (None, "unannounced"),
        (descriptor("stallion", 499, resident_starting=True), "starting"),
        (descriptor("stallion", 500, resident_starting=True), "vacant"),
        (descriptor("stallion", 0, resident_starting=True, waited_for=True), "vacant"),
        (descriptor("stallion", 0, keeps_globals=True), "vacant"),
        (descriptor("stallion", 99_999, "a"), "doorbell"),
        (descriptor("mailbox", 1199, "a"), "beating"),
        (descriptor("mailbox", 0), "beating"),
        (descriptor("mailbox", 1200, "a"), "silent"),
        (descriptor("mailbox", -1200, "a"), "silent"),
        (descriptor("mailbox", 5000, "a", doubted_ms=NOW_MS - 299), "doubted"),
        (descriptor("mailbox", 5000, "a", doubted_ms=NOW_MS - 300), "gone"),
    ],
)
def test_the_broker_and_the_scripts_read_the_same_state(announced, state):
    given = msgspec.json.encode([announced, announced is not None, NOW_MS, PRESENCE_RULES]).decode()
    in_script = quickjs.Context().eval(f"{join([SOURCES / 'presence.js'])}stateOf(...{given})")
    assert (state_of(announced, NOW_MS), in_script) == (state, state)


def test_damaged_notes_read_as_empty_ones():
    assert (
        state_of(descriptor("mailbox", 5000, "a", doubted_ms="soon"), NOW_MS)
        is PresenceState.SILENT
    )


@pytest.mark.parametrize(
    ("state", "seen", "reach"),
    [
        ("beating", {"post_just_failed": True}, "resident"),
        ("unannounced", {"port_is_open": True}, "stallion"),
        ("silent", {"port_is_open": True}, "stallion"),
        ("silent", {"port_is_open": True, "post_just_failed": True}, "down"),
        ("silent", {}, "busy"),
        ("silent", {"ends_with_stallion": True}, "down"),
        ("silent", {"beat_age_ms": 10_000}, "down"),
        ("silent", {"beat_age_ms": 10_000, "write_is_running": True}, "busy"),
        ("silent", {"beat_age_ms": 600_000, "write_is_running": True}, "down"),
        ("doorbell", {"write_is_running": True}, "down"),
    ],
)
def test_what_the_broker_concludes(state, seen, reach):
    flags = ["port_is_open", "post_just_failed", "ends_with_stallion", "write_is_running"]
    fields = {
        "state": PresenceState(state),
        "beat_age_ms": 2000,
        **dict.fromkeys(flags, False),
        **seen,
    }
    assert reach_of(Observations(**fields)) == reach
