"""Random edits by two agents and an artist, undone in random order and judged by the simulator."""

import random

import numpy as np
import pytest

from tests.cascadeur.actor import CURLED, OFFSET, Actor
from tests.sampling import sampled

# All that is authored, by track, frame and name. A mode counts only where it has an interval.
AUTHORED = """
from motion_simulators.cascadeur.levers.lookup import find_tab

def authored():
    document, found = find_tab(None).document, []
    for track in document.tracks.values():
        for frame, section in track.sections.items():
            fields = section._asdict() | {"key": True}
            if not track.has_interval(frame):
                del fields["interpolation"]
            found += [[track.name, frame, name, value] for name, value in fields.items()]
    for each in (document.data | document.settings).values():
        if each.animated and each.source and (track := each.owner.track):
            name = f"{each.owner.name}.{each.name}"
            found += [[track.name, f, name, each.read(f).tolist()] for f in track.keys]
    return found
"""
FRAMES = [0, 9, 10, 11, 15, 20, 30]
JOINTS = ["prop_root", "prop_mid", "prop_tip"]
MODE = "interpolation"


def authored(shot):
    return {tuple(place): value for *place, value in shot.cascadeur.artist("authored()")}


def differing(one, other):
    def differs(a, b):
        if isinstance(a, list) and isinstance(b, list):
            return a != b and not np.allclose(a, b, rtol=0, atol=0.01)
        if isinstance(a, float) and isinstance(b, float):
            return abs(a - b) > 1e-6  # The app stores easing weights as float32.
        return a != b

    places = (one.keys() | other.keys()) - {p for p in one.keys() ^ other.keys() if p[2] == MODE}
    return {p for p in places if differs(one.get(p, "none"), other.get(p, "none"))}


def artist_edits(pick, shot, has_character):
    frame, joint = pick.choice(FRAMES), pick.choice(JOINTS)
    match pick.randrange(4 if has_character else 3):
        case 0:
            shot.artist("edit", pick.choice([joint, "Cube"]), frame, [0, pick.uniform(1, 3), 0])
        case 1:
            shot.artist("set_value", joint, frame, "local_scale", [pick.uniform(1.1, 2)] * 3)
        case 2:
            shot.artist("set_sections", joint, [0], right_weight=pick.uniform(0.4, 0.9))
        case 3:
            shot.artist("edit", f"hand_MainPoint_{pick.choice('lr')}", frame, [0, 1, 0])


def agent_edits(pick, shot, actor):
    """Gives the reply, which may be a refusal, as for a key that is not there."""
    agent = {"agent": pick.choice(["ann", "bob"])}
    frame, joint = pick.choice(FRAMES), pick.choice(JOINTS)
    keys = {"frames": pick.sample(FRAMES[1:], 2), "tracks": [pick.choice([joint, "Cube"])]}
    mode = {MODE: pick.choice(["LINEAR", "BEZIER", "STEP"])}
    move = {"root": "prop_root", "object": joint, "frame": frame}
    turn = pick.uniform(0.1, 1)
    role = pick.choice(["left_hand", "right_hand", "left_foot", "head", "pelvis"])
    calls = [
        ("set_local_transform", move | {"position": [pick.uniform(-9, 9) for _ in range(3)]}),
        ("set_local_transform", move | {"rotation_wxyz": [np.cos(turn), np.sin(turn), 0, 0]}),
        ("set_transform", {"object": "Cube", "frame": frame, "position": [9 * turn] * 3}),
        ("edit_keys", keys | {"action": "add"} | pick.choice([mode, {}])),
        ("edit_keys", keys | {"action": "delete", "frames": keys["frames"][:1]}),
        ("edit_keys", keys | {"action": "change", "frames": [frame]} | mode),
    ]
    if actor:
        own = {"character_id": actor.id}
        hands = {"left": {pick.choice(["ring1", "index1"]): CURLED}}
        calls += [(OFFSET, own | {"frames": [frame], "offsets": {role: [0, 1 + turn, 1]}})] * 6
        calls += [("set_hand_pose_sequence", own | {"poses": [{"frame": frame, "hands": hands}]})]
    tool, arguments = pick.choice(calls)
    reply = shot.call(tool, **arguments, **agent)
    if reply.is_error and reply.error["code"] == "STALE_READ":
        return shot.call(tool, **arguments, **agent)
    return reply


def check_undone(before, after, now, undone, spare):
    """`spare` are the keys that undos have had to leave, and gains those that this one leaves."""
    own, later = differing(before, after), differing(after, now)
    added = {p[:2] for p in own if p[2] == "key" and p not in before}
    left = {key for key in added if (*key, "key") in undone}
    assert left <= {p[:2] for p in later}, "a key stayed for no reason"
    spare |= left
    gone = {key for key in spare if (*key, "key") not in undone}
    assert not {p for p in own & differing(before, undone) if p[:2] not in left | gone}
    assert not {p for p in differing(now, undone) - own if p[:2] not in gone | added}
    lost = {p for p in later & differing(now, undone) if p in now and p[:2] not in gone}
    assert not lost, "later work was lost"


@pytest.mark.parametrize("seed", sampled(range(16), [0, 1, 2]))
def test_each_undo_leaves_the_others_work_or_refuses_for_a_true_overlap(cascadeur, seed):
    pick, has_character = random.Random(seed), seed % 4 == 0
    shot = cascadeur.shot(characters=int(has_character))
    actor = Actor(shot) if has_character else None
    cascadeur.artist(AUTHORED)
    edits, spare, undone_count = [], set(), 0
    for _ in range(14 if has_character else 30):
        if pick.random() < 0.25:
            artist_edits(pick, shot, has_character)
            continue
        before, reply = authored(shot), agent_edits(pick, shot, actor)
        if not reply.is_error:
            edits.append((reply.data["request_id"], before, authored(shot)))
    now = authored(shot)
    for edit, before, after in pick.sample(edits, len(edits)):
        reply = shot.call("undo_edit", edit=edit, agent=pick.choice(["ann", "bob"]))
        undone = authored(shot)
        if reply.is_error:
            assert (reply.error["code"], undone) == ("UNDO_CONFLICT", now), reply.text
            assert differing(before, after) & differing(after, now), reply.text
        else:
            check_undone(before, after, now, undone, spare)
            undone_count += 1
        now = undone
    assert undone_count >= len(edits) // 3


@pytest.mark.parametrize("seed", sampled(range(8), [1]))
def test_with_no_artist_all_edits_come_off_latest_first(cascadeur, seed):
    pick, has_character = random.Random(seed), seed % 4 == 0
    shot = cascadeur.shot(characters=int(has_character))
    actor = Actor(shot) if has_character else None
    shot.mark()
    replies = [agent_edits(pick, shot, actor) for _ in range(16)]
    for reply in reversed([each for each in replies if not each.is_error]):
        shot.ok("undo_edit", edit=reply.data["request_id"])
    assert shot.changes() == {}
