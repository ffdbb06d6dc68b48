"""Whatever a script does, the simulator stays whole."""

import pytest

from tests.sampling import sampled
from tests.simulators.cavalry.scenes import RICH

SWITCHES = [
    *("loose_plugs", "connect_adds_slot", "curve_outlives_keys", "every_list_closes_gap"),
    *("unused_paint_stays", "disconnect_keeps_value", "reuse_ids", "moved_key_replaces"),
]
CALLS = """
const below = (count) => (seed = (seed * 48271) % 2147483647) % count;
const pick = (items) => items[below(items.length)];
const any = () => pick(api.getAllSceneLayers());
const layer = () => pick(api.getCompLayers(false)) ?? api.create('null');
const deeper = (id, path, inner = pick(api.getAttrChildren(id, path))) =>
  inner && below(3) ? deeper(id, inner) : path;
const spot = (id = layer()) => {
  const busy = [...api.getInConnectedAttributes(id), ...api.getAnimatedAttributes(id)];
  const paths = api.getAttributes(id).filter((path) => path !== 'cameraType');
  return [id, below(2) && busy.length ? pick(busy) : deeper(id, pick(paths) ?? 'id')];
};
const lists = ['filters', 'masks', 'deformers', 'shapes', 'material.colorShaders', 'array'];
const kinds = ['duplicator', 'valueArray', 'blurFilter', 'noise', 'colorMaterial', 'subMesh',
  'colorShader', 'group'];
const at = ([id, path], value) => [id, {[path]: value}];
const calls = {
  create: () => [pick(kinds)],
  primitive: () => ['ellipse', 'Disc'],
  set: () => at(spot(), below(50)),
  keyframe: ([id, values] = at(spot(), below(50))) => [id, below(4), values],
  modifyKeyframe: () => at(spot(), {frame: below(4), newFrame: below(4), type: below(3)}),
  deleteKeyframe: () => [...spot(), below(4)],
  deleteAnimation: spot, disconnectInput: spot, removeArrayIndex: spot, resetAttribute: spot,
  connect: () => [...(below(2) ? [any(), 'id'] : spot()),
    ...(below(2) ? spot() : [layer(), pick(lists)]), true],
  disconnectOutputs: () => [any(), 'id'],
  addArrayIndex: () => [layer(), pick(lists)],
  reorderArrayAttr: () => [layer(), pick(lists), below(3), below(3)],
  setGenerator: () => [layer(), 'generator', pick(['starShape', 'pathDistribution', 'valueNoise'])],
  setFill: () => [layer(), !below(2)], setStroke: () => [layer(), !below(2)],
  parent: () => [layer(), layer()], reorder: () => [layer(), layer()],
  duplicate: () => [layer(), !below(2)], makeEditable: () => [layer(), !below(2)],
  deleteLayer: () => [layer()], offsetLayerTime: () => [layer(), 2],
  select: () => [[layer(), layer()]], bringForward: () => [], preCompose: () => [],
  exportSceneAs: () => [api.getHomeFolder() + '/midway'], setFrame: () => [below(9)],
  deserialise: () => [api.serialise([layer()], false)],
};
function callAny() {
  const name = pick([...Object.keys(calls), 'connect', 'connect', 'keyframe', 'create']);
  api[name](...calls[name]());
}
"""


@pytest.mark.parametrize("seed", sampled(range(1, 300), [1, 2, 3, 4, 5]))
def test_the_scene_still_draws_saves_and_reopens(sim, seed):
    sim.js(RICH)
    sim.switch(side_effects=seed, **{name: bool(seed >> n & 1) for n, name in enumerate(SWITCHES)})
    script = f"let seed = {seed};{CALLS} for (let n = 0; n < 150; n++) callAny();"
    sim.do("open_script", path=sim.file("calls.js", script))
    sim.picture(percent=2)
    before = sim.do("dump")["layers"]
    sim.reopen()
    assert sim.do("dump")["layers"] == before


@pytest.mark.parametrize("seed", sampled(range(1, 40), [5]))
def test_a_kept_text_equals_one_written_afresh(sim, seed):
    everything = "api.serialise(api.getAllSceneLayers(), false)"
    sim.switch(saved_order="fixed")
    sim.js(f"{RICH} var seed = {seed};{CALLS} globalThis.callAny = callAny; void 0")
    for step in range(100):
        sim.switch(easing_power=2 + step // 10)
        sim.js(f"callAny(); {everything}; 0")
        kept = sim.js(everything)  # In a turn of its own, once new connections have been evaluated.
        sim.forget_kept_texts()
        assert kept.split("},{") == sim.js(everything).split("},{")
