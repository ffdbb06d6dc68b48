"""Stacking order, precomps, loops, markers and staggers."""

from random import Random

import pytest

from tests.cavalry.test_drawing import BLUE, BOTH_SIDES, RED, SMALL, WHITE, card, picture, read
from tests.cavalry.test_edit import create, key, put
from tests.cavalry.test_edit_rollback import LAST_STRAW
from tests.sampling import sampled

pytestmark = BOTH_SIDES


def stack(desk, holder="Composition 1"):
    layers = desk.dump()["layers"]
    return [layers[child]["name"] for child in desk.layer(holder).get("children", [])]


def order(layer, **place):
    return {"op": "order", "layer": layer, **place}


def precompose(name, *layers):
    return {"op": "precompose", "layers": layers, "name": name}


def test_layers_go_to_the_front_the_back_above_and_below(desk):
    desk.edit(*(create("null", name) for name in "DCBA"))
    for op, wanted in [
        (order("C", to="front"), "CABD"),
        (order("C", to="back"), "ABDC"),
        (order("D", above="A"), "DABC"),
        (order("D", below="B"), "ABDC"),
        (order("A", to="front"), "ABDC"),
    ]:
        assert ("notes" in desk.edit(op), "".join(stack(desk))) == (False, wanted)


@pytest.mark.parametrize("seed", sampled(range(10), [0]))
def test_orders_among_other_operations_do_what_they_do_one_by_one(desk, seed):
    scene = 'api.newScene(); for (var name of "GABCD") api.create("group", name)'
    random, names, ops = Random(seed), list("ABCD"), []
    desk.prepare(scene)
    for index in range(25):
        layer, other = random.sample(names, 2)
        op = random.choice(
            [
                order(layer, to=random.choice(["front", "back"])),
                order(layer, **{random.choice(["above", "below"]): other}),
                order(layer, to="front"),
                create("null", f"N{index}", parent=random.choice([None, None, "G"])),
                {"op": "duplicate", "layer": layer, "name": f"N{index}"},
                {"op": "parent", "layer": layer, "parent": random.choice([None, "G"])},
            ]
        )
        if not desk.call("cavalry_edit", ops=[op]).is_error:
            ops.append(op)
            names += [op["name"]] if "name" in op else []
    meant = stack(desk), stack(desk, "G")
    desk.prepare(scene)
    desk.edit(*ops)
    assert (stack(desk), stack(desk, "G")) == meant, ops


@pytest.mark.parametrize("later", [[], [key("Logo", 9, {"opacity": 100})]])
def test_a_precomp_keeps_the_picture_the_ids_and_its_place(desk, later):
    group = create("group", "G", values={"position": [30, 0], "scale": 0.5})
    cards = [
        card(name, fill=fill) | {"parent": "G"}
        for name, fill in zip("ABC", ["red", "red", "blue"], strict=True)
    ]
    desk.edit(SMALL, group, *cards, put("C", {"scale": 0.2}), put("B", {"filter": "blur(0)"}))
    ids = [desk.layer(name)["id"] for name in "BA"]

    result = desk.edit(precompose("Logo", "A", "B", "B: blur"), *later)
    reference, comp = (made["id"] for made in result["created"])
    layers, at = desk.dump()["layers"], picture(desk)
    assert (layers[comp]["name"], layers[comp]["children"]) == ("Logo", ids)
    assert (stack(desk, "G"), desk.artist("api.getComps().length")) == (["C", "Logo"], 2)
    assert [at(30, 0), at(65, 0), at(-20, 0)] == [BLUE, RED, WHITE]
    assert ("keys" in layers[reference], result.get("notes")) == (bool(later), None)
    desk.edit(put("Logo", {"rotation": 5}), {"op": "comp", "comp": "Logo"})


def test_a_precomp_is_rolled_back_and_its_layers_must_be_siblings(desk):
    desk.edit(card("A"), create("group", "G"), card("B") | {"parent": "G"})
    before = desk.dump()
    ops = [precompose("P", "A", "G"), put("P", {"scale": 2}), LAST_STRAW]
    assert (desk.call("cavalry_edit", ops=ops).state, desk.dump()) == ("rolled_back", before)
    assert (
        "share a parent" in desk.refused("cavalry_edit", ops=[precompose("P", "A", "B")])["message"]
    )
    ops = [precompose("P", "A"), {"op": "comp", "comp": "P"}]
    assert "in the next" in desk.refused("cavalry_edit", ops=ops)["message"]


@pytest.mark.parametrize(
    ("fields", "values"),
    [
        ({}, [0, 20]),
        ({"mode": "pingpong", "attr": "position"}, [0, 80]),
        ({"mode": "LoopWithOffset", "before": "Loop"}, [80, 120]),
        ({"mode": "none"}, [0, 100]),
    ],
)
def test_keys_loop(desk, fields, values):
    keys = [key("Card", 10, {"position.x": 0}), key("Card", 20, {"position.x": 100})]
    desk.edit(card(), *keys, {"op": "loop", "layer": "Card", "mode": "Zero"})
    unkey = {"op": "unkey", "layer": "Card", "attr": "position"}
    assert "notes" not in desk.edit(unkey, *keys, {"op": "loop", "layer": "Card", **fields})
    assert [read(desk, "Card", "position", frame=f)["x"] for f in (8, 22)] == pytest.approx(values)


@pytest.mark.parametrize("layers", [[], [card()]])
def test_a_marker_is_added_to_the_comp_in_hand_or_renamed(desk, layers):
    def marker(frame, name):
        return {"op": "marker", "frame": frame, "name": name}

    desk.edit(*layers, marker(0, "Start"), marker(12, "Beat"))
    before = desk.dump()
    ops = [marker(12, "Drop"), marker(30, "End")]
    assert (desk.call("cavalry_edit", ops=[*ops, LAST_STRAW]).state, desk.dump()) == (
        "rolled_back",
        before,
    )
    assert "notes" not in desk.edit(*ops, {"op": "comp", "name": "Other"}, marker(5, "Own"))
    comps = desk.ok("cavalry_get_scene", type="compNode").data["layers"]
    assert [[(one["frame"], one["name"]) for one in comp["markers"]] for comp in comps] == [
        [(0, "Start"), (12, "Drop"), (30, "End")],
        [(5, "Own")],
    ]


@pytest.mark.parametrize(
    ("fields", "shown"),
    [
        ({}, {9: "....", 14: "x...", 24: "xx..", 44: "xxxx"}),
        ({"unit": "word"}, {14: "xx..", 24: "xxxx"}),
        ({"unit": "line"}, {9: "....", 14: "xxxx"}),
        ({"reverse": True}, {10: "....", 14: "...x", 34: ".xxx"}),
        ({"mode": "out"}, {10: "xxxx", 14: ".xxx", 44: "...."}),
    ],
)
def test_a_text_comes_in_piece_by_piece(desk, fields, shown):
    text = {
        "text": "HH HH",
        "fontSize": 40,
        "fill": "red",
        "position": [-90, 30],
        "autoWidth": True,
    }
    desk.edit(SMALL, create("text", "T", values=text | {"letterSpacing": 5}))

    def inked(frame):
        at = picture(desk, frame)
        return {x for x in range(-100, 100) if any(at(x, y) != WHITE for y in range(-40, 30, 2))}

    whole = inked(0)
    letters = sorted(x + 2 for x in whole if x - 1 not in whole)
    stagger = {"op": "stagger", "layer": "T", "values": {"opacity": 0}, "frame": 10, "duration": 4}
    desk.edit(stagger | {"delay": 1, "mode": fields.get("mode")})
    desk.edit(stagger | {"delay": 10, **fields})
    assert len(desk.names()) == 3
    for frame, wanted in shown.items():
        columns = inked(frame)
        assert "".join(".x"[x in columns] for x in letters) == wanted, frame


@pytest.mark.parametrize(
    ("op", "words"),
    [
        (order("Card", to="top"), "front or back"),
        (order("Card", to="front", above="T"), "just one of to | above | below"),
        (order("Card", above="Inner"), "one parent"),
        (order("Card", above="Card"), "itself"),
        (precompose("P"), "needs `layers`"),
        ({"op": "loop", "layer": "Card"}, "no keys to loop"),
        ({"op": "loop", "layer": "Card", "mode": "osillate"}, '"Oscillate"'),
        ({"op": "mask", "layer": "Card", "from": "T", "mode": "luma"}, "The modes are"),
        ({"op": "stagger", "layer": "Card", "values": {"scale": 0}}, "takes a text"),
        ({"op": "stagger", "layer": "T", "values": {"fill": "red"}}, "It takes position"),
        (key("Card", 0, {"scale": 0}, easing="cubic-bezier(0, 0, 1.5, 1)"), 'Number 3 is "1.5"'),
        (key("Card", 0, {"scale": 0}, easing="cubic-bezier(0, 0, 1)"), "It has 3"),
        (create("path", "P"), "needs SVG path data"),
    ],
)
def test_what_cannot_work_is_refused_with_the_cause(desk, op, words):
    desk.edit(card(), create("text", "T"), card("Inner") | {"parent": "T"})
    assert words in desk.refused("cavalry_edit", ops=[op])["message"]


def test_cubic_bezier_eases_a_position_where_its_handles_need_a_speed(desk):
    desk.switch("position_handles_need_speed", True)
    start = key("Card", 0, {"position": [0, 0]}, easing="ease")
    desk.edit(card(), start, key("Card", 10, {"position": [100, -50]}))
    halfway = read(desk, "Card", "position", frame=5)
    assert (halfway["x"], halfway["y"]) == pytest.approx((80.24, -40.12), abs=0.02)


def test_a_marker_is_removed_unless_an_undo_would_lose_some_of_it(desk):
    def removal(frame):
        return {"op": "marker", "frame": frame, "mode": "remove"}

    def markers():
        [comp] = desk.ok("cavalry_get_scene", type="compNode").data["layers"]
        return [(one["frame"], one["name"]) for one in comp["markers"]]

    desk.prepare(
        "api.set(api.createTimeMarker(4), {label: 'Plain'});"
        "api.set(api.createTimeMarker(8), {label: 'Red', drawColorId: 1})"
    )
    assert "drawColorId" in desk.refused("cavalry_edit", ops=[removal(8)])["message"]
    assert "at 4, 8" in desk.refused("cavalry_edit", ops=[removal(5)])["message"]
    assert desk.call("cavalry_edit", ops=[removal(4), LAST_STRAW]).state == "rolled_back"
    desk.edit({"op": "marker", "frame": 6, "name": "Brief"}, removal(6), removal(4))
    assert markers() == [(8, "Red")]
    desk.ok("undo_edit")
    assert markers() == [(4, "Plain"), (8, "Red")]
