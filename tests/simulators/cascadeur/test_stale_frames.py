import pytest
from pytest import approx

LIFT = "y = at('hand_l', 35)[1]; sim.edit(HAND[0], 30, (0, 8, 0))"
RISEN = "float(at('hand_l', 35)[1] - y)"
REFRESH_AND_ABORT = "scene.modify_update('x', lambda m, _, u: (refresh(u), 1 / 0))"


@pytest.mark.parametrize("edit", ["sim.edit(HAND[0], 30, (0, 8, 0))", "move(HAND, 30, (0, 8, 0))"])
def test_frames_past_the_playhead_stay_stale_until_it_reaches_them(run, edit):
    run(f"sim.set_frame(25); y = at('hand_l', 35)[1]; {edit}")
    assert run("sim.stale_frames()") == [f for f in range(26, 50) if f % 10]
    assert run(RISEN) == 0 == run("sim.value('hand_l', 35, shown=True)[1] - y")
    true = run("sim.value('hand_l', 35)[1] - y")
    assert true > 3 and run(RISEN) == 0
    assert run(f"dump = sim.dump(); scene.set_current_frame(35); {RISEN}") == approx(true)
    assert run("sim.stale_frames()[0], sim.dump(shown=True) == dump") == [36, False]
    assert run("sim.set_frame(120); sim.dump(shown=True) == dump")


@pytest.mark.parametrize(
    ("calls", "refreshed"),
    [(["reload", "interpolate"], True), (["interpolate"], False), (["reload"], False)],
)
def test_only_reload_with_interpolate_refreshes_the_whole_clip(run, calls, refreshed):
    run(LIFT)
    run(f"def call(interpolator): [getattr(interpolator, name)() for name in {calls}]")
    run("scene.modify_update('x', lambda m, _, u: call(u.get_interpolator()))")
    assert run("sim.stale_frames() == [], sim.history()[-1]") == [refreshed, "x"]


def test_playback_refreshes_and_a_switch_keeps_all_frames_true(run):
    run(f"{LIFT}; view.animation_boundary().first_frame = 34; sim.play()")
    run.until(f"{RISEN} > 3")
    run("sim.play(False); sim.set_frame(0); sim.set_switch('stale_frames', 'never')")
    assert run("sim.edit('Cube', 60); sim.stale_frames()") == []


@pytest.mark.parametrize(("switch", "kept"), [("lost", False), ("kept", True)])
def test_an_aborted_transaction_reads_true_frames_and_may_keep_them(run, switch, kept):
    run(f"sim.set_switch('aborted_refresh', {switch!r}); {LIFT}; seen = []")
    run(f"scene.modify_update('x', lambda m, _, u: (refresh(u), seen.append({RISEN}), 1 / 0))")
    assert run(f"seen[0] > 3, {RISEN} > 3, sim.stale_frames() == []") == [True, kept, kept]


@pytest.mark.parametrize(
    ("switch", "done", "undone"),
    [("untouched", [], ["Artist's edit"]), ("clears_redo", [], []), ("adds_step", ["x"], [])],
)
def test_an_abort_may_touch_the_history(run, switch, done, undone):
    run(f"sim.set_switch('abort_history', {switch!r}); sim.edit(); sim.undo(); {REFRESH_AND_ABORT}")
    assert run("sim.history(), sim.history(undone=True)") == [done, undone]


def test_a_key_set_on_a_stale_frame_keeps_the_stale_pose(run):
    run(f"{LIFT}; scene.modify('key', lambda m, *_: key(m, HAND[0], 35)); sim.set_frame(120)")
    assert run(RISEN) == approx(0, abs=1e-3)


def test_undo_and_redo_bring_back_a_key_whose_frame_was_refreshed_later(run):
    run("""
        sim.set_switch("playhead_history", "no")
        scene.modify("x", lambda m, *_: m.layers_editor().unset_section(20, track(HAND[0])))
        scene.modify("x", lambda m, *_: key(m, "Cube", 45))
        edited = sim.checkpoint(); sim.set_frame(120)
    """)
    assert run("sim.undo(); sim.undo(); sim.changes_since(start)") == {}
    assert run("sim.redo(); sim.redo(); sim.changes_since(edited)") == {}


@pytest.mark.parametrize(("frames", "same"), [("true", True), ("stale", False)])
def test_an_export_may_hold_stale_frames(run, tmp_path, frames, same):
    run(f"""
        options = csc.glb.ExportOptions()
        options.include_animation = True
        sim.set_switch("export_frames", {frames!r}); {LIFT}
        for name in "ab":
            csc.glb.process_export(scene, {str(tmp_path)!r} + f"/{{name}}.glb", options)
            sim.set_frame(120)
    """)
    assert ((tmp_path / "a.glb").read_bytes() == (tmp_path / "b.glb").read_bytes()) == same


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 20))]
)
def test_any_edits_undo_and_redo_exactly_wherever_the_playhead_goes(run, seed):
    run.open(frames=41)
    assert (
        run(f"""
        import random
        pick, states = random.Random({seed}), []
        sim.set_switch("playhead_history", "no"); view.animation_boundary().last_visible_frame = 99
        def edit(model, _, updater):
            name, layers = pick.choice([HAND[0], "pelvis_MainPoint", "Cube"]), model.layers_editor()
            frame, keys = pick.randrange(1, dv.get_animation_size()), lv.layer(track(name)).sections
            def set_mode(s): s.interval.interpolation = L.Interpolation(pick.randrange(5))
            match pick.randrange(5):
                case 0: layers.unset_section(pick.choice([*keys][1:] or [frame]), track(name))
                case 1: layers.change_section(pick.choice(list(keys)), track(name), set_mode)
                case 2: layers.set_section(L.Section(), frame + 15, track(name))
                case _: key(model, name, frame); shift(model, updater, [name], frame, (1, -2, 1))
            model.fit_animation_size_by_layers()
        for _ in range(15):
            states.append(sim.checkpoint())
            assert scene.modify_update("x", edit), sim.log()[-1]
            sim.set_frame(pick.randrange(41))
        end = sim.checkpoint()
        misses = [sim.undo() or sim.changes_since(state) for state in reversed(states)]
        misses += [sim.redo() or sim.changes_since(state) for state in [*states[1:], end]]
        [miss for miss in misses if miss][:1]
    """)
        == []
    )
