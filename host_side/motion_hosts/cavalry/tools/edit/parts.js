// A part is the generator, fill or stroke that is built into a layer.

import { pathsInside } from "../attributes.js";
import { notApplied } from "../failures.js";
import { plugOf } from "../inputs.js";
import { captureAttributes, identical, restoreAttributes } from "./snapshot.js";

export const PAINTS = new Map([
  ["fill", { slot: "material", colour: "material.materialColor" }],
  ["stroke", { slot: "stroke", colour: "stroke.strokeColor" }],
]);

export function partType(id, slot) {
  if (slot === "generator") return api.getCurrentGeneratorType(id, slot);
  return slot === "stroke" ? api.hasStroke(id) : api.hasFill(id);
}

function putPart(id, slot, type) {
  if (slot === "generator") api.setGenerator(id, slot, type);
  else if (slot === "stroke") api.setStroke(id, type);
  else api.setFill(id, type);
}

export function lacksPaint(id, path) {
  const slot = /^(material|stroke)\./.exec(path)?.[1];
  return Boolean(slot) && !partType(id, slot) && api.isShape(id);
}

export function isPaint(id, path) {
  return PAINTS.has(path) && api.isShape(id);
}

// Whether keys or connections would go with a generator, fill or stroke.
export function holdsWork(id, slot) {
  const connected = [...api.getInConnectedAttributes(id), ...api.getOutConnectedAttributes(id)];
  return [...api.getAnimatedAttributes(id), ...connected].some((path) => path.startsWith(`${slot}.`));
}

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

// Says whether it took. A new layer's part is preserved too: an earlier inverse may need a
// connection that goes with it.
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

export function switchPaint(tx, id, slot, wanted) {
  if (changePart(tx, id, slot, wanted)) return;
  throw notApplied(`The ${slot} of ${id} was not turned ${wanted ? "on" : "off"}.`);
}
