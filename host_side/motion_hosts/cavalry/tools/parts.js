// A part is the generator, fill or stroke that is built into a layer. It is a node of its own, whose
// attributes the layer shows under the part's slot, as in generator.radius.

import { CURVE_TYPES, curveOf } from "./curves.js";
import { typeOf } from "./layers.js";

export const PART_SLOTS = ["generator", "material", "stroke"];
/** @type {Record<string, string>} */
export const PAINT_TYPES = { material: "colorMaterial", stroke: "strokeMaterial" };

/**
 * The slot of the part that holds an attribute, if one does.
 * @param {string} path
 */
export function slotAbove(path) {
  return /^(generator|material|stroke)\./.exec(path)?.[1];
}

/**
 * "" if there is none.
 * @param {string} id @param {string} slot
 */
export function partType(id, slot) {
  if (!PAINT_TYPES[slot]) return api.getCurrentGeneratorType(id, slot);
  return (slot === "stroke" ? api.hasStroke(id) : api.hasFill(id)) ? PAINT_TYPES[slot] : "";
}

/** @param {string} id @param {string} slot */
export function partAt(id, slot) {
  return api.getCurrentGenerator(id, slot) || api.getInConnection(id, slot).split(".")[0];
}

/** @param {string} id @param {string} slot @param {string} type */
export function putPart(id, slot, type) {
  if (slot === "stroke") api.setStroke(id, Boolean(type));
  else if (slot === "material") api.setFill(id, Boolean(type));
  else api.setGenerator(id, slot, type);
}

/**
 * The layer that a node is, or is a part or curve of. Cavalry does not say whose those are, so that takes a
 * search of the scene, which `owners` keeps.
 * @param {string} node @param {Map<string, string>} owners
 */
export function layerOf(node, owners) {
  if (api.getParentComp(node) || /^(compNode|asset|renderQueueItem)#/.test(node)) return node;
  if (!owners.has(node)) {
    owners.set(node, node);
    for (const id of api.getAllSceneLayers()) {
      const held = CURVE_TYPES.has(typeOf(node))
        ? api.getAnimatedAttributes(id).map((leaf) => curveOf(id, leaf))
        : PART_SLOTS.map((slot) => api.getCurrentGenerator(id, slot));
      for (const own of held) owners.set(own, id);
    }
  }
  return owners.get(node) ?? node;
}
