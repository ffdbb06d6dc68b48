import pytest

# Each act is native, and ends with the scene as it began unless it has had a side effect.
ACTS = {
    "commit": "move(HAND, 60, 0)",
    "abort": "scene.modify_update('x', lambda m, _, u: (shift(m, u, HAND, 60, 3), 1 / 0))",
    "undo": "(sim.edit(HAND[0], 60), act('Scene.Undo'))",
}


@pytest.mark.parametrize("on", ACTS)
def test_effects_are_real_and_stay_near_the_frames_written(run, on):
    run.open(props=False)
    rounds = run(f"""
        sim.set_switch("side_effects", 7)
        rounds = []
        for _ in range(30):
            count, before = len(sim.side_effects()), sim.checkpoint()
            {ACTS[on]}
            rounds.append((sim.side_effects()[count:], bool(sim.changes_since(before))))
        rounds
    """)
    assert all(bool(effects) == changed for effects, changed in rounds)
    effects = [effect for effects, _ in rounds for effect in effects]
    assert 4 <= len(effects) <= 15
    assert {(effect["on"], effect["track"]) for effect in effects} == {(on, "Hand_L")}
    assert {effect["frame"] for effect in effects} <= {40, 50, 60, 70, 80}


def test_a_seed_repeats_its_effects_and_they_are_of_every_kind(run):
    def play(seed):
        run.open(frames=21)
        return run(f"""
            sim.set_switch("side_effects", {seed}); count = len(sim.side_effects())
            def rewrite(model, *_):
                for name in ("Cube", HAND[0], "chest_MainPoint"):
                    model.data_editor().set_data_value(data(name), 10, at(name, 10))
            for _ in range(150): scene.modify("x", rewrite)
            [effect["what"].rpartition(".")[2] for effect in sim.side_effects()[count:]], sim.dump()
        """)

    kinds, _ = first = play(3)
    assert play(3) == first != play(4)
    assert {"global_position", "local_rotation", "fulcrum_state", "flag"} <= set(kinds)
    assert {"weight", "fixation", "interpolation"} <= {kind.rpartition("_")[2] for kind in kinds}


def test_a_mirror_has_them_and_levers_do_not(run):
    run("sim.set_switch('side_effects', 1); count = len(sim.side_effects())")
    assert run("for _ in range(15): sim.edit(); sim.undo()\nsim.side_effects()[count:]") == []
    run("core = tool('MirrorTool').editor(view).core()")
    run("for _ in range(15): core.mirror_frame(set(of_type('Point')))")
    assert {effect["label"] for effect in run("sim.side_effects()[count:]")} == {"Mirror"}
    assert "whole number" in run.error("sim.set_switch('side_effects', 'SEED')")
