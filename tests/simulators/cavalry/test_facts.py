"""The simulator's tables against the published listing of the API."""

import pytest

from motion_simulators.cavalry import facts
from motion_simulators.cavalry.model import curves, schema


@pytest.fixture
def listing(oracle):
    return oracle("cavalry-api.json")


def test_scripts_see_the_real_names_and_no_others(sim, listing):
    for space, members in listing["namespaces"].items():
        functions = [name for name, call in members["functions"].items() if "since" not in call]
        assert set(sim.js(f"Object.keys({space})")) == {*functions, *members["classes"]}
    assert sim.js("[__simulated__, typeof setTimeout, typeof call]") == [True, *["undefined"] * 2]


def test_an_unmodelled_call_says_so(sim):
    assert sim.ask("eval", code="api.getNthBeat(1)")["error"] == "api.getNthBeat is not simulated"


def test_argument_counts(listing):
    for name, counts in facts.ARGUMENT_COUNTS.items():
        space, member, *method = name.split(".")
        members = listing["namespaces"][space]
        if method == ["new"]:
            call = members["classes"][member].get("init", {"min_args": 0, "max_args": 0})
        elif method:
            call = members["classes"][member]["methods"][method[0]]
        else:
            call = members["functions"][member]
        most = counts[-1] if len(counts) < 100 else None
        assert (counts[0], most) == (call["min_args"], call["max_args"]), name


def test_lists_of_names(listing):
    assert list(facts.LAYER_TYPES) == listing["layer_types"]
    assert set(listing["not_creatable"]) == facts.NOT_CREATABLE
    assert set(facts.PRIMITIVES) == set(listing["primitives"])
    assert set(curves.EASINGS) == set(listing["magic_easing"])


@pytest.mark.parametrize("kind", [row[0] for row in facts.rows("node_types")])
def test_node_types(listing, kind):
    published = listing["node_types"][kind]
    assert schema.supertypes(kind)[1:2] == ((published["super"],) if published["super"] else ())
    for name, fact in published["attributes"].items():
        attr = schema.own_attributes(kind)[name]
        assert attr.type == fact["type"] or fact["type"] is None or kind == "javaScriptShape"
        assert (attr.low, attr.high) == (fact.get("min"), fact.get("max"))
        assert attr.keyable == fact.get("keyable", True)
        assert attr.read_only == fact.get("read_only", False)
        assert attr.labels == {int(value): text for value, text in fact.get("enum", {}).items()}
        assert attr.generator == fact.get("default_generator", attr.generator)
        assert attr.first_slots == fact.get("initial_slots", attr.first_slots)
        if isinstance(fact.get("default"), dict):
            assert fact["default"].items() <= attr.default.items(), name
        elif "default" in fact and attr.type != "assetId":
            assert attr.default == fact["default"], name


def test_recorded_answers_of_the_real_app(sim, listing):
    attributes, supertypes, definition, bounds = listing["observed"].values()
    sim.js("var disc = api.primitive('ellipse', 'Disc')")
    assert sorted(sim.js("api.getAttributes(disc)")) == sorted(attributes)
    assert sim.js("api.getSuperTypes(disc)") == supertypes
    assert sim.js("api.getAttributeDefinition(disc, 'opacity')") == definition
    assert sim.js("api.getBoundingBox(disc, true)") == bounds


def test_every_listed_type_can_be_made_read_and_drawn(sim, listing):
    kinds = set(listing["layer_types"]) - {"cameraGuide", *listing["not_creatable"]}
    made = sim.js(f"""{sorted(kinds)}.map((kind) => {{
        const id = api.create(kind);
        for (const path of api.getAttributes(id)) api.get(id, path), api.isAttrDefault(id, path);
        return api.getLayerType(id);
    }})""")
    assert made == sorted(kinds)
    slots = {"duplicator": "distributions", "renderQueueItem": "render_formats"}
    sim.js("api.addRenderQueueItem(api.getActiveComp())")
    for owner, family in slots.items():
        assert listing[family] == sim.js(f"""{listing[family]}.map((kind) => {{
            api.setGenerator('{owner}#1', 'generator', kind);
            api.getBoundingBox('{owner}#1', true);
            return api.getCurrentGeneratorType('{owner}#1', 'generator');
        }})""")
    assert sim.picture().size == (480, 270)
    widths = ".map((kind) => api.getBoundingBox(api.primitive(kind, kind), true).width)"
    assert min(sim.js(f"{listing['primitives']}{widths}")) >= 100
