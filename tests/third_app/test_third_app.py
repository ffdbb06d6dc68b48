"""An app that is added as docs/architecture.md says, in a package of its own."""

import json
import shutil
from pathlib import Path

import pytest

ENTRY_POINTS = """\
[motion_broker.apps]
sketch = sketch:Sketch
[motion_broker.demos]
sketch = sketch:demonstrate
[motion_broker.simulators]
sketch = sketch:main
"""


@pytest.fixture(autouse=True)
def installed(studio):
    site = studio.root / "site"
    (info := site / "sketch-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: sketch\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(ENTRY_POINTS)
    shutil.copy(Path(__file__).with_name("sketch.py"), site)
    studio.environ["PYTHONPATH"] = str(site)


def test_its_writes_get_the_broker_s_promises(studio):
    broker = studio.broker("--app", "sketch", "--simulate")
    for _ in range(2):
        added = broker.ok("sketch_add_word", word="once", request_id="first").data
    assert added["replayed"] and added["simulated"]
    assert broker.ok("sketch_get_words").data["words"] == ["once"]
    assert broker.ok("get_outcome", request_id="first").data["execution_state"] == "completed"
    assert "`word`" in broker.call("sketch_add_word", wrod="x").error["message"]
    [host] = broker.ok("list_hosts").data["hosts"]
    assert (host["name"], host["scenes"][0]["name"]) == ("sketch:1", "Words")


@pytest.mark.slow
def test_without_a_simulator_it_is_left_out_of_simulated_runs(studio):
    [entry_points] = studio.root.glob("site/*/entry_points.txt")
    entry_points.write_text(ENTRY_POINTS.partition("[motion_broker.simulators]")[0])
    shown = studio.run("demo")
    assert shown.returncode == 0, shown.stderr
    assert shown.stdout.count("(simulated)") == 2 and "Sketch" not in shown.stdout
    broker = studio.broker("--simulate")
    assert "sketch_add_word" not in {tool["name"] for tool in broker.tools()}
    broker.close()
    assert "No simulator is called" in studio.run("serve", "--simulate", "--app", "sketch").stderr


def test_it_stands_beside_the_other_apps_without_the_optional_parts(studio):
    names = {tool["name"] for tool in json.loads(studio.run("tools").stdout)["tools"]}
    assert {"sketch_add_word", "cavalry_edit", "set_pose"} <= names
    assert "Sketch is not running" in studio.run("call", "sketch_get_words").stderr
    assert "has no checks" in studio.run("selfcheck", "sketch").stderr
    assert json.loads(studio.run("doctor").stdout)["status"] == "ACTION_REQUIRED"


@pytest.mark.parametrize(
    ("name", "owner"), [("OpenScene", "cascadeur"), ("GetOutcome", "motion-broker")]
)
def test_it_cannot_take_the_name_of_another_tool(studio, name, owner):
    source = studio.root / "site" / "sketch.py"
    source.write_text(source.read_text().replace("SketchAddWord", name))
    refused = studio.run("serve")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert refused.stderr.startswith(f"NAME_CONFLICT: Both {owner} and sketch declare the tool `")


def test_it_cannot_take_the_name_of_another_app(studio):
    [entry_points] = studio.root.glob("site/*/entry_points.txt")
    entry_points.write_text(ENTRY_POINTS.replace("sketch =", "cavalry ="))
    refused = studio.run("tools")
    assert refused.stderr.startswith("NAME_CONFLICT: ") and "sketch:Sketch" in refused.stderr
