// Notes what a successful edit changed without being asked to.

import { describeChange } from "../snapshots/snapshot.js";
import { listed } from "../text.js";
import { LAYERS_READ_AT_ONCE } from "./baseline.js";

/** @import { Transaction } from "./transaction.js" */

/** @param {Transaction} tx @param {Set<string>} gone */
function noteHiddenSources(tx, gone) {
  const shown = [...tx.sourcesShown].filter(([id, showed]) => showed && !gone.has(id)).map(([id]) => id);
  const hidden = shown.filter((id) => !tx.claims.isExpected(id, "hidden") && api.get(id, "hidden"));
  for (const id of hidden) tx.claims.expect(id, "hidden");
  if (hidden.length > 0) tx.note(`Connecting hid ${listed(hidden, 5)}. Set hidden to false to show a source as well.`);
}

/** @param {Transaction} tx @param {Set<string>} gone */
function noteReordering(tx, gone) {
  const others = new Set([...tx.moved, ...tx.fresh, ...tx.leaving, ...gone]);
  /** @param {string[]} ids */
  const unmoved = (ids) => (others.size > 0 ? ids.filter((id) => !others.has(id)) : ids).join();
  for (const { holder, before, after } of tx.stacksAfterwards()) {
    if (unmoved(after) === unmoved(before)) continue;
    tx.note(`Side effect: the order of the layers in ${holder} has changed.`);
  }
}

/** @param {Transaction} tx @param {Set<string>} gone */
export function noteSideEffects(tx, gone) {
  noteHiddenSources(tx, gone);
  noteReordering(tx, gone);
  const { baseline, claims } = tx;
  const staying = [...baseline.layers.keys()].filter((id) => !gone.has(id));
  const compared = staying.filter((id) => baseline.snapshots.has(id)).slice(0, LAYERS_READ_AT_ONCE);
  if (compared.length < staying.length) {
    tx.note(`Side effects were looked for on only ${compared.length} of the ${staying.length} layers involved.`);
  }
  try {
    for (const { id, after, changes } of baseline.compare(compared)) {
      tx.hasChanges ||= changes.length > 0;
      tx.later.snapshots.set(id, after);
      tx.later.layers.set(id, baseline.layers.get(id) === true);
      const unasked = changes.filter(({ section, path, after }) => {
        // What its old comp fed, a precomposed layer's new one feeds.
        if (tx.leaving.has(id) && section === "inputs" && after?.startsWith("compNode#")) return false;
        const fact = ["lists", "curves", "expressions"].includes(section) ? `${path}@${section}` : path;
        return !claims.isExpected(id, fact);
      });
      for (const change of unasked) tx.note(`Side effect: ${describeChange(id, change)}.`);
    }
  } catch (error) {
    tx.note(`Side effects could not be looked for: ${error}.`);
  }
}
