import shutil
import sys

import pytest

from motion_cascadeur.selfcheck.facts import APP_FACTS, CHARACTER_FACTS, EXPORT_FACTS
from motion_simulators.cascadeur.switches import CHOICES

FACTS = APP_FACTS | CHARACTER_FACTS | EXPORT_FACTS
CRASHES = {
    **dict.fromkeys(
        ("last_section_change", "fresh_tab_edit", "cycles_viewer", "set_sections"), "crash"
    ),
    "unlicensed_retry": "hangs",
}
# Each of these keeps other probes from running, so they are flipped apart from the rest.
OBSTRUCTIVE = {"tab_switch": "reverts", "connections": "gap", "playhead": "session_only"}
MASKING = {"history": "vanishes", "stale_frames": "never", "behaviour_string": "refused"}
USUAL = {name: CHOICES[name][0] for name in FACTS if name in CHOICES} | {
    "template_disagrees_on": [],
    "finger_axes": {"left": "-X", "right": "+X"},
    "interpolator_refreshes": "at_once",
    "playhead_refreshes": "at_once",
    "rest_pose": {"Points": "all", "joints": "all"},
    "bindings": {"limb_direction": 4, "additional_points": 2},
    "new_key_pose": "kept",
    "unsolved_write": "holds",
    "open_event": "whole",
    "save_event": "scene",
    **dict.fromkeys(EXPORT_FACTS, "standard"),
    "curve_reach": 2,
    "oblique_mirror": "works",
    "step_messages": "at_once",
    "undo_logged": "at_once",
    "ik_fk_rewrite": "works",
    "new_section": "step ik",
    "clamped_rewrite": "restores",
    "winding": "kept",
    "autoposing": "off",
    "residual_cm": 0,
    "planted_drift_cm": pytest.approx(0.25, abs=0.15),
    "drag": {"feet": 1, "hands": 1},
    "playhead_redo": "cleared",
}

CUT_EXPORTS = """
import os
from motion_simulators import disk
disk.wrote = lambda at: at.endswith(".fbx") and os.truncate(at, os.path.getsize(at) - 9)
"""


class Work:
    """A Cascadeur with two tabs, of which the one in front has an unsaved edit."""

    def __init__(self, studio, *content, **switches):
        options = (f"--switch={name}={value}" for name, value in (CRASHES | switches).items())
        self.artist = studio.cascadeur("--frames", 11, "--scenes", 2, *content, *options).artist
        self.sample = studio.root / "Secret hero.casc"
        shutil.copy(self.artist("sim.tabs()")[0]["path"], self.sample)
        self.artist("sim.switch_tab(1), sim.edit('Cube', 0), sim.set_frame(4)")
        self.before = self.state()

    def state(self):
        tabs = self.artist("sim.tabs(), [(sim.dump(tab=t), sim.history(tab=t)) for t in (0, 1)]")
        return tabs, self.sample.read_bytes()


def test_all_passes_on_a_copy_of_cascy_and_the_tabs_are_as_they_were(studio, selfcheck):
    work = Work(studio, "--frames", 1)  # As the stock scene stores.
    program = studio.root / "Programs" / "Cascadeur"
    for folder in ("samples", "resources/scripts/python/events/application_started"):
        (program / folder).mkdir(parents=True)
    (program / "cascadeur.exe").touch()
    shutil.copy(work.sample, program / "samples" / "Cascy.casc")
    studio.environ["PROGRAMFILES"] = str(program.parent)
    # macOS has one usual place, which is not the test's to fill.
    named = ("--sample", work.sample) if sys.platform == "darwin" else ()
    run = selfcheck("cascadeur", *named).finish(0)

    assert run.having("skipped") == {}
    assert run.observed == USUAL
    assert work.state() == work.before and run.scratch_files() == []


@pytest.mark.slow
def test_each_fact_follows_its_switch(studio, selfcheck):
    names = (FACTS.keys() & CHOICES.keys()) - {*OBSTRUCTIVE, *MASKING, "drag"}
    flipped = {name: CHOICES[name][1] for name in names}
    work = Work(studio, "--rig", "quinn", **flipped, drag="half", residual="every_write")
    run = selfcheck("cascadeur", "--sample", work.sample).finish(0)
    assert run.observed.items() >= flipped.items()
    assert run.observed["drag"] == {"feet": 0.5, "hands": 0.5} and run.observed["residual_cm"] > 0
    assert run.observed["finger_axes"] == {"left": "+Z", "right": "+Z"}
    assert run.observed["playhead_redo"] == "kept"
    skipped = {name for name in run.having("skipped") if not name.startswith("export")}
    needs_an_export = "cascadeur_import reads back an exported FBX, and clean reduces its keys"
    assert skipped == {"template_disagrees_on", needs_an_export, *EXPORT_FACTS}
    assert work.state() == work.before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("switches", "observed"),
    [
        (MASKING, MASKING),
        ({"playhead": "deferred"}, {"playhead": "deferred"}),
        ({"abort_history": "adds_step"}, {"abort_history": "adds_step"}),
        ({"drag": "feet_only"}, {"drag": {"feet": 1, "hands": 0}}),
    ],
)
def test_further_facts_follow_their_switches(studio, selfcheck, switches, observed):
    work = Work(studio, **switches)
    run = selfcheck("cascadeur", "--sample", work.sample).finish(0)
    assert {name: run.observed[name] for name in observed} == observed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("delay", "history"),
    # With no Undo, the rollbacks fail and shut the recovery gate.
    [("next_turn", "kept"), ("slow", "kept"), ("next_turn", "vanishes")],
)
def test_active_autoposing_is_seen_with_its_delay(studio, selfcheck, delay, history):
    work = Work(studio, autoposing_delay=delay, history=history)
    work.artist("import events")
    work.artist("events.scene_opened_manager.subscribe(lambda _: sim.set_autoposing(tab=-1))")
    assert selfcheck("cascadeur", "--sample", work.sample).finish(1).observed["autoposing"] == delay


@pytest.mark.slow
def test_a_hostile_app_fails_checks_and_the_tabs_are_still_as_they_were(studio, selfcheck):
    work = Work(studio, **OBSTRUCTIVE, export="nothing")
    run = selfcheck("cascadeur", "--sample", work.sample).finish(1)
    assert run.observed.items() >= OBSTRUCTIVE.items()
    assert {"connections", "export_fbx writes ascii.fbx"} <= run.having("failed").keys()
    assert "Undo was not tried" in run.having("skipped")["history"]
    assert work.state() == work.before


def test_without_a_sample_the_character_checks_are_skipped(studio, selfcheck):
    work = Work(studio)
    run = selfcheck("cascadeur").finish(0)
    assert run.observed.keys() == APP_FACTS.keys() - {"load_scene", "open_event"}
    assert all("--sample" in run.having("skipped")[name] for name in CHARACTER_FACTS)
    assert work.state() == work.before


@pytest.mark.slow
def test_a_tab_that_cannot_be_saved_is_left_for_the_artist_to_close(studio, selfcheck):
    work = Work(studio)
    work.artist("sim.set_switch('save', 'nothing')")
    run = selfcheck("cascadeur", "--sample", work.sample).finish(1)
    assert "<path>" in " ".join(run.having("failed").values())
    assert run.observed["save_event"] == "never"
    assert "Close the scratch tab yourself" in run.told
    assert [tab["active"] for tab in work.artist("sim.tabs()")] == [False, True, False]


@pytest.mark.slow
def test_an_fbx_file_with_another_ending_is_noticed(studio, selfcheck):
    work = Work(studio)
    work.artist(CUT_EXPORTS)
    run = selfcheck("cascadeur", "--sample", work.sample).finish(1)
    assert [run.observed[name] for name in EXPORT_FACTS] == ["unknown", "unknown"]


def test_ctrl_c_closes_the_scratch_tab(studio, selfcheck):
    work = Work(studio, repaint="slow")
    run = selfcheck("cascadeur", "--sample", work.sample).wait_for("copy.casc").interrupt()
    assert "The remaining checks" in run.finish(130).having("skipped")
    assert work.state() == work.before and run.scratch_files() == []


@pytest.mark.parametrize("is_beside", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_scratch_tab_that_the_artist_saves_as_their_own_is_left_alone(
    studio, selfcheck, is_beside
):
    work = Work(studio, repaint="slow")
    run = selfcheck("cascadeur", "--sample", work.sample).wait_for("copy.casc")
    own = (run.scratch_files()[0] if is_beside else studio.root) / "Secret idea.casc"
    work.artist("[view] = (v for v in app.get_scene_manager().scenes() if 'copy' in v.name())")
    work.artist(f"view.save({own.as_posix()!r})")
    look = "sim.dump(tab=2), sim.history(tab=2), sim.tabs()[2]['path']"
    left = work.artist(look), own.read_bytes()
    assert "The remaining checks" in run.finish(1).having("skipped")
    assert (work.artist(look), own.read_bytes()) == left


def test_no_client_can_call_the_probes(studio):
    assert "selfcheck" not in studio.run("tools").stdout
    assert "UNKNOWN_METHOD" in studio.run("call", "selfcheck_open").stderr
