import json

import numpy as np
import pytest
from pytest import approx

from motion_simulators.cascadeur.options import parse

RIGS = ["cascy", "quinn", "manny", "ue", "mixamo"]
READERS = """
    name = mv.get_object_name
    info = bv.get_behaviours("RigInfo")[0]
    joints = bv.get_behaviour_objects_range(info, "related_joints")
    def own(o, kind): return bv.get_behaviour_by_name(o, kind)
    def parent(o): return bv.get_behaviour_object(own(o, "Basic"), "parent")
    def above(o): return [] if parent(o).is_null() else [*above(parent(o)), name(parent(o))]
    def t_pose(n, prop="position"):
        return dv.get_data_value(bv.get_behaviour_data(own(obj(n), "TPose"), prop))
    def unit(v): return v / np.linalg.norm(v)
    template = bv.get_behaviour_string(info, "qrt_json")
    points = list(map(name, of_type("Point")))
"""
MIRROR = """
    core = tool("MirrorTool").editor(view).core()
    controllers = set(map(bv.get_behaviour_owner, bv.get_behaviours("Mirror")))
"""


@pytest.fixture
def rig(run):
    """Opens a short clip with this content."""

    def open_tab(**content):
        run.open(**{"frames": 31, "props": False} | content)
        run(READERS)
        return run

    return open_tab


def test_cascy_has_its_real_tracks_and_counts(run, oracle):
    real = oracle("cascadeur-rigs.json")["cascy"]
    run.open(props=False)
    run(READERS)
    sizes = run("{l.header.name: len(l.obj_ids) for l in lv.layers_map().values()}")
    assert sizes.keys() == real["objects_per_track"].keys()
    assert sizes["Fingers_L"] == sizes["Fingers_R"] == real["objects_per_track"]["Fingers_L"]
    names = run("points")
    assert {kind: sum(kind in name for name in names) for kind in real["points"]} == real["points"]
    assert run("len(joints)") == real["joints"]


@pytest.mark.parametrize(("switch", "ankle"), [("foot", "Foot_R"), ("leg", "Leg_R")])
def test_the_ankle_is_on_either_track_and_the_heel_stays_with_the_toes(run, switch, ankle):
    run(f"sim.set_switch('ankle_track', {switch!r})")
    run.open(frames=1)
    names = ["foot_MainPoint_r", "foot_Self0Point_r", "toe_MainPoint_r", "calf_MainPoint_r"]
    tracks = run(f"[lv.layer(track(name)).header.name for name in {names}]")
    assert tracks == [ankle, "Foot_R", "Foot_R", "Leg_R"]


def test_the_stock_scene_stores_one_frame(launch):
    run = launch("--stock")
    seen = "dv.get_animation_size(), view.animation_boundary().last_frame, len(lv.layers_map())"
    assert run(seen) == [1, 100, 13]


@pytest.mark.parametrize("name", ["quinn", "manny"])
def test_the_mannequins_stand_as_recorded(rig, oracle, name):
    real, run = oracle("cascadeur-rigs.json"), rig(rig=name)
    assert sorted(run("points")) == sorted(real["rest_points"][name])
    places = real["rest_points"][name] | real["limb_directions"].get(name, {})
    found = run(f"[at(name, 0) for name in {list(places)}]")
    assert np.array(found) == approx(np.array(list(places.values())), abs=0.02)
    for box, turn in real["finger_rotations"].get(name, {}).items():
        # The table has the left side only, and the recorded right hand differs a little.
        margin = 1e-4 if box.endswith("_l") else 0.1
        assert run(f"sim.value({box!r}, 0, 'local_rotation')") == approx(turn, abs=margin)


def test_the_mannequins_have_the_hierarchy_of_ue5(rig):
    run = rig(rig="manny")
    spine = ["root", "pelvis", *(f"spine_0{number}" for number in range(1, 6))]
    assert run("len(joints), above(obj('head'))") == [89, [*spine, "neck_01", "neck_02"]]
    arm = ["clavicle_r", "upperarm_r", "lowerarm_r", "hand_r"]
    assert run("above(obj('ring_01_r'))") == [*spine, *arm, "ring_metacarpal_r"]
    assert run("above(obj('ik_hand_l'))") == ["root", "ik_hand_root", "ik_hand_gun"]
    assert run("above(obj('calf_twist_02_r'))[-1]") == "calf_r"


@pytest.mark.parametrize(("name", "elbow"), [("cascy", "forearm"), ("quinn", "lowerarm")])
def test_bend_points_lie_on_the_hinge_axis_and_limb_directions_in_the_plane(rig, name, elbow):
    run = rig(rig=name)
    run("""
        move(HAND, 10, (4, 9, 5)); sim.set_frame(30)
        def measure(middle, end, side, frame):
            main, bend, pointer = (at(f"{middle}_{kind}_{side}", frame)
                                   for kind in ("MainPoint", "AdditionalPoint", "LimbDir"))
            upper = main - at(name(parent(obj(f"{middle}_{side}"))), frame)
            lower = at(f"{end}_{side}", frame) - main
            hinge = unit(np.cross(upper, lower))
            return abs(unit(bend - main) @ hinge), (pointer - main) @ unit(
                np.cross(upper + lower, hinge))
    """)
    limbs = [(elbow, "hand"), ("calf", "foot")]
    found = run(f"[measure(*limb, s, f) for limb in {limbs} for s in 'lr' for f in (0, 10, 13)]")
    assert np.array(found) == approx(np.tile([1, 50], (12, 1)), abs=0.01)
    assert run("at('calf_LimbDir_r', 0)[2] > 50")


@pytest.mark.parametrize(
    ("name", "joint", "tip", "axis"),
    [
        ("cascy", "f_index1_r", "f_index4_r", (1, 0, 0)),
        ("cascy", "f_index1_l", "f_index4_l", (-1, 0, 0)),
        ("cascy", "f_thumb1_r", "f_thumb4_r", (0, 0, 1)),
        ("cascy", "f_thumb1_l", "f_thumb4_l", (0, 0, 1)),
        ("quinn", "index_01_r", "index_03_r", (0, 0, 1)),
        ("manny", "pinky_01_l", "pinky_03_l", (0, 0, 1)),
    ],
)
def test_fingers_close_towards_the_palm_about_their_rigs_axis(rig, name, joint, tip, axis):
    run = rig(rig=name)
    x, y, z = run(f"""
        from motion_simulators.cascadeur.geometry import about, multiply
        before, rest = at({tip!r}, 0), np.array(sim.value({joint!r}, 0, "local_rotation"))
        sim.set_value({joint!r}, 0, "local_rotation", multiply(rest, about({axis}, 0.5)))
        at({tip!r}, 0) - before
    """)
    if "thumb" in joint:  # It points up, and folds down across the palm.
        assert y < -2
    else:  # The palms face each other.
        assert (x if joint.endswith("_r") else -x) > 2 and abs(x) > 1.2 * np.hypot(y, z)


def test_a_heel_is_bound_through_additional_points(run):
    assert run("""
        {mv.get_object_name(bv.get_behaviour_owner(b)):
            [mv.get_object_name(bv.get_behaviour_owner(each)) for each in more]
         for b in bv.get_behaviours("RigAdditionalInfo")
         if (more := bv.get_behaviour_reference_range(b, "additional_points"))}
    """) == {"foot_Box_l": ["foot_Self0Point_l"], "foot_Box_r": ["foot_Self0Point_r"]}


@pytest.mark.parametrize("name", ["cascy", "quinn"])
def test_the_t_pose_is_static_global_and_not_frame_0(rig, name):
    run = rig(rig=name)
    run("sim.stand((200, 0, 0), 90)")
    hand, clavicle = run("t_pose('hand_MainPoint_r'), t_pose('clavicle_r')")
    assert hand[0] < -60 and hand[1] == approx(clavicle[1], abs=3)
    assert run("t_pose('hand_r'), t_pose('hand_Box_r')") == [approx(hand)] * 2
    assert run("type(t_pose('hand_Box_r', 'rotation')).__name__") == "Rotation"
    assert run("own(obj('Center of Mass'), 'TPose').is_null()")


def test_the_template_names_the_parts_and_reuses_them_for_twist_joints(rig, oracle):
    run = rig(rig="quinn")
    titles = {
        part["Title"]: [entry for section in part["Sections"] for entry in section["Names"]]
        for part in json.loads(run("template"))["Document"]
    }
    body, hand, twist = (
        {entry["Bone name"]: entry["Joint name"] for entry in titles[title]}
        for title in ("Body", "Left hand", "Twist bones")
    )
    real = oracle("cascadeur-rigs.json")["joint_names"]["ue5"]
    assert body == {part: name for part, name in real.items() if "index" not in part}
    assert hand["index_finger_l_1"] == "index_01_l" and len(hand) == 15
    assert twist["arm_l"].startswith("upperarm_twist")
    last = titles["Right hand"][-1]
    assert last["Joint path"] == run(f"above(obj({last['Joint name']!r}))")
    run("sim.set_switch('template', 'no')")
    assert rig()("template") == ""


def test_every_recorded_map_names_the_joints_and_nothing_else_tells(rig, oracle):
    for label, names in oracle("cascadeur-rigs.json")["joint_names"].items():
        run = rig(joint_names=names, frames=1)
        joints = run("list(map(name, joints))")
        assert len(set(joints)) == len(joints) and set(names.values()) <= set(joints)
        others = [name for name in joints if name not in names.values() and name[:4] != "bone"]
        assert len(others) == (38 if "index1_l" in names else 0), label
        assert run("len(points)") == (33 if label == "roblox_r15" else 43)


def test_points_are_named_after_their_joints(rig, tmp_path):
    names = {"hand_l": "DEF-hand.L", "hand_r": "rig:RightHand", "index1_l": "DEF-f_index.01.L"}
    run = rig(rig="quinn", joint_names=names)
    assert {"DEF-hand_MainPoint.L", "rig:RightHand_DirectionPoint"} <= set(run("points"))
    assert run("above(obj('DEF-f_ring.02.L'))[-3::2]") == ["DEF-hand.L", "DEF-f_ring.01.L"]
    assert not [name for name in run("points") if "pelvis" in name or "foot" in name]
    run(f"sim.edit('DEF-hand_MainPoint.L', 5, (0, 4, 0)); view.save({str(tmp_path / 'a.casc')!r})")
    assert run("sim.open_tab(view.get_path_name()); sim.dump() == sim.dump(view)")


def test_a_file_of_joint_names_may_have_a_bom(launch, tmp_path):
    (tmp_path / "names.json").write_text('{"pelvis": "Hüfte"}', encoding="utf-8-sig")
    run = launch("--joint-names", tmp_path / "names.json", "--frames", 1)
    assert run("len(mv.get_objects('Hüfte_MainPoint'))") == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "names.json"),
        ("{", "line 1"),
        ("[]", "one flat map"),
        ('{"rigify": {"pelvis": "a"}}', "'rigify' is no body part"),
        ('{"pelvis": 3}', "pelvis must be a text"),
    ],
)
def test_a_bad_file_of_joint_names_is_refused_with_the_cause(tmp_path, capsys, text, cause):
    if text:
        (tmp_path / "names.json").write_text(text)
    with pytest.raises(SystemExit):
        parse(["--joint-names", str(tmp_path / "names.json")])
    assert cause in capsys.readouterr().err


def test_a_rig_can_be_no_humanoid(rig):
    run = rig(rig="snake")
    assert run("len(joints), template, of_type('Limb Direction')") == [6, "", []]
    assert run("x = at('link6', 10)[0]; move(points, 10, (5, 0, 0)); at('link6', 10)[0] - x") == (
        approx(5, abs=0.01)
    )


@pytest.mark.parametrize(("twin", "tied"), [("arm_r", "hand_r"), ("head", "head")])
def test_a_twin_part_ties_by_name_and_by_hierarchy(rig, twin, tied):
    run = rig(twin=twin)
    first, second = run(f"[above(o) for o in mv.get_objects({tied!r})]")
    assert first == second and run("template") == ""
    assert "twin is one of" in run.error("sim.new_tab(twin='chest')")


def test_a_character_stands_anywhere_and_its_root_stays_behind(rig):
    run = rig(rig="quinn")
    x, y, z = run("at('ball_l', 15) - at('pelvis', 0) * (1, 0, 1)")
    run("sim.stand((123, 0, -40), facing=90)")
    assert run("at('ball_l', 15)") == approx([123 + z, y, -40 - x], abs=0.01)
    assert run("at('root', 15)") == [0, 0, 0]


@pytest.mark.parametrize("name", RIGS)
def test_a_mirror_reflects_every_joint_about_the_plane_that_was_set(rig, name):
    run = rig(rig=name)
    run(MIRROR)
    misses = run("""
        sim.stand((123, 0, 0)); sim.set_frame(10)
        finger = next(n for n in map(name, joints) if "index" in n.lower() and "1" in n)
        sim.set_value(finger, 10, "local_rotation", (0.3, -0.2, 0.9))
        bound = [name(bv.get_behaviour_owner(bv.get_behaviour_reference(b, "joint")))
                 for b in bv.get_behaviours("RigAdditionalInfo")]
        wanted = np.array([at(n, 10) for n in bound]) * (-1, 1, 1) + (246, 0, 0)
        core.set_plane(csc.math.Plane((1, 0, 0), (123, 0, 0)))
        core.mirror_frame(controllers)
        [np.linalg.norm(wanted - at(n, 10), axis=1).min() for n in bound]
    """)
    assert max(misses) < 0.02


def test_mirroring_some_controllers_lands_wrongly(rig):
    run = rig()
    run(MIRROR)
    x, y, z = run("sim.set_frame(30); at('hand_l', 30)")
    run("core.mirror_frame(set(map(obj, HAND)))")
    assert run("at('hand_r', 30)") != approx([-x, y, z], abs=1)
