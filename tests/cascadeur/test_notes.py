"""The notes for agents: what offers them, and that their calls work."""

import re

import pytest

from bench.harness.captures import Walk
from motion_cascadeur.guidance import NOTES
from tests.manual.examples import calls_in


def test_the_resources_and_the_skill_offer_the_same_notes(cascadeur):
    skill = NOTES["workflow"].with_name("SKILL.md").read_text(encoding="utf-8")
    assert skill.startswith("---\nname: cascadeur\ndescription: ")
    ask = cascadeur.broker.request
    resources = ask("resources/list").result().raw["resources"]
    assert [one["name"] for one in resources] == re.findall(r"\]\((.+)\.md\)", skill)
    for resource in resources:
        [read] = ask("resources/read", {"uri": resource["uri"]}).result().raw["contents"]
        assert read["text"] == NOTES[resource["name"]].read_text(encoding="utf-8")


@pytest.mark.parametrize("topic", NOTES)
def test_a_note_s_calls_complete(shot, topic):
    (shot.cascadeur.studio.root / "user" / "walk.bvh").write_text(Walk().text(), encoding="utf-8")
    for tool, arguments in calls_in(NOTES[topic]):
        shot.ok(tool, **arguments)
