// Swapping a layer's generator, and turning its fill or stroke on and off.

import { PAINTS } from "../aliases.js";
import { notApplied } from "../failures.js";
import { isStockInput } from "../inputs.js";
import { PAINT_TYPES, partType, putPart, slotAbove } from "../parts.js";

/** @import { Transaction } from "./transaction.js" */

/** @param {string} id @param {string} path */
export function lacksPaint(id, path) {
  const slot = slotAbove(path);
  return slot !== undefined && slot in PAINT_TYPES && !partType(id, slot) && api.isShape(id);
}

/** @param {string} id @param {string} path */
export function isPaint(id, path) {
  return PAINTS.has(path) && api.isShape(id);
}

/**
 * A layer of its own, such as a shared material, can stand in for a part. A write then lands there.
 * @param {Transaction} tx @param {string} id @param {string} path
 */
export function touchSharedPart(tx, id, path) {
  const slot = slotAbove(path);
  const input = slot && tx.inputs.of(id, slot);
  if (!input) return;
  tx.touch(input.layer);
  tx.claims.expect(input.layer, path.slice(slot.length + 1));
}

/**
 * Whether the artist's keys or connections would go with a generator, fill or stroke.
 * @param {Transaction} tx @param {string} id @param {string} slot
 */
export function holdsWork(tx, id, slot) {
  /** @param {string} path */
  const isInside = (path) => slotAbove(path) === slot;
  if ([...api.getAnimatedAttributes(id), ...api.getOutConnectedAttributes(id)].some(isInside)) return true;
  const inputs = tx.inputs.among(id, api.getInConnectedAttributes(id).filter(isInside));
  return inputs.some(([path, input]) => !isStockInput(input, path));
}

/**
 * Says whether it took.
 * @param {Transaction} tx @param {string} id @param {string} slot @param {string} type
 */
export function changePart(tx, id, slot, type) {
  const problem = () => partType(id, slot) !== type && `the ${slot} of ${id} is not ${type || "off"}.`;
  tx.claims.add(id, slot, "part", { problem });
  if (!problem()) return true;
  for (const [, { layer, attr }] of tx.touchFed(id, slot)) tx.claims.drop(layer, attr);
  tx.claims.expect(id, slot);
  tx.claims.dropInside(id, slot);
  putPart(id, slot, type);
  if (slot in PAINT_TYPES && !tx.fresh.has(id)) tx.baseline.addPaint(id, slot, Boolean(type));
  tx.forgetCurves(id);
  tx.inputs.forgetTaken();
  return !problem();
}

/** @param {Transaction} tx @param {string} id @param {string} slot @param {boolean} wanted */
export function switchPaint(tx, id, slot, wanted) {
  if (changePart(tx, id, slot, wanted ? PAINT_TYPES[slot] : "")) return;
  throw notApplied(`The ${slot} of ${id} was not turned ${wanted ? "on" : "off"}.`);
}
