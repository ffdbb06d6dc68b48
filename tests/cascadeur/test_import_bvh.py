"""BVH files, as exporters write them and as they get damaged."""

import re

import numpy as np
import pytest

from bench.harness.captures import BONE_CM, JOINTS, SPEED, Walk
from tests.cascadeur.motion_measures import Motion, imported
from tests.sampling import sampled

SHORT = {"seconds": 1.2}


def elbow_degrees(motion, side):
    upper, lower = np.diff([motion[f"{p}_{side}"] for p in ("arm", "forearm", "hand")], axis=0)
    cosines = (upper * lower).sum(1) / np.linalg.norm(upper, axis=1) / np.linalg.norm(lower, axis=1)
    return np.degrees(np.arccos(cosines))


@pytest.mark.parametrize("rig", sampled(["quinn", "cascy", "mixamo", "manny"], ["quinn"]))
def test_a_walk_is_retargeted_onto_the_floor_with_the_rigs_own_lengths(cascadeur, tmp_path, rig):
    shot = cascadeur.shot(rig=rig, frames=121)
    reply = imported(shot, tmp_path, Walk(**SHORT, fps=120))
    assert (reply["end"], reply["source"]["fps"], reply["source"]["up_axis"]) == (36, 120, "Y")
    motion = Motion(cascadeur)
    leg = np.diff([motion[f"{part}_l"][0] for part in ("thigh", "calf", "foot")], axis=0)
    scale = np.linalg.norm(leg, axis=1).sum() / (2 * BONE_CM)
    assert len(motion.places) == 37
    travel = motion["pelvis"][-1] - motion["pelvis"][0]
    assert travel == pytest.approx([0, 0, 1.2 * SPEED * scale], abs=0.1)
    assert elbow_degrees(motion, "l") == pytest.approx(60, abs=1)
    assert elbow_degrees(motion, "r") == pytest.approx(20, abs=1)
    assert (motion["thigh_l"] - motion["thigh_r"])[:, 0].min() > 15
    assert (motion["toe_l"] - motion["foot_l"])[:, 2].min() > 12
    assert (motion["calf_l"] - (motion["thigh_l"] + motion["foot_l"]) / 2)[:, 2].min() > 4
    assert motion.height("foot_l.Self0Point")[:20] == pytest.approx(0, abs=0.1)
    assert motion.slide_in_plants() < 0.5 and motion.sunk() < 0.1
    assert shot.artist("dump")["count"] == 121  # The props' keys stay.


def numbered(name):
    return f"bone {[*JOINTS].index(name)}"


def swapped_sides(name):
    return name.replace("Left", "R_").replace("Right", "L_").replace("Arm", "Shoulder")


def with_a_reference_root(text):
    root = "ROOT Reference\n{\nOFFSET 0 0 0\nCHANNELS 0\nJOINT Hips"
    return text.replace("ROOT Hips", root).replace("MOTION", "}\nMOTION")


def with_twist_joints(text):
    for joint, offset in (("Leg", "0 -21 0"), ("Foot", "0 -21 0")):
        pattern = rf"(\t+)JOINT (\w+?t{joint})\n\s*{{\n\s*OFFSET[^\n]*(.*?\n\1}})"
        twist = (
            rf"JOINT Roll\n{{\nOFFSET {offset}\nCHANNELS 0\n\1JOINT \2\n\1{{\nOFFSET {offset}\3\n}}"
        )
        text, count = re.subn(pattern, twist, text, flags=re.S)
        assert count == 2
    return text


HABITS = {
    "Z up, in metres, at 60 fps": (Walk(**SHORT, up="Z", units_per_cm=0.01, fps=60), str),
    "X up, in inches": (Walk(**SHORT, up="X", units_per_cm=0.39, order="YZX"), str),
    "T-poses first": (Walk(seconds=1.3, t_poses_first=3, order="XYZ"), str),
    "a held T-pose first": (Walk(seconds=2.2, t_poses_first=30), str),
    "nameless, six channels": (Walk(**SHORT, rename=numbered, positions_everywhere=True), str),
    "misleading names": (Walk(**SHORT, rename=swapped_sides, order="ZYX"), str),
    "BOM, CRLF, tabs": (
        Walk(**SHORT, rename="骨{}".format),
        lambda text: "\ufeff" + text.replace(" ", "\t").replace("\n", " \r\n") + "\r\n",
    ),
    "braces on the line, CR": (
        Walk(**SHORT),
        lambda text: re.sub(r"\n\s*{", " {", text).replace("\n", "\r"),
    ),
    "a reference root": (Walk(**SHORT), with_a_reference_root),
    "twist joints in line": (Walk(**SHORT), with_twist_joints),
}


@pytest.mark.parametrize("habits", sampled([slice(3), slice(3, None)], [slice(3)]))
def test_the_same_walk_comes_out_however_it_was_exported(cascadeur, tmp_path, habits):
    shot = cascadeur.shot(props=False)
    imported(shot, tmp_path, Walk(**SHORT))
    plain = Motion(cascadeur)
    for habit, (walk, rewrite) in [*HABITS.items()][habits]:
        reply = imported(shot, tmp_path, rewrite(walk.text()))
        assert reply["source"]["first_frames_dropped"] == walk.t_poses_first, habit
        assert Motion(cascadeur).distance_to(plain) < 0.2, habit


@pytest.mark.slow
def test_a_frame_rate_that_does_not_divide_is_resampled(cascadeur, tmp_path):
    shot = cascadeur.shot(fps=24.0)
    assert imported(shot, tmp_path, Walk(seconds=1, fps=50))["end"] == 24
    steps = np.diff(Motion(cascadeur)["pelvis"][:, 2])
    assert steps == pytest.approx(steps.mean(), abs=0.01)


@pytest.mark.slow
def test_it_starts_where_the_character_stands_and_leaves_the_others(cascadeur, tmp_path):
    shot = cascadeur.shot(characters=2)
    shot.artist("stand", (300, 0, -50), 90)
    path = tmp_path / "walk.bvh"
    path.write_text(Walk(seconds=1).text())
    assert "character_id" in shot.refused("AMBIGUOUS_CHARACTER", "cascadeur_import", path=str(path))
    shot.mark()
    shot.ok("cascadeur_import", path=str(path), character_id=shot.character_id)
    start, end = Motion(cascadeur)["pelvis"][[0, -1], ::2]
    assert start == pytest.approx([300, -50], abs=0.1)
    assert end[0] > 380 and end[1] == pytest.approx(-50, abs=0.1)
    assert not [name for name in shot.changes()["objects"] if ":" in name or name == "Cube"]


@pytest.mark.parametrize("seconds", sampled([0, 2], [2]))
def test_an_import_is_one_edit_that_can_be_undone(cascadeur, tmp_path, seconds):
    shot = cascadeur.shot(props=False)
    shot.mark()
    imported(shot, tmp_path, Walk(seconds=seconds))
    assert len(shot.artist("history")) == 1
    assert shot.artist("dump")["count"] == 30 * seconds + 1
    shot.ok("undo_edit")
    assert shot.changes() == {}


def test_it_overwrites_nothing_unseen_or_locked(actor, tmp_path):
    shot, path = actor.shot, tmp_path / "walk.bvh"
    path.write_text(Walk(seconds=0.5).text())
    actor.pose(0)
    shot.artist("edit", "hand_MainPoint_l", 30, (0, 5, 0))
    shot.refused("STALE_READ", "cascadeur_import", path=str(path))
    shot.artist("lock_track", "Foot_L", True)
    actor.pose(0)
    shot.refused("LOCKED_TRACK", "cascadeur_import", path=str(path))


@pytest.mark.slow
def test_a_failure_half_way_is_rolled_back(shot, tmp_path):
    path = tmp_path / "walk.bvh"
    path.write_text(Walk(seconds=2).text())
    shot.mark()
    shot.cascadeur.artist("sim.fail_native_call(900, 'set_data_value')")
    assert shot.call("cascadeur_import", path=str(path)).error["execution_state"] == "rolled_back"
    assert shot.changes() == {}


def skeleton(*limbs):
    """Chains of three bones, each from the root or from the end of a spine along X."""

    def chain(name, offsets):
        if not offsets:
            return "End Site { OFFSET 0 -5 0 }"
        joint = f"JOINT {name}{len(offsets)} {{ OFFSET {offsets[0]} CHANNELS 0"
        return f"{joint} {chain(name, offsets[1:])} }}"

    hind, fore = (
        "\n".join(
            chain(f"{end}{n}", [f"0 0 {side}", "0 -30 0", "0 -30 0"])
            for n, side in enumerate(limbs)
        )
        for end in ("hind", "fore")
    )
    spine = f"JOINT spine {{ OFFSET 60 0 0 CHANNELS 0 {fore} {chain('neck', ['9 9 0'])} }}"
    root = f"ROOT root {{ OFFSET 0 0 0 CHANNELS 1 Yposition {hind} {spine} }}"
    return f"HIERARCHY\n{root}\nMOTION\nFrames: 1\nFrame Time: 0.04\n65\n"


def test_a_bad_file_is_refused_with_its_cause(shot, tmp_path):
    text, path = Walk(seconds=0.5).text(), tmp_path / "bad.bvh"
    header, rows = text.split("Frames: 16")
    damaged, large, other = "IMPORT_DAMAGED", "IMPORT_TOO_LARGE", "IMPORT_NOT_HUMANOID"
    for code, cause, content in [
        (damaged, "HIERARCHY", ""),
        (damaged, "HIERARCHY", np.random.default_rng(0).bytes(999).decode("latin-1")),
        (damaged, "ends before", text[:600]),
        (damaged, "15 of its 16 frames", text[:-1].rpartition("\n")[0]),
        (damaged, "cut short", text[:-40]),
        (damaged, "braces", text.replace("}", "", 1)),
        (damaged, "CHANNELS of Spine", text.replace("CHANNELS 3", "CHANNELS 4", 1)),
        (damaged, "OFFSET", text.replace("OFFSET 0.0 12.0", "OFFSET 12.0")),
        (damaged, "OFFSET of Spine", text.replace("OFFSET 0.0 12.0", "OFFSET nan 12.0")),
        (damaged, "values for", text.replace("3 Zrotation", "2", 1)),
        (damaged, "frame 15", text[:-1].rpartition(" ")[0] + " nan"),
        (damaged, "Frame Time", text.replace("0.0333333", "0")),
        (damaged, "number of frames", f"{header}Frames: 0{rows}"),
        (large, "limit", f"{header}Frames: 999999999{rows}"),
        (large, "joints", text.replace("End Site", "JOINT x { " * 600)),
        (large, "20,000", Walk(seconds=700, fps=0.1).text()),
        (other, "0 limbs", skeleton()),
        (other, "four legs", skeleton(9, -9)),
        (other, "8 limbs", skeleton(9, -9, 19, -19)),
    ]:
        path.write_text(content, "utf-8")
        assert cause in shot.refused(code, "cascadeur_import", path=str(path)), cause
    assert ".bvh" in shot.refused("INVALID_PARAMS", "cascadeur_import", path=f"{path}.txt")


def test_a_rig_that_is_no_humanoid_takes_no_capture(cascadeur, tmp_path):
    (path := tmp_path / "walk.bvh").write_text(Walk(seconds=0.5).text())
    shot = cascadeur.shot(rig="snake")
    shot.refused("UNSUPPORTED_SEMANTIC_RIG", "cascadeur_import", path=str(path))
