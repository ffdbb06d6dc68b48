"""Random drawing and structure operations, for the property tests."""

from pathlib import Path

SHEET = str(Path(__file__).with_name("keys.csv"))
COLUMNS = [{"position.x": "x"}, {"position.y": "x", "opacity": "level"}, {"fill": "colour"}]
OUTLINES = ["M0 0 L40 9", "M0 0 H30 V30 Z", "M5 5 a9 9 0 1 0 9 9 z M0 0 h2 v2 z"]
LOOKS = [
    {"fill": "linear-gradient(red, blue)"},
    {"fill": "radial-gradient(circle, red, #0f08, blue)"},
    {"stroke": "linear-gradient(45deg, red, tan 20%, blue)"},
    {"fill": "#06c"},
    {"filter": "blur(3px)"},
    {"filter": "drop-shadow(1px 2px 3px red) blur(0)"},
    {"trim": [10, 60]},
]
# For the artist's script: a path called Line and a text called Words, some of which is in use.
DRAWING_SCENE = """
api.select([]);
var pen = new cavalry.Path();
pen.moveTo(0, 0);
pen.cubicTo(1, 5, 8, 5, 9, 0);
var line = api.createEditable(pen, "Line");
api.select([]);
var words = api.create("textShape", "Words");
api.connect(api.create("gradientShader", "Wash"), "id", words, "material.colorShaders");
api.connect(api.create("blurFilter", "Soft"), "id", words, "filters");
api.keyframe(words, 0, {"position.y": 0});
api.keyframe(words, 9, {"position.y": 9});
api.set(api.createTimeMarker(5), {label: "Old"});
"""


def random_drawing_op(random, layers, name):
    """For a scene that has `layers`, and those of DRAWING_SCENE."""
    pick = random.choice
    layer, other = random.sample([*dict.fromkeys(layers), "Line", "Words"], 2)
    dressed, frame = pick([layer, "Line", "Words"]), pick([0, 5, 10])
    easing = pick([None, "SlowOut", "cubic-bezier(0.4, 0, 0.2, 1)"])
    outline = {"d": pick(OUTLINES)}
    place = pick([{"to": "front"}, {"to": "back"}, {"above": other}, {"below": other}])
    kind, fields = pick(
        [
            ("create", {"type": "path", "name": name, "values": outline | pick(LOOKS)}),
            ("set", {"layer": "Line", "values": outline}),
            ("key", {"layer": "Line", "frame": frame, "values": outline, "easing": easing}),
            ("set", {"layer": dressed, "values": pick(LOOKS)}),
            ("set", {"layer": dressed, "values": pick([*LOOKS, {"filter": "none"}])}),
            ("key", {"layer": dressed, "frame": frame, "values": pick(LOOKS)}),
            ("mask", {"layer": layer, "from": other, "mode": pick(["subtract", "alpha"])}),
            ("order", {"layer": layer, **place}),
            ("order", {"layer": layer, **place}),
            ("precompose", {"layers": pick([[layer], [layer, other]]), "name": name}),
            ("loop", {"layer": dressed, "mode": pick(["Loop", "Oscillate"])}),
            ("marker", {"frame": frame, "name": name}),
            ("marker", {"frame": 5, "mode": "remove"}),
            ("key", {"layer": dressed, "file": SHEET, "columns": pick(COLUMNS), "easing": easing}),
            ("stagger", {"layer": "Words", "values": {"scale": 0}, "mode": pick(["in", "out"])}),
        ]
    )
    return {"op": kind, **fields}
