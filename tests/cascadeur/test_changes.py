"""get_changes: what others did, in an animator's terms."""

import pytest

from tests.cascadeur.actor import OFFSET, UP, Actor

HAND = "hand_MainPoint_r"
WATCH = "sys.motion_broker_pump._host.tabs.active.watch"


@pytest.fixture
def watched(shot):
    first = shot.ok("get_changes")
    assert first["changes"] == [] and "starts" in first["note"]
    return shot


def changes(shot, *fields, **arguments):
    found = [each for page in shot.pages("get_changes", **arguments) for each in page["changes"]]
    return [tuple(map(each.get, fields)) for each in found] if fields else found


def test_moves_are_told_once_by_role_or_prop_with_frames_and_centimetres(watched):
    old = watched.artist("value", "Cube", 30)
    watched.artist("edit", "Cube", 30, (3, 0, 4))
    for frame, up in ((10, 2), (20, 3)):
        watched.artist("edit", HAND, frame, (0, up, 0))
    found = {each.get("role", each["object"]): each for each in changes(watched)}
    cube, hand = found["Cube"], found["right_hand"]
    assert (cube["what"], cube["by"], cube["frames"]) == ("moved", "artist", [30])
    assert cube["distance_cm"] == 5 and cube["old"] == pytest.approx(old, abs=1e-3)
    assert (hand["frames"], hand["frame"], hand["slot"]) == ([10, 20], 20, "center")
    assert hand["distance_cm"] == pytest.approx(3, abs=0.1)
    assert hand["character_id"] == watched.character_id
    assert changes(watched) == []


@pytest.mark.parametrize(
    ("step", "told"),
    [
        (("edit", "Cube", 12), {"what": "keys_added", "object": "Cube", "frames": [12]}),
        (("edit", HAND, 12), {"what": "keys_added", "role": "right_hand", "track": "Hand_R"}),
        (
            ("set_interpolation", "Cube", "STEP", [0]),
            {"what": "interpolation", "frames": [0], "old": "LINEAR", "new": "STEP"},
        ),
        (
            ("set_value", "Cube", 0, "local_scale", (2, 2, 2)),
            {"what": "value", "channel": "local_scale", "new": [2, 2, 2]},
        ),
        (
            ("set_value", "prop_tip", 0, "local_rotation", (0.5, 0, 0)),
            {"what": "turned", "object": "prop_tip", "new": [28.648, 0, 0]},
        ),
        (("lock_track", "Hand_R"), {"what": "locked", "track": "Hand_R"}),
        (("rename", "Cube", "Crate"), {"what": "renamed", "old": "Cube", "new": "Crate"}),
        (("delete_object", "Cube"), {"what": "removed", "object": "Cube"}),
        (("move_to_track", "Cone", "Cube"), {"what": "track", "old": "Cone", "new": "Cube"}),
    ],
)
def test_each_kind_of_change_is_one_entry(watched, step, told):
    watched.artist(*step)
    [found] = changes(watched)
    assert found == found | told | {"by": "artist"}


def test_a_new_object_is_told_and_then_watched(watched):
    watched.artist("add_object", "Lamp")
    assert ("added", "Lamp") in changes(watched, "what", "object")
    watched.artist("edit", "Lamp", 0)
    assert changes(watched, "what", "object") == [("moved", "Lamp")]


def test_only_others_changes_are_told_each_by_its_author(watched):
    def set_cube(x, **agent):
        watched.ok("set_transform", object="Cube", frame=0, position=[x, 0, 0], **agent)

    set_cube(0)
    set_cube(1, agent="layout")
    watched.artist("edit", "Cube", 0, (2, 0, 0))
    watched.ok("get_transform", object="Cube", frame=0)
    set_cube(10)
    watched.ok("extend_timeline", last_frame=40, agent="timing")
    found = changes(watched, "by", "what", "distance_cm", "new")
    assert found[:2] == [("layout", "moved", 1, [1, 0, 0]), ("artist", "moved", 2, [3, 0, 0])]
    assert ("timing", "frame_count", None, 41) in found
    assert {by for by, *_ in found[2:]} == {"timing"}


def test_the_playhead_stale_frames_and_undone_steps_are_no_changes(watched):
    Actor(watched).ok(OFFSET, frames=[20], offsets=UP)
    watched.artist("edit", "Sphere", 30)
    assert watched.artist("stale_frames")
    assert changes(watched, "object") == [("Sphere",)]
    watched.artist("set_frame", 30)
    watched.artist("select", "Cube")
    watched.artist("edit", HAND, 10)
    watched.ok("get_keys", agent="other")
    watched.artist("undo")
    history = [watched.artist("history", undone=undone) for undone in (False, True)]
    assert changes(watched) == [] and history[1]
    assert [watched.artist("history", undone=undone) for undone in (False, True)] == history


def test_a_listed_change_counts_as_seen_and_an_unlisted_one_comes_again(cascadeur):
    shot = cascadeur.shot(props=False)
    names = [f"{'prop' * 45}{number}" for number in range(50)]
    cascadeur.artist(f"[sim.add_object(name) for name in {names!r}]")
    shot.ok("get_changes")
    [*shot.pages("get_pose", frame=0, objects=names)]
    for lever in ("edit(name, 0)", "set_value(name, 0, 'local_scale', (2, 2, 2))"):
        cascadeur.artist(f"[sim.{lever} for name in {names!r}]")
    first = shot.ok("get_changes")
    assert first["total"] == 100 > first["next_offset"] == len(first["changes"])
    moved = {each["object"] for each in first["changes"] if each["what"] == "moved"}
    write = {"frame": 0, "position": [0, 0, 0]}
    shot.ok("set_transform", object=min(moved), **write)
    shot.refused("STALE_READ", "set_transform", object=min(set(names) - moved), **write)
    rest = changes(shot)
    assert len(rest) == 100 - len(first["changes"])
    assert not any(each in first["changes"] for each in rest)


def test_a_reply_that_never_reached_its_caller_swallows_nothing(cascadeur, watched):
    watched.artist("edit", "Cube", 0)
    asked = cascadeur.broker.start("get_changes", scene_id=watched.scene_id)
    assert asked.result().data["changes"]
    cascadeur.broker.cancel(asked)
    assert changes(watched, "object") == [("Cube",)]


def test_a_track_that_cannot_be_read_is_named_and_stops_no_call(cascadeur, watched):
    cascadeur.artist("sim.set_value('Cube', 30, 'local_position', [float('nan')] * 3)")
    watched.artist("edit", "Sphere", 0)
    found = watched.ok("get_changes")
    assert [each["object"] for each in found["changes"]] == ["Sphere"]
    assert "not finite" in found["unreadable_tracks"]["Cube"]
    watched.ok("get_keys")
    watched.ok("set_transform", object="Sphere", frame=0, position=[0, 0, 0])


@pytest.mark.slow
def test_a_long_baked_clip_is_copied_in_turns_and_guarded_to_its_end(cascadeur):
    actor = Actor(shot := cascadeur.shot(frames=1201))
    for track in actor.ok("get_keys", end_frame=0, agent="other")["tracks"]:
        shot.artist("set_interpolation", track["name"], "FIXED")
    pose = actor.pose(0)
    while cascadeur.artist(f"import sys; bool({WATCH}.backlog)"):
        pass
    shot.artist("edit", "foot_MainPoint_l", 1195, (0, 1, 0))
    actor.refused("STALE_READ", "set_semantic_pose", frame=1195, pose=pose)
    cascadeur.artist(
        "from PySide6.QtCore import QTimer; turns, timer = set(), QTimer(); "
        "timer.timeout.connect(lambda: turns.add(bool(sys.motion_broker_pump._drain._job))); "
        "timer.start(0)"
    )
    shot.ok("get_changes")
    assert cascadeur.artist("timer.stop(); True in turns")


@pytest.mark.slow
def test_what_is_kept_is_bounded_for_many_agents_and_edits(cascadeur, watched):
    def kept(rounds):
        for number in rounds:
            agent = {"agent": f"agent {number}", "object": "Cube", "frame": 0}
            watched.ok("get_transform", **agent)
            watched.ok("set_transform", **agent, position=[number, 0, 0])
        return cascadeur.artist(
            f"import sys; viewers = {WATCH}._viewers.values()\n"
            "[len(viewers), sum(len(v.unseen_on(v.unseen)) + len(v._out) for v in viewers), "
            "sum(len(own) for v in viewers for own in (v.news or {}).values())]"
        )

    assert kept(range(260)) == kept(range(260, 290))
    assert len(changes(watched)) <= 8
