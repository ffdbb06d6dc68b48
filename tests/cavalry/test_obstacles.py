"""A trust prompt, an old version and a Starter licence are each named, with the way out."""

import json

import pytest

from bench.harness.studio import until
from motion_broker.base.home import Home
from motion_cavalry.scripts import resident_script
from tests.sampling import sampled

SCRIPT = "cavalry_execute_script"
MAKE = {"code": "api.create('group', 'Made')", "timeout_s": 100}
ASKS = ("--switch", "trust_prompt=true")


def switches(*settings):
    return [part for setting in settings for part in ("--switch", setting)]


def prompts(desk):
    return [dialog for dialog in desk.cavalry.control("dialogs") if dialog["kind"] == "trust"]


def answer_prompts(desk, until_done, accept=True):
    def is_done():
        if any(prompt["open"] for prompt in prompts(desk)):
            desk.cavalry.control("answer_dialog", accept=accept)
        return until_done()

    until(is_done)


def diagnostics(studio, *options):
    report = json.loads(studio.run("doctor", "cavalry", "--json", *options).stdout)
    return {found["code"]: found["next_step"] for found in report["diagnostics"]}


ASKING = {
    "resident": ([], 1),
    "stallion": (["--no-resident"], 2),
    "timers": (switches("timers_under_prompt=true"), 2),
    "forgetful": (
        ["--no-resident", *switches("timers_under_prompt=true", "exec_keeps_globals=false")],
        2,
    ),
    "no-http": (switches("http_while_blocked=false"), 1),
    "at-start": (["--no-resident", *switches("exec_asks=at_start")], 2),
}


@pytest.mark.parametrize("setup", sampled(ASKING, ["resident"]))
def test_a_write_under_the_prompt_is_refused_and_runs_once_when_sent_again(open_desk, setup):
    options, asked = ASKING[setup]
    desk = open_desk(*ASKS, *options)
    error = desk.refused(SCRIPT, **MAKE)
    assert (error["code"], "accept" in error["message"]) == ("AWAITING_TRUST", True)
    assert "trust" in desk.ok("list_hosts").data["hosts"][0]["next_step"]
    again = desk.broker.start(SCRIPT, **MAKE)
    answer_prompts(desk, again.future.done)
    answer_prompts(desk, lambda: not any(prompt["open"] for prompt in prompts(desk)))
    assert (again.result().state, desk.names(), len(prompts(desk))) == (
        "completed",
        ["Made"],
        asked,
    )


def test_the_artist_is_not_asked_again_when_a_long_call_makes_the_broker_ring(open_desk):
    desk = open_desk(*ASKS, "--switch", "render_frame_ms=2000")
    preview = desk.broker.start("cavalry_render_frame", scale=0.1)
    answer_prompts(desk, preview.future.done)
    until(lambda: desk.native_calls()["exec"] >= 2)
    assert (preview.result().state, len(prompts(desk))) == ("completed", 1)


@pytest.mark.slow
def test_a_declined_prompt_is_named_and_the_menu_script_is_the_way_out(studio, open_desk):
    desk = open_desk(*ASKS)
    call = desk.broker.start(SCRIPT, **MAKE)
    answer_prompts(desk, call.future.done, accept=False)
    assert "declined" in call.result().error["message"]
    assert "declined" in diagnostics(studio, "--live", "--timeout", "20")["AWAITING_TRUST"]
    menu = studio.root / "menu.js"
    menu.write_text(resident_script(Home(studio.environ), f"cavalry:{studio.ports[0]}"), "utf-8")
    desk.cavalry.control("open_script", path=str(menu))
    again = desk.broker.start(SCRIPT, **MAKE)
    answer_prompts(desk, again.future.done)
    assert desk.names() == ["Made"]


@pytest.mark.slow
def test_the_prompt_is_named_after_a_restart_that_no_broker_saw(studio, open_desk):
    desk = open_desk()
    desk.script("1")
    desk.cavalry.kill()
    studio.cavalry(*ASKS)
    assert desk.refused("cavalry_get_scene", timeout_s=100)["code"] == "AWAITING_TRUST"


def test_a_short_timeout_mentions_the_prompt_only_until_a_script_has_answered(open_desk):
    desk = open_desk(*ASKS)
    assert "trust" in desk.call("cavalry_get_scene", timeout_s=0.3).error["message"]
    answer_prompts(desk, desk.broker.start("cavalry_get_scene").future.done)
    desk.switch("background", "stalls")
    assert "trust" not in desk.call("cavalry_get_scene", timeout_s=0.3).error["message"]


@pytest.mark.slow
def test_a_cavalry_that_is_busy_before_the_first_call_is_waited_for(open_desk):
    desk = open_desk()
    desk.switch("background", "stalls")
    call = desk.broker.start(SCRIPT, **MAKE)
    desk.artist("for (const end = Date.now() + 5000; Date.now() < end; );")
    desk.switch("background", "runs")
    assert call.result().state == "completed"


@pytest.mark.slow
def test_an_idle_pause_after_a_script_has_answered_is_waited_for(open_desk):
    desk = open_desk("--switch", "render_frame_ms=6000")
    calls = [desk.broker.start("cavalry_render_frame"), desk.broker.start(SCRIPT, **MAKE)]
    assert [call.result().state for call in calls] == ["completed"] * 2


@pytest.mark.parametrize("options", [(), ("--no-resident",)])
def test_an_old_version_is_named_and_an_upgrade_ends_that(studio, open_desk, options):
    desk = open_desk("--switch", "version=2.4.1", *options)
    for error in (desk.refused(SCRIPT, **MAKE), desk.refused("cavalry_get_scene")):
        assert error["code"] == "UNSUPPORTED_VERSION"
        assert "Cavalry 2.4.1" in error["message"]
        assert "Install Cavalry 2.5.0" in error["message"]
    if not options:
        assert "Install 2.5.0" in str(desk.cavalry.control("windows"))
        assert "Install Cavalry 2.5.0" in diagnostics(studio)["UNSUPPORTED_VERSION"]
    assert desk.names() == []
    desk.cavalry.kill()
    studio.cavalry("--switch", "version=2.5.0", *options)
    until(lambda: not desk.call("cavalry_get_scene").is_error)


def test_a_version_that_stallion_refuses_is_among_the_causes(open_desk):
    desk = open_desk("--switch", "version=2.3.0")
    assert "2.5.0 or later" in desk.refused("cavalry_get_scene")["message"]


def test_restricted_mode_names_the_pro_layers(desk, tmp_path):
    saved = tmp_path / "shot.cv"
    desk.ok("cavalry_save_scene", path=str(saved))
    before = saved.read_bytes()
    desk.switch("licence", "starter")
    assert "restricted" not in desk.ok("cavalry_get_scene").data
    made = desk.edit({"op": "create", "type": "glowFilter", "name": "Halo"})
    assert '"Halo" (glowFilter#1)' in made["restricted"]
    for state, tool, arguments in [
        ("rolled_back", "cavalry_save_scene", {}),
        ("rolled_back", "cavalry_save_scene", {"path": str(tmp_path / "new.cv")}),
        ("not_started", "cavalry_take_checkpoint", {}),
        ("read_failed", "cavalry_render_frame", {}),
        ("read_failed", "cavalry_contact_sheet", {}),
        ("rolled_back", "cavalry_render", {"path": str(tmp_path / "a.png"), "end": 0}),
    ]:
        result = desk.call(tool, **arguments)
        assert (result.state, result.error["code"]) == (state, "LICENCE_RESTRICTED"), tool
        assert '"Halo" (glowFilter#1)' in result.error["message"]
    assert (list(tmp_path.iterdir()), saved.read_bytes()) == ([saved], before)
    desk.artist("api.deleteLayer('glowFilter#1')")
    desk.ok("cavalry_save_scene")
    large = desk.ok("cavalry_render", path=str(tmp_path / "a.svg"), end=0, scale=2).data
    assert "scales a render down" in large["restricted"]


@pytest.mark.slow
def test_doctor_names_the_pro_layers(studio, open_desk):
    open_desk("--switch", "licence=starter").artist("api.create('extrude', 'Depth')")
    assert '"Depth"' in diagnostics(studio, "--live")["LICENCE_RESTRICTED"]
