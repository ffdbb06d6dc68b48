"""`retime` keeps the shape of a motion, and a longer comp keeps its layers."""

from fractions import Fraction
from random import Random

import pytest

from tests.cavalry.setups import SETUPS
from tests.cavalry.test_edit import connect, create, key, put
from tests.sampling import sampled

COMP = "compNode#1"
EASINGS = [None, "SlowOut", "Step", "BounceOut", "cubic-bezier(0.7, -0.3, 0.1, 1.4)"]
LEAVES = {"Arm": "rotation.z", "Hand": "position.x", "Wave": "value", "Inner": "position.y"}
# What shows of each layer at these frames. Bounds see through references, and to each letter.
SAMPLE = """
%s.map((frame) => {
  api.setFrame(frame);
  return api.getCompLayers(false).filter((id) => api.isShape(id)).flatMap((id) => {
    const {left, top, right, bottom} = api.getBoundingBox(id, true);
    return [left, top, right, bottom, api.get(id, "opacity"), Number(api.isVisible(id, true))];
  });
}).flat()
"""


@pytest.fixture(scope="module")
def shared_desk(lasting_desk):
    """The property tests run these operations on the other route, and on both sides."""
    with lasting_desk(*SETUPS["resident-contrary"]) as desk:
        yield desk


def retime(**fields):
    return {"op": "retime", **fields}


def frames_of(desk, name, leaf):
    return [one["frame"] for one in desk.layer(name)["keys"][leaf]]


def lifetime(desk, name):
    return [desk.layer(name).get(end, 0) for end in ("in_frame", "out_frame")]


def keys(name, leaf, *frames):
    return [key(name, frame, {leaf: frame + 1}) for frame in frames]


def notes_of(desk, *ops):
    return " ".join(desk.edit(*ops).get("notes", []))


def random_motion(random, is_staggered):
    """Each curve has keys at 12 and 36, where a range may end, and all are on multiples of 4."""

    def curve(name, start=0):
        frames = sorted({12, 36, *random.sample(range(8, 60, 4), 3)})
        return [
            key(name, frame - start, {LEAVES[name]: random.randint(1, 99)})
            | {"easing": random.choice(EASINGS) if frame < frames[-1] else None}
            for frame in frames
        ]

    stagger = {"op": "stagger", "layer": "Title", "values": {"position": [0, 50]}, "frame": 12}
    return [
        {"op": "comp", "name": "Clip", "values": {"resolution": 1}},
        create("star", "Inner"),
        *curve("Inner", start=8),
        {"op": "comp", "comp": COMP},
        create("group", "Arm"),
        create("star", "Hand", parent="Arm", values={"inFrame": 6, "outFrame": 49}),
        create("compositionReference", "Nested", parent="Arm", comp="Clip"),
        create("text", "Title", parent="Arm", values={"text": "abcd"}),
        create("value", "Wave"),
        connect("Wave", "Hand", "opacity"),
        *(op for name in ("Arm", "Hand", "Wave") for op in curve(name)),
        *[stagger | {"duration": 8, "delay": 4}] * is_staggered,
    ]


@pytest.mark.parametrize("seed", sampled(range(24), range(4)))
def test_each_value_at_the_mapped_frame_equals_the_old_one(desk, seed):
    random = Random(seed)
    desk.switch("time_offset_sign", random.choice([1, -1]))
    desk.switch("out_frames_follow_comp", seed % 3 == 0)
    desk.edit(*random_motion(random, is_staggered=True))
    desk.prepare('api.offsetLayerTime("compositionReference#1", 8)')
    scale = Fraction(random.choice([2, 3, 6, 8, 12]), 4)
    by, span = random.choice([3, 17]), [{}, {"start": 12, "end": 36}, {"start": 12}, {}][seed % 4]
    is_shift = seed % 4 == 3

    def mapped(frame):
        start, end = span.get("start", 0), span.get("end", frame)
        inside = start + (min(frame, end) - start) * scale + max(frame - end, 0)
        return frame + by if is_shift else inside if frame >= start else frame

    frames = [frame for frame in range(0, 64) if mapped(frame) % 1 == 0]
    before = desk.artist(SAMPLE % frames)
    subject = random.choice([{"layer": "Arm"}, {"comp": COMP}])
    notes = notes_of(
        desk, retime(**subject, **span, **{"by": by} if is_shift else {"scale": float(scale)})
    )
    after = desk.artist(SAMPLE % [int(mapped(frame)) for frame in frames])
    assert after == pytest.approx(before, abs=1e-4)
    assert not any(word in notes for word in ("Rounded", "Not retimed", "Side effect:")), notes


def test_a_comp_takes_its_length_markers_and_layers_along(desk):
    desk.edit(
        create("star", "Whole"),
        create("star", "First", values={"outFrame": 9}),
        create("star", "Second", values={"inFrame": 10, "outFrame": 19}),
        {"op": "marker", "frame": 10, "name": "Cut"},
        retime(comp=COMP, scale=2),
    )
    assert [lifetime(desk, name) for name in ("Whole", "First", "Second")] == [
        [0, 499],
        [0, 19],
        [20, 39],
    ]
    comp = desk.layer("Composition 1")
    assert (comp["values"]["endFrame"], comp["markers"][0]["values"]["absTime"]) == (499, 20)


def test_a_faster_layer_starts_when_it_did_and_still_runs_to_the_end(desk):
    desk.edit(create("star", "Star", values={"inFrame": 10}), *keys("Star", "opacity", 10, 30))
    desk.edit(retime(layer="Star", scale=0.5))
    assert (frames_of(desk, "Star", "opacity"), lifetime(desk, "Star")) == ([10, 20], [10, 249])


def test_keys_off_whole_frames_are_rounded_and_named(desk):
    desk.edit(create("star", "Star"), *keys("Star", "opacity", 0, 7, 10))
    notes = notes_of(desk, retime(layer="Star", scale=1.3))
    assert "Rounded to whole frames: basicShape#1.opacity 7 to 9." in notes
    assert frames_of(desk, "Star", "opacity") == [0, 9, 13]


@pytest.mark.parametrize(
    "fields", [{"scale": 0.1}, {"by": 1, "start": 10, "end": 10}, {"by": -15, "start": 10}]
)
def test_keys_that_would_collide_are_refused_before_any_change(desk, fields):
    desk.edit(create("star", "Star"), *keys("Star", "opacity", 0, 10, 11))
    error = desk.refused("cavalry_edit", ops=[create("star", "Other"), retime(comp=COMP, **fields)])
    assert (error["code"], error["op_index"]) == ("KEY_COLLISION", 1)
    assert "basicShape#1.opacity at frames" in error["message"]


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"by": 1}, "one of layer | comp"),
        ({"comp": COMP, "by": 1, "scale": 2}, "one of by | scale"),
        ({"comp": COMP, "scale": 0}, "scale"),
        ({"comp": COMP, "by": 1, "start": 5, "end": 4}, "`start` after its `end`"),
        ({"comp": COMP, "by": -300}, "no length"),
    ],
)
def test_a_retime_that_makes_no_sense_is_refused(desk, fields, words):
    assert words in desk.refused("cavalry_edit", ops=[retime(**fields)])["message"]


def test_a_driver_is_scaled_or_else_named(desk):
    desk.edit(
        *(create("star", name) for name in "AB"),
        create("oscillator", "Wave"),
        create("frame", "Count"),
        connect("Wave", "A", "position.x"),
        connect("Wave", "B", "position.x"),
    )
    before = desk.artist(SAMPLE % [1, 2, 3])
    assert "check them: oscillator#1 (shared)." in notes_of(desk, retime(layer="A", scale=2))
    assert "check them: frame#1." in notes_of(desk, retime(comp=COMP, scale=2))
    assert desk.artist(SAMPLE % [2, 4, 6]) == pytest.approx(before)


def test_a_comp_that_is_shown_elsewhere_keeps_its_own_timing(desk):
    desk.edit(*random_motion(Random(0), is_staggered=False))
    inner, before = desk.layer("Inner"), desk.artist(SAMPLE % [10, 20, 30])
    copy = {"op": "duplicate", "comp": COMP, "name": "Slow"}
    assert "timeRemapping" in notes_of(desk, copy, retime(comp="Slow", scale=2))
    assert (desk.layer("Inner"), desk.artist(SAMPLE % [10, 20, 30])) == (inner, before)
    desk.edit({"op": "comp", "comp": "Slow"})
    assert desk.artist(SAMPLE % [20, 40, 60]) == pytest.approx(before)


def test_an_easing_from_the_same_call_moves_with_its_key(desk):
    def motion(name, last):
        eased = key(name, 10, {"opacity": 0}) | {"easing": EASINGS[-1]}
        return [create("star", name), eased, key(name, last, {"opacity": 90})]

    desk.edit(*motion("A", 20), retime(layer="A", scale=3, start=10), *motion("B", 40))
    assert desk.layer("A")["keys"] == desk.layer("B")["keys"]


@pytest.mark.parametrize("follows", [False, True])
def test_a_longer_comp_extends_the_layers_that_ran_to_its_end(desk, follows):
    desk.switch("out_frames_follow_comp", follows)
    desk.edit(
        create("group", "Group"),
        create("star", "Child", parent="Group"),
        create("star", "Short", values={"outFrame": 99}),
        create("star", "Locked", values={"locked": True}),
    )
    before = desk.dump()
    notes = notes_of(desk, put(COMP, {"endFrame": 400}))
    ends = [lifetime(desk, name)[1] for name in ("Group", "Child", "Short", "Locked")]
    assert ends == [400, 400, 99, 400 if follows else 249]
    assert notes == ("" if follows else 'Skipped, as locked: basicShape#3 ("Locked").')
    desk.ok("undo_edit")
    assert desk.dump() == before
