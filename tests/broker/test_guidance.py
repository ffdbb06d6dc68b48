"""What leads an agent to the right tool: the core list, instructions, prompts and hints."""

import json

import pytest


@pytest.fixture(scope="module")
def broker(shared_studio):
    return shared_studio.local_broker("--tools", "core")


def ask(broker, method, **params):
    return broker.request(method, params).result().message


def test_the_core_list_is_short_and_an_unlisted_tool_still_answers(broker):
    tools = broker.tools()
    assert len(tools) <= 40
    assert len(json.dumps(tools, separators=(",", ":")).encode()) <= 48_000
    assert "get_scene_info" not in {tool["name"] for tool in tools}
    assert broker.call("get_scene_info").error["code"] == "BRIDGE_UNAVAILABLE"


def test_the_instructions_name_the_apps_that_are_served(broker, studio):
    both = ask(broker, "server/discover")["result"]["instructions"]
    assert "Cavalry and Cascadeur" in both or "Cascadeur and Cavalry" in both
    assert len(both.encode()) < 2000 and "scene_id" in both
    alone = ask(studio.local_broker("--app", "cavalry"), "server/discover")
    assert "Cascadeur" not in alone["result"]["instructions"]


def test_each_prompt_holds_what_the_user_typed(broker, studio):
    prompts = ask(broker, "prompts/list")["result"]["prompts"]
    assert len(prompts) >= 4
    for prompt in prompts:
        given = {each["name"]: f"{{{each['name']}.x}} é" for each in prompt["arguments"]}
        [message] = ask(broker, "prompts/get", name=prompt["name"], arguments=given)["result"][
            "messages"
        ]
        assert all(text in message["content"]["text"] for text in given.values())
        assert "needs" in ask(broker, "prompts/get", name=prompt["name"])["error"]["message"]
    alone = ask(studio.local_broker("--app", "cascadeur"), "prompts/list")["result"]["prompts"]
    assert {prompt["name"] for prompt in alone} == {"pose", "clean_mocap"}


def test_a_call_to_the_wrong_app_s_tool_names_the_right_one(studio):
    simulator, broker = studio.cavalry(), studio.local_broker()
    scene_id = broker.ok("cavalry_get_scene").data["scene_id"]
    for tool, arguments, right in [
        ("get_scene_info", {}, "cavalry_get_scene"),
        ("capture_viewport", {"scene_id": scene_id}, "cavalry_render_frame"),
        ("cascadeur_save_scene", {"host": simulator.host}, "cavalry_save_scene"),
        ("open_scene", {"path": str(studio.root / "shot.cv")}, "cavalry_open_scene"),
        ("cavalry_open_scene", {"path": str(studio.root / "shot.casc")}, "open_scene"),
    ]:
        result = broker.call(tool, **arguments)
        assert f"use {right}." in result.error["message"] and f"use {right}." in result.text
    assert "is for Cavalry" not in broker.call("cavalry_get_values", layer="None").text


def test_an_empty_option_counts_as_left_out_unless_that_has_a_meaning(studio):
    simulator, broker = studio.cavalry(), studio.local_broker()
    empty = dict.fromkeys(("comp", "host", "scene_id", "agent", "timeout_s"), "")
    assert broker.ok("cavalry_get_scene", type="", **empty).data["total"] == 1
    ops = [
        {"op": "create", "type": "null", "name": "A", "parent": ""},
        {"op": "create", "type": "textShape", "name": "B", "values": {"text": ""}},
        {"op": "connect", "from": "A", "fromAttr": "position.x", "to": "B", "toAttr": "opacity"},
        {"op": "expression", "layer": "B", "attr": "opacity", "expression": "*2"},
        {"op": "expression", "layer": "B", "attr": "opacity", "expression": ""},
    ]
    broker.ok("cavalry_edit", ops=ops, request_id="", **empty)
    assert simulator.artist("api.get('textShape#1', 'text').text") == ""
    assert not simulator.artist("api.hasAttributeExpression('textShape#1', 'opacity')")
