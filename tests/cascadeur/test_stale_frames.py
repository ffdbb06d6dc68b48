"""Frames past the playhead, which the app leaves out of date after an edit."""

import io
import json
import math
import random

import pytest
from PIL import Image

from tests.cascadeur.actor import OFFSET
from tests.sampling import sampled

HAND = "hand_MainPoint_r"
LIFT = (0, 6, 0)
BOUNDS = "app.current_scene().animation_boundary()"
SPOIL_AT_COMMIT = """
from motion_simulators.cascadeur.studio import studio
def bend_a_finger():
    tab = studio().active
    rotation = tab.document.named("f_index1_r")[0].data["local_rotation"]
    tab.transaction.disturb(rotation, 30, rotation.read(30) + 0.5)
studio().before_next_commit.append(bend_a_finger)
"""


@pytest.fixture
def shot(cascadeur):
    return cascadeur.shot(frames=61)


def reads_at(frame, character_id):
    who, at = {"character_id": character_id}, {"frame": frame}
    return [
        ("get_semantic_pose", who | at),
        ("get_semantic_pose", who | at | {"roles": ["right_hand"], "include_joint_state": False}),
        ("get_semantic_pose_sequence", who | {"frames": [frame]}),
        ("get_character_pose", who | at),
        ("get_hand_pose", who | at),
        ("get_pose", at | {"objects": ["Cube", HAND]}),
        ("get_transform", at | {"object": "hand_r"}),
        ("get_global_transform", at | {"object": HAND}),
        ("get_local_transform", at | {"object": "forearm_r"}),
        ("inspect_character_motion", who | {"start_frame": frame, "end_frame": frame}),
        ("draw_pose_sheet", who | {"frames": [frame], "trajectories": []}),
    ]


def marked(shot, frame):
    """Whether reads of that frame are marked, on which they must all agree."""
    replies = [shot.ok(tool, **given) for tool, given in reads_at(frame, shot.character_id)]
    [verdict] = {reply.get("may_be_stale", False) for reply in replies}
    assert all(reply["stale_frames"] == [[frame, frame]] for reply in replies if verdict)
    return verdict


def stale_frames(reply):
    return {f for first, last in reply.get("stale_frames", ()) for f in range(first, last + 1)}


def raise_hand(shot, frame):
    offset = {"frames": [frame], "offsets": {"right_hand": [0, 2, 0]}}
    shot.ok(OFFSET, character_id=shot.character_id, **offset)


def test_every_read_marks_a_frame_that_the_artists_edit_left_behind(shot):
    raise_hand(shot, 30)
    shot.artist("edit", HAND, 30, LIFT)
    assert marked(shot, 35)
    stale = shot.ok("get_transform", object=HAND, frame=35)
    assert "frame 35 (set_current_frame)" in stale["stale_note"]
    shot.ok("set_current_frame", frame=35)
    assert not marked(shot, 35)
    assert shot.ok("get_transform", object=HAND, frame=35)["position"][1] > stale["position"][1] + 1


def test_keys_and_baked_frames_are_not_marked(shot):
    shot.artist("edit", HAND, 30, LIFT)
    assert not marked(shot, 40)
    for track in shot.ok("get_keys", character_id=shot.character_id)["tracks"]:
        shot.artist("set_interpolation", track["track_id"], "FIXED", [40])
    assert not marked(shot, 45)


def test_a_point_on_its_own_key_is_true_while_the_joints_around_it_may_not_be(shot):
    shot.artist("edit", HAND, 35, LIFT)
    hand = {"character_id": shot.character_id, "frame": 35, "roles": ["right_hand"]}
    assert "may_be_stale" not in shot.ok("get_semantic_pose", **hand, include_joint_state=False)
    assert shot.ok("get_semantic_pose", **hand)["may_be_stale"]


def test_after_our_write_only_frames_that_the_artist_then_reshapes_are_marked(cascadeur):
    shot = cascadeur.shot(frames=121)
    who = {"character_id": shot.character_id}
    raise_hand(shot, 10)
    assert not marked(shot, 115) and "may_be_stale" not in shot.ok("draw_pose_sheet", **who)
    shot.artist("edit", HAND, 80, LIFT)
    wanted = {frame for frame in range(61, 100) if frame % 10}
    assert stale_frames(shot.ok("inspect_character_motion", **who)) == wanted
    raise_hand(shot, 10)
    assert "may_be_stale" not in shot.ok("inspect_character_motion", **who)


@pytest.mark.parametrize("track", [HAND, "f_index1_r", "Cube"])
def test_a_change_that_was_taken_back_short_of_the_playheads_reach_is_marked(shot, track):
    raise_hand(shot, 30)
    mode = shot.modes(track)[30]
    shot.artist("set_interpolation", track, "STEP", [30])
    shot.artist("set_frame", 37)
    shot.artist("set_frame", 0)
    shot.artist("set_interpolation", track, mode, [30])
    assert shot.ok("get_transform", object=track, frame=36)["may_be_stale"]


def test_a_prop_is_marked_only_where_it_or_a_parent_does_not_fit_its_keys(shot):
    def is_marked(name, frame):
        return shot.ok("get_transform", object=name, frame=frame).get("may_be_stale", False)

    assert not is_marked("Cone", 45)
    shot.artist("edit", "Sphere", 60, LIFT)
    assert is_marked("Sphere", 45) and is_marked("Cone", 45)
    assert not (is_marked("Cone", 15) or is_marked("Cone", 60) or is_marked("Cube", 45))
    assert "may_be_stale" not in shot.ok("get_pose", root="prop_root", frame=45)
    shot.artist("edit", "prop_mid", 0, LIFT)
    assert shot.ok("get_pose", root="prop_root", frame=45)["may_be_stale"]
    assert shot.ok("draw_pose_sheet", root="prop_root")["may_be_stale"]


def test_frames_that_undo_leaves_outside_the_visible_range_are_marked(cascadeur, shot):
    shot.artist("set_frame", 35)
    cascadeur.artist(f"{BOUNDS}.first_visible_frame = 20")
    shot.artist("edit", HAND, 20, LIFT)
    shot.artist("undo")
    assert 15 in shot.artist("stale_frames") and marked(shot, 15) and not marked(shot, 25)
    shot.ok("set_current_frame", frame=15)
    assert 15 not in shot.artist("stale_frames") and not marked(shot, 15)


@pytest.mark.parametrize("lever", [("set_sections", HAND), ("set_additive_layers", 1)])
def test_what_cannot_be_read_is_never_vouched_for(shot, lever):
    shot.artist(*lever, **({"tangents": 1} if lever[0] == "set_sections" else {}))
    shot.ok("edit_keys", action="add", tracks=["head_MainPoint"], frames=[5])
    assert marked(shot, 35)


def test_no_frame_that_a_side_effect_of_our_commit_leaves_behind_is_vouched_for(cascadeur, shot):
    raise_hand(shot, 30)
    cascadeur.artist(SPOIL_AT_COMMIT)
    shot.ok(OFFSET, character_id=shot.character_id, frames=[30], offsets={"head": [0, 0, 1]})
    stale = set(shot.artist("stale_frames"))
    read = shot.ok("inspect_character_motion", character_id=shot.character_id)
    assert stale and stale <= stale_frames(read)


def test_a_sheet_labels_a_pose_that_may_be_stale(shot):
    labelled = shot.call("draw_pose_sheet", frames=[35]).picture
    shot.artist("set_frame", 60)
    assert shot.call("draw_pose_sheet", frames=[35]).picture != labelled


def test_a_capture_shows_and_frames_the_true_pose(shot):
    shot.artist("edit", "Cube", 30, (0, 300, 0))

    def capture():
        result = shot.call("capture_viewport", frame=35, camera="front", objects=["Cube"])
        return Image.open(io.BytesIO(result.picture)).tobytes(), result.data["camera_target"]

    first = capture()
    shot.artist("set_frame", 35)
    assert first == capture()


def test_checking_a_frame_costs_the_same_in_a_long_clip(cascadeur):
    def cost(frames):
        shot = cascadeur.shot(frames=frames)
        raise_hand(shot, 60)
        reads = reads_at(65, shot.character_id)
        shot.ok("get_changes")  # A track is copied whole when it is first read.
        before = cascadeur.simulator.native_calls()
        for tool, given in reads:
            assert "may_be_stale" not in shot.ok(tool, **given)
        return cascadeur.simulator.native_calls() - before

    assert cost(1210) < 1.02 * cost(121)


@pytest.mark.parametrize(
    ("tool", "field", "name"),
    [
        ("export_glb", "output_path", "clip.glb"),
        ("export_fbx", "output_path", "clip.fbx"),
        ("save_scene_copy", "destination", "copy.casc"),
    ],
)
def test_a_file_is_written_from_a_refreshed_clip(cascadeur, shot, tmp_path, tool, field, name):
    cascadeur.switch("export_frames", "stale")
    shot.artist("edit", HAND, 30, LIFT)
    first = shot.ok(tool, **{field: str(tmp_path / "first" / name)})
    assert cascadeur.artist("sim.stale_frames()") == [] and "Undo step" in first["history"]
    cascadeur.artist("sim.set_frame(60)")
    history = cascadeur.artist("sim.history()")
    second = shot.ok(tool, **{field: str(tmp_path / "second" / name)})
    assert cascadeur.artist("sim.history()") == history
    assert tool == "save_scene_copy" or first["sha256"] == second["sha256"]


def test_if_the_refresh_fails_an_export_does_too_and_a_copy_says_so(cascadeur, shot, tmp_path):
    cascadeur.artist("sim.fail_native_call(1, 'modify_update')")
    error = shot.call("export_glb", output_path=str(tmp_path / "clip.glb")).error
    assert error["code"] == "EXPORT_FAILED" and list(tmp_path.iterdir()) == []
    cascadeur.artist("sim.fail_native_call(1, 'modify_update')")
    assert shot.ok("save_scene_copy", destination=str(tmp_path / "copy.casc"))["may_be_stale"]


def test_a_pose_file_holds_the_true_pose(shot, tmp_path):
    shot.artist("edit", HAND, 30, LIFT)
    path = tmp_path / "pose.json"
    shot.ok("save_pose_snapshot", character_id=shot.character_id, path=str(path), frame=35)
    saved = json.loads(path.read_bytes())["payload"]["pose"]["right_hand"]["center"]
    assert saved == pytest.approx(shot.artist("value", HAND, 35), abs=0.01)


@pytest.mark.parametrize("seed", sampled(range(30), range(2)))
def test_whatever_is_done_to_a_scene_an_unmarked_frame_is_true(cascadeur, shot, seed):
    chance, who = random.Random(seed), {"character_id": shot.character_id}
    pick, names = chance.choice, [HAND, "pelvis_MainPoint", "Sphere", "Cone"]
    artist, tracks = shot.artist, [*names, "f_index1_r"]
    steps = [
        lambda: artist("edit", pick(names), pick((0, 20, 30, 33)), (0, pick((-1, 1)), 0)),
        lambda: artist("set_value", "f_index1_r", 30, "local_rotation", (pick((0.2, 0.6)), 0, 0)),
        lambda: artist("set_frame", pick((0, 0, 25, 37, 60))),
        lambda: artist(pick(("undo", "undo", "redo"))),
        lambda: artist("set_interpolation", pick(tracks), pick(("LINEAR", "BEZIER")), [30]),
        lambda: artist("set_sections", pick(tracks), [30], right_weight=pick((0.6, 1 / 3))),
        lambda: shot.call("edit_keys", action="add", tracks=[pick(tracks)], frames=[5]),
        lambda: shot.call(OFFSET, frames=[pick((20, 30))], offsets={"pelvis": [0, -2, 0]}, **who),
        lambda: shot.call("mirror_pose", frame=pick((20, 25)), **who),
        lambda: shot.call("set_transform", object="Sphere", frame=30, position=[0, 9, 0]),
    ]
    watched, frames = ("f_index4_r", "forearm_r", HAND, "Cone"), range(2, 60, 7)
    raise_hand(shot, 30)
    cascadeur.switch("side_effects", str(seed % 2 * seed))
    for number, step in enumerate(chance.choices(steps, k=9), 1):
        step()
        for name in watched if number % 3 == 0 else ():
            true = cascadeur.artist(f"[sim.value({name!r}, frame) for frame in {frames}]")
            for frame, position in zip(frames, true, strict=True):
                read = shot.ok("get_transform", object=name, frame=frame)
                assert "may_be_stale" in read or math.dist(read["position"], position) < 0.02, read


def test_a_second_write_vouches_for_the_frames_of_both_and_for_no_stale_one(cascadeur, shot):
    who = {"character_id": shot.character_id}
    raise_hand(shot, 30)
    shot.artist("set_sections", "hand_MainPoint_l", [30], right_weight=0.8)
    shot.artist("edit", "head_MainPoint", 40, (0, 0, 1))
    raise_hand(shot, 30)
    near = who | {"start_frame": 10, "end_frame": 50}
    assert "may_be_stale" not in shot.ok("inspect_character_motion", **near)
    shot.artist("edit", "head_MainPoint", 40, (0, 0, -1))
    stale = {frame for frame in shot.artist("stale_frames") if 10 <= frame <= 50}
    assert stale and stale <= stale_frames(shot.ok("inspect_character_motion", **near))
