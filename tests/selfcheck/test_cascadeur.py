import shutil
import sys

from motion_cascadeur.selfcheck.facts import APP_FACTS, CHARACTER_FACTS
from motion_simulators.cascadeur.switches import CHOICES

FACTS = APP_FACTS | CHARACTER_FACTS
CRASHES = {
    **dict.fromkeys(("last_section_change", "fresh_tab_edit", "cycles_viewer"), "crash"),
    "unlicensed_retry": "hangs",
}
# Each of these keeps other probes from running, so they are flipped apart from the rest.
OBSTRUCTIVE = {"tab_switch": "reverts", "connections": "gap", "playhead": "session_only"}


class Work:
    """A Cascadeur with two tabs, of which the one in front has an unsaved edit."""

    def __init__(self, studio, **switches):
        options = (f"--switch={name}={value}" for name, value in (CRASHES | switches).items())
        self.artist = studio.cascadeur("--frames", 11, "--scenes", 2, *options).artist
        self.sample = studio.root / "Secret hero.casc"
        shutil.copy(self.artist("sim.tabs()")[0]["path"], self.sample)
        self.artist("sim.switch_tab(1), sim.edit('Cube', 0), sim.set_frame(4)")
        self.before = self.state()

    def state(self):
        tabs = self.artist("sim.tabs(), [(sim.dump(tab=t), sim.history(tab=t)) for t in (0, 1)]")
        return tabs, self.sample.read_bytes()


def test_all_passes_on_a_copy_of_cascy_and_the_tabs_are_as_they_were(studio, selfcheck):
    work = Work(studio)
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
    assert run.observed == {name: CHOICES[name][0] for name in FACTS}
    assert work.state() == work.before and run.scratch_files() == []


def test_each_fact_follows_its_switch(studio, selfcheck):
    flipped = {name: CHOICES[name][1] for name in FACTS if name not in OBSTRUCTIVE}
    work = Work(studio, **flipped, playhead="deferred")
    run = selfcheck("cascadeur", "--sample", work.sample).finish(0)
    assert run.observed.items() >= (flipped | {"playhead": "deferred"}).items()
    assert set(run.having("skipped").values()) == {"The licence allows no export."}
    assert work.state() == work.before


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
    assert run.observed.keys() == APP_FACTS.keys() - {"load_scene"}
    assert all("--sample" in run.having("skipped")[name] for name in CHARACTER_FACTS)
    assert work.state() == work.before


def test_a_tab_that_cannot_be_saved_is_left_for_the_artist_to_close(studio, selfcheck):
    work = Work(studio)
    work.artist("sim.set_switch('save', 'nothing')")
    run = selfcheck("cascadeur", "--sample", work.sample).finish(1)
    assert "<path>" in " ".join(run.having("failed").values())
    assert "Close the scratch tab yourself" in run.told
    assert [tab["active"] for tab in work.artist("sim.tabs()")] == [False, True, False]


def test_ctrl_c_closes_the_scratch_tab(studio, selfcheck):
    work = Work(studio, repaint="slow")
    run = selfcheck("cascadeur", "--sample", work.sample).wait_for("copy.casc").interrupt()
    assert "The remaining checks" in run.finish(130).having("skipped")
    assert work.state() == work.before and run.scratch_files() == []


def test_no_client_can_call_the_probes(studio):
    assert "selfcheck" not in studio.run("tools").stdout
    assert "UNKNOWN_METHOD" in studio.run("call", "selfcheck_open").stderr
