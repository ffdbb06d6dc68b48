"""A request says how long its result may be, and the host has no limit of its own."""

import json
import time

import pytest

from bench.harness.studio import until
from motion_broker.base.home import Home
from motion_broker.hosts.mailbox import AttemptIds, Mailbox
from motion_cascadeur.link import build

IDS = AttemptIds("b" * 8)


@pytest.fixture
def send(shot):
    """Post a request as another broker would, and give the host's answer."""
    mailbox = Mailbox(Home(shot.cascadeur.studio.environ), "cascadeur:c01")

    def send(tool, args, writes=False, **fields):
        request = {"tool": tool, "args": args, "scene_id": shot.scene_id, "build": build()}
        request |= {"deadline_ms": int(time.time() + 600) * 1000, **fields}
        attempt = IDS.mint("other")
        mailbox.post(attempt, json.dumps(request).encode(), writes=writes)
        return until(lambda: mailbox.answer(attempt))

    return send


@pytest.mark.parametrize(
    ("tool", "args"),
    [
        ("get_keys", {"start_frame": 0}),
        ("get_character_skeleton", {"include_track_sections": True}),
        (
            "inspect_character_motion",
            {"start_frame": 0, "ground_height": 0, "loop": False, "findings_only": False},
        ),
        ("get_semantic_pose_sequence", {"frames": [*range(31)]}),
        ("get_character_pose", {"frame": 0}),
    ],
)
def test_a_page_fills_the_room_that_its_request_gives(shot, send, tool, args):
    def length(limit):
        result = send(tool, args, result_limit=limit).result
        return len(json.dumps(result, ensure_ascii=False, separators=(",", ":")))

    args = args | {"offset": 0, "character_id": shot.character_id}
    assert length(6_000) <= 6_000 < length(60_000) <= 60_000


def test_a_page_can_be_longer_than_this_broker_allows(shot, send):
    args = {"character_id": shot.character_id, "frames": [*range(31)], "offset": 0}
    assert shot.ok("get_semantic_pose_sequence", **args)["next_offset"] is not None
    whole = send("get_semantic_pose_sequence", args, result_limit=10**6).result
    assert (len(whole["poses"]), whole["next_offset"]) == (31, None)


def test_a_broker_that_sends_no_limit_is_greeted_and_told_of_the_mismatch(shot, send):
    before = shot.artist("dump")
    assert send("hello", {}, build="older").state == "completed"
    move = {"object": "Cube", "frame": 0, "position": [1, 2, 3]}
    for answer in (
        send("ping_cascadeur", {}, build="older"),
        send("get_scene_info", {}, build="older"),
        send("set_transform", move, writes=True, build="older"),
    ):
        assert (answer.state, answer.error.code) == ("not_started", "INCOMPATIBLE_CLIENT")
    assert shot.artist("dump") == before


def test_a_limit_that_is_no_number_is_a_damaged_request(send):
    answer = send("get_keys", {"start_frame": 0, "offset": 0}, result_limit="many")
    assert (answer.state, answer.error.code) == ("not_started", "INVALID_REQUEST")
