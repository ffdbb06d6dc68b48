"""The server and its tools as MCP clients meet them, with no app running."""

import json
import re

import pytest

from motion_broker.tools.arguments import SIZE_LIMIT

CUBE = {"scene": "shot", "object": "Cube", "frame": 0}


@pytest.fixture(scope="module")
def broker(shared_studio):
    return shared_studio.local_broker()


def check_schema(schema, where):
    assert not {"$ref", "$defs", "anyOf", "oneOf", "allOf", "prefixItems"} & set(schema), where
    assert isinstance(schema.get("type"), str) and schema["type"] != "null", where
    if schema["type"] == "array":
        check_schema(schema["items"], f"{where}[]")
    assert set(schema.get("required", ())) <= set(schema.get("properties", ())), where
    for name, field in schema.get("properties", {}).items():
        check_schema(field, f"{where}.{name}")
    if isinstance(schema.get("additionalProperties"), dict):
        check_schema(schema["additionalProperties"], f"{where}.*")


def test_every_tool_follows_the_rules_that_clients_need(broker):
    tools = broker.tools()
    assert len({tool["name"] for tool in tools}) == len(tools)
    assert len(json.dumps(tools, separators=(",", ":")).encode()) <= 130_000
    longer_in_the_replaced_bridge = {"offset_semantic_pose_sequence_preserving_curves"}
    for tool in tools:
        name, hints = tool["name"], tool["annotations"]
        assert re.fullmatch("[a-z0-9_]{1,32}", name) or name in longer_in_the_replaced_bridge
        assert tool["title"] and 20 < len(tool["description"].encode()) < 2000, name
        assert set(hints) == {"readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"}
        assert not (hints["readOnlyHint"] and hints["destructiveHint"]), name
        assert "outputSchema" not in tool
        assert tool["inputSchema"]["type"] == "object"
        check_schema(tool["inputSchema"], name)
        if "request_id" in tool["inputSchema"]["properties"] and name != "get_outcome":
            assert not hints["readOnlyHint"] and "get_outcome" in tool["description"], name


def test_app_narrows_the_list(studio):
    names = {tool["name"] for tool in studio.local_broker("--app", "cascadeur").tools()}
    assert {"list_hosts", "get_transform"} <= names
    assert not any(name.startswith("cavalry") for name in names)


def test_read_only_lists_and_runs_no_writes(studio):
    broker = studio.local_broker("--read-only")
    assert all(tool["annotations"]["readOnlyHint"] for tool in broker.tools())
    assert broker.call("cavalry_execute_script", code="1").error["code"] == "READ_ONLY"


@pytest.mark.parametrize(
    ("tool", "arguments", "next_step"),
    [
        ("cavalry_get_scene", {}, "Scripts > Stallion"),
        ("cavalry_execute_script", {"code": "1"}, "Cannot reach Cavalry at"),
        ("get_scene_info", {}, "Start Cascadeur"),
        ("set_keyframe", CUBE, "Start Cascadeur"),
    ],
)
def test_an_app_that_is_not_running_is_named_without_waiting(broker, tool, arguments, next_step):
    result = broker.call(tool, **arguments, timeout_s=3600)
    assert result.text.startswith("BRIDGE_UNAVAILABLE: ") and next_step in result.text
    assert result.state == "not_started"
    assert result.error["recommended_action"] == "start_matching_host"


def test_hosts_that_are_not_running_are_down(broker):
    assert [host["state"] for host in broker.ok("list_hosts").data["hosts"]] == ["down", "down"]


@pytest.mark.parametrize(
    ("tool", "arguments", "named"),
    [
        ("cavalry_execute_script", {}, "`code`"),
        ("cavalry_execute_script", {"code": 5}, "`code`"),
        ("cavalry_execute_script", {"cod": "1"}, "`cod`. Did you mean `code`?"),
        ("cavalry_execute_script", {"code": "1", "timeout_s": 0}, "`timeout_s`"),
        ("cavalry_execute_script", {"code": "1", "scene_id": "main"}, "`scene_id`"),
        ("cavalry_render_frame", {"scale": float("nan")}, "`scale`"),
        ("cavalry_render_frame", {"scale": "1e999"}, "`scale`"),
        ("cavalry_edit", {"ops": '[{"op": "delete", "layer": "\\ud800"}]'}, "not valid JSON"),
        ("set_keyframe", {**CUBE, "frame": 1.0}, "`frame`"),
        ("set_keyframe", {**CUBE, "frame": True}, "`frame`"),
        ("set_keyframe", {**CUBE, "frame": None}, "`frame`"),
        ("set_keyframe", {**CUBE, "object": " "}, "`object`"),
        ("set_keyframe", {**CUBE, "interpolation": "linear"}, "use one of: BEZIER, CLAMPED"),
        ("get_rig_semantics", {"character_id": "Cascy"}, "list_characters"),
        (
            "set_pose",
            {"root": "Arm", "frame": 0, "pose_data": {"Elbow": {"position": [1, "up", 3]}}},
            "`pose_data.Elbow.position[1]`",
        ),
        ("set_transform", CUBE, "`position`"),
        ("set_transform", {**CUBE, "position": [0, float("inf"), 0]}, "`position[1]`"),
        ("set_transform", {**CUBE, "position": "[0, 1"}, "`position`"),
        ("set_transform", {**CUBE, "position": [0, 1]}, "`position`"),
        ("set_transform", {**CUBE, "rotation_wxyz": [1, 1, 0, 0]}, "`rotation_wxyz`"),
    ],
)
def test_a_bad_argument_is_not_started_and_named(broker, tool, arguments, named):
    result = broker.call(tool, **arguments)
    assert (result.error["code"], result.state) == ("INVALID_PARAMS", "not_started")
    assert named in result.text


def test_an_oversize_request_is_refused_with_its_field(broker):
    result = broker.call("cavalry_execute_script", code="x" * (SIZE_LIMIT + 1))
    assert (result.error["code"], result.state) == ("MESSAGE_TOO_LARGE", "not_started")
    assert "`code`" in result.text


def test_an_unknown_tool_gets_the_nearest_name(broker):
    assert "`list_hosts`" in broker.call("list_host").text
