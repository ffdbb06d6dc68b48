"""The scene tools' writes under each disputed behaviour of the app, and when it fails."""

from itertools import cycle, product

import pytest

from motion_simulators.cascadeur.switches import CHOICES
from tests.sampling import sampled

AT_LAUNCH = {"file_watcher", "first_idle", "user_events"}
# These change the scene itself; test_scene_states.py and test_side_effects.py cover them.
OTHER_SCENES = {"prop_mode", "winding_path", "side_effects"}
SWITCHES = [
    (name, value) for name in CHOICES if name not in OTHER_SCENES for value in CHOICES[name][1:]
]
QUICK = [
    ("new_key", "inherit"),
    ("playhead", "session_only"),
    ("tab_switch", "reverts"),
    ("file_watcher", "silent"),
]
EDITS = ["set_keyframe", "set_transform", "set_pose", "edit_keys", "mirror_pose", "extend_timeline"]
UNDOING = ["abort=reverts", "abort=keeps_values", "history=vanishes"]
TURN = [0.8, 0, 0.6, 0]


def edits(shot):
    pose = {"prop_root": {"rotation_wxyz": TURN}, "prop_tip": {"position": [1, 2, 3]}}
    keys = {"frames": [5, 15], "tracks": ["Head", "Hand_L"]}
    return {
        "set_keyframe": {"object": "Cube", "frame": 12},
        "set_transform": {"object": "Cube", "frame": 30, "position": [1, 2, 3]},
        "set_pose": {"root": "prop_root", "frame": 7, "pose_data": pose, "space": "global"},
        "edit_keys": {"action": "add", **keys, "interpolation": "LINEAR", "left_weight": 0.5},
        "mirror_pose": {"character_id": shot.character_id, "frame": 25},
        "extend_timeline": {"last_frame": 50},
    }


def edit_beside_the_artist(shot):
    """Gives the scene afterwards."""
    calls = [
        *edits(shot).items(),
        ("edit_keys", {"action": "delete", "frames": [5], "tracks": ["Head"]}),
        ("set_current_frame", {"frame": 44}),
    ]
    for number, (tool, arguments) in enumerate(calls, 1):
        shot.artist("edit", "Cone", number)
        shot.ok(tool, **arguments)
    names = ("Cube", "Cone", "prop_tip", "hand_l", "head")
    places = [
        x for name in names for frame in (7, 25, 50) for x in shot.artist("value", name, frame)
    ]
    keys = [track["keys"] for track in shot.ok("get_keys")["tracks"] if track["name"] != "Cone"]
    return places, keys, shot.tab["frame"]


@pytest.fixture(scope="module")
def usual(shared_cascadeur):
    return edit_beside_the_artist(shared_cascadeur.shot())


@pytest.mark.parametrize(("name", "value"), sampled(SWITCHES, QUICK))
def test_a_background_tab_ends_the_same_under_each_switch(
    cascadeur, own_cascadeur, usual, name, value
):
    if name in AT_LAUNCH:
        cascadeur = own_cascadeur("--switch", f"{name}={value}")
    cascadeur.switch(name, value)
    shot, front = cascadeur.shot(), cascadeur.shot(characters=0)
    places, *rest = edit_beside_the_artist(shot)
    # With `connections=gap` the solver itself leaves a wrist 0.5 cm apart.
    assert places == pytest.approx(usual[0], abs=1.1 if name == "connections" else 0.01)
    assert rest == [*usual[1:]]
    assert front.tab["active"] and front.artist("history") == []


@pytest.mark.parametrize(
    ("tool", "switch"), sampled(product(EDITS, UNDOING), zip(EDITS, cycle(UNDOING)))
)
def test_whichever_native_call_fails_the_outcome_is_true(cascadeur, tool, switch):
    cascadeur.switch(*switch.split("="))
    trial, shot, states = cascadeur.shot(), cascadeur.shot(), set()
    for tab in (trial, shot):  # Only a tab's first edit reads its rig, which would skew the count.
        tab.ok("save_pose_snapshot", character_id=tab.character_id)
    arguments, calls = edits(shot)[tool], cascadeur.simulator.native_calls()
    trial.ok(tool, **arguments)
    calls = cascadeur.simulator.native_calls() - calls
    shot.artist("edit", "Cone", 3)
    shot.mark()
    # The first calls find the tab, and a fault in one of those reads as a closed tab.
    for nth in range(min(calls // 3, 600), calls, max(calls // 24, 1)):
        cascadeur.artist(f"sim.fail_native_call({nth})")
        result = shot.call(tool, **arguments)
        state = result.state
        cascadeur.artist("sim.fail_native_call(0)")
        if state not in ("not_started", "rolled_back"):
            assert state == "completed" and shot.changes(), result.text
            break
        states.add(state)
        assert shot.changes() == {}
    assert "rolled_back" in states


@pytest.mark.parametrize("tool", ["set_keyframe", "set_transform"])
@pytest.mark.parametrize(
    ("nth", "name", "state"), [(2, "to_quaternion", "rolled_back"), (1, "Scene.name", "completed")]
)
def test_a_fault_in_the_last_check_rolls_back_and_one_in_the_report_does_not(
    cascadeur, shot, tool, nth, name, state
):
    shot.mark()
    arguments = edits(shot)[tool]
    cascadeur.artist(f"sim.fail_native_call({nth}, {name!r})")
    assert shot.call(tool, **arguments).state == state
    assert bool(shot.changes()) == (state == "completed")


@pytest.mark.parametrize("nth", [1, 2])
def test_a_fault_before_or_after_the_handler_asks_for_no_recovery(cascadeur, shot, nth):
    shot.mark()
    arguments = edits(shot)["set_transform"]
    # A guard asks for the path, then the announcement does; the pump's timer may come between.
    cascadeur.artist(f"sim.fail_native_call({nth}, 'get_path_name')")
    state = shot.call("set_transform", **arguments).state
    assert state == ("completed" if shot.changes() else "not_started")


@pytest.mark.parametrize(
    "tool", ["set_keyframe", "set_transform", "set_pose", "edit_keys", "mirror_pose"]
)
def test_an_edits_snapshot_takes_it_back(shot, tool):
    shot.mark()
    snapshot_id = shot.ok(tool, **edits(shot)[tool])["snapshot_id"]
    assert shot.changes()
    shot.ok("restore_pose_snapshot", snapshot_id=snapshot_id)
    assert shot.changes() == {}


def test_a_snapshot_from_before_an_extension_restores_its_frames(shot):
    ids = {"character_id": shot.character_id}
    snapshot_id = shot.ok("save_pose_snapshot", **ids)["snapshot_id"]
    shot.mark()
    shot.ok("extend_timeline", last_frame=50)
    for frame in (20, 50):
        shot.ok(
            "offset_semantic_pose_sequence", **ids, frames=[frame], offsets={"left_hand": [0, 5, 0]}
        )
    shot.ok("restore_pose_snapshot", snapshot_id=snapshot_id)
    assert "objects" not in shot.changes()
