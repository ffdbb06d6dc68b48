import numpy as np
import pytest
from pytest import approx

PELVIS = "pelvis_MainPoint"
NAMES = """
    def named(*starts): return [name for name in pose(0) if name.startswith(starts)]
    def moves(names, before): return np.array([at(n, 20) - before[n] for n in names])
    feet, hands, before = named("foot", "toe", "ball"), named("hand"), pose(20)
"""


@pytest.fixture(params=["cascy", "quinn"])
def body(run, request):
    run.open(rig=request.param, frames=41, props=False)
    run(NAMES)
    return run


@pytest.mark.parametrize(
    ("drag", "hand", "foot"), [("whole", 1, 1), ("half", 0.5, 0.5), ("feet_only", 0, 1)]
)
def test_a_pelvis_write_drags_unwritten_feet_and_hands(run, drag, hand, foot):
    run(NAMES)
    run(f"sim.set_switch('drag', {drag!r}); move([{PELVIS!r}], 20, (0, -10, 0))")
    for names, share in (("named('pelvis', 'head')", 1), ("hands", hand), ("feet", foot)):
        assert run(f"abs(moves({names}, before) - (0, {-10 * share}, 0)).max()") < 0.002


@pytest.mark.parametrize("offset", [(0, -10, 0), (3, -2, 0), (0, -45, -10)])
def test_written_feet_stay_but_for_a_drift(body, offset):
    body(
        f"write({{n: before[n] for n in feet}} | {{{PELVIS!r}: before[{PELVIS!r}] + {offset}}}, 20)"
    )
    assert body(f"moves([{PELVIS!r}], before)[0]") == approx(offset, abs=0.002)
    drift = np.linalg.norm(body("moves(feet, before)"), axis=1)
    assert drift.min() >= 0.1 and drift.max() <= 0.402
    assert body("at('calf_l', 20)[2] > before['calf_MainPoint_l'][2]")


def test_a_pose_that_the_rig_can_hold_lands_within_the_residual(body):
    misses = body("""
        wanted = {name: place + np.float32((0.123, 0, 0.456)) for name, place in pose(33).items()}
        write(wanted, 20)
        [np.linalg.norm(at(name, 20) - place) for name, place in wanted.items()]
    """)
    assert 0.0003 < max(misses) <= 0.002


@pytest.mark.parametrize(("residual", "exact"), [("new_poses", True), ("every_write", False)])
def test_writing_a_keyed_pose_back_undoes_a_crouch(body, residual, exact):
    body(f"""
        sim.set_switch("residual", {residual!r}); exact = sim.dump()
        write({{n: before[n] for n in feet}} | {{{PELVIS!r}: before[{PELVIS!r}] - 8}}, 20)
        write(before, 20)
    """)
    assert body("sim.changes_since(start), sim.dump() == exact") == [{}, exact]


def test_the_head_is_pulled_back_from_stretching_the_spine_but_not_from_nodding(body):
    body("move(['head_MainPoint'], 20, (0, 10, 0))")
    assert body("moves(['head_MainPoint'], before)[0, 1]") == approx(1.3, abs=0.3)
    body("write(before, 20); move(named('head'), 20, (0, 0, 2))")
    assert body("moves(['head_MainPoint'], before)[0, 2]") == approx(2, abs=0.1)


def test_a_knee_bends_the_wrong_way_only_if_it_is_written_so(body):
    ahead = "(at('calf_l', 20) - (at('thigh_l', 20) + at('foot_l', 20)) / 2)[2]"
    assert body(f"move([n for n in feet if n[-1] == 'l'], 20, (0, 12, 30)); {ahead}") > 5
    body("write(before, 20); knee = 'calf_MainPoint_l'")
    body("write({n: before[n] for n in feet} | {knee: before[knee] - (0, 0, 40)}, 20)")
    assert body(ahead) < -5
    assert body("at('calf_AdditionalPoint_l', 20)[0] > at(knee, 20)[0] + 10")


def test_copying_solver_output_with_a_pose_misplaces_it(run):
    run("""
        move(list(pose(0)), 40, (50, 0, 0))
        def copy(model, _, updater, objects):
            ids = {d for o in objects for d in dv.get_all_data_id(o)
                   if int(dv.get_data(d).mode) and "matrix" not in dv.get_data(d).name}
            for each in ids:
                model.data_editor().set_data_value(each, 20, dv.get_data_value(each, 40))
            updater.run_update(ids, 20)
        def miss(objects):
            assert scene.modify_update("copy", lambda *handles: copy(*handles, objects))
            return np.linalg.norm(at("hand_l", 20) - at("hand_l", 40))
    """)
    assert run("miss(mv.get_objects())") > 45
    assert run("miss(of_type('Point'))") < 0.002


@pytest.mark.parametrize("kinematics", [1, 2])
def test_an_arm_swings_in_an_arc_on_fk_and_gr_intervals(run, kinematics):
    reach = "np.linalg.norm(at('hand_l', 25) - at('arm_l', 25))"
    straight = run(f"sim.set_frame(120); move(HAND, 30, (0, 55, -10)); {reach}")
    run(f"for t in ('Arm_L', 'Hand_L'): sim.set_sections(t, interval_ik_fk={kinematics})")
    assert run(reach) > straight + 2


def test_a_write_needs_a_further_stored_frame(run):
    run.open(frames=1)
    assert run("y = at('hand_l', 0)[1]; move(HAND, 0, (0, 5, 0)); at('hand_l', 0)[1] - y") == 0
    risen = run("""
        act("Scene.Undo")
        def extend(model, _, updater):
            model.layers_editor().set_section(L.Section(), 1, track(HAND[0]))
            model.fit_animation_size_by_layers()
            updater.generate_update()
            shift(model, updater, HAND, 0, (0, 5, 0))
        scene.modify_update("extend", extend)
        at("hand_l", 0)[1] - y
    """)
    assert risen == approx(5, abs=0.002)


@pytest.mark.parametrize("delay", ["next_turn", "slow"])
def test_autoposing_rewrites_a_pose_in_a_later_turn_within_the_same_step(run, delay):
    run(f"sim.set_switch('autoposing_delay', {delay!r})")
    assert run("len(bv.get_behaviours('AutoPosingLink'))") == 43
    run("sim.set_autoposing(True); wanted = at(HAND[0], 20) + (0, 2, 0)")
    miss = "float(np.linalg.norm(at(HAND[0], 20) - wanted))"
    assert run(f"move(HAND, 20, (0, 2, 0)); {miss}") < 0.002
    run.until(f"{miss} > 3")
    assert run("sim.history(), act('Scene.Undo'), sim.changes_since(start)") == [["move"], None, {}]
