import json
import re

import pytest

from motion_cavalry.notes import FOLDER, NOTES

TOPICS = """workflow gotchas layers attributes connections duplicator render keyframes hierarchy
compositions-and-assets web-apis script-ui dynamic-script-nodes text-formatting drawing revising"""
TEXTS = {topic: path.read_text(encoding="utf-8") for topic, path in NOTES.items()}


def examples(language):
    return [
        pytest.param(code, id=topic)
        for topic, text in TEXTS.items()
        for code in re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
    ]


@pytest.fixture(scope="module")
def offline(shared_studio):
    return shared_studio.local_broker("--app", "cavalry")


def test_the_tool_the_resources_and_the_skill_offer_the_same_notes(offline):
    listing = offline.ok("cavalry_help").text
    resources = offline.request("resources/list").result().raw["resources"]
    skill = (FOLDER / "SKILL.md").read_text(encoding="utf-8")
    assert skill.startswith("---\nname: cavalry\ndescription: ")
    linked = re.findall(r"\]\((.+)\.md\)", skill)
    assert sorted(linked) == sorted(one["name"] for one in resources) == sorted(TOPICS.split())
    for resource in resources:
        topic = resource["name"]
        [read] = (
            offline.request("resources/read", {"uri": resource["uri"]}).result().raw["contents"]
        )
        assert offline.ok("cavalry_help", topic=f" {topic.upper()} ").text == TEXTS[topic]
        assert read["text"] == TEXTS[topic] and f"- {topic}: " in listing


def test_an_unknown_topic_lists_the_real_ones(offline):
    result = offline.call("cavalry_help", topic="keyframe")
    assert result.is_error and "`keyframes`?" in result.text
    assert all(topic in result.text for topic in TOPICS.split())


def test_the_tool_list_is_small_and_has_every_tool_that_the_notes_name(offline):
    tools = offline.tools()
    assert len(tools) <= 30
    named = set(re.findall(r"\bcavalry_[a-z_]+", "".join(TEXTS.values())))
    assert named <= {tool["name"] for tool in tools}


@pytest.mark.parametrize("code", examples("js"))
def test_a_script_gives_the_value_in_its_last_comment(desk, code):
    ran = desk.script(code)
    assert "warnings" not in ran.data
    result = ran.text
    expected = json.loads(code.rpartition("// ")[2])
    assert (result if isinstance(expected, str) else json.loads(result)) == expected


@pytest.mark.parametrize("code", examples("json"))
def test_an_edit_completes(desk, tmp_path, code):
    (tmp_path / "track.csv").write_text("frame,x,y\n0,1,2\n", encoding="utf-8")
    code = code.replace("/data", tmp_path.as_posix())
    assert desk.ok("cavalry_edit", **json.loads(code)).data["created"]


def test_every_example_is_of_a_kind_that_runs_but_for_the_web_client_s():
    fences = {(topic, kind) for topic in TEXTS for kind in re.findall("```(.*)", TEXTS[topic])[::2]}
    others = {fence for fence in fences if fence[1] not in ("js", "json", "js panel")}
    assert others == {("web-apis", "js unsimulated")}


@pytest.mark.parametrize("code", examples("js panel"))
def test_a_panel_opens(desk, tmp_path, code):
    (tmp_path / "panel.js").write_text(code, encoding="utf-8")
    desk.cavalry.control("open_script", path=str(tmp_path / "panel.js"))
    assert "Fade" in [window["title"] for window in desk.cavalry.control("windows")]
    desk.cavalry.control("close_window", title="Fade")
