"""The simulator offers what its tables say, and they say what the API's listing does."""

import pytest

from motion_simulators.cavalry import facts
from motion_simulators.cavalry.model import curves, schema
from tests.cavalry_names import DISTRIBUTIONS, PRIMITIVE_GENERATORS, PROPERTIES, RENDER_FORMATS

SPACES = ("api", "cavalry", "ui", "console")
MEMBERS = {".".join(name.split(".")[:2]) for name in facts.ARGUMENT_COUNTS}
FROM_2_8 = {"api.getMagicEasing"}


@pytest.fixture
def listing(oracle):
    return oracle("cavalry-api.json")


def test_scripts_see_the_real_names_and_no_others(sim):
    seen = {f"{space}.{name}" for space in SPACES for name in sim.js(f"Object.keys({space})")}
    assert seen == MEMBERS - FROM_2_8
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
    def named(part):
        return {
            f"{space}.{name}": fact
            for space, members in listing["namespaces"].items()
            for name, fact in members[part].items()
        }

    assert named("functions").keys() | named("classes").keys() == MEMBERS
    assert {name for name, call in named("functions").items() if "since" in call} == FROM_2_8
    assert named("properties").keys() >= PROPERTIES
    generators = [n for n, kind in listing["node_types"].items() if kind["super"] == "primitive"]
    assert sorted(generators) == PRIMITIVE_GENERATORS
    assert listing["distributions"] == DISTRIBUTIONS
    assert listing["render_formats"] == RENDER_FORMATS
    assert list(facts.LAYER_TYPES) == listing["layer_types"]
    assert set(listing["not_creatable"]) == facts.NOT_CREATABLE
    assert set(facts.PRIMITIVES) == set(listing["primitives"])
    assert set(curves.EASINGS) == set(listing["magic_easing"])


def compare_default(attr, fact):
    if isinstance(fact.get("default"), dict):
        assert fact["default"].items() <= attr.default.items()
    elif "default" in fact and attr.type != "assetId":
        assert attr.default == fact["default"]


def test_node_types(listing):
    for kind, published in listing["node_types"].items():
        assert schema.supertypes(kind)[1:2] == tuple(filter(None, [published["super"]]))
        for name, fact in published["attributes"].items():
            attr = schema.attributes(kind)[name]
            assert attr.type == fact["type"] or fact["type"] is None or kind == "javaScriptShape"
            assert (attr.low, attr.high) == (fact.get("min", attr.low), fact.get("max", attr.high))
            assert attr.keyable == fact.get("keyable", attr.keyable)
            assert attr.read_only == fact.get("read_only", attr.read_only)
            assert {
                int(n): text for n, text in fact.get("enum", {}).items()
            }.items() <= attr.labels.items()
            assert attr.part == fact.get("default_generator", attr.part)
            assert attr.first_slots == fact.get("initial_slots", attr.first_slots)
            compare_default(attr, fact)


def compare_fields(table, published, slots):
    assert table.keys() >= published.keys()
    for name, fact in published.items():
        compare_attribute(table[name], fact, slots)


def compare_attribute(attr, fact, slots):
    assert attr.type == fact["type"]
    compare_default(attr, fact)
    channels = attr.children if attr.type in schema.CHANNELS else {"": attr}
    for channel, leaf in channels.items() if attr.type != "color" else ():
        limits = (fact.get("min"), fact.get("max"))
        assert [leaf.low, leaf.high] == [
            n.get(channel) if isinstance(n, dict) else n for n in limits
        ]
    assert sorted(attr.labels) == sorted(fact.get("enum", []))
    flags = {"keyable": True, "connectable": True, "read_only": False, "closes_gap": False}
    for field, absent in {**flags, "part": "", "from_comp": ""}.items():
        assert getattr(attr, field) == fact.get(field, absent), (field, fact)
    assert attr.accepts == set(fact.get("accepts", []))
    compare_fields(attr.children, fact.get("fields", {}), slots)
    if isinstance(fact.get("slot"), str):
        compare_fields(attr.item.children, slots[fact["slot"]], slots)
    elif "slot" in fact:
        compare_attribute(attr.item, fact["slot"], slots)


def test_common_types_in_full(oracle):
    published = oracle("cavalry-layer-types.json")
    for kind, facts_of_type in published["types"].items():
        assert schema.supertypes(kind)[1:2] == tuple(filter(None, [facts_of_type["super"]]))
        compare_fields(schema.own_attributes(kind), facts_of_type["attributes"], published["slots"])


def test_what_a_new_layer_starts_with(sim, oracle):
    published = oracle("cavalry-layer-types.json")
    for kind, facts_of_type in published["types"].items():
        for name, fact in facts_of_type["attributes"].items():
            if "first_slots" in fact:
                count = sim.js(
                    f"var made = api.create('{kind}'); api.getArrayCount(made, '{name}')"
                )
                assert count == len(fact["first_slots"])
            for index, slot in enumerate(fact.get("first_slots", [])):
                assert slot == {n: sim.js(f"api.get(made, '{name}.{index}.{n}')") for n in slot}
    sim.js("api.newScene(); api.createCompReference(api.createComp('Inner'))")
    for kind in ("oscillator", "gradientShader", "planarCamera", "imageShader", "noiseShader"):
        sim.js(f"api.create('{kind}')")
    for link in published["observed"]["made_on_create"]:
        source, target = (end.replace(".", "#1.", 1) for end in link.split(">"))
        assert sim.js(f"api.getInConnection(...{target.split('.', 1)})") == source


def test_recorded_answers_of_the_real_app(sim, listing):
    attributes, supertypes, definition, bounds = listing["observed"].values()
    sim.js("var disc = api.primitive('ellipse', 'Disc')")
    assert sorted(sim.js("api.getAttributes(disc)")) == sorted(attributes)
    assert sim.js("api.getSuperTypes(disc)") == supertypes
    assert sim.js("api.getAttributeDefinition(disc, 'opacity')") == definition
    assert sim.js("api.getBoundingBox(disc, true)") == bounds


def test_every_listed_type_is_in_the_tables():
    tabled = {kind for _, *kinds in facts.rows("supertypes") for kind in kinds}
    for table in ("node_types", "partial_types", "guesses"):
        tabled.update(*(kinds.split(",") for kinds, *_ in facts.rows(table)))
    assert tabled >= facts.LAYER_TYPES.keys()


def test_every_listed_type_can_be_made_read_and_drawn(sim):
    kinds = set(facts.LAYER_TYPES) - {"cameraGuide", *facts.NOT_CREATABLE}
    made = sim.js(f"""{sorted(kinds)}.map((kind) => {{
        const id = api.create(kind);
        for (const path of api.getAttributes(id)) api.get(id, path), api.isAttrDefault(id, path);
        return api.getLayerType(id);
    }})""")
    assert made == sorted(kinds)
    slots = {"duplicator": DISTRIBUTIONS, "renderQueueItem": RENDER_FORMATS}
    sim.js("api.addRenderQueueItem(api.getActiveComp())")
    for owner, family in slots.items():
        assert family == sim.js(f"""{family}.map((kind) => {{
            api.setGenerator('{owner}#1', 'generator', kind);
            api.getBoundingBox('{owner}#1', true);
            return api.getCurrentGeneratorType('{owner}#1', 'generator');
        }})""")
    assert sim.picture().size == (480, 270)
    before = sim.do("dump")["layers"]
    sim.reopen()
    assert sim.do("dump")["layers"] == before
    widths = ".map((kind) => api.getBoundingBox(api.primitive(kind, kind), true).width)"
    assert min(sim.js(f"{list(facts.PRIMITIVES)}{widths}")) >= 100
