import pytest

RAISE_AFTER_WRITE = "lambda m, _, u: (shift(m, u, ['Cube'], 0, 1), 1 / 0)"
TWO_SECTIONS = """
def step(section): section.interval.interpolation = L.Interpolation.STEP
scene.modify("x", lambda m, *_: [
    m.layers_editor().change_section(frame, track("Cube"), step) for frame in (0, 30)])
mode("Cube", 30)
"""
FK_HAND = "sim.set_sections('Hand_L', key_ik_fk=1); y = at('hand_l', 20)[1]"
RISEN = "round(float(at('hand_l', {0})[1] - y))"
WORKS = "scene.modify('x', lambda *_: {})"
TEMPLATE = "bv.get_behaviour_string(bv.get_behaviours('RigInfo')[0], 'qrt_json')"
MODE_OF_NEW_TAB = """
view.active_viewport().domain_viewport().set_mode_visualizers(csc.view.ViewportMode.Joint)
sim.new_tab(frames=1)
app.current_scene().active_viewport().domain_viewport().mode_visualizers()
"""


@pytest.mark.parametrize(
    ("switch", "code", "by_default", "switched"),
    [
        (
            "abort=keeps_values",
            f"scene.modify_update('x', {RAISE_AFTER_WRITE}); at('Cube', 0)[0]",
            -90,
            -89,
        ),
        ("change_section=first_only", TWO_SECTIONS, "STEP", "LINEAR"),
        ("playhead_history=no", "scene.set_current_frame(3); len(sim.history())", 1, 0),
        ("fk_points=ignored", f"{FK_HAND}; move(HAND, 20, (0, 2, 0)); {RISEN.format(20)}", 2, 0),
        (
            "solve_last_frame=no",
            f"y = at('hand_l', 120)[1]; move(HAND, 120, (0, 2, 0)); {RISEN.format(120)}",
            2,
            0,
        ),
        ("bounds=0-100", "sim.new_tab(); sim.tabs()[-1]['last_visible_frame']", 120, 100),
        (
            "layers_viewer=ends_on_undo",
            f"sim.edit(); sim.undo(); {WORKS.format('track(HAND[0])')}",
            True,
            False,
        ),
        ("behaviour_string=refused", WORKS.format(TEMPLATE), True, False),
        ("viewport_mode=per_tab", MODE_OF_NEW_TAB, "Joint", "PointController"),
        ("licence=pro", "app.is_pro_features_available()", False, True),
    ],
)
@pytest.mark.parametrize("on", [False, True])
def test_a_switch_changes_the_outcome(run, switch, code, by_default, switched, on):
    if on:
        run(f"sim.set_switch(*{switch!r}.split('='))")
    assert run(code) == (switched if on else by_default)


def test_a_deferred_playhead_moves_after_the_turn(run):
    run("sim.set_switch('playhead', 'deferred')")
    assert run.as_script("scene.set_current_frame(9) or scene.get_current_frame()") == 0
    run.until("scene.get_current_frame() == 9")


def test_the_tab_bar_can_take_a_switch_back(run):
    run("sim.new_tab(); sim.set_switch('tab_switch', 'reverts')")
    switch = "app.get_scene_manager().set_current_scene(view)"
    assert run.as_script(f"{switch} or app.current_scene() is view")
    run.until("app.current_scene() is not view")


def test_an_open_tab_can_stand_in_for_its_file(run, tmp_path):
    run(f"view.save({str(tmp_path / 'a.casc')!r}); sim.edit(); sim.new_tab(frames=1)")
    run("sim.set_switch('load_scene', 'open_tab')")
    assert run("app.get_data_source_manager().load_scene(view.get_path_name())")
    assert run("app.current_scene() is view, sim.history()") == [True, ["Artist's edit"]]


def test_crashes_can_be_switched_off(run):
    run("sim.set_switch('key_outside', 'survive'); sim.set_switch('off_thread', 'raise')")
    assert (
        run("scene.modify('x', lambda m, *_: key(m, 'Cube', 130)); dv.get_animation_size()") == 131
    )
    run("from concurrent.futures import ThreadPoolExecutor as Pool")
    assert "off the main thread" in run.error("with Pool() as p: p.submit(view.name).result()")


@pytest.mark.parametrize(("value", "signals"), [("works", True), ("silent", False)])
def test_the_file_watcher_can_stay_silent(launch, tmp_path, value, signals):
    run = launch("--switch", f"file_watcher={value}")
    run(f"""
        from PySide6.QtCore import QFileSystemWatcher
        watcher, witness = (QFileSystemWatcher([{str(tmp_path)!r}]) for _ in range(2))
        witness.blockSignals(False)
        heard, witnessed = [], []
        watcher.directoryChanged.connect(heard.append)
        witness.directoryChanged.connect(witnessed.append)
    """)
    (tmp_path / "new").touch()
    run.until("heard" if signals else "witnessed")
    assert bool(run("heard")) == signals


def test_an_unknown_switch_is_refused(launch):
    assert launch("--switch", "licence=gold").process.wait(30) == 2
