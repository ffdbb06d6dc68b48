"""Keys, the clip's length and mirroring."""

import pytest


def test_pages_of_keys_cover_every_track(cascadeur):
    shot = cascadeur.shot(frames=601)
    found = {}
    for page in shot.pages("get_keys"):
        for track in page["tracks"]:
            found.setdefault(track["track_id"], []).extend(str(k["frame"]) for k in track["keys"])
    assert page["offset"] > 0
    assert found == {key: [*t["sections"]] for key, t in shot.artist("dump")["tracks"].items()}


def test_a_track_is_named_by_name_id_or_object(shot):
    def listed(name):
        return shot.ok("get_keys", tracks=[name], start_frame=5, end_frame=20)["tracks"]

    [hand] = listed("Hand_L")
    assert [key["frame"] for key in hand["keys"]] == [10, 20]
    assert listed(hand["track_id"]) == listed("hand_MainPoint_l") == [hand]


def test_a_track_name_that_two_characters_share_needs_a_character(cascadeur):
    shot = cascadeur.shot(characters=2)
    call = {"action": "add", "frames": [5], "tracks": ["Head"]}
    shot.refused("AMBIGUOUS_TRACK", "edit_keys", **call)
    assert shot.ok("edit_keys", **call, character_id=shot.character_id)["keys_changed"] == 1
    assert list(shot.keys("character1:head")) == [0, 10, 20, 30]


def test_added_keys_keep_the_pose_and_the_mode(shot):
    shot.mark()
    added = shot.ok("edit_keys", action="add", frames=[5, 10, 25], character_id=shot.character_id)
    assert added["keys_changed"] == 2 * 13
    assert shot.modes("Torso") == dict.fromkeys((0, 5, 10, 20, 25), "BEZIER") | {30: "STEP"}
    moved = {frame for frames in shot.changes()["objects"].values() for frame in frames}
    assert moved.isdisjoint({0, 5, 10, 20, 25, 30})


def test_only_the_chosen_keys_change(shot):
    before = shot.keys("Hand_L"), shot.keys("Hand_R")
    change = {"interpolation": "STEP", "right_weight": 0.75}
    shot.ok("edit_keys", action="change", frames=[10], tracks=["Hand_L"], **change)
    before[0][10] |= change
    assert (shot.keys("Hand_L"), shot.keys("Hand_R")) == before


def test_a_mode_on_the_last_key_is_reported_as_not_taken(cascadeur, shot):
    cascadeur.switch("last_section_change", "crash")
    call = {"frames": [0, 30], "tracks": ["Cube"], "interpolation": "BEZIER"}
    assert "STEP" in shot.ok("edit_keys", action="change", **call)["note"]
    assert shot.modes("Cube") == {0: "BEZIER", 30: "STEP"}


@pytest.mark.parametrize("frames", [[15], [11], [11, 12], [9, 19, 21], [29]])
def test_deleting_added_keys_gives_back_the_motion(shot, frames):
    shot.mark()
    for action in ("add", "delete"):
        shot.ok("edit_keys", action=action, frames=frames, tracks=["Hand_L", "Cube"])
    assert shot.changes() == {}


@pytest.mark.parametrize(
    ("code", "change", "hint"),
    [
        ("INVALID_PARAMS", {"frames": [0]}, "frame 0"),
        ("INVALID_PARAMS", {"tracks": None}, "tracks"),
        ("INVALID_PARAMS", {"action": "change"}, "interpolation"),
        ("KEY_REQUIRED", {"frames": [10, 12]}, "10, 20"),
        ("FRAME_OUT_OF_RANGE", {"frames": [31]}, "0 to 30"),
        ("NO_TRACK", {"tracks": ["Tail"]}, "Torso"),
        ("NO_TRACK", {"tracks": ["Cone"]}, "holds no object"),
        ("LOCKED_TRACK", {"tracks": ["Head", "Cube"], "frames": [30]}, "Cube"),
    ],
)
def test_a_bad_key_edit_is_refused_with_its_cause(shot, code, change, hint):
    shot.artist("delete_object", "Cone")
    shot.artist("lock_track", "Cube")
    call = {"action": "delete", "frames": [10], "tracks": ["Head"]} | change
    assert hint in shot.refused(code, "edit_keys", **call)


def test_a_key_can_be_made_clamped(shot):
    shot.ok("edit_keys", action="add", frames=[5], tracks=["Head"], interpolation="CLAMPED_BEZIER")
    assert shot.modes("Head")[5] == "CLAMPED_BEZIER"


def test_a_longer_clip_holds_its_last_pose_and_can_be_animated(shot):
    shot.artist("set_sections", "Cube", key_ik_fk=1, interval_ik_fk=1)
    shot.artist("lock_track", "Sphere")
    held = {name: shot.artist("value", name, 30) for name in ("hand_l", "Cube", "Sphere")}
    extended = shot.ok("extend_timeline", last_frame=90)
    assert extended["frame_count"] == shot.artist("dump")["count"] == 91
    assert shot.tab["last_frame"] == shot.tab["last_visible_frame"] == 90
    for name, place in held.items():
        for frame in (30, 55, 90):
            assert shot.artist("value", name, frame) == pytest.approx(place, abs=1e-3)
    assert list(shot.keys("Sphere")) == [0, 30] and shot.keys("Cube")[90]["ik_fk"] == "FK"
    shot.ok("set_transform", object="Cube", frame=90, position=[0, 10, 0])
    assert shot.artist("value", "Cube", 60)[0] == pytest.approx(-45)


def test_extending_a_long_clip_reads_no_more_than_a_short_one(cascadeur):
    def calls(frames):
        shot, before = cascadeur.shot(frames=frames), cascadeur.simulator.native_calls()
        shot.ok("extend_timeline", last_frame=frames + 9)
        return cascadeur.simulator.native_calls() - before

    assert calls(1201) < 1.2 * calls(241)


def test_a_clip_is_never_shortened(shot):
    assert not shot.ok("extend_timeline", last_frame=10)["extended"]
    assert shot.artist("dump")["count"] == 31 and shot.artist("history") == []
