import numpy as np
import pytest
from pytest import approx

UNCHANGED = "sim.changes_since(start) == {}"
LARGEST_GAP = """
    def anchor(b, end, f):
        body = bv.get_behaviour_owner(bv.get_behaviour_reference(b, f"rigid_body_{end}"))
        local = dv.get_data_value(bv.get_behaviour_data(b, f"pos_local_{end}"))
        turn = dv.get_data_value(channel(body, "global_rotation"), f).to_rotation_matrix()
        return dv.get_data_value(channel(body, "global_position"), f) + turn @ local
    max(np.linalg.norm(anchor(b, "first", f) - anchor(b, "second", f))
        for b in bv.get_behaviours("ConnectionPointTwoBody") for f in (15, 20))
"""


def test_the_character_is_shaped_like_cascy(run):
    counts = run("""
        info = bv.get_behaviours("RigInfo")[0]
        joints = bv.get_behaviour_objects_range(info, "related_joints")
        owned = bv.get_behaviour_objects_range(info, "rig_objects")
        refs = [bv.get_behaviour_reference(b, kind + "_point")
                for b in bv.get_behaviours("RigAdditionalInfo")
                for kind in ("main", "direction", "additional")]
        bound = {bv.get_behaviour_owner(ref) for ref in refs if not ref.is_null()}
        len(joints), len(of_type("Point")), len({*map(lv.layer_id_by_obj_id, owned + joints)})
    """)
    assert counts == [66, 43, 13]
    unbound = run("[mv.get_object_name(p) for p in of_type('Point') if p not in bound]")
    assert unbound == ["foot_Self0Point_l", "foot_Self0Point_r"]
    assert run("obj('Cascy_mesh') not in owned and track('Cascy_mesh') == track('chest')")
    assert run("track('f_index1_Box_l') == track('f_index4_l')")
    heel = np.array(run("[at('foot_Self0Point_r', f) for f in range(121)]"))
    assert heel == approx(np.tile([-10, 0, -5], (121, 1)), abs=1e-4)


@pytest.mark.parametrize(
    ("rig", "name"),
    [("ue", "lowerarm_MainPoint_l"), ("mixamo", "character1:mixamorig:LeftHand_MainPoint")],
)
def test_other_rigs_and_several_characters(run, rig, name):
    run(f"sim.new_tab(rig={rig!r}, characters=2); before = sim.checkpoint()")
    moved = run(f"sim.edit({name!r}, 20, (0, 2, 0)); list(sim.changes_since(before)['objects'])")
    assert {each.startswith("character1:") for each in moved} == {name.startswith("character1:")}


def test_a_reachable_hand_lands_and_moves_only_what_it_reaches(run):
    wanted = np.add(run("[at(name, 20) for name in HAND]"), [3, 6, 4])
    assert run("move(HAND, 20, (3, 6, 4))")
    assert np.array(run("[at(name, 20) for name in HAND]")) == approx(wanted, abs=1e-3)
    assert run("at('hand_l', 20)") == approx(wanted[0], abs=1e-3)
    moved = run("sim.changes_since(start)['objects']")
    assert "forearm_AdditionalPoint_l" in moved
    assert not {"foot_l", "hand_r", "chest"} & moved.keys()
    assert moved["hand_l"] == [f for f in range(1, 40) if f not in (10, 30)]


def test_a_far_target_is_missed_and_lengths_are_kept(run):
    wanted = np.add(run("at(HAND[0], 20)"), [300, 0, 0])
    assert run("move(HAND, 20, (300, 0, 0))")
    assert wanted[0] - run("at(HAND[0], 20)")[0] > 200
    lengths = run("[np.linalg.norm(at('hand_l', f) - at('forearm_l', f)) for f in range(40)]")
    assert np.ptp(lengths) < 1e-3
    assert run(LARGEST_GAP) < 1e-3
    run("sim.set_switch('connections', 'gap'); move(HAND, 20, (0, 1, 0))")
    assert run(LARGEST_GAP) > 0.1


def test_a_consistent_pose_is_left_alone(run):
    run("points = [mv.get_object_name(p) for p in of_type('Point')]")
    before = run("[at(name, 30) for name in points]")
    assert run("move(points, 30, 0); [at(name, 30) for name in points]") == before


def test_the_rig_overwrites_body_joints_but_not_fingers(run):
    moved = run("""
        def turn(model, _, updater):
            ids = {data(name, "local_rotation") for name in ("forearm_l", "f_index3_l")}
            for each in ids:
                model.data_editor().set_data_value(each, 20, csc.math.Rotation())
            updater.run_update(ids, 20)
        scene.modify_update("turn", turn)
        sorted(sim.changes_since(start)["objects"])
    """)
    assert moved == ["f_index3_Box_l", "f_index3_l", "f_index4_l"]


def test_globals_follow_only_an_update_and_locks_are_ignored(run):
    seen = run("""
        sim.lock_track("Sphere")
        seen = [at("Cone", 0)]
        def edit(model, _, updater):
            local = data("Sphere", "local_position")
            model.data_editor().set_data_value(local, 0, np.zeros(3, np.float32))
            seen.append(at("Cone", 0))
            updater.run_update({local}, 0)
            seen.append(at("Cone", 0))
        scene.modify_update("edit", edit)
        seen
    """)
    assert seen == [[-90, 70, -50], [-90, 70, -50], [0, 30, 10]]


def test_modes_and_easing_shape_the_in_betweens(run):
    shape = "(at('Cube', 40) - at('Cube', 30))[2] / (at('Cube', 60) - at('Cube', 30))[2]"
    run("sim.set_frame(120)")
    modes = ("LINEAR", "STEP", "BEZIER", "LOW_AMPLITUDE_BEZIER")
    shares = [run(f"sim.set_interpolation('Cube', {mode!r}); {shape}") for mode in modes]
    assert shares[:2] == approx([1 / 3, 0], abs=1e-4)
    assert len({round(share, 2) for share in shares}) == 4
    assert run(f"sim.set_sections('Cube', interpolation=2, right_weight=0.05); {shape}") < 0.25


def test_a_write_off_a_key_survives_only_while_baked(run):
    assert run(f"sim.set_frame(120); move(['Cube'], 5, (9, 0, 0)); {UNCHANGED}")
    run("sim.set_interpolation('Cube', 'FIXED', [0]); move(['Cube'], 5, (9, 0, 0))")
    assert run("move(['Cube'], 0, (1, 0, 0)); at('Cube', 5)[0]") == -81
    assert run("sim.set_interpolation('Cube', 'LINEAR', [0]); at('Cube', 5)[0]") < -89
    assert run("act('Scene.Undo'); at('Cube', 5)[0]") == -81


def test_sections_are_finished_at_commit(run):
    run("""
        sim.set_switch("new_key", "inherit")
        inside = []
        scene.modify("key", lambda m, *_: inside.extend([key(m, "Cube", 1), mode("Cube", 0)]))
    """)
    assert run("inside, mode('Cube', 0), mode('Cube', 1)") == [[True, "LINEAR"], "STEP", "LINEAR"]
    run("sim.set_switch('new_key', 'step'); scene.modify('key', lambda m, *_: key(m, 'Cube', 9))")
    assert run("mode('Cube', 9), mode('Cube', 120)") == ["STEP", "STEP"]


def test_a_raising_callback_aborts(run):
    run("""
        def edit(model, _, updater):
            key(model, HAND[0], 25)
            shift(model, updater, HAND, 25, (5, 0, 0))
            updater.get_interpolator().interpolate()
            raise KeyError("stop")
        exact = sim.dump()
    """)
    assert run("scene.modify_update('x', edit), sim.dump() == exact") == [False, True]
    run("sim.set_switch('callback_error', 'propagates')")
    assert "KeyError" in run.error("scene.modify_update('x', edit)")
    assert run("sim.dump() == exact, sim.history()") == [True, []]


def test_undo_is_shared_and_nearly_exact(run):
    run("exact = sim.dump(); move(HAND, 20, (0, 5, 0)); scene.set_current_frame(7)")
    run("sim.select('Cube'); sim.edit(); edited = sim.checkpoint()")
    assert run("sim.history()") == ["move", "Set current frame", "Select", "Artist's edit"]
    run("for _ in range(4): act('Scene.Undo')")
    assert run("sim.changes_since(start, tolerance=1e-3), sim.dump() == exact") == [{}, False]
    assert run("for _ in range(4): act('Scene.Redo')\nsim.changes_since(edited)") == {}
    assert run("sim.clear_history(); sim.history()") == []
    assert run("sim.set_switch('history', 'vanishes'); sim.edit(); sim.history()") == []


def test_many_random_edits_undo_to_the_start(run):
    assert run(f"""
        random = np.random.default_rng(1)
        for _ in range(60):
            name = mv.get_object_name(random.choice(of_type("Point") + [obj("Cone")]))
            sim.edit(name, int(random.integers(121)), random.normal(size=3) * 3)
        for _ in range(60): act("Scene.Undo")
        {UNCHANGED}
    """)


def test_undo_leaves_hidden_frames_stale(run):
    run("view.animation_boundary().last_visible_frame = 55")
    run("scene.modify_update('x', lambda m, _, u: (shift(m, u, HAND, 60, (0, 5, 0)), refresh(u)))")
    assert min(run("act('Scene.Undo'); sim.stale_frames()")) == 56


@pytest.mark.parametrize("undo", ["works", "fails"])
def test_undo_can_miss_on_a_clamped_track_where_rewriting_works(run, undo):
    run(f"sim.set_switch('clamped_undo', {undo!r})")
    run("sim.set_interpolation('Hand_L', 'CLAMPED_BEZIER'); start = sim.checkpoint()")
    assert run(f"old = pose(20); move(HAND, 20, (0, 5, 0)); write(old, 20); {UNCHANGED}")
    assert run(f"move(HAND, 20, (0, 5, 0)); act('Scene.Undo'); {UNCHANGED}") == (undo == "works")


def test_frames_bounds_and_playhead_are_separate(run):
    run("""
        def extend(model, _, updater):
            model.layers_editor().set_section(L.Section(), 200, track("Cube"))
            model.fit_animation_size_by_layers()
            updater.generate_update()
            key(model, HAND[0], 150)
            shift(model, updater, HAND, 150, (0, 5, 0))
            refresh(updater)
        scene.modify_update("extend", extend)
    """)
    assert run("dv.get_animation_size(), view.animation_boundary().last_frame") == [201, 120]
    assert run("(at('hand_l', 160) - at('hand_l', 120))[1]") == approx(5, abs=1e-3)
    assert run(f"act('Scene.Undo'); {UNCHANGED}")
    run("scene.set_current_frame(500)")
    assert run("scene.get_current_frame(), scene.get_current_frame(False)") == [120, 500]


def test_structural_levers_reach_the_viewers_and_a_saved_copy(run, tmp_path):
    members = "sorted(map(mv.get_object_name, lv.layer(track('Cube')).obj_ids))"
    meshes = "len(bv.get_behaviours('MeshObject'))"
    run("sim.add_object('Lid', parent='Cube'); sim.move_to_track('Cone', 'Cube')")
    assert run(f"{members}, {meshes}") == [["Cone", "Cube"], 5]
    assert run(f"sim.delete_object('Sphere'); {members}, {meshes}") == [["Cube"], 3]
    run(f"sim.edit('Lid', 7); view.save({str(tmp_path / 'copy.casc')!r})")
    assert run("sim.open_tab(view.get_path_name()); sim.dump() == sim.dump(view)")


def test_mirror_is_one_step(run):
    x, y, z = run("at('hand_l', 30)")
    run("scene.set_current_frame(30)")
    run("tool('MirrorTool').editor(view).core().mirror_frame({*of_type('Point'), *of_type('Box')})")
    assert run("at('hand_r', 30)") == approx([-x, y, z], abs=1e-3)
    assert run("sim.history()[1:]") == ["Mirror"]


def test_probes_for_layers_cycles_and_contacts(run):
    probes = """(
        csc.additive_layers.get_manager(scene).get_stacked_layers_count(),
        csc.layers.CyclesViewer(lv.layer(track("Cube"))).any_cycles_exist_in_frames(0, 120))"""
    assert run(probes) == [0, False]
    assert run(f"sim.set_additive_layers(1); sim.set_cycle('Cube'); {probes}") == [1, True]
    planted = run("""
        types = csc.tools.StaticPointsTypes(scene, bv.get_behaviours("RigidBody"))
        found = csc.tools.FulcrumCollisionInfo(0, 9, scene, types).get_fulcrum_points()
        [mv.get_object_name(point) for point in found[5]]
    """)
    assert {name.partition("_")[0] for name in planted} == {"foot", "toe"}


@pytest.mark.parametrize(
    "parts",
    [
        ("pelvis", "thigh"),
        ("stomach", "chest", "clavicle", "arm"),
        ("foot", "toe"),
    ],
)
def test_a_body_part_follows_an_offset(run, parts):
    run(f"""
        names = [n for n in map(mv.get_object_name, of_type("Point")) if n.split("_")[0] in {parts}]
        wanted = np.array([at(name, 20) for name in names]) + (3, 2, -2)
        move(names, 20, (3, 2, -2))
    """)
    assert run("abs(wanted - [at(name, 20) for name in names]).max()") < 1e-3


def test_replacing_sections_retimes_and_undoes(run):
    assert run("""
        points = [data(mv.get_object_name(p)) for p in of_type("Point")]
        pose, hand = [dv.get_data_value(p, 20) for p in points], at("hand_l", 20)
        def retime(model, _, updater):
            for layer in {*map(lv.layer_id_by_obj_id, of_type("Point"))}:
                moved = {24 if f == 20 else f: s for f, s in lv.layer(layer).sections.items()}
                model.layers_editor().set_sections(moved, layer)
            for point, value in zip(points, pose):
                model.data_editor().set_data_value(point, 24, value)
            updater.run_update(set(points), 24)
        scene.modify_update("retime", retime)
    """)
    assert run("list(lv.layer(track('hand_l')).key_frame_indices())[:4]") == [0, 10, 24, 30]
    assert run("at('hand_l', 24)") == approx(run("hand"), abs=1e-3)
    assert run(f"act('Scene.Undo'); {UNCHANGED}")
