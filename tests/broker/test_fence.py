"""Interleavings of real brokers' channels and the real Cascadeur drain, on real files.

Each party runs in a thread that stops before every file operation, and Hypothesis picks who
moves next. Whatever the order, what a broker concludes must match what the host did.
"""

import builtins
import importlib
import json
import os
import sys
import tempfile
import threading
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock, patch

import pytest
from hypothesis import Phase as Stage
from hypothesis import find, given, settings
from hypothesis import strategies as st

from motion_broker.base.home import Home
from motion_broker.base.messages import ErrorInfo, State
from motion_broker.hosts.attempt import Attempt
from motion_broker.hosts.channel import Channel
from motion_broker.hosts.lifecycle import TRANSITIONS, Event, Phase
from motion_broker.hosts.link import Presence
from motion_broker.hosts.mailbox import AttemptIds, Mailbox

QUICK = settings(max_examples=400, derandomize=True, deadline=None, database=None)
TIMEOUT = ErrorInfo("BRIDGE_TIMEOUT", "timed out")
# Runs of steps by one party, as a process that is descheduled would make them.
SCHEDULES = st.lists(st.tuples(st.integers(0, 2), st.integers(1, 8)), min_size=4, max_size=24)


class Stepper:
    def __init__(self):
        self.turns = {}
        self.paused = threading.Semaphore(0)
        self.failures = []

    def pausing(self, function):
        def wrapper(*arguments, **keywords):
            if turn := self.turns.get(threading.current_thread()):
                self.paused.release()
                turn.acquire()
            return function(*arguments, **keywords)

        return wrapper

    def run(self, parties, schedule):
        threads = [threading.Thread(target=self._play, args=(party,)) for party in parties]
        for thread in threads:
            self.turns[thread] = threading.Semaphore(0)
            thread.start()
            self.paused.acquire()
        for index, steps in [*schedule, *((index, 1000) for index in range(len(parties)))]:
            for _ in range(steps):
                if not (turn := self.turns.get(threads[index])):
                    break
                turn.release()
                self.paused.acquire()
        assert not self.turns and not self.failures

    def _play(self, party):
        try:
            party()
        except Exception as error:  # noqa: BLE001 - reported by the main thread
            self.failures.append(error)
        del self.turns[threading.current_thread()]
        self.paused.release()


@pytest.fixture(scope="module")
def host_code():
    with patch.dict(sys.modules, csc=Mock()):
        yield SimpleNamespace(
            Drain=importlib.import_module("motion_hosts.cascadeur.drain").Drain,
            Mailbox=importlib.import_module("motion_hosts.cascadeur.mailbox").Mailbox,
        )


def play(host_code, schedule):
    """A sender and a second broker both give up one write as the host comes to it."""
    with ExitStack() as stack:
        home = Home({"MOTION_BROKER_HOME": stack.enter_context(tempfile.TemporaryDirectory())})
        runs, ledger = [], {}

        def perform(entry, request):
            runs.append(entry)
            return {"state": "completed"}
            yield

        def record(channel, attempt):
            ledger.setdefault(attempt.id, attempt.answer)
            channel.clear(attempt)

        def open_channel():
            link = Mock(mailbox=Mailbox(home, "app:one"), presence=lambda: Presence(None))
            keeper = Mock(store_end=record, fetch_end=lambda attempt: ledger.get(attempt.id))
            return Channel(link, Mock(), 0, keeper, Mock())

        mailbox = host_code.Mailbox(Path(home.root), "app-one")
        host = SimpleNamespace(mailbox=mailbox, launch="L", simulated=True, perform=perform)
        drain, channels = host_code.Drain(host), [open_channel(), open_channel()]
        attempt_id = AttemptIds("b" * 32).mint("agent")
        attempts = [Attempt(attempt_id, "agent", True, "L", "L", ended=Mock()) for _ in channels]
        channels[0].mailbox.prepare()
        channels[0].reserve(attempts[0])
        channels[0].send(attempts[0], json.dumps({"tool": "edit"}).encode())
        channels[1].follow(attempts[1])

        def broker(index):
            channels[index].withdraw(attempts[index], TIMEOUT)
            channels[index].check()

        stepper = Stepper()
        with ExitStack() as patches:
            for name in ("open", "stat", "unlink", "replace", "listdir"):
                patches.enter_context(patch.object(os, name, stepper.pausing(getattr(os, name))))
            patches.enter_context(patch("builtins.open", stepper.pausing(builtins.open)))
            stepper.run([lambda: drain.run(60), lambda: broker(0), lambda: broker(1)], schedule)
        for _ in range(2):
            drain.run(60)
            for channel in channels:
                channel.check()
        return len(runs), [attempt.answer and attempt.answer.state for attempt in attempts]


def is_truthful(runs, states):
    return (runs, states) in ((1, [State.COMPLETED] * 2), (0, [State.NOT_STARTED] * 2))


def search(host_code, condition):
    hunt = settings(QUICK, max_examples=2000, phases=[Stage.generate])
    return find(SCHEDULES, lambda schedule: condition(*play(host_code, schedule)), settings=hunt)


async def test_every_interleaving_settles_on_what_really_happened(host_code):
    seen = set()

    @QUICK
    @given(SCHEDULES)
    def check(schedule):
        runs, states = play(host_code, schedule)
        assert is_truthful(runs, states)
        seen.add(runs)

    check()
    assert seen == {0, 1}


@pytest.mark.parametrize("ignored", ["found_start", "found_request"])
async def test_each_look_of_the_fence_is_needed(host_code, ignored):
    from motion_broker.hosts.lifecycle import judge_fence

    def careless(**seen):
        return judge_fence(**seen | {ignored: ignored == "found_request"})

    with patch("motion_broker.hosts.mailbox.judge_fence", careless):
        assert search(host_code, lambda runs, states: runs and State.NOT_STARTED in states)


def test_no_event_leads_out_of_an_end_or_drops_a_posted_request():
    assert {phase for phase, _ in TRANSITIONS} == set(Phase) - {Phase.SETTLED, Phase.LOST}
    assert [phase for phase, event in TRANSITIONS if event is Event.DROPPED] == [Phase.HELD]


def test_the_manual_draws_the_same_transitions():
    manual = (Path(__file__).parents[2] / "docs" / "outcomes.md").read_text(encoding="utf-8")
    drawn = {line.strip() for line in manual.splitlines() if "-->" in line}
    table = TRANSITIONS.items()
    assert drawn == {f"{a.name} --> {b.name}: {event.name.lower()}" for (a, event), b in table}
