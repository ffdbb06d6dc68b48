// Keeps a comp from containing itself, through any chain of references.

import { Refusal } from "../failures.js";
import { typeOf, withDescendants } from "../layers.js";
import { remembered } from "../maps.js";

/** @import { Transaction } from "./transaction.js" */

/**
 * The comps that a comp's references show.
 * @param {Transaction} tx @param {string} comp
 */
function compsShownIn(tx, comp) {
  return remembered(tx.shownComps, comp, () => {
    const references = withDescendants(comp).filter((id) => typeOf(id) === "compositionReference");
    return new Set(references.map((id) => api.getCompFromReference(id)).filter(Boolean));
  });
}

/**
 * Notes that the active comp is to show `comp`, unless it would then contain itself.
 * @param {Transaction} tx @param {string} comp
 */
export function nestComp(tx, comp) {
  const outer = api.getActiveComp();
  const reached = new Set([comp]);
  for (const inner of reached) {
    if (inner === outer) throw new Refusal("INVALID_VALUE", `${outer} would contain itself.`);
    for (const next of compsShownIn(tx, inner)) reached.add(next);
  }
  tx.shownComps.get(outer)?.add(comp);
}
