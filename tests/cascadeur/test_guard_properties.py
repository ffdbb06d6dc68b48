"""Two agents and an artist at random, judged by what the simulator says each step changed."""

import math
import random

import pytest

from tests.cascadeur.actor import OFFSET, Actor, shifted

AGENTS = ("blocking", "polish")
PROPS = ("Cube", "Sphere")
FRAMES = (0, 10, 15, 20, 30)
SURE, NOISE = 0.05, 0.005
"""In cm. Between the two, a difference may or may not count."""

_KEYS = """
def keyed(things):
    scene = app.current_scene().domain_scene()
    layers, found = scene.layers_viewer(), []
    for thing, names in things.items():
        [first] = scene.model_viewer().get_objects(names[0])
        for frame in layers.layer(layers.layer_id_by_obj_id(first)).key_frame_indices():
            found.append([thing, frame, [sim.value(name, frame) for name in names]])
    return found
"""


def apart(one, other):
    if one is None or other is None:
        return 0 if one is other else math.inf
    return max(map(math.dist, one, other))


class Session:
    """A thing is a prop or a hand, and a place is a thing and a frame. None is for no key."""

    def __init__(self, cascadeur, seed):
        self.random, self.artist = random.Random(seed), cascadeur.artist
        self.actor = Actor(shot := cascadeur.shot())
        self.shot, self.refusals, self.reports = shot, 0, 0
        roles = self.actor.ok("get_rig_semantics")["roles"]
        self.slots = {role: roles[role]["controls"] for role in ("left_hand", "right_hand")}
        self.things = {prop: [prop] for prop in PROPS} | {
            role: [each["name"] for each in own.values()] for role, own in self.slots.items()
        }
        self.artist(_KEYS)
        self.state = self.look()
        self.seen = {agent: {} for agent in AGENTS}
        self.asked = dict.fromkeys(AGENTS, self.state)
        self.authors = {agent: {} for agent in AGENTS}
        for agent in AGENTS:
            shot.ok("get_changes", agent=agent)
            for thing in self.things:
                self.read(agent, thing, 0)

    def look(self):
        keyed = {(t, f): value for t, f, value in self.artist(f"keyed({self.things!r})")}
        return {(t, f): keyed.get((t, f)) for t in self.things for f in FRAMES}

    def note(self, author):
        old, self.state = self.state, self.look()
        for place, value in self.state.items():
            if apart(old[place], value) > 0:
                for own in self.authors.values():
                    own.setdefault(place, set()).add(author)
                if author in self.seen and apart(self.seen[author][place], old[place]) <= NOISE:
                    self.seen[author][place] = value

    def read(self, agent, thing, frame):
        if thing in PROPS:
            self.shot.ok("get_transform", object=thing, frame=frame, agent=agent)
        else:
            self.actor.ok("get_semantic_pose", frame=frame, roles=[thing], agent=agent)
        self.seen[agent] |= {p: value for p, value in self.state.items() if p[0] == thing}

    def step(self):
        return [self.random.choice((-1, 1)) * self.random.uniform(0.3, 0.8) for _ in range(3)]

    def write(self, agent, thing, frame):
        if thing not in PROPS:
            names = {slot: each["name"] for slot, each in self.slots[thing].items()}
            slots = {slot: self.shot.artist("value", n, frame) for slot, n in names.items()}
            pose = {thing: shifted(slots, self.step())}
            result = self.actor.call("set_semantic_pose", frame=frame, pose=pose, agent=agent)
        elif self.state[thing, frame]:
            at = {"frame": frame, "position": self.step()}
            result = self.shot.call("set_transform", object=thing, **at, agent=agent)
        else:
            result = self.shot.call("set_keyframe", object=thing, frame=frame, agent=agent)
        self.judge(agent, (thing, frame), result)

    def delete(self, agent, thing, frame):
        if thing in PROPS and 0 < frame < 30 and self.state[thing, frame]:
            keys = {"action": "delete", "frames": [frame], "tracks": [thing]}
            self.judge(agent, (thing, frame), self.shot.call("edit_keys", **keys, agent=agent))

    def judge(self, agent, place, result):
        unseen = apart(self.seen[agent][place], self.state[place])
        if result.is_error:
            assert result.error["code"] == "STALE_READ" and unseen > NOISE, result.text
            assert self.look() == self.state
            self.refusals += 1
        else:
            assert unseen <= SURE, f"{agent} overwrote {place} unseen"
            self.note(agent)
        self.seen[agent][place] = self.state[place]

    def offset(self, agent, thing, frame):
        if thing not in PROPS:
            self.actor.ok(OFFSET, frames=[frame], offsets={thing: self.step()}, agent=agent)
            self.note(agent)
            self.seen[agent][thing, frame] = self.state[thing, frame]

    def ask(self, agent, *_):
        told = set()
        for change in self.shot.ok("get_changes", agent=agent)["changes"]:
            if (thing := change.get("role") or change.get("object")) in self.things:
                is_pose = change["what"] in ("moved", "keys_added", "keys_removed")
                for place in ((thing, frame) for frame in change["frames"] if is_pose):
                    told.add((place, change["by"]))
                    # News of a key that it has read since tells it nothing of the value.
                    if change["what"] != "keys_added" or self.seen[agent][place] is None:
                        self.seen[agent][place] = self.state[place]
        authors = self.authors[agent]
        assert told <= {(place, by) for place, own in authors.items() for by in own - {agent}}
        for place, own in authors.items():
            if agent not in own and apart(self.asked[agent][place], self.state[place]) > SURE:
                assert any((place, by) in told for by in own), f"{place} was not told"
        self.asked[agent], self.authors[agent] = self.state, {}
        self.reports += len(told)

    def animate(self, _agent, thing, frame):
        steps = [("edit", self.things[thing][0], frame, self.step())] * 4
        self.shot.artist(*self.random.choice([*steps, ("undo",), ("redo",), ("set_frame", frame)]))
        self.note("artist")

    def run(self, acts, agents, count):
        for _ in range(count):
            choices = (acts, agents, list(self.things), FRAMES)
            act, *arguments = map(self.random.choice, choices)
            act(*arguments)


def seeds(count):
    return [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, count))]


@pytest.mark.parametrize("seed", seeds(6))
def test_no_write_overwrites_an_unseen_change_and_every_change_is_told(cascadeur, seed):
    s = Session(cascadeur, seed)
    s.run([*[s.write] * 4, *[s.animate] * 3, s.read, s.delete, s.offset, s.ask], AGENTS, 80)
    for agent in AGENTS:
        s.ask(agent)
    assert s.refusals and s.reports


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
def test_an_agent_alone_is_never_refused_and_hears_of_nothing(cascadeur, seed):
    """Not even where the app's commits, aborts and Undos have side effects."""
    cascadeur.switch("side_effects", str(seed))
    actor, choose = Actor(shot := cascadeur.shot()), random.Random(seed).choice
    shot.ok("get_changes"), shot.ok("get_keys")
    for _ in range(40):
        frame, role = choose(FRAMES[1:-1]), choose(["pelvis", "left_hand"])
        calls = [
            (OFFSET, {"frames": [frame], "offsets": {role: [0, choose([-1, -90]), 0]}}),
            ("set_semantic_pose", {"frame": frame, "pose": actor.pose(0)}),
            ("mirror_pose", {"frame": frame}),
            ("edit_keys", {"action": choose(["add", "delete"]), "frames": [frame]}),
            ("cascadeur_edit", {"ops": [{"op": "pose", "frame": frame, "from_frame": 30}]}),
            ("undo_edit", {}),
        ]
        tool, arguments = choose(calls)
        result = (shot if tool == "undo_edit" else actor).call(tool, **arguments)
        assert "STALE_READ" not in result.text
    assert shot.ok("get_changes")["changes"] == []
