"""The artist's Undo and Redo, which no read may change."""

import pytest

WITHOUT_A_CASCADEUR = {"list_hosts", "get_outcome"}


@pytest.fixture(scope="module")
def onlooker(shared_cascadeur):
    return shared_cascadeur.studio.local_broker("--app", "cascadeur", "--read-only")


@pytest.fixture
def undone(shot):
    """A tab in which the artist has made two edits and undone the second."""
    shot.artist("edit", "Cube", 0)
    shot.artist("edit", "hand_MainPoint_r", 20, (0, 5, 0))
    shot.artist("undo")
    return shot


def can_redo(shot):
    return shot.artist("history", undone=True) == ["Artist's edit"]


def read_calls(character_id):
    character, frame = {"character_id": character_id}, {"frame": 25}
    cube = {"object": "Cube", **frame}
    readiness = {"frames": [20], "roles": ["right_hand"], "operation": "set_pose_sequence"}
    return {
        **dict.fromkeys(("get_transform", "get_local_transform", "get_global_transform"), cube),
        **dict.fromkeys(
            ("get_character_pose", "get_semantic_pose", "get_hand_pose"), character | frame
        ),
        **dict.fromkeys(
            ("get_character_skeleton", "get_rig_semantics", "inspect_character_motion"), character
        ),
        "get_pose": {"root": "prop_root", **frame},
        "get_semantic_pose_sequence": {**character, "frames": [5, 25]},
        "get_character_edit_readiness": character | readiness,
        "capture_viewport": {"frame": 0, "camera": "left"},
    }


@pytest.mark.parametrize("is_in_front", [True, False])
def test_no_read_changes_undo_or_redo(cascadeur, onlooker, undone, is_in_front):
    calls, history = read_calls(undone.character_id), undone.artist("history")
    cascadeur.switch("abort_history", "clears_redo")
    if not is_in_front:
        cascadeur.artist("sim.switch_tab(0)")
    undone.mark()
    for tool in {tool["name"] for tool in onlooker.tools()} - WITHOUT_A_CASCADEUR:
        onlooker.ok(tool, scene_id=undone.scene_id, **calls.get(tool, {}))
        assert undone.artist("history") == history, tool
    assert undone.changes() == {} and can_redo(undone)


def test_a_read_only_server_refuses_to_capture_another_frame(onlooker, undone):
    error = onlooker.call("capture_viewport", scene_id=undone.scene_id, frame=25).error
    assert (error["code"], error["execution_state"]) == ("READ_ONLY", "not_started")
    assert "draw_pose_sheet" in error["message"] and can_redo(undone)


def test_elsewhere_a_capture_is_no_plain_read_and_says_what_it_did(cascadeur, undone):
    [listed] = (tool for tool in cascadeur.broker.tools() if tool["name"] == "capture_viewport")
    assert not listed["annotations"]["readOnlyHint"]
    history = undone.artist("history")
    assert not undone.ok("capture_viewport")["playhead_moved"]
    assert undone.artist("history") == history
    moved = undone.ok("capture_viewport", frame=25)
    assert moved["playhead_moved"] and "Redo" in moved["history"]
    assert len(undone.artist("history")) == len(history) + 2 and not can_redo(undone)
