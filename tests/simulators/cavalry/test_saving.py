"""`serialise`, `deserialise` and scene files, which share the app's saved form."""

import json

import pytest

from bench.harness.studio import until
from tests.simulators.cavalry.scenes import RICH


def serialised(sim, layers, with_sources="false"):
    return json.loads(sim.js(f"api.serialise({layers}, {with_sources})"))


def by_id(saved):
    return {node["nodeId"]: node.get("attributes", {}) for node in saved["nodes"]}


def links(saved):
    return {link["to"]: link["from"] for link in saved["connections"]}


def value(held, kind="double"):
    return {"value": held, "varType": kind}


def test_parts_curves_and_keys_are_nodes_of_their_own(sim):
    sim.js("api.keyframe(box, 0, {opacity: 0}); api.keyframe(box, 10, {opacity: 50})")
    sim.js("api.set(box, {'material.alpha': 7}); api.setOutFrame(box, 20); api.setFrame(5)")
    saved = serialised(sim, "[box]")
    nodes, fed = by_id(saved), links(saved)
    assert nodes["basicShape#1"].keys() == {"niceName", "uuid", "opacity"}
    assert nodes["basicShape#1"]["opacity"] == value(25)
    assert nodes[fed["basicShape#1.material"].removesuffix(".id")]["alpha"] == value(7)
    assert fed["basicShape#1.opacity"] == "animationCurve#1.out"
    assert fed["animationCurve#1.time"] == "compNode#1.time"
    zero, fifty, out = (
        nodes[fed[plug].removesuffix(".id")]
        for plug in (
            *(f"animationCurve#1.keyframes.{n}" for n in "01"),
            "visibilityCurve#1.keyframes.1",
        )
    )
    assert zero.keys() == {"uuid"}
    assert (fifty["timeOffset"], fifty["data"]) == (value(10), value({"numValue": 50}, "keyData"))
    assert (out["timeOffset"], out["data"]["value"]) == (value(21), {"numValue": -1})
    children = {meta["nodeId"]: meta["children"] for meta in saved["nodeMeta"]}
    assert children["basicShape#1"] == ["animationCurve#1", "hiddenFolder#1"]
    assert {"polygonShape#1", "strokeMaterial#1"} < set(children["hiddenFolder#1"])


def test_children_come_along_and_sources_only_when_asked(sim):
    sim.js(RICH)
    alone, fed = serialised(sim, "[group]"), serialised(sim, "[group]", "true")
    assert by_id(alone)["basicShape#1"]["masks"] == {
        "list": [{"compound": {"mode": value(1, "int")}}]
    }
    assert links(alone)["basicShape#1.rotation"] == "oscillator#1.out"
    assert by_id(fed).keys() - by_id(alone).keys() >= {"oscillator#1", "gradientShader#1"}
    assert "compNode#1" not in by_id(fed)


@pytest.mark.parametrize(("order", "one_text"), [("varies", False), ("fixed", True)])
def test_only_the_order_differs_between_calls(sim, order, one_text):
    sim.switch(saved_order=order)
    texts = sim.js("Array.from({length: 9}, () => api.serialise([box], false))")
    assert (len(set(texts)) == 1) is one_text
    for saved in map(json.loads, texts):
        assert (by_id(saved), links(saved)) == (
            by_id(json.loads(texts[0])),
            links(json.loads(texts[0])),
        )


def test_no_layers_give_empty_lists(sim):
    saved = serialised(sim, "['missing#1']")
    assert (saved["nodes"], saved["connections"]) == ([], [])


def test_stats_count_bytes_that_do_not_grow_with_the_scene(start):
    counts = set()
    for layers in ("1", "300"):
        sim = start("--layers", layers)
        sim.script("console.log(api.serialise(['basicShape#1'], true).length)")
        counts |= {int(until(sim.log)[0]), sim.do("stats")["serialised_bytes"]}
    assert len(counts) == 1


def test_deserialise_adds_copies_and_remakes_outside_links_by_id(sim):
    sim.js("""api.connect(api.create('value', 'Old'), 'id', box, 'opacity');
        api.keyframe(box, 4, {'position.x': 9}); var text = api.serialise([box], false);
        api.deleteLayer('value#1'); api.create('value', 'Unrelated')""")
    assert sim.js("api.deserialise(text)") is None
    copy = sim.do("dump")["layers"]["basicShape#2"]
    assert (copy["name"], copy["inputs"]) == ("Box 1", {"opacity": "value#1.id"})
    assert copy["keys"] == {"position.x": [{"frame": 4, "value": 9}]}


def test_a_scene_opens_as_it_was_saved(sim):
    sim.js(RICH + f"api.addAssetToComp(api.loadAsset('{sim.file('a.png', '')}', false))")
    before, picture = sim.do("dump"), sim.js("api.getBoundingBox(group, true)")
    sim.reopen()
    assert sim.do("dump") == {**before, "path": (sim.home / "saved.cv").as_posix()}
    assert sim.js("api.getBoundingBox(group, true)") == picture
    saved = json.loads((sim.home / "saved.cv").read_bytes())
    assert list(saved) == sorted(saved)
    assert (saved["activeComp"], saved["resourceType"]) == ("compNode#1", "cavalry.scenefile")


@pytest.mark.parametrize(
    "edit",
    [
        "api.setFrame(5)",
        "api.setStroke(box, true)",
        "api.setOutFrame(box, 9)",
        "api.setFill(box, false)",
        "api.setInFrame(box, 2)",
        "api.rename(box, 'New')",
        "api.setAttributeExpression(box, 'opacity', '*2')",
        "api.addArrayIndex(box, 'masks')",
        "api.setUserData(box, 'a', 1)",
        "api.parent(api.create('null'), box)",
        "api.magicEasing(box, 'opacity', 0, 'SlowIn')",
        "api.set(box, {'generator.cornerRadius': 3})",
        "api.select([box]); api.preCompose()",
    ],
)
def test_a_second_save_has_what_changed_since_the_first(sim, edit):
    save = "; api.exportSceneAs(api.getHomeFolder() + '/again')"
    sim.js("for (const frame of [0, 10]) api.keyframe(box, frame, {opacity: frame})" + save)
    sim.js(edit + save)
    sim.forget_kept_texts()
    saved, fresh = json.loads((sim.home / "again.cv").read_bytes()), serialised(sim, "[box]")
    assert by_id(fresh).items() <= by_id(saved).items()
    assert links(fresh).items() <= links(saved).items()
    assert all(meta in saved["nodeMeta"] for meta in fresh["nodeMeta"])


def test_an_import_adds_the_file_s_comps(sim):
    sim.js(RICH + "var file = api.getHomeFolder() + '/whole.cv'; api.exportSceneAs(file)")
    count = sim.js("api.getAllSceneLayers().length")
    assert sim.js("api.importScene(file); api.getAllSceneLayers().length") == 2 * count
    assert sim.js("api.getCompFromReference('compositionReference#2')") == "compNode#4"


def test_what_the_tables_lack_survives_in_a_file(sim):
    saved = serialised(sim, "[api.getActiveComp()]") | {"activeComp": "compNode#1"}
    saved["nodes"].append(
        {
            "nodeId": "sparkle#4",
            "nodeType": "sparkle",
            "attributes": {"glint": value(3)},
            "contextFilter": [1],
        }
    )
    next(meta for meta in saved["nodeMeta"] if meta["nodeId"] == "compNode#1")["children"] += [
        "sparkle#4"
    ]
    sim.js(f"api.openScene('{sim.file('other.cv', json.dumps(saved, indent=1))}', true)")
    assert sim.js("api.getCompLayers(true)") == ["basicShape#1", "sparkle#4"]
    assert by_id(serialised(sim, "['sparkle#4']")) == {"sparkle#4": {"glint": value(3)}}


@pytest.mark.parametrize(
    "damage",
    [lambda text: text[:-9], lambda text: text.replace("compNode#1", "x", 1), lambda _: "[]"],
)
def test_a_damaged_file_leaves_the_scene_alone(sim, damage):
    sim.js("api.exportSceneAs(api.getHomeFolder() + '/good')")
    path, before = sim.file("bad.cv", damage((sim.home / "good.cv").read_text())), sim.do("dump")
    sim.js(f"api.openScene('{path}', true)")
    assert (sim.do("dump"), sim.log()[-1]) == (before, f"Could not open the scene {path}")


def test_a_file_in_the_simulator_s_first_format_opens(sim):
    comp = {"id": "compNode#1", "type": "compNode", "name": "Main", "uuid": "c"}
    layer = {"comp": "compNode#1", "name": "", "out_frame": 30}
    shape = {"id": "basicShape#1", "type": "basicShape", "uuid": "s", **layer}
    shape |= {
        "parts": {"generator": {"type": "starShape"}, "material": {"type": "colorMaterial"}},
        "values": {"material.alpha": 5.0},
        "slots": {"masks": [""]},
        "inputs": {"masks.0": ["group#1", "id"]},
        "keys": {
            "generator.radius": [{"id": "keyframe#3", "frame": 2, "value": 1, "easing": "SlowIn"}]
        },
    }
    group = {"id": "group#1", "type": "group", "uuid": "g", **layer}
    nodes = [{**comp, "children": ["basicShape#1", "group#1"]}, shape, group]
    text = json.dumps({"active": "compNode#1", "nodes": nodes})
    sim.js(f"api.openScene('{sim.file('first.cv', text)}', true)")
    opened = sim.do("dump")["layers"]["basicShape#1"]
    assert (opened["values"], opened["out_frame"]) == (shape["values"], 30)
    assert opened["keys"] == {"generator.radius": [{"frame": 2, "value": 1, "easing": "SlowIn"}]}
    assert opened["inputs"] == {"masks.0.id": "group#1.id"}
    assert sim.js("api.getCompLayers(true)") == ["group#1", "basicShape#1"]
