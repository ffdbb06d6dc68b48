"""The switch that gives edits effects which nobody asked for."""

from tests.simulators.cavalry.scenes import RICH

IDLE_EDITS = "for (let n = 0; n < {}; n++) api.rename('basicShape#1', 'Box')"


def layers_after(sim, seed, edits=10):
    sim.js(RICH)
    sim.switch(side_effects=seed)
    sim.do("open_script", path=sim.file("edits.js", IDLE_EDITS.format(edits)))
    layers = sim.do("dump")["layers"]
    return {name: layer | {"uuid": ""} for name, layer in layers.items()}


def test_a_seed_always_gives_the_same_effects(sim):
    assert layers_after(sim, 3, 40) == layers_after(sim, 3, 40) != layers_after(sim, 4, 40)


def test_effects_are_of_every_kind_and_stay_on_the_layer_named(sim):
    quiet = layers_after(sim, 0)
    box, changed, spared = quiet.pop("basicShape#1"), set(), 0
    for seed in range(1, 50):
        others = layers_after(sim, seed)
        struck = others.pop("basicShape#1")
        assert others == quiet
        changed |= {field for field in box | struck if box.get(field) != struck.get(field)}
        spared += struck == box
    assert changed == {"values", "slots", "inputs", "keys", "curves", "in_frame", "out_frame"}
    assert 5 < spared < 30


def test_the_artist_s_edits_have_none(sim):
    sim.switch(side_effects=1)
    before = sim.do("dump")
    sim.js(IDLE_EDITS.format(100))
    assert sim.do("dump") == before
