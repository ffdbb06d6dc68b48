"""Every protocol revision is served alike, and no line from a client stops the server."""

import json
import subprocess
from unittest.mock import patch

import mcp_types
import pytest
from mcp_types.methods import serialize_server_result

from bench.harness.client import PATIENCE_S, REVISIONS
from bench.harness.studio import until
from motion_broker.hosts.mailbox import Mailbox
from tests.broker.apps import Cascadeur, Resident

LAST_WITH_HANDSHAKE, LATEST = REVISIONS[-2:]
VERSION = mcp_types.PROTOCOL_VERSION_META_KEY


@pytest.fixture(scope="module", params=[LAST_WITH_HANDSHAKE, LATEST])
def broker(shared_studio, request):
    return shared_studio.local_broker(revision=request.param)


@pytest.fixture(scope="module")
def cavalry(shared_studio):
    return Resident(shared_studio)


def answer_to(broker, line):
    """The answer to a line that the client itself would not send."""
    broker.notifications.clear()
    broker.send_line(line)
    [answer] = until(lambda: broker.notifications)
    return answer["id"], answer["error"]["code"]


@pytest.mark.parametrize("revision", REVISIONS)
def test_each_revision_gets_the_instructions_and_results_in_its_own_form(studio, revision):
    broker = studio.local_broker(revision=revision)
    hello = broker.connect(revision=revision)
    assert revision in hello.get("supportedVersions", [hello.get("protocolVersion")])
    assert "tools" in hello["capabilities"]
    assert "get_outcome" in hello["instructions"]
    assert len(hello["instructions"].encode()) < 2000
    for result in (broker.ok("get_outcome"), broker.call("no_such_tool")):
        assert serialize_server_result("tools/call", revision, result.raw) == result.raw
        assert ("resultType" in result.raw) == (revision == LATEST)
    assert broker.ok("get_outcome").data["outcomes"] == []
    assert broker.request("resources/templates/list").result().raw["resourceTemplates"] == []


@pytest.mark.parametrize("order", [(LATEST, LAST_WITH_HANDSHAKE), (LAST_WITH_HANDSHAKE, LATEST)])
def test_a_client_may_change_its_revision_as_after_a_slow_start(studio, order):
    server = studio.server(*studio.command, "serve")
    for revision in order:
        assert "get_outcome" in server.connect(revision=revision)["instructions"]
        assert "list_hosts" in {tool["name"] for tool in server.tools()}
        assert server.ok("get_outcome").data["outcomes"] == []


@pytest.mark.parametrize("revision", REVISIONS)
def test_a_write_its_cancel_and_its_retry_in_one_piece_run_once(shared_studio, cavalry, revision):
    broker, number = shared_studio.local_broker(revision=revision), REVISIONS.index(revision)
    cavalry.read(broker)
    with patch.object(Mailbox, "post", autospec=True, side_effect=Mailbox.post) as post:
        with broker.together():
            first = cavalry.start_edit(broker, number)
            broker.cancel(first)
            retry = cavalry.start_edit(broker, number)
        assert retry.result().state == "completed"
    assert post.call_count == 1  # The cancel was known before the first could reach the app.
    cavalry.read(broker)
    assert cavalry.applied().count(number) == 1
    assert not first.future.done()


@pytest.mark.parametrize("revision", REVISIONS)
def test_the_retry_of_a_running_write_comes_with_its_cancel_and_joins_it(
    shared_studio, cavalry, revision
):
    broker, number = shared_studio.local_broker(revision=revision), 10 + REVISIONS.index(revision)
    cavalry.read(broker)
    begun, go = ((shared_studio.root / f"{number}.{name}") for name in ("begun", "go"))
    tool, edit = cavalry.edit(number)
    code = (
        f"api.writeToFile({begun.as_posix()!r}, '1');"
        f"while (!api.filePathExists({go.as_posix()!r})) {{}} {edit['code']}"
    )
    first = broker.start(tool, code=code)
    until(begun.exists)
    with broker.together():
        broker.cancel(first)
        retry = broker.start(tool, code=code)
        afterwards = broker.start("get_outcome")
    afterwards.result()
    go.touch()
    assert retry.result().data["replayed"] is True
    assert cavalry.applied().count(number) == 1


@pytest.mark.parametrize("revision", [LAST_WITH_HANDSHAKE, LATEST])
def test_a_client_is_known_by_its_name_and_gets_progress(studio, revision):
    app, broker = Cascadeur(studio), studio.local_broker(client="studio-bot", revision=revision)
    app.simulator.freeze()
    tool, arguments = app.edit(1)
    params = {"name": tool, "arguments": arguments, "_meta": {"progressToken": "mine"}}
    call = broker.request("tools/call", params)
    until(lambda: len(broker.notifications) >= 2)
    app.simulator.thaw()
    assert call.result().state == "completed"
    first, second = (note["params"] for note in broker.notifications[:2])
    assert first["progressToken"] == "mine" and first["progress"] < second["progress"]
    assert broker.ok("get_outcome").data["outcomes"][0]["agent"].startswith("studio-bot#")


@pytest.mark.parametrize("params", [{}, {"name": 5}, {"name": "list_hosts", "arguments": [1]}])
def test_a_call_of_the_wrong_shape_is_a_protocol_error(broker, params):
    assert broker.request("tools/call", params).result().message["error"]["code"] == -32602


@pytest.mark.parametrize("extra", [{}, {"arguments": None}, {"_meta": None}])
def test_a_call_may_leave_out_its_arguments(broker, extra):
    called = broker.request("tools/call", {"name": "list_hosts", **extra}).result()
    assert len(called.data["hosts"]) == 2


def test_a_call_in_no_known_revision_is_refused(studio):
    server = studio.server(*studio.command, "serve")
    assert server.start("list_hosts").result().message["error"]["code"] == -32602
    server.connect()
    params = {"name": "list_hosts", "_meta": {VERSION: "2099-01-01"}}
    error = server.request("tools/call", params).result().message["error"]
    assert (error["code"], error["data"]["supported"]) == (-32022, [LATEST])


@pytest.mark.parametrize(
    ("line", "answer"),
    [
        (b'{"jsonrpc": "2.0", "id": "a", "method": "no/such"}', ("a", -32601)),
        (b'{"jsonrpc": "2.0", "id": "a", "method": 5}', ("a", -32600)),
        (b'{"jsonrpc": "2.0", "id": "a", "method": "tools/call", "params": []}', ("a", -32600)),
        (b'{"id": "a", "method": "ping"}', ("a", -32600)),
        (b'{"jsonrpc": "2.0", "id": true, "method": "ping"}', (None, -32600)),
        (b'{"jsonrpc": "2.0", "id": null, "method": "ping"}', (None, -32600)),
        (b'{"jsonrpc": "2.0", "id": "a", "method": "\\ud800"}', ("a", -32700)),
        (b'{"jsonrpc": "2.0", "id": "\\ud800", "method": "ping"}', (None, -32700)),
        (
            b'{"id": "a", "method": "ping", "params": ' + b"[" * 9999 + b"]" * 9999 + b"}",
            ("a", -32600),
        ),
    ],
    ids=lambda value: str(value)[:60],
)
def test_a_spoilt_request_is_answered_under_its_id_where_it_has_one(broker, line, answer):
    assert answer_to(broker, line) == answer


@pytest.mark.parametrize(
    "ops",
    [b"[" * 100_000 + b"]" * 100_000, b"[" + b"9" * 5000 + b"]", rb'"[{\"op\": \"\\ud800\"}]"'],
    ids=["deep", "long number", "half a surrogate pair"],
)
def test_arguments_that_cannot_be_held_are_not_started_under_the_call_s_id(studio, ops):
    broker = studio.local_broker(revision="2025-11-25")
    params = b'{"name": "cavalry_edit", "arguments": {"ops": %s}}' % ops
    broker.send_line(
        b'{"jsonrpc": "2.0", "id": "a", "method": "tools/call", "params": %s}' % params
    )
    [reply] = until(lambda: broker.notifications)
    error = reply["result"]["structuredContent"]["error"]
    assert (reply["id"], error["code"], error["execution_state"]) == (
        "a",
        "INVALID_PARAMS",
        "not_started",
    )


def test_garbage_on_stdin_stops_nothing_and_stdout_stays_protocol(studio):
    broker = studio.broker()
    for line in (b"{", b"\xff\xfe", b"[]", b"", b'{"method": 5}', b'{"id": 1, "result": {}}'):
        broker.send_line(line)
    for params in ({}, {"requestId": [1]}, {"requestId": 99}):
        cancel = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params}
        broker.send_line(json.dumps(cancel).encode())
    assert broker.call("get_outcome", request_id="none").error["code"] == "OUTCOME_NOT_FOUND"
    assert broker.stray_lines == broker.notifications == []


def test_a_server_whose_stdout_is_closed_ends(studio):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*studio.command, "serve"], env=studio.environ, **pipes) as server:
        server.stdout.close()
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        server.stdin.flush()
        assert server.wait(PATIENCE_S) == 0
