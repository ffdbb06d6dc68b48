// A helper is a layer that serves a shape from one of its lists: a gradient, a filter or a stagger.
// Ours are the shape's children, so that they are copied, moved and deleted with it.

import { WHOLE_LAYER } from "../changes/guard.js";
import { feedsOf } from "../inputs.js";
import { atFrame, typeOf, withDescendants } from "../layers.js";
import { layersIn } from "../looks.js";
import { remembered } from "../maps.js";
import { sure } from "../sure.js";
import { reparent } from "./hierarchy.js";
import { makeRoomFor } from "./lists.js";
import { appendTo, unlink } from "./wiring.js";

/** @import { Plug } from "../inputs.js" */
/** @import { Plan, PlannedLayer } from "./plan.js" */
/** @import { Transaction } from "./transaction.js" */

/**
 * One may serve thousands, so that is asked only once.
 * @param {Transaction} tx @param {string} helper
 */
function isShared({ sharedHelpers }, helper) {
  if (!sharedHelpers.has(helper) && feedsOf(helper).length > 1) sharedHelpers.add(helper);
  return sharedHelpers.has(helper);
}

/**
 * Which of a list's layers can serve again, one for each of `types`, and the slots of those that cannot.
 * One that serves others too cannot.
 * @param {Transaction} tx @param {string} id @param {string} list @param {(helper: string) => boolean} isOfKind
 * @param {string[]} types
 */
export function helpersFor(tx, id, list, isOfKind, types) {
  /** @type {(string | null)[]} */
  const kept = types.map(() => null);
  const spare = layersIn(tx.inputs, id, list).filter(([, { layer }]) => {
    if (!isOfKind(layer)) return false;
    const place = types.findIndex((type, index) => type === typeOf(layer) && !kept[index]);
    if (place < 0 || isShared(tx, layer)) return true;
    kept[place] = layer;
    return false;
  });
  return { kept, spare };
}

/**
 * For the helpers in these slots, which may be deleted.
 * @param {Plan} plan @param {PlannedLayer} layer @param {[string, Plug][]} slots
 */
export function planRetiring(plan, layer, slots) {
  plan.overwrites(layer, ...slots.map(([slot]) => slot));
  for (const [, { layer: helper }] of slots) {
    if (isShared(plan.tx, helper)) continue;
    for (const id of withDescendants(helper)) plan.overwrites(plan.existing(id), WHOLE_LAYER);
  }
  plan.needsCheckpoint ||= slots.length > 0;
}

/** @param {Transaction} tx @param {string} parent @param {string} type @param {string} name */
export function makeHelper(tx, parent, type, name) {
  const helper = atFrame(api.getParentComp(parent), null, () => tx.make(type, () => api.create(type, name)));
  Object.assign(sure(tx.made.get(helper)), { name, isHelper: true });
  reparent(tx, helper, parent, true);
  return helper;
}

/** @param {Transaction} tx @param {string} id @param {string} list @param {string} type @param {string} role */
export function attachHelper(tx, id, list, type, role) {
  makeRoomFor(tx, id, list);
  const attr = tx.attribute(id, list);
  const helper = makeHelper(tx, id, type, `${api.getNiceName(id)}: ${role}`);
  appendTo(tx, { layer: helper, attr: "id" }, id, attr);
  return helper;
}

/** @param {Transaction} tx @param {string} id @param {[string, Plug][]} slots */
export function retireHelpers(tx, id, slots) {
  for (const [slot, source] of [...slots].reverse()) {
    unlink(tx, source, id, slot);
    remembered(tx.retired, source.layer, () => sure(tx.claims.index));
  }
}

/**
 * Those that now serve nothing go with the edit's deletes.
 * @param {Transaction} tx @param {Plan} plan
 */
export function doomIdleHelpers(tx, plan) {
  for (const [helper, index] of tx.retired) {
    const family = withDescendants(helper);
    /** @param {string} id */
    const isNeeded = (id) => api.isShape(id) || feedsOf(id).some(([, { layer }]) => !family.includes(layer));
    if (family.some(isNeeded)) continue;
    plan.doomed.set(plan.existing(helper), index);
    for (const id of family) plan.condemned.add(id);
  }
}
