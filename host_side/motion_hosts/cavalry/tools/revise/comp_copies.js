// Copies a comp with all its layers. The comps that it nests stay shared.

import { finishNewLayer, planDuplicateLayer, refuseCameraGuide } from "../edit/making.js";
import { settleOrder } from "../edit/ordering.js";
import { plannedLayer } from "../edit/plan.js";
import { checkValues } from "../edit/set.js";
import { notApplied, Refusal } from "../failures.js";
import { typeOf, withDescendants } from "../layers.js";
import { sure } from "../sure.js";
import { quoted } from "../text.js";
import { layerOrComp, refuseAfterPrecompose } from "./revision.js";

/** @import { Operation } from "../edit/operations.js" */
/** @import { Apply, Plan, PlannedLayer } from "../edit/plan.js" */
/** @import { Transaction } from "../edit/transaction.js" */

/**
 * Cavalry may leave out the inputs that come from other comps.
 * @param {Transaction} tx @param {string} id @param {string} copy @param {Map<string, string>} copies
 */
function completeInputs(tx, id, copy, copies) {
  const paths = api.getInConnectedAttributes(id);
  const taken = new Set(paths.length > 0 ? api.getInConnectedAttributes(copy) : []);
  const lost = paths.filter((path) => !taken.has(path));
  for (const [path, { layer, attr }] of tx.inputs.among(id, lost)) {
    const source = { layer: copies.get(layer) ?? layer, attr };
    tx.touch(source.layer);
    if (!api.hasAttribute(copy, path) || !tx.inputs.connect(source, copy, path)) {
      throw notApplied(`The copy of ${id} lacks its input on ${path}.`);
    }
  }
}

/**
 * Gives the copy of the comp and of each layer, by the original's id.
 * @param {Transaction} tx @param {string} comp @param {Operation} op @returns {Map<string, string>}
 */
export function copyComp(tx, comp, op) {
  settleOrder(tx);
  const family = withDescendants(comp);
  for (const member of family) refuseCameraGuide(typeOf(member));
  const copy = tx.make(`copy of ${comp}`, () => {
    const [active, next] = [api.getActiveComp(), `compNode#${(tx.highestNumbers.get("compNode") ?? 0) + 1}`];
    api.duplicate(comp, false);
    if (api.getActiveComp() !== active) api.setActiveComp(active);
    return tx.isUnknown(next) && api.layerExists(next) ? next : api.getComps().find((id) => tx.isUnknown(id));
  });
  const copied = withDescendants(copy);
  for (const id of copied) tx.noteNewLayer(id);
  if (copied.map(typeOf).join() !== family.map(typeOf).join())
    throw notApplied(`The copy of ${comp} has other layers.`);
  const copies = new Map(family.map((id, index) => [id, copied[index]]));
  for (const [id, twin] of copies) {
    completeInputs(tx, id, twin, copies);
    tx.sharePending(id, twin);
  }
  finishNewLayer(tx, copy, op, null);
  return copies;
}

/**
 * Plans a copy that `make` makes. Once a comp operation picks it, a name means the copy of the layer that has it.
 * @param {Plan} plan @param {PlannedLayer} original @param {string | undefined} name
 * @param {(tx: Transaction) => Map<string, string>} make @returns {Apply}
 */
export function planCopy(plan, original, name, make) {
  refuseAfterPrecompose(plan);
  const copy = plan.future("compNode", name);
  const twins = new Map([[original, copy]]);
  copy.copied = { original, twins };
  return (tx) => {
    const doomed = plan.condemned.size > 0 && withDescendants(original.id).find((id) => plan.condemned.has(id));
    if (doomed) {
      throw new Refusal(
        "INVALID_VALUE",
        `An earlier operation deletes ${doomed}, which happens last. Do this in the next call.`,
      );
    }
    const copies = make(tx);
    for (const [layer, twin] of twins) {
      twin.id = copies.get(layer.id) ?? "";
      if (!twin.id) throw new Refusal("LAYER_NOT_FOUND", `${quoted(layer.name)} is made later, so the copy lacks it.`);
    }
  };
}

/** @param {Operation} op @param {Plan} plan @returns {Apply} */
export function planDuplicate(op, plan) {
  const original = sure(layerOrComp(op, plan));
  if (original.type !== "compNode") return planDuplicateLayer(op, plan, original);
  if (op.parent !== undefined) throw new Refusal("INVALID_VALUE", "A comp has no parent. Leave `parent` out.");
  checkValues(plan, plannedLayer(original.id, original.type, original), op.values);
  return planCopy(plan, original, op.name, (tx) => copyComp(tx, original.id, op));
}
