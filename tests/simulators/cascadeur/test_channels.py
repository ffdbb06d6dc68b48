import math

import numpy as np
import pytest
from pytest import approx

WOUND = 2 * math.pi + 0.25
TURNS = """
    R = csc.math.Rotation
    def turn(name, frame, rotation):
        def edit(model, _, updater):
            model.data_editor().set_data_value(data(name, "local_rotation"), frame, rotation)
            updater.run_update({data(name, "local_rotation")}, frame)
            refresh(updater)
        assert scene.modify_update("turn", edit)
    def angles(name, frame): return at(name, frame, "local_rotation").to_euler_angles()
"""


def test_cascy_has_51_animated_settings_that_scripts_can_write(run):
    run("sim.set_switch('priority_frame', 'data')")
    run.open(props=False)
    assert run("""
        every = [s for o in mv.get_objects() for s in dv.get_all_settings_id(o)]
        animated = [s for s in every if dv.get_setting(s).mode.name == "Animation"]
        scene.modify("x", lambda m, *_: m.data_editor().set_setting_value(animated[0], 20, True))
        sim.set_frame(120)
        len(animated), [f for f in range(121) if dv.get_setting_value(animated[0], f)]
    """) == [51, list(range(20, 30))]


@pytest.mark.parametrize(
    ("rig", "name", "data", "value"),
    [
        ("cascy", "Center of Mass", "priority_frame", [1]),
        ("cascy", "toe_MainPoint_l", "fulcrum_state", [2]),
        ("cascy", "calf_LimbDir_l", "choice", [1]),
        ("cascy", "weapon_r", "local_position", [1, 2, 3]),
        ("cascy", "weapon_r", "local_rotation", [0, 1, 0, 0]),
        ("quinn", "root", "local_position", [0, 0, 50]),
        ("quinn", "spine_03", "local_rotation", [0.8, 0, 0.6, 0]),
    ],
)
def test_authored_channels_outlast_the_solver_and_show_as_changes(run, rig, name, data, value):
    run.open(rig=rig, frames=31)
    run(f"sim.set_value({name!r}, 20, {data!r}, {value})")
    changed = run("sim.changes_since(start)['objects']")
    assert 20 in changed[name] and "hand_l" not in changed
    run("move(['pelvis_MainPoint'], 20, (0, -3, 0))")
    assert run(f"sim.value({name!r}, 20, {data!r})") == approx(value, abs=1e-6)
    assert run("sim.undo(); sim.undo(); sim.changes_since(start)") == {}


def test_a_finger_turns_by_its_joint_or_by_its_box(run):
    run(TURNS)
    tip = run("turn('f_ring2_l', 20, R.from_euler(-1, 0, 0)); at('f_ring4_l', 20)")
    assert run("angles('f_ring2_Box_l', 20)") == [-1, 0, 0]
    assert run("act('Scene.Undo'); at('f_ring4_l', 20)") != approx(tip, abs=1)
    run("turn('f_ring2_Box_l', 20, R.from_euler(-1, 0, 0))")
    assert run("at('f_ring4_l', 20)") == approx(tip, abs=1e-3)


@pytest.mark.parametrize("name", ["Cube", "f_index1_r"])
def test_a_rotation_keeps_its_winding_but_not_through_a_quaternion(run, name):
    run(TURNS)
    run(f"turn({name!r}, 30, R.from_euler({WOUND}, 2, 0)); wound = sim.checkpoint()")
    assert run(f"angles({name!r}, 30)") == approx([WOUND, 2, 0])
    assert run(f"angles({name!r}, 29)[0]") > math.pi
    run(f"exact, r = sim.dump(), at({name!r}, 30, 'local_rotation')")
    run(f"turn({name!r}, 30, R.from_quaternion(r.to_quaternion()))")
    assert run("list(sim.changes_since(wound)['objects'])")[0] == name
    assert run(f"turn({name!r}, 30, R.from_euler(*r.to_euler_angles())); sim.dump() == exact")
    assert run(f"sim.value({name!r}, 30, 'angles')") == approx([WOUND, 2, 0])


@pytest.mark.parametrize(("path", "x"), [("shortest", 1), ("follows", -1)])
def test_winding_may_change_the_path_between_keys(run, path, x):
    run(TURNS)
    run(f"sim.set_switch('winding_path', {path!r}); turn('Cube', 30, R.from_euler(0, {WOUND}, 0))")
    assert run("at('Cube', 15, 'global_rotation').to_rotation_matrix()[0, 0]") == approx(x, abs=0.1)


def test_euler_angles_come_back_and_the_x_y_z_form_is_another_convention(run):
    run(TURNS)
    errors = run("""
        def error(r, back): return abs(back.to_rotation_matrix() - r.to_rotation_matrix()).max()
        triples = [*np.random.default_rng(1).uniform(-7, 7, (200, 3)), (1, np.pi / 2, 2)]
        every = [R.from_quaternion(R.from_euler(t).to_quaternion()) for t in triples]
        [[error(r, R.from_euler(*read(r))) for r in every]
         for read in (R.to_euler_angles, R.to_euler_angles_x_y_z)]
    """)
    assert max(errors[0]) < 1e-6 and np.median(errors[1]) > 0.5
    assert run("R.from_euler(0, 0.5, 0).to_euler_angles_x_y_z()") == approx([0, 0.5, 0], abs=1e-6)


def test_new_keys_and_props_are_ik_unless_switched(run):
    run("def kinematics(name, f): return lv.layer(track(name)).sections[f].key.common.ik_fk.name")
    assert run("kinematics('Cube', 30), kinematics('prop_mid', 0)") == ["IK", "IK"]
    run("sim.set_switch('prop_mode', 'fk')")
    run.open()
    run("scene.modify('key', lambda m, *_: key(m, 'Cube', 9))")
    assert run("kinematics('Cube', 0), kinematics('Cube', 9)") == ["FK", "IK"]


def test_kinematics_change_by_an_action_and_not_in_a_section(run):
    assert (
        run("""
        def to_fk(section): section.interval.common.ik_fk = L.IkFk.FK
        scene.modify("x", lambda m, *_: m.layers_editor().change_section(0, track(HAND[0]), to_fk))
    """)
        is False
    )
    assert "interpolation root is changed" in run("sim.log()[-1]")
    assert run("""
        scene.get_layers_selector().set_full_selection_by_parts([track(HAND[0])], 10, 20)
        act("Timeline.IK FK type.GR type on selected interval")
        [s.interval.common.ik_fk.name for s in lv.layer(track(HAND[0])).sections.values()][:4]
    """) == ["IK", "GR", "GR", "IK"]


@pytest.mark.parametrize(("mode", "overshoots"), [("BEZIER", True), ("CLAMPED_BEZIER", False)])
def test_a_clamped_curve_never_overshoots_and_never_stalls(run, mode, overshoots):
    xs = run(f"""
        for frame, x in ((30, 100), (60, 101), (90, 101)): sim.edit("Cube", frame, (x, 0, 0))
        sim.set_interpolation("Cube", {mode!r}); sim.set_frame(120)
        [at("Cube", frame)[0] for frame in range(30, 91)]
    """)
    assert (max(xs) > xs[30]) == overshoots
    assert overshoots or (np.diff(xs[:30]) > 0).all()
