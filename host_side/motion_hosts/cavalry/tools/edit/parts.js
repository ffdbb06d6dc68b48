// A part is the generator, fill or stroke that is built into a layer.

import { pathsInside } from "../attributes.js";
import { notApplied } from "../failures.js";
import { plugOf } from "../inputs.js";
import { captureAttributes, identical, restoreAttributes } from "./snapshot.js";

/** @import { Inputs } from "../inputs.js" */
/** @import { Captured } from "./snapshot.js" */
/** @import { Transaction } from "./transaction.js" */

/** @typedef {string | boolean} PartType A generator's type, or whether there is a fill or stroke. */
/** @typedef {{type: PartType, entries: Captured[], outputs: [string, string[]][]}} CapturedPart */

export const PAINTS = new Map([
  ["fill", { slot: "material", colour: "material.materialColor" }],
  ["stroke", { slot: "stroke", colour: "stroke.strokeColor" }],
]);

/** @param {string} id @param {string} slot */
export function partType(id, slot) {
  if (slot === "generator") return api.getCurrentGeneratorType(id, slot);
  return slot === "stroke" ? api.hasStroke(id) : api.hasFill(id);
}

/** @param {string} id @param {string} slot @param {PartType} type */
function putPart(id, slot, type) {
  if (slot === "generator") api.setGenerator(id, slot, String(type));
  else if (slot === "stroke") api.setStroke(id, Boolean(type));
  else api.setFill(id, Boolean(type));
}

/** @param {string} id @param {string} path */
export function lacksPaint(id, path) {
  const slot = /^(material|stroke)\./.exec(path)?.[1];
  return slot !== undefined && !partType(id, slot) && api.isShape(id);
}

/** @param {string} id @param {string} path */
export function isPaint(id, path) {
  return PAINTS.has(path) && api.isShape(id);
}

/**
 * Whether keys or connections would go with a generator, fill or stroke.
 * @param {string} id @param {string} slot
 */
export function holdsWork(id, slot) {
  const connected = [...api.getInConnectedAttributes(id), ...api.getOutConnectedAttributes(id)];
  return [...api.getAnimatedAttributes(id), ...connected].some((path) => path.startsWith(`${slot}.`));
}

/** @param {Inputs} inputs @param {string} id @param {string} slot @returns {CapturedPart} */
function capturePart(inputs, id, slot) {
  const type = partType(id, slot);
  if (!type) return { type, entries: [], outputs: [] };
  const sources = api.getOutConnectedAttributes(id).filter((path) => path.startsWith(`${slot}.`));
  return {
    type,
    entries: captureAttributes(inputs, id, pathsInside(id, slot)),
    outputs: sources.sort().map((path) => [path, api.getOutConnections(id, path).sort()]),
  };
}

/** @param {Inputs} inputs @param {string} id @param {string} slot @param {CapturedPart} part */
function restorePart(inputs, id, slot, { type, entries, outputs }) {
  if (partType(id, slot) !== type) putPart(id, slot, type);
  if (partType(id, slot) !== type) return;
  inputs.forgetTaken();
  restoreAttributes(inputs, id, entries);
  for (const [path, targets] of outputs) {
    const present = new Set(api.getOutConnections(id, path));
    for (const { layer, attr } of targets.filter((target) => !present.has(target)).map(plugOf)) {
      inputs.connect({ layer: id, attr: path }, layer, attr);
    }
  }
}

/**
 * Says whether it took. A new layer's part is preserved too: an earlier inverse may need a
 * connection that goes with it.
 * @param {Transaction} tx @param {string} id @param {string} slot @param {PartType} type
 */
export function changePart(tx, id, slot, type) {
  if (partType(id, slot) === type) return true;
  const before = capturePart(tx.inputs, id, slot);
  if (before.entries.some((entry) => entry.keys?.some((key) => !key.data))) tx.losesKeyData(id, slot);
  tx.record(`${id}.${slot}`, () => {
    restorePart(tx.inputs, id, slot, before);
    return identical(capturePart(tx.inputs, id, slot), before);
  });
  putPart(id, slot, type);
  tx.forgetCurves(id);
  tx.inputs.forgetTaken();
  return partType(id, slot) === type;
}

/** @param {Transaction} tx @param {string} id @param {string} slot @param {boolean} wanted */
export function switchPaint(tx, id, slot, wanted) {
  if (changePart(tx, id, slot, wanted)) return;
  throw notApplied(`The ${slot} of ${id} was not turned ${wanted ? "on" : "off"}.`);
}
