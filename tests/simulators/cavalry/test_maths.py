"""The `cavalry` module's maths, colours and geometry."""

import math
from itertools import pairwise

import pytest


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("map(30, 0, 60, 100, 300)", 200),
        ("norm(55, 0, 100)", 0.55),
        ("clamp(150, 0, 100)", 100),
        ("lerp(10, 20, 0.25)", 12.5),
        ("dist(1, 1, 4, 5)", 5),
        ("angleFromVector(0, 2)", math.pi / 2),
        ("vectorFromAngle(Math.PI)", {"x": -1, "y": 0}),
        ("radiansToDegrees(Math.PI)", 180),
        ("degreesToRadians(90)", math.pi / 2),
        ("rgbToHsv(1, 0, 1)", {"h": 300, "s": 1, "v": 1}),
        ("rgbToHsv(0, 51, 0, false)", {"h": 120, "s": 1, "v": 0.2}),
        ("rgbToHex(255, 0, 128, false)", "ff0080"),
        ("hsvToRgba(180, 1, 0.2)", {"r": 0, "g": 51, "b": 51, "a": 255}),
        ("hsvToHex(-120, 1, 1)", "0000ff"),
        ("hexToRgba('#fc5900')", {"r": 252, "g": 89, "b": 0, "a": 255}),
        ("hexToRgba('ff0033', true)", {"r": 1, "g": 0, "b": 0.2, "a": 1}),
        ("hexToHsv('#00ffff')", {"h": 180, "s": 1, "v": 1}),
        ("versionLessThan('2.10')", True),
        ("versionLessThan('2.7.2')", False),
    ],
)
def test_formulas(shared, call, expected):
    assert shared.js(f"cavalry.{call}") == pytest.approx(expected)


def test_random_numbers_depend_on_the_seed_alone_and_fill_their_range(shared):
    draw = "Array.from({length: 200}, (_, seed) => cavalry.random(5, 10, seed))"
    values = shared.js(draw)
    assert (values, len(set(values))) == (shared.js(draw), 200)
    assert {math.floor(value) for value in values} == {5, 6, 7, 8, 9}
    assert shared.js("cavalry.random(5, 10, 0, 1)") != values[0]


@pytest.mark.parametrize("call", ["noise1d(x", "noise2d(x, 3", "noise3d(x, 3, -7"])
def test_noise_is_smooth_and_seeded(shared, call):
    first, second = (
        shared.js(f"Array.from({{length: 200}}, (_, x) => cavalry.{call}, {seed}, 0.04))")
        for seed in (1, 2)
    )
    assert first != second
    assert -1.1 < min(first) < -0.1 < 0.1 < max(first) < 1.1
    assert max(abs(a - b) for a, b in pairwise(first)) < 0.15


def test_lines(shared):
    shared.js("var line = new cavalry.Line(0, 0, 30, 40)")
    assert shared.js("[line.length(), line.distance({x: 33, y: 44})]") == [50, 5]
    crossing = "line.lineIntersection(new cavalry.Line(0, {0}, 99, {0}))"
    assert shared.js(crossing.format(20)) == {"x": 15, "y": 20}
    assert shared.js(crossing.format(41)) is None
    moved = "line.setLength(5); line.translate({x: 1, y: 1}); line.end()"
    assert shared.js(moved) == pytest.approx({"x": 4, "y": 5})


def test_matrices(shared):
    shared.js("var m = new cavalry.Matrix(); m.setRotation(90); m.setScale(2, 3)")
    assert shared.js("m.setPosition(10, 0); m.rotation()") == pytest.approx(90)
    assert shared.js("m.mapPoint({x: 1, y: 1})") == pytest.approx({"x": 7, "y": 2})
    there_and_back = "m.inverted().multiply(m).mapPoints([{x: 5, y: 6}])[0]"
    assert shared.js(there_and_back) == pytest.approx({"x": 5, "y": 6})
    assert shared.js("m.mapRect({x: 0, y: 0, width: 1, height: 1})")["width"] == 3


def test_paths(sim):
    sim.js("var p = new cavalry.Path(), q = new cavalry.Path(); p.addRect(0, 0, 40, 20)")
    facts = "[p.length(), p.pointCount(), p.isClosed, p.back, p.contains(5, 5), p.contains(5, 25)]"
    assert sim.js(facts) == [120, 4, True, {"x": 0, "y": 20}, True, False]
    assert sim.js("[p.isClockwise(), (p.reverse(), p.isClockwise())]") == [False, True]
    assert sim.js("q.addEllipse(0, 0, 50, 50); q.length()") == pytest.approx(100 * math.pi, 1e-3)
    sim.js("p.rotate(90); p.translate(0, 100); p.append(q); q.setPathData(p.pathData())")
    box = sim.js("api.getBoundingBox(api.createEditable(q, 'Both'), true)")
    assert box == sim.js("p.boundingBox()")
    assert (box["left"], box["bottom"], box["top"]) == (-50, -50, 140)
