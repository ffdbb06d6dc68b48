"""Random revisions, for the property tests."""

# For the artist's script: a nested comp that starts late, with a background, keys and a marker.
REVISION_SCENE = """
var outer = api.getActiveComp(), clip = api.createComp("Clip");
api.setActiveComp(clip);
var dot = api.primitive("ellipse", "Clip dot");
api.keyframe(dot, 0, {"position.y": 900, "material.materialColor.r": 100});
api.keyframe(dot, 20, {"position.y": 0, "material.materialColor.r": 0});
api.modifyKeyframeTangent(dot, {"position.y": {frame: 20, angle: 30, weight: 4}});
api.set(api.createTimeMarker(8), {label: "Beat"});
api.setActiveComp(outer);
api.select([]);
var shown = api.createCompReference(clip);
api.rename(shown, "Shown");
api.offsetLayerTime(shown, 4);
api.select([]);
var plate = api.primitive("rectangle", "Plate");
api.set(plate, {"generator.dimensions": [1920, 1080]});
api.select([]);
api.set(api.create("textShape", "Caption"), {text: "Sale ends"});
"""


def random_revision_op(random, layers, name):
    """For a scene that has `layers`, and those of REVISION_SCENE."""
    pick = random.choice
    subject = pick([{"layer": pick(layers)}, {"layer": "Shown"}, {"comp": "compNode#1"}])
    amount = pick([{"by": 6}, {"by": -3}, {"scale": 2}, {"scale": 0.5}, {"scale": 1.3}])
    span = pick([{}, {}, {"start": 10}, {"start": 5, "end": 20}])
    scope = pick([{}, subject])
    kind, fields = pick(
        [
            ("retime", subject | amount | span),
            ("retime", subject | amount | span),
            ("replace", {"what": "color", "from": "#646464", "to": "teal", **scope}),
            ("replace", {"what": "font", "from": "Lato", "to": "Arial"}),
            ("replace", {"what": "text", "from": "a", "to": "aa"}),
            ("duplicate", {"comp": "Clip", "name": name}),
            ("reframe", {"comp": "Clip", "resolution": pick([[540, 960], [3000, 1080]])}),
            ("reframe", {"comp": "compNode#1", "resolution": [800, 800], "name": name}),
            ("set", {"layer": "compNode#1", "values": {"endFrame": pick([300, 600])}}),
        ]
    )
    return {"op": kind, **fields}
