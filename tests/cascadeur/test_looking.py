"""Pictures, and faults found in a motion."""

import io

import numpy as np
import pytest
from PIL import Image, ImageChops

from bench.harness.studio import until
from tests.cascadeur.joint_names import MAPS

VIEW_STATE = """
viewport = app.current_scene().active_viewport().domain_viewport()
camera = viewport.camera_struct()
sim.tabs(), camera.position, camera.target, camera.type, viewport.mode_visualizers()
"""


def look(shot, tool="capture_viewport", **arguments):
    result = shot.call(tool, **arguments)
    assert not result.is_error, result.text
    assert "structuredContent" not in result.raw
    return Image.open(io.BytesIO(result.picture)).convert("RGB")


def differ(one, other):
    return ImageChops.difference(one, other).getbbox() is not None


@pytest.mark.parametrize(
    "switch",
    ["playhead=immediate", "playhead=deferred", "playhead=session_only", "repaint=slow"],
)
def test_a_capture_shows_the_frame_asked_for_and_puts_all_back(cascadeur, shot, switch):
    shot.artist("set_frame", 20)
    wanted = look(shot, camera="front")
    shot.artist("set_frame", 3)
    assert differ(look(shot, camera="front"), wanted)
    cascadeur.switch(*switch.split("="))
    before = cascadeur.artist(VIEW_STATE)
    assert not differ(look(shot, camera="front", frame=20), wanted)
    assert cascadeur.artist(VIEW_STATE) == before


@pytest.mark.parametrize("camera", ["front", "back", "left", "right", "top", "three_quarter"])
@pytest.mark.parametrize("size", [(400, 200), (200, 400)])
def test_a_preset_fits_the_character(cascadeur, camera, size):
    shot = cascadeur.shot(props=False)
    picture = look(shot, camera=camera, width=size[0], height=size[1])
    assert picture.size == size
    bones = Image.new("1", size)
    bones.putdata([pixel == (0xE8, 0xE2, 0xD4) for pixel in picture.get_flattened_data()])
    left, top, right, bottom = bones.getbbox()
    assert left > 0 and top > 0 and right < size[0] and bottom < size[1]
    assert max(right - left, bottom - top) > 40


def test_a_capture_puts_back_a_viewport_mode_that_is_each_tabs_own(cascadeur, shot):
    cascadeur.switch("viewport_mode", "per_tab")
    before = cascadeur.artist(VIEW_STATE)
    cascadeur.shot()
    look(shot)
    shot.artist("switch_tab")
    assert cascadeur.artist(VIEW_STATE)[-1] == before[-1]


def test_a_capture_never_shows_another_tab(cascadeur, shot):
    wanted = look(shot)
    front = cascadeur.shot(characters=0)
    cascadeur.switch("background_capture", "active_tab")
    assert not differ(look(shot), wanted) and front.tab["active"]
    cascadeur.switch("tab_switch", "reverts")
    assert shot.call("capture_viewport").error["code"] == "TAB_NOT_IN_FRONT"


def test_a_minimised_window_is_named_and_the_sheet_still_works(own_cascadeur):
    cascadeur = own_cascadeur()
    shot = cascadeur.shot()
    cascadeur.artist("sim.minimise()")
    before = cascadeur.artist(VIEW_STATE)
    # The host waits seconds for a picture, so its clock is put forward meanwhile.
    cascadeur.artist("import time; real, ahead = time.monotonic, 0")
    cascadeur.artist("time.monotonic = lambda: real() + ahead")
    pending = cascadeur.broker.start(
        "capture_viewport", scene_id=shot.scene_id, frame=9, camera="left"
    )
    until(lambda: shot.tab["frame"] == 9)
    until(lambda: cascadeur.artist("ahead += 0.2") or pending.future.done())
    error = pending.result().error
    assert error["execution_state"] == "read_failed" and "minimised" in error["message"]
    assert error["playhead_moved"] and "Redo" in error["message"]
    assert cascadeur.artist(VIEW_STATE) == before
    look(shot, "draw_pose_sheet")
    cascadeur.artist("sim.minimise(False)")
    look(shot)


def test_closing_the_tab_during_a_capture_harms_nothing(cascadeur, shot):
    cascadeur.artist("sim.minimise()")
    pending = cascadeur.broker.start("capture_viewport", scene_id=shot.scene_id, frame=9)
    until(lambda: shot.tab["frame"] == 9)
    shot.artist("close_tab")
    assert pending.result().error["code"] == "SCENE_MISMATCH"
    assert cascadeur.artist(VIEW_STATE)[-1] == "PointController"


def test_a_sheet_follows_the_scene_and_leaves_it_alone(shot):
    before = look(shot, "draw_pose_sheet", frames=[0, 10, 20])
    assert shot.artist("history") == []
    assert not differ(look(shot, "draw_pose_sheet", frames=[20, 0, 10]), before)
    assert differ(look(shot, "draw_pose_sheet", frames=[0, 10, 20], trajectories=[]), before)
    shot.artist("edit", "hand_MainPoint_l", 10, (0, 12, 0))
    assert differ(look(shot, "draw_pose_sheet", frames=[0, 10, 20]), before)


@pytest.mark.parametrize("rig", ["ue", "mixamo"])
def test_other_rigs_get_their_trajectories(cascadeur, rig):
    drawn = cascadeur.shot(rig=rig).ok("draw_pose_sheet", frames=[*range(24)], camera="top")
    assert len(drawn["trajectories"]) == 5 and drawn["height"] <= 2000


def test_a_sheet_colours_the_sides_whatever_the_joints_are_called(cascadeur):
    def left_side(names):
        shot = cascadeur.shot(joint_names=MAPS[names])
        sheet = look(shot, "draw_pose_sheet", frames=[0], camera="front", trajectories=[])
        red, _, blue = np.asarray(sheet, int).T
        return np.argwhere(blue > red + 100).mean(axis=0)

    assert left_side("misleading") == pytest.approx(left_side("mixamorig"), abs=2)


def test_a_sheet_shows_facing_and_props(cascadeur):
    def spots(shot, colour):
        sheet = np.array(look(shot, "draw_pose_sheet", frames=[0], camera="front"), int)
        return np.argwhere(np.abs(sheet[100:420] - colour).max(axis=2) < 12)[:, 1]

    prop, arrow = (0x3F, 0x8F, 0x68), (0x7A, 0x6A, 0x4F)
    assert len(spots(cascadeur.shot(), prop)) > 50
    bare, middles = cascadeur.shot(props=False), []
    assert len(spots(bare, prop)) < 10
    for facing in (90, -90):
        bare.artist("stand", [0, 0, 0], facing)
        middles.append(np.median(spots(bare, arrow)))
    assert middles[0] > middles[1] + 40


def test_a_sheet_needs_to_know_whom_to_draw(cascadeur):
    shot = cascadeur.shot(characters=2)
    assert "character_id" in shot.refused("CHARACTER_NOT_FOUND", "draw_pose_sheet")
    assert shot.ok("draw_pose_sheet", root="prop_root")["trajectories"] == ["prop_tip"]
    call = {"character_id": shot.character_id, "trajectories": ["tail"]}
    assert "left_hand" in shot.refused("INVALID_PARAMS", "draw_pose_sheet", **call)


LEFT_FOOT = ("foot_MainPoint", "foot_Self0Point", "toe_MainPoint")
LEFT_FOOT += ("toe_DirectionPoint", "toe_AdditionalPoint")


def move_foot(cascadeur, frame, offset):
    """All its Points in one step, as the solver would not let them part."""
    cascadeur.artist(f"""
# A curve would overshoot into the neighbouring intervals.
[sim.set_interpolation(track, 'LINEAR') for track in ('Leg_L', 'Foot_L')]
scene = app.current_scene().domain_scene()
data = scene.data_viewer()
points = [scene.model_viewer().get_objects(name + '_l')[0] for name in {LEFT_FOOT}]
ids = [data.get_data_id(point, 'global_position') for point in points]
def move(model, update, updater):
    for each, place in [(each, data.get_data_value(each, {frame})) for each in ids]:
        model.data_editor().set_data_value(each, {frame}, (place + {offset}).astype('float32'))
    updater.run_update(set(ids), {frame})
assert scene.modify_update('Move foot', move)
""")


def findings(shot, **arguments):
    shot.ok("set_current_frame", frame=shot.ok("get_current_frame")["frame_count"] - 1)
    inspected = shot.ok("inspect_character_motion", character_id=shot.character_id, **arguments)
    assert "may_be_stale" not in inspected
    return {
        kind: inspected["findings"][kind]
        for kind, n in inspected["findings"]["counts"].items()
        if n
    }


def test_a_clean_motion_has_no_findings(cascadeur):
    assert findings(cascadeur.shot(frames=121)) == {}


def test_a_dragged_foot_slides_and_a_lifted_one_does_not(cascadeur):
    dragged = cascadeur.shot()
    move_foot(cascadeur, 30, (0, 0, 6))
    [(kind, [slide])] = findings(dragged).items()
    assert (kind, slide["role"], slide["end_frame"]) == ("foot_sliding", "left_foot", 30)
    assert slide["start_frame"] == 20 and slide["distance"] == pytest.approx(6, abs=0.5)
    lifted = cascadeur.shot()
    move_foot(cascadeur, 30, (0, 15, 6))
    assert findings(lifted) == {}


def test_a_sunken_foot_is_found_against_the_ground_given(cascadeur, shot):
    move_foot(cascadeur, 20, (0, -3, 0))
    [sunk] = findings(shot, start_frame=5)["ground_penetration"]
    assert (sunk["deepest_frame"], sunk["depth"]) == (20, 3)
    assert 10 < sunk["start_frame"] < 20 < sunk["end_frame"] < 30
    assert "ground_penetration" not in findings(shot, ground_height=-3)


def test_a_snap_is_a_jump_and_the_same_move_eased_is_not(cascadeur, shot):
    move_foot(cascadeur, 20, (0, 20, 0))
    assert findings(shot) == {}
    for track in ("Leg_L", "Foot_L"):
        shot.artist("set_interpolation", track, "STEP", [10])
    [jump] = findings(shot)["sudden_jumps"]
    assert (jump["start_frame"], jump["end_frame"]) == (19, 20) and jump["distance"] >= 19.9


def test_an_inspection_outlines_the_tracks_and_says_where_the_rest_is(shot):
    shot.artist("move_to_track", "Cube", "Head")
    report = shot.ok("inspect_character_motion", character_id=shot.character_id)
    shared = [t["name"] for t in report["tracks"].values() if t["contains_outside_character"]]
    assert shared == ["Head"] and "get_character_skeleton" in report["omitted"]["tracks"]


def test_the_centre_of_mass_is_paged_over_a_long_clip(cascadeur):
    shot = cascadeur.shot(frames=301)
    pages = shot.pages("inspect_character_motion", character_id=shot.character_id)
    frames = [each for page in pages for each in page["frames"]]
    assert [each["frame"] for each in frames] == [*range(301)]
    native = shot.artist("value", "Center of Mass", 200)
    assert frames[200]["mass_weighted_com"] == pytest.approx(native, abs=0.01)
