// What connecting and disconnecting do beyond the connection itself, and how its ends are named.

import { fresh } from "./layers.js";

/**
 * Each of these types goes into a new layer's list.
 * @param {string} ownerType @param {string} list @param {string[]} types
 */
function filledList(ownerType, list, types) {
  const [owner, ...sources] = [ownerType, ...types].map(fresh);
  for (const source of sources) api.connect(source, "id", owner, list, true);
  return { owner, sources };
}

/** @param {string} ownerType @param {string} list @param {string} type */
function closesGap(ownerType, list, type) {
  const { owner, sources } = filledList(ownerType, list, [type, type]);
  api.disconnect(sources[0], "id", owner, `${list}.0`);
  return api.getArrayCount(owner, list) === 1;
}

function shadedBox() {
  return filledList("rectangle", "material.colorShaders", ["gradientShader"]);
}

export const wiringProbes = {
  connect_hides_source: () => api.get(filledList("duplicator", "shapes", ["rectangle"]).sources[0], "hidden"),
  disconnect_unhides() {
    const { owner, sources } = filledList("rectangle", "masks", ["rectangle"]);
    api.disconnect(sources[0], "id", owner, "masks.0.id");
    return !api.get(sources[0], "hidden");
  },
  filters_close_gap: () => closesGap("rectangle", "filters", "blurFilter"),
  shapes_close_gap: () => closesGap("duplicator", "shapes", "rectangle"),
  connect_adds_slot() {
    const box = fresh("rectangle");
    api.connect(fresh("blurFilter"), "id", box, "filters.0", true);
    return api.getArrayCount(box, "filters") === 1;
  },
  lists_without_empty_slots: () =>
    Object.entries({
      filters: "rectangle",
      masks: "rectangle",
      "material.colorShaders": "rectangle",
      shapes: "duplicator",
    })
      .filter(([list, type]) => {
        const owner = fresh(type);
        api.addArrayIndex(owner, list);
        return api.getArrayCount(owner, list) === 0;
      })
      .map(([list]) => list),
  force_changes_nothing() {
    // The two ends are free and fit, so the call without force has nothing to ask in a dialog.
    const [forced, unforced] = [true, false].map((force) => {
      const [box, driver] = [fresh("rectangle"), fresh("value")];
      api.connect(driver, "id", box, "opacity", force);
      const inputs = api.getInConnectedAttributes(box).map((path) => [path, api.getInConnection(box, path)]);
      return JSON.stringify([inputs.sort(), api.getParent(driver), api.get(driver, "hidden")]).replace(/#\d+/g, "");
    });
    return forced.includes("opacity") && forced === unforced;
  },
  paints_are_nodes() {
    const box = fresh("rectangle");
    api.setStroke(box, true);
    return ["material", "stroke"].every((slot) => api.getCurrentGenerator(box, slot).includes("Material#"));
  },
  shader_plug: () => api.getInConnectedAttributes(shadedBox().owner).find((path) => path.includes("colorShaders")),
  slots_define_their_plug() {
    const { owner } = shadedBox();
    if (!api.hasAttribute(owner, "material.colorShaders.0")) return false;
    /** @type {{attrId: string}[]} */
    const fields = api.getAttributeDefinition(owner, "material.colorShaders.0").children ?? [];
    return fields.some(({ attrId }) => attrId.endsWith("shader"));
  },
  part_names() {
    const { owner, sources } = shadedBox();
    return api.getOutConnections(sources[0], "id")[0].startsWith(`${owner}.`) ? "layer" : "part";
  },
  out_stands_for_id() {
    const [box, driver] = [fresh("rectangle"), fresh("value")];
    api.connect(driver, "id", box, "opacity", true);
    api.disconnect(driver, "out", box, "opacity");
    return api.getInConnection(box, "opacity") === "";
  },
  stock_inputs: () => api.getInConnectedAttributes(fresh("oscillator")).sort(),
};
