"""An edit is refused only for a track that it would change, and readiness says the same."""

from itertools import product

import pytest

from tests.cascadeur.actor import CURLED, OFFSET, PRESERVING, Actor, retimed, shifted
from tests.cascadeur.sabotage import fail_after_commit
from tests.sampling import sampled

pytestmark = pytest.mark.rigs

RAISE = {"right_hand": [0, 2, 0]}
FK = {"key_ik_fk": 1, "interval_ik_fk": 1}
TRACKS = ["Pelvis", "Torso", "Head"]
TRACKS += [f"{part}_{s}" for part in ("Arm", "Hand", "Fingers", "Leg", "Foot") for s in "LR"]

HARMLESS = {
    "clamped prop": [("set_interpolation", "Cube", "CLAMPED_BEZIER")],
    "locked prop": [("lock_track", "Cube")],
    "locked foot": [("lock_track", "Foot_L")],
    "locked fingers": [("lock_track", "Fingers_R")],
    "all else locked": [("lock_track", t) for t in TRACKS if t not in ("Arm_R", "Hand_R")],
    "prop on the other hand": [("move_to_track", "Cube", "Hand_L")],
    "prop on the elbow": [("move_to_track", "Cube", "Arm_R")],
    "other arm FK": [("set_sections", track, FK) for track in ("Arm_L", "Hand_L")],
    "this arm FK": [("set_sections", track, FK) for track in ("Arm_R", "Hand_R")],
    "global FK head": [("set_sections", "Head", {"key_ik_fk": 2, "interval_ik_fk": 2})],
    "AI leg": [("set_interpolation", "Leg_L", "AI")],
    "baked feet": [("set_interpolation", track, "FIXED") for track in ("Foot_L", "Foot_R")],
    "cyclic leg": [("set_cycle", "Leg_L")],
    "hand-set tangents on the head": [("set_sections", "Head", {"tangents": 1})],
    "stepped": [("set_interpolation", track, "STEP") for track in TRACKS],
    "unbaked": [("set_interpolation", track, "CLAMPED_BEZIER") for track in TRACKS],
}
QUICK = ["clamped prop", "all else locked", "prop on the other hand", "other arm FK", "unbaked"]


def arrange(shot, steps):
    for lever, *arguments in steps:
        fields = arguments.pop() if isinstance(arguments[-1], dict) else {}
        shot.artist(lever, *arguments, **fields)


def readiness(actor, tool, frame=10, role="right_hand"):
    return actor.ok("get_character_edit_readiness", frames=[frame], operation=tool, roles=[role])


@pytest.mark.parametrize(
    ("state", "rig"),
    sampled(product(HARMLESS, ["cascy", "quinn", "manny"]), product(QUICK, ["cascy"])),
)
def test_a_hand_moves_whatever_the_state_of_other_tracks(cascadeur, state, rig):
    actor = Actor(shot := cascadeur.shot(rig=rig))
    arrange(shot, HARMLESS[state])
    for tool, frame in ((PRESERVING, 10), (OFFSET, 20), (OFFSET, 15)):
        wanted = shifted({"at": shot.artist("value", "hand_r", frame)}, [0, 2, 0])["at"]
        before = shot.artist("dump")["tracks"]
        shot.mark()
        assert readiness(actor, tool, frame)["status"] == "PREFLIGHT_PASSED"
        actor.ok(tool, frames=[frame], offsets=RAISE)
        assert shot.artist("value", "hand_r", frame) == pytest.approx(wanted, abs=0.01)
        assert all(name.endswith("_r") or "Mass" in name or "ik_hand" in name
                   for name in shot.changes()["objects"])  # fmt: skip
        after = shot.artist("dump")["tracks"]
        rekeyed = [after[key]["name"] for key in after if after[key] != before[key]]
        assert rekeyed == ["Hand_R"] * (frame == 15)


@pytest.mark.parametrize(
    ("code", "tool", "frame", "step"),
    [
        ("UNSAFE_TRACK", OFFSET, 10, ("lock_track", "Hand_R")),
        ("UNSAFE_TRACK", OFFSET, 15, ("lock_track", "Arm_R")),
        ("UNSAFE_TRACK", OFFSET, 15, ("move_to_track", "Cube", "Hand_R")),
        ("UNSUPPORTED_AI_INTERPOLATION", OFFSET, 10, ("set_interpolation", "Arm_R", "AI")),
        ("UNSUPPORTED_EDIT_TRACK", PRESERVING, 10, ("set_interpolation", "Hand_R", "FIXED")),
        ("PROTECTED_CURVE_DATA_CHANGED", PRESERVING, 10, ("set_interpolation", "Arm_R", "FIXED")),
        (
            "UNSUPPORTED_CUSTOM_TANGENTS",
            PRESERVING,
            10,
            ("set_sections", "Hand_R", {"tangents": 1}),
        ),
        ("UNSUPPORTED_ADDITIVE_LAYERS", PRESERVING, 10, ("set_additive_layers", 1)),
        ("UNSUPPORTED_CYCLES", PRESERVING, 10, ("set_cycle", "Arm_R")),
    ],
)
def test_readiness_foretells_each_refusal(cascadeur, actor, shot, code, tool, frame, step):
    cascadeur.switch("abort_history", "adds_step")  # So these must need no transaction.
    arrange(shot, [step])
    blocked = readiness(actor, tool, frame)
    assert (blocked["status"], len(blocked["checks"])) == ("BLOCKED", 10)
    assert [check["code"] for check in blocked["checks"] if check["status"] == "FAIL"] == [code]
    actor.refused(code, tool, frames=[frame], offsets=RAISE)


def test_a_locked_track_that_only_the_solver_moves_is_refused_and_redo_stays(actor, shot):
    shot.artist("lock_track", "Head")
    shot.artist("edit", "Cube", 30)
    shot.artist("undo")
    assert readiness(actor, OFFSET, role="pelvis")["status"] == "UNKNOWN"
    assert "Head" in actor.refused(
        "UNSAFE_TRACK", OFFSET, frames=[10], offsets={"pelvis": [0, -5, 0]}
    )
    assert shot.artist("history", undone=True) == ["Artist's edit"]


def test_a_small_move_that_an_fk_track_ignores_is_not_called_completed(cascadeur, actor, shot):
    cascadeur.switch("fk_points", "ignored")
    shot.artist("set_sections", "Hand_R", **FK)
    error = actor.call(OFFSET, frames=[10], offsets={"right_hand": [0, 0.5, 0]}).error
    assert error["execution_state"] == "rolled_back" and "Switch it to IK" in error["message"]


def test_other_tools_pass_a_locked_track_that_they_leave_alone(actor, shot, tmp_path):
    shot.artist("lock_track", "Foot_L")
    shot.artist("set_interpolation", "Head", "CLAMPED_BEZIER")
    feet = actor.sections()["Foot_L"]
    shot.mark()
    saved = actor.ok("save_pose_snapshot")
    actor.ok("save_pose_snapshot", path=(path := str(tmp_path / "pose.json")), frame=15)
    pose = actor.pose(15)
    pose["right_hand"] = shifted(pose["right_hand"], [0, 1, 0])
    actor.ok("set_semantic_pose", frame=15, pose=pose)
    actor.ok("restore_pose_snapshot", path=path)
    actor.ok("set_hand_pose_sequence", poses=[{"frame": 5, "hands": {"left": {"ring1": CURLED}}}])
    actor.ok("edit_keys", action="delete", frames=[15])
    shot.ok("extend_timeline", last_frame=40)
    assert actor.sections()["Foot_L"] == feet
    keys = retimed((0, 0), (5, 5), (10, 12), (20, 20), (30, 30), (40, 40))
    assert "Foot_L" in actor.refused("UNSAFE_TRACK", "retime_character_motion", keys=keys)
    actor.restore(saved)
    assert "objects" not in shot.changes()


def test_a_prop_on_a_written_track_is_left_as_it_is(actor, shot):
    shot.artist("move_to_track", "Cube", "Hand_R")
    shot.mark()
    edit = actor.ok(OFFSET, frames=[10], offsets=RAISE)
    assert "Cube" not in shot.changes()["objects"]
    actor.restore(edit)
    assert shot.changes() == {}


@pytest.mark.parametrize("tool", [OFFSET, "mirror_pose", "retime_character_motion"])
def test_a_failed_edit_of_an_unbaked_clip_is_written_back_exactly(cascadeur, actor, shot, tool):
    cascadeur.switch("clamped_undo", "fails")
    arrange(shot, HARMLESS["unbaked"])
    arguments = {
        OFFSET: {"frames": [10, 15], "offsets": {"pelvis": [0, -10, 0]}},
        "mirror_pose": {"frame": 20},
        "retime_character_motion": {"keys": retimed((0, 0), (10, 14), (20, 22), (30, 30))},
    }[tool]
    shot.mark()
    fail_after_commit(cascadeur)
    assert actor.call(tool, **arguments).state == "rolled_back"
    assert cascadeur.artist("sim.changes_since(mark, tolerance=1e-4)") == {}
    assert not [line for line in cascadeur.artist("sim.log()")[-4:] if "'Undo'" in line]
    actor.ok(tool, **arguments)


@pytest.mark.parametrize("mode", ["ik", "fk"])
def test_a_joint_tree_is_posed_and_restored_in_either_mode(cascadeur, mode):
    cascadeur.switch("prop_mode", mode)
    shot = cascadeur.shot(characters=0)
    arrange(shot, [("lock_track", "prop_tip"), ("set_interpolation", "prop_root", "AI")])
    shot.mark()
    saved = shot.ok("save_pose_snapshot", root="prop_root")
    pose = {"prop_mid": {"rotation_wxyz": CURLED}}
    shot.ok("set_pose", root="prop_root", frame=12, pose_data=pose)
    assert {key["ik_fk"] for key in shot.keys("prop_mid").values()} == {mode.upper()}
    shot.ok("restore_pose_snapshot", snapshot_id=saved["snapshot_id"])
    assert shot.changes() == {}
