"""Which tab a call reaches, and the playhead."""

import pytest


def test_a_background_tab_is_edited_by_id_or_name_and_stays_behind(cascadeur, shot):
    front = cascadeur.shot()
    front.mark()
    shot.ok("set_transform", object="Cube", frame=0, position=[1, 2, 3])
    cascadeur.broker.ok(
        "set_transform", scene=shot.name, object="Cube", frame=30, position=[4, 5, 6]
    )
    assert [shot.artist("value", "Cube", frame) for frame in (0, 30)] == [[1, 2, 3], [4, 5, 6]]
    assert front.tab["active"] and front.changes() == {} and front.artist("history") == []


def test_a_repeated_name_is_refused_with_both_ids(cascadeur, shot):
    cascadeur.artist(f"sim.new_tab({shot.name!r}, frames=5)")
    twin = cascadeur.broker.ok("get_scene_info").data["scene_id"]
    error = cascadeur.broker.call("set_current_frame", scene=shot.name, frame=3).error
    assert (error["code"], error["execution_state"]) == ("AMBIGUOUS_SCENE", "not_started")
    assert twin in error["message"] and shot.scene_id in error["message"]
    assert shot.ok("get_current_frame", scene=shot.name)["frame_count"] == 31


def test_a_name_and_an_id_must_agree(cascadeur, shot):
    other = cascadeur.shot()
    assert shot.name in shot.refused(
        "SCENE_MISMATCH", "set_current_frame", scene=other.name, frame=3
    )


def test_a_closed_tabs_id_never_reaches_its_namesake(cascadeur, shot):
    shot.artist("close_tab")
    cascadeur.artist(f"sim.new_tab({shot.name!r}, frames=31)")
    shot.refused("SCENE_MISMATCH", "set_transform", object="Cube", frame=0, position=[1, 2, 3])
    assert cascadeur.broker.ok("get_scene_info").data["scene_id"] != shot.scene_id


def test_an_unaddressed_write_waits_for_a_read_after_the_artist_switches_tabs(cascadeur, shot):
    other = cascadeur.shot()
    cascadeur.broker.ok("get_scene_info", agent="a")
    shot.artist("switch_tab")
    write = {"object": "Cube", "frame": 0, "position": [1, 2, 3], "agent": "a"}
    shot.mark()
    assert cascadeur.broker.call("set_transform", **write).error["code"] == "SCENE_MISMATCH"
    assert shot.changes() == {} and other.artist("history") == []
    cascadeur.broker.ok("get_scene_info", agent="a")
    assert cascadeur.broker.ok("set_transform", **write).data["scene_id"] == shot.scene_id


def test_with_no_scene_only_the_tools_that_need_none_answer(own_cascadeur):
    cascadeur = own_cascadeur("--scenes", 0)
    assert cascadeur.broker.call("get_scene_info").error["code"] == "NO_SCENE"
    assert cascadeur.broker.ok("ping_cascadeur").data["pid"] == cascadeur.artist(
        "__import__('os').getpid()"
    )
    cascadeur.broker.ok("get_bridge_capabilities")


@pytest.mark.parametrize("playhead", ["immediate", "deferred", "session_only"])
def test_the_playhead_moves_however_the_app_applies_it(cascadeur, shot, playhead):
    cascadeur.switch("playhead", playhead)
    shot.artist("set_frame", 4)
    moved = shot.ok("set_current_frame", frame=17)
    assert (moved["previous_frame"], moved["current_frame"], shot.tab["frame"]) == (4, 17, 17)


def test_a_playhead_beyond_the_clip_is_brought_back(shot):
    shot.artist("set_frame", 90)
    shot.ok("set_current_frame", frame=30)
    assert shot.tab["frame"] == 30


def test_a_frame_that_is_not_stored_is_refused_with_the_range(shot):
    assert "0 to 30" in shot.refused("FRAME_OUT_OF_RANGE", "set_current_frame", frame=31)


def test_pages_of_objects_fit_a_reply_and_cover_the_scene(cascadeur, shot):
    cascadeur.artist("[sim.add_object('骨' * 190 + str(n)) for n in range(130)]")
    pages = shot.pages("get_objects", limit=200)
    names = [each["name"] for page in pages for each in page["objects"]]
    assert names == [each["name"] for each in shot.artist("dump")["objects"].values()]
    assert len(names) == shot.ok("get_scene_info")["object_count"]
