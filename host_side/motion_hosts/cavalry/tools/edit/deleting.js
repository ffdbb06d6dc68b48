// A deleted layer can come back only under another id, so deletes wait until everything else has been read back.

import { holdsValue } from "../attributes.js";
import { notApplied, Refusal } from "../failures.js";
import { feedsOf, isStockInput, plugText, slotOf } from "../inputs.js";
import { withDescendants } from "../layers.js";
import { layerOf } from "../parts.js";
import { sure } from "../sure.js";
import { listed } from "../text.js";
import { packLeaving } from "../undo/recording.js";
import { undeletable } from "./undeletable.js";

/** @import { Operation } from "./operations.js" */
/** @import { Apply, Plan } from "./plan.js" */
/** @import { Transaction } from "./transaction.js" */

/** @param {string} id @param {string} activeComp */
export function refuseUndeletable(id, activeComp) {
  const why = undeletable(id, activeComp);
  if (why) throw new Refusal("UNSAFE_CALL", `${id} cannot be deleted. ${why}`);
}

/** @param {Operation<"layer">} op @param {Plan} plan @returns {Apply} */
export function planDelete(op, plan) {
  const layer = plan.layer(op.layer);
  if (layer.id) refuseUndeletable(layer.id, plan.lastComp ? plan.lastComp.id : api.getActiveComp());
  plan.doomed.set(layer, sure(plan.tx.claims.index));
  plan.needsCheckpoint ||= Boolean(layer.id) || plan.adopts;
  return () => void withDescendants(layer.id, plan.condemned);
}

/**
 * What a deleted layer fed loses that input, and a list may close the gap.
 * @param {Transaction} tx @param {Set<string>} gone
 */
function releaseOrphans(tx, gone) {
  const fedLayers = [];
  for (const id of gone) {
    tx.claims.dropLayer(id);
    const orphans = feedsOf(id).filter(([, target]) => !gone.has(target.layer));
    for (const [, { layer, attr }] of orphans) {
      fedLayers.push(layerOf(layer, tx.partOwners));
      const root = slotOf(attr)?.list ?? attr;
      tx.claims.expect(layer, root);
      tx.claims.drop(layer, root);
      tx.claims.dropInside(layer, root);
    }
    const wired = orphans.filter(([source, target]) => !isStockInput(source, target.attr));
    if (wired.length === 0) continue;
    const fed = listed(
      wired.map(([, target]) => plugText(target)),
      5,
    );
    const droveValue = wired.some(([, { layer, attr }]) => holdsValue(api.getAttrType(layer, attr)));
    tx.note(`Deleted ${id} fed ${fed}.${droveValue ? " A value that it drove stays as it last was." : ""}`);
  }
  tx.involve(fedLayers.filter((id) => !gone.has(id)));
}

/** @param {string} id */
function removeLayer(id) {
  if (api.layerExists(id)) api.deleteLayer(id);
  if (api.layerExists(id)) throw notApplied(`${id} is still there after it was deleted.`);
}

/**
 * The ids of all that will go, children included.
 * @param {Plan} plan
 */
function checkDoomed(plan) {
  const going = new Set();
  for (const [{ id }, index] of plan.doomed) {
    plan.tx.claims.index = index;
    refuseUndeletable(id, api.getActiveComp());
    const stray = withDescendants(id, going).find((member) => !plan.condemned.has(member));
    if (stray) throw new Refusal("INVALID_VALUE", `A later operation puts ${stray} inside ${id}, which is deleted.`);
  }
  return going;
}

/**
 * `going` has the descendants too.
 * @param {Transaction} tx @param {Map<string, number | null>} doomed With the index of each one's operation.
 * @param {Set<string>} going
 */
export function deleteLayers(tx, doomed, going) {
  releaseOrphans(tx, going);
  packLeaving(tx, [...doomed.keys()], going);
  for (const [id, index] of doomed) {
    tx.claims.index = index;
    const isFirst = tx.deleted.length === 0;
    if (isFirst) tx.touch(id);
    try {
      removeLayer(id);
    } catch (error) {
      if (isFirst && api.layerExists(id)) throw error;
      // There is no way back now, so finishing is worth a second try.
      removeLayer(id);
    }
    tx.deleted.push(id);
  }
  for (const id of going) tx.gone.add(id);
  tx.forgetReads();
}

/**
 * Gives the ids of all that went.
 * @param {Transaction} tx @param {Plan} plan
 */
export function deleteDoomed(tx, plan) {
  const going = checkDoomed(plan);
  if (going.size === 0) return going;
  deleteLayers(tx, new Map([...plan.doomed].map(([{ id }, index]) => [id, index])), going);
  tx.claims.check();
  return going;
}
