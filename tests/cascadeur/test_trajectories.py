"""`cascadeur_get_motion`."""

import csv

import numpy as np
import pytest

MOTION, HAND = "cascadeur_get_motion", "hand_MainPoint_r"


def rows_of(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def true_place(shot, name, frame):
    return pytest.approx(shot.artist("value", name, frame, "global_position"), abs=0.06)


def test_roles_and_objects_are_sampled_to_the_last_frame(shot):
    told = shot.ok(MOTION, roles=["right_hand"], objects=["Cone"], start=10, step=15)
    assert told["frames"] == [10, 25, 30] and told["stale_frames"] == [[25, 25]]
    assert told["motion"]["right_hand"][0] == true_place(shot, HAND, 10)
    assert told["motion"]["Cone"][2] == true_place(shot, "Cone", 30)


def test_a_long_clip_is_thinned_or_else_paged(cascadeur):
    shot = cascadeur.shot(frames=400, props=False)
    usual = shot.call(MOTION)
    assert len(usual.text) < 3500 and usual.data["frames"][-1] == 399
    frames, start = [], 0
    while start is not None:
        page = shot.call(MOTION, step=1, start=start)
        assert len(page.text) <= 24_000
        frames, start = frames + page.data["frames"], page.data.get("next_start")
    assert frames == [*range(400)]


def test_a_file_has_true_frames_after_the_artists_edit(shot, tmp_path):
    shot.artist("edit", HAND, 20, [0, 8, 0])
    before = shot.artist("history"), shot.artist("stale_frames")
    told = shot.ok(MOTION, roles=["right_hand"], path=str(tmp_path / "new" / "a.csv"))
    rows = rows_of(tmp_path / "new" / "a.csv")
    assert "may_be_stale" not in told and len(rows) == told["rows"] == 31
    assert list(rows[0]) == ["frame", "right_hand.x", "right_hand.y", "right_hand.z"]
    assert list(map(float, rows[24].values()))[1:] == true_place(shot, HAND, 24)
    assert (shot.artist("history"), shot.artist("stale_frames")) == before


@pytest.mark.parametrize("abort", ["untouched", "clears_redo", "adds_step"])
def test_while_there_is_a_redo_to_lose_frames_are_marked_instead(cascadeur, shot, tmp_path, abort):
    cascadeur.switch("abort_history", abort)
    shot.artist("edit", HAND, 20, [0, 8, 0])
    shot.artist("edit", "Cube", 30)
    shot.artist("undo")
    before = shot.artist("history"), shot.artist("history", undone=True)
    assert shot.ok(MOTION, roles=["right_hand"], path=str(tmp_path / "a.csv"))["may_be_stale"]
    assert [row["may_be_stale"] for row in rows_of(tmp_path / "a.csv")[20:22]] == ["0", "1"]
    film = shot.ok("cascadeur_playblast", path=str(tmp_path / "a.gif"), size=[64, 64])
    assert film["may_be_stale"]
    assert (shot.artist("history"), shot.artist("history", undone=True)) == before


def test_a_refresh_that_turns_out_to_be_a_step_is_told_and_not_repeated(own_cascadeur):
    shot = own_cascadeur("--switch", "abort_history=adds_step").shot()
    assert "as an Undo step" in shot.ok(MOTION, camera="front")["history"]
    history = shot.artist("history")
    assert shot.ok(MOTION, camera="front")["may_be_stale"] and shot.artist("history") == history


def test_only_other_content_needs_overwrite(shot, tmp_path):
    call = {"path": str(tmp_path / "a.csv")}
    shot.ok(MOTION, **call)
    shot.ok(MOTION, **call)
    shot.refused("FILE_EXISTS", MOTION, **call, objects=["Cube"])
    shot.ok(MOTION, **call, objects=["Cube"], overwrite=True)
    assert "Cube.x" in rows_of(call["path"])[0] and len(list(tmp_path.iterdir())) == 1


def test_a_read_only_server_writes_no_file(cascadeur, shot, tmp_path):
    broker = cascadeur.studio.local_broker("--app", "cascadeur", "--read-only")
    assert broker.call(MOTION, path=str(tmp_path / "a.csv")).error["code"] == "READ_ONLY"
    assert broker.ok(MOTION, camera="left").data["may_be_stale"] and not any(tmp_path.iterdir())


def test_the_camera_does_not_depend_on_what_is_asked_for(shot):
    whole = shot.ok(MOTION, camera="left", step=1)["motion"]
    part = shot.ok(MOTION, camera="left", roles=["head"], start=7, end=7)["motion"]
    assert part["head"] == [whole["head"][7]]
    assert (np.abs(list(whole.values())) < [480, 270]).all()


@pytest.mark.parametrize(
    ("code", "arguments"),
    [
        ("FRAME_OUT_OF_RANGE", {"end": 10**12}),
        ("INVALID_PARAMS", {"start": 9, "end": 3}),
        ("INVALID_PARAMS", {"roles": ["tail"]}),
        ("INVALID_PARAMS", {"objects": ["Cube"] * 200_000}),
        ("OBJECT_NOT_UNIQUE", {"objects": ["Cub"]}),
    ],
)
def test_bad_input_is_refused(shot, code, arguments):
    shot.refused(code, MOTION, **arguments)
