"""The trust prompt, older versions and the Starter licence."""

import pytest

from bench.harness.studio import until
from motion_simulators.cavalry.versions import FIRST_VERSIONS

WRITE = "api.writeToFile(api.getHomeFolder() + '/{0}', '{0}'); console.log('wrote {0}')"


def prompts(sim):
    return [dialog for dialog in sim.do("dialogs") if dialog["kind"] == "trust"]


def answer(sim, accept):
    until(lambda: any(prompt["open"] for prompt in prompts(sim)))
    sim.do("answer_dialog", accept=accept)


def test_a_posted_script_is_asked_about_once_at_its_first_write(start):
    sim = start(trust_prompt=True)
    sim.script("console.log('began');" + WRITE.format("a"))
    sim.script(WRITE.format("b"))
    until(lambda: prompts(sim))
    assert (sim.log(), (sim.home / "a").exists()) == (["began"], False)
    answer(sim, True)
    sim.logs("wrote b")
    assert ((sim.home / "a").exists(), len(prompts(sim))) == (True, 1)


def test_each_file_is_another_script_and_is_asked_about_before_it_starts(start, tmp_path):
    (tmp_path / "first.js").write_text("console.log('first')")
    sim = start("--script", tmp_path / "first.js", trust_prompt=True)
    answer(sim, True)
    sim.logs("first")
    sim.do("open_script", path=sim.file("second.js", "console.log('second')"))
    answer(sim, False)
    assert (sim.log(), len(prompts(sim))) == (["first"], 2)


@pytest.mark.parametrize("is_remembered", [True, False])
def test_a_declined_script_writes_nothing(start, is_remembered):
    sim = start(trust_prompt=True, exec_asks="at_start", decline_is_remembered=is_remembered)
    sim.script(WRITE.format("a"))
    answer(sim, False)
    sim.script(WRITE.format("b"))
    if not is_remembered:
        answer(sim, False)
    until(lambda: sim.log() == ["Stallion: the script failed"] * 2)
    assert len(prompts(sim)) == 2 - is_remembered
    assert not list(sim.home.glob("[ab]"))


def test_timers_can_fire_under_the_prompt(start):
    sim = start(trust_prompt=True, timers_under_prompt=True)
    sim.post(path=sim.file("asked.js", ""))
    sim.script("console.log('meanwhile')")
    sim.logs("meanwhile")
    assert [prompt["open"] for prompt in prompts(sim)] == [True]


@pytest.mark.parametrize(
    ("version", "missing"), [("2.4.0", 8), ("2.4.10", 6), ("2.5.0-beta.1", 3), ("2.10", 0)]
)
def test_a_version_lacks_the_calls_that_came_later(sim, version, missing):
    sim.switch(version=version)
    count = f"[{', '.join(FIRST_VERSIONS)}].filter((call) => !call).length"
    sim.post(path=sim.file("count.js", f"console.log(api.getCavalryVersion(), {count})"))
    sim.logs(f"{version} {missing}")


def test_stallion_does_not_listen_before_2_4(start):
    sim = start(version="2.3.6")
    assert "needs Cavalry 2.4.0" in sim.log()[0]
    assert sim.do("windows") == []


def test_a_pro_layer_stops_a_starter_licence_from_saving_and_rendering(sim, tmp_path):
    outputs = f"""var to = {tmp_path.as_posix()!r}; api.renderPNGFrame(to + '/frame', 1);
        [api.saveSceneAs(to + '/saved.cv'), api.exportSceneAs(to + '/copy'),
         api.filePathExists(to + '/frame.png')]"""
    assert sim.js("[api.isRestrictedLicence(), api.isProLayerType('group')]") == [False, False]
    sim.switch(licence="starter")
    sim.js("var glow = api.create('glowFilter')")
    assert sim.js("[api.isRestrictedLicence(), api.isProLayerType('glowFilter')]") == [True, True]
    assert sim.js(outputs) == [False, False, False]
    sim.switch(restricted_export_fails=False)
    assert sim.js(outputs) == [False, True, False]
    sim.js("api.deleteLayer(glow)")
    assert sim.js(outputs) == [True, True, True]
