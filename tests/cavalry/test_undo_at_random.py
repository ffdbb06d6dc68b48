"""Two agents and an artist edit at random, and the agents' edits are undone in any order."""

from collections import Counter
from dataclasses import dataclass
from random import Random

import pytest

from tests.cavalry.authored_facts import Tokens, changes, facts_of, overlaps, without_edit
from tests.cavalry.drawing_ops import DRAWING_SCENE, random_drawing_op
from tests.cavalry.revision_ops import REVISION_SCENE, random_revision_op
from tests.cavalry.setups import SETUPS
from tests.cavalry.test_edit import put
from tests.cavalry.test_edit_side_effects import DRAWN, NAMES, SIDES, random_op, random_scene
from tests.cavalry.test_undo import create, delete
from tests.sampling import sampled

ROUTES = ["resident", "stallion", "stallion-forgetful"]
EVERY_NAME = [name for names in NAMES.values() for name in names]
ARTISTS_MOVES = [
    "api.set(a, {scale: [4, 5]})",
    "api.set(a, {locked: true})",
    "api.keyframe(a, 15, {opacity: 33})",
    "api.keyframe(a, 30, {'position.x': 33})",
    "api.parent(a, b)",
    "api.reorder(a, b)",
    "api.connect(a, 'id', b, 'masks')",
    "api.deleteLayer(a)",
    "api.deleteLayer(a); api.select([]); api.primitive('star', 'Drawn')",
    "api.select([]); api.create('group', 'Drawn')",
]


def any_op(random, made):
    pick = random.choice
    layer, name = pick(DRAWN + made), f"New {random.random():.4f}"
    others = [
        delete(pick(EVERY_NAME + made)),
        delete(pick(EVERY_NAME + made)),
        create(pick(["star", "group"]), name, parent=pick([None, layer])),
        put(layer, pick([{"pivot.y": random.random()}, {"hidden": False}, {"locked": False}])),
        {"op": "parent", "layer": pick(DRAWN), "parent": layer},
        {"op": "rename", "layer": layer, "name": name},
    ]
    op = pick([pick(others), random_op(random), random_drawing_op(random, DRAWN, name)])
    made += [name] if op.get("name") and op["op"] != "marker" else []
    return op


def any_op_or_revision(random, made):
    if random.random() < 0.6:
        return any_op(random, made)
    return random_revision_op(random, DRAWN, f"New {random.random():.4f}")


@dataclass
class Step:
    request_id: str | None
    ops: object
    tokens: dict
    before: dict
    after: dict
    refusal: str = ""


class Story:
    def __init__(self, desk, seed, draw=any_op, extra=""):
        self.draw = draw
        self.desk, self.random, self.steps, self.made = desk, Random(seed), [], []
        desk.prepare(random_scene(self.random) + DRAWING_SCENE + extra)
        self.lives = Tokens()
        self.look()

    def look(self, rebuilt=()):
        dump = self.desk.dump()
        self.tokens = self.lives.follow(dump, rebuilt)
        self.facts = facts_of(dump, self.tokens)

    def note(self, request_id, ops, rebuilt=()):
        tokens, before = self.tokens, self.facts
        self.look(rebuilt)
        self.steps.append(Step(request_id, ops, tokens, before, self.facts))
        return self.steps[-1]

    def agent_edits(self):
        ops = [self.draw(self.random, self.made) for _ in range(self.random.choice([1, 1, 2, 3]))]
        agent = self.random.choice(["ann", "bob"])
        result = self.desk.call("cavalry_edit", ops=ops, agent=agent)
        if result.is_error and result.error["code"] in ("STALE_READ", "SCENE_MISMATCH"):
            self.desk.ok("cavalry_get_scene", agent=agent)
            result = self.desk.call("cavalry_edit", ops=ops, agent=agent)
        assert result.state in ("completed", "not_started", "rolled_back"), result.text
        self.note(None if result.is_error else result.data["request_id"], ops)

    def artist_edits(self):
        a, b = (self.random.random() for _ in "ab")
        move = self.random.choice(ARTISTS_MOVES)
        self.desk.artist(
            f"var all = api.getCompLayers(false).filter((id) => api.isShape(id));"
            f"var [a, b] = [{a}, {b}].map((n) => all[Math.floor(n * all.length)]);"
            f"if (a !== b) {{ {move} }}"
        )
        self.note(None, move)

    def undo(self, step):
        """Gives the undo's own step, or None if it was rightly refused."""
        now, since = self.facts, self.steps[self.steps.index(step) + 1 :]
        result = self.desk.call("undo_edit", edit=step.request_id)
        if result.is_error:
            assert result.error["code"] == "UNDO_CONFLICT", (result.text, step.ops)
            redone = {fact for later in since for fact in changes(later.before, later.after)}
            assert overlaps(step.before, step.after, now, redone), (result.text, step.ops)
            self.look()
            step.refusal = result.text
            assert self.facts == now
            return None
        rebuilt = {one["id"]: step.tokens[one["was"]] for one in result.data.get("rebuilt", [])}
        undo = self.note(result.data["request_id"], ("undo", step.ops), rebuilt)
        lost = changes(step.before, step.after) & changes(step.after, now)
        assert {fact for fact in lost if fact[1] != "order"} == set(), step.ops
        wanted, free = without_edit(step.before, step.after, now)
        wrong = changes(wanted, self.facts) - free
        # Where later work has moved a layer too, there may be no order that suits both.
        assert wrong <= lost, ({f: (wanted.get(f), self.facts.get(f)) for f in wrong}, step.ops)
        return undo

    def undo_all(self):
        """Each round frees some of those that overlapped. Some undos are undone in their turn."""
        waiting, counts = [step for step in self.steps if step.request_id], Counter()
        while waiting:
            self.random.shuffle(waiting)
            refused = []
            for step in waiting:
                undo = self.undo(step)
                counts["undone" if undo else "refused"] += 1
                if undo and self.random.random() < 0.15:
                    assert self.undo(undo)
                    assert self.undo(step)
                refused += [] if undo else [step]
            if len(refused) == len(waiting):
                break
            waiting = refused
        return counts, waiting


@pytest.mark.parametrize("seed", sampled(range(16), range(2)))
def test_each_undo_leaves_exactly_the_others_work_or_meets_a_true_overlap(open_desk, seed):
    desk = open_desk(*SETUPS[ROUTES[seed % 3]])
    for name, value in SIDES[seed // 2 % 4].items():
        desk.switch(name, value)
    story = Story(desk, seed)
    start, has_artist = story.facts, seed % 2 == 0
    for _ in range(16):
        story.agent_edits()
        if has_artist and story.random.random() < 0.3:
            story.artist_edits()
    counts, left = story.undo_all()
    assert counts["undone"] > 0
    if not has_artist:
        assert not left, "\n".join(f"{step.ops}: {step.refusal}" for step in left)
        assert not changes(start, story.facts)


@pytest.mark.parametrize("seed", sampled(range(3), [1]))
def test_so_it_does_among_revisions(open_desk, seed):
    desk = open_desk(*SETUPS[ROUTES[seed % 3]])
    desk.switch("out_frames_follow_comp", seed % 4 > 1)
    story = Story(desk, seed, any_op_or_revision, REVISION_SCENE)
    start = story.facts
    for _ in range(6):
        story.agent_edits()
    counts, left = story.undo_all()
    assert counts["undone"] > 0
    assert not left, "\n".join(f"{step.ops}: {step.refusal}" for step in left)
    assert not changes(start, story.facts)
