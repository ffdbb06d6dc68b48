import pytest

SCENE = "cavalry_get_scene"
STAGE = """
var cast = api.create("group", "Cast"), hero = api.primitive("star", "Hero");
var cape = api.primitive("rectangle", "Hero's cape"), title = api.create("textShape", "Title");
api.parent(hero, cast); api.parent(cape, hero);
var credits = api.createComp("Credits");
api.setActiveComp(credits); api.create("textShape", "Hero credit");
api.setActiveComp("compNode#1"); api.select([title]); api.setFrame(4);
"""


def pages(desk, **filters):
    offset = 0
    while offset is not None:
        result = desk.ok(SCENE, offset=offset, **filters)
        assert len(result.text) <= 24_000
        yield result.data
        offset = result.data.get("next_offset")


def found(desk, **filters):
    return sorted(layer["name"] for page in pages(desk, **filters) for layer in page["layers"])


def test_a_layer_shows_only_what_it_has(desk):
    desk.artist(
        STAGE + "api.set(hero, {opacity: 40}); api.keyframe(hero, 0, {'position.x': 1});"
        "var dice = api.create('random', 'Dice'); api.connect(dice, 'id', cape, 'opacity');"
        "api.setAttributeExpression(cape, 'opacity', '*2'); api.select([title])"
    )
    scene = desk.ok(SCENE).data
    assert scene["comp"] == {"id": "compNode#1", "name": "Composition 1"}
    assert (scene["frame"], scene["selection"]) == (4, ["textShape#1"])
    layers = {layer["name"]: layer for layer in scene["layers"]}
    hero, cape = layers["Hero"], layers["Hero's cape"]
    assert (hero["parent"], hero["children"]) == ("group#1", [cape["id"]])
    assert (hero["nonDefault"]["opacity"], hero["animated"]) == (40, ["position", "position.x"])
    assert cape["connectionsIn"]["opacity"].startswith("random#1.")
    assert cape["expressions"] == {"opacity": "*2"}
    assert list(layers["Dice"]["connectionsOut"].values()) == [[f"{cape['id']}.opacity"]]
    assert layers["Title"] == {
        "id": "textShape#1",
        "name": "Title",
        "type": "textShape",
        "comp": "compNode#1",
    }


def test_filters_narrow_each_other_and_change_nothing(desk):
    desk.artist(STAGE)
    before = desk.dump()
    assert found(desk, comp="Credits") == ["Hero credit"]
    assert found(desk, subtree="Hero") == ["Hero", "Hero's cape"]
    assert found(desk, type="textshape") == ["Hero credit", "Title"]
    assert found(desk, name="HERO") == ["Hero", "Hero credit", "Hero's cape"]
    assert found(desk, name="hero", comp="compNode#1", type="basicShape", limit=1) == [
        "Hero",
        "Hero's cape",
    ]
    assert found(desk, subtree="Cast", comp="Credits") == found(desk, type="duplicator") == []
    assert desk.ok(SCENE, offset=99).data["layers"] == []
    assert desk.dump() == before
    assert desk.artist("[api.getActiveComp(), api.getSelection()]") == [
        "compNode#1",
        ["textShape#1"],
    ]


def test_unknown_and_shared_names_come_with_candidates(desk):
    desk.artist(STAGE + "api.create('group', 'Cast')")
    assert desk.refused(SCENE, subtree="Cast")["candidates"] == ["group#1", "group#2"]
    assert desk.refused(SCENE, comp="Credit")["candidates"] == ["Credits"]
    assert "textShape" in desk.refused(SCENE, type="txtShape")["candidates"]


@pytest.mark.parametrize("brief", [False, True])
def test_pages_hold_every_layer_once(desk, brief):
    desk.artist("for (let i = 0; i < 400; i++) api.primitive('star', `Star \"${i}\"`)")
    read = list(pages(desk, brief=brief))
    ids = [layer["id"] for page in read for layer in page["layers"]]
    assert len(read) > 1 and f"offset {read[0]['next_offset']}" in read[0]["note"]
    assert ids == desk.artist("api.getAllSceneLayers()") and read[0]["total"] == 401


def test_no_layer_overflows_a_page(desk):
    desk.artist(
        """
        const huge = "\\u0001".repeat(50000), many = [];
        api.rename(api.getActiveComp(), huge);
        api.set(api.create("textShape", huge), {text: huge});
        const hub = api.create("duplicator", "Hub"), dice = api.create("random", "Dice");
        for (let i = 0; i < 700; i++) {
          many.push(api.primitive("star", "Spoke"));
          api.connect(many[i], "id", hub, "shapes");
          api.connect(dice, "id", many[i], "opacity");
        }
        api.select(many);
        """
    )
    for kind in ("compNode", "textShape", "duplicator", "random"):
        [page] = pages(desk, type=kind)
        assert "[cut" in str(page["layers"][0])


def test_a_first_page_costs_no_more_in_a_scene_ten_times_the_size(open_desk):
    costs = []
    for layers in (1000, 10_000):
        desk = open_desk("--no-resident", "--layers", layers)
        desk.ok(SCENE)
        before = desk.cavalry.native_calls()
        assert desk.ok(SCENE).data["total"] > layers
        costs.append(desk.cavalry.native_calls() - before)
        desk.cavalry.kill()
        desk.broker.close()
    assert costs[1] <= 2 * costs[0]
