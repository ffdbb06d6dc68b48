"""Whatever is in a mailbox file, its reader takes it for what it is or for nothing."""

import json
import time
from functools import partial

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bench.harness.studio import Studio, until
from motion_broker.base.home import Home
from motion_broker.base.messages import Answer, Descriptor, ErrorInfo, State
from motion_broker.hosts.mailbox import AttemptIds, Mailbox
from tests.broker.apps import EACH_APP

QUICK = settings(max_examples=150, derandomize=True, deadline=None, database=None)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**53), 2**53) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)
OBJECTS = st.dictionaries(st.text(), JSON, max_size=3)
ANSWERS = st.builds(Answer, st.just(State.COMPLETED), OBJECTS) | st.builds(
    Answer, st.sampled_from(State), error=st.builds(ErrorInfo, st.text(), st.text(), OBJECTS)
)


def shaped_like(struct):
    fields = st.dictionaries(st.sampled_from(struct.__struct_fields__), JSON)
    return st.binary() | fields.map(lambda value: json.dumps(value).encode())


@pytest.fixture(scope="module")
def mailbox(tmp_path_factory):
    mailbox = Mailbox(Home({"MOTION_BROKER_HOME": str(tmp_path_factory.mktemp("home"))}), "app:one")
    mailbox.prepare()
    return mailbox


@QUICK
@given(ANSWERS, st.data())
def test_the_broker_reads_a_whole_answer_and_no_part_of_one(mailbox, answer, data):
    whole, path = msgspec.json.encode(answer), mailbox.home.results / "attempt.json"
    path.write_bytes(whole)
    assert mailbox.answer("attempt") == answer
    path.write_bytes(whole[: data.draw(st.integers(0, len(whole) - 1))])
    assert mailbox.answer("attempt") is None


@QUICK
@given(shaped_like(Answer), shaped_like(Descriptor))
def test_the_broker_takes_junk_for_no_answer_and_keeps_the_last_descriptor(mailbox, answer, junk):
    (mailbox.home.results / "attempt.json").write_bytes(answer)
    assert mailbox.answer("attempt") is None
    known = Descriptor("launch", "mailbox", [], notes={"known": True})
    for content in (msgspec.json.encode(known), junk):
        (mailbox.folder / "host.json").write_bytes(content)
        announced = mailbox.announced()
        assert announced == known or announced == msgspec.json.decode(junk, type=Descriptor)


@pytest.mark.parametrize("kind", EACH_APP)
def test_a_host_refuses_every_spoilt_request_and_runs_none(tmp_path, kind):
    with Studio(tmp_path) as studio:
        app, broker = kind(studio), studio.local_broker()
        app.read(broker)
        app.simulator.freeze()
        app.start_edit(broker, 7, timeout_s=600)
        real = json.loads(until(lambda: next(app.mailbox.glob("inbox/*.write"), None)).read_bytes())
        app.simulator.thaw()
        app.read(broker)
        real["deadline_ms"] = int(time.time() + 3600) * 1000
        whole = json.dumps(real).encode()
        wrong = {
            "tool": JSON,
            "args": JSON.filter(lambda value: not isinstance(value, dict)),
            "build": JSON,
            "deadline_ms": JSON.filter(lambda value: not isinstance(value, int)),
            "launch": JSON.filter(lambda value: value is not None),
            "scene_id": JSON.filter(lambda value: value is not None),
            "expect": JSON.filter(lambda value: value is not None),
        }
        spoilt_fields = st.one_of(*(st.fixed_dictionaries({k: v}) for k, v in wrong.items()))
        mailbox, ids, attempts = Mailbox(Home(studio.environ), app.host), AttemptIds("b" * 8), {}

        @QUICK
        @given(
            st.binary()
            | st.integers(0, len(whole) - 1).map(lambda size: whole[:size])
            | spoilt_fields.map(lambda fields: json.dumps(real | fields).encode())
        )
        def post(request):
            # A lane each, as an unreadable request holds up its lane for a second.
            attempt = ids.mint(str(len(attempts)))
            attempts[attempt] = request
            mailbox.post(attempt, request, writes=True)

        post()
        for attempt, request in attempts.items():
            assert until(partial(mailbox.answer, attempt)).state is State.NOT_STARTED, request
        assert app.start_edit(broker, 8).result().state == "completed"
        assert app.applied() == [7, 8]
