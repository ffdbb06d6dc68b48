// A curve goes with its last key, and so do its loops and its inputs, such as a rig control. An edit
// that keys the attribute again gives the new curve those of the old one.

import { notApplied } from "../failures.js";
import { isStockInput, plugOf } from "../inputs.js";
import { restoreTowards } from "../snapshots/restoring.js";
import { describeChange } from "../snapshots/snapshot.js";

/** @import { Snapshot } from "../snapshots/snapshot.js" */
/** @import { Transaction } from "./transaction.js" */

/** @param {Snapshot} snapshot @param {string} leaf */
function hasSettings({ values, inputs }, leaf) {
  const rigged = Object.entries(inputs).some(
    ([path, source]) => path.startsWith(`${leaf}@`) && !isStockInput(plugOf(source), path.slice(leaf.length + 1)),
  );
  return rigged || values[`${leaf}@preInfinity`] || values[`${leaf}@postInfinity`];
}

/** @param {Transaction} tx @param {string} id @param {string[]} leaves */
function carrySettings(tx, id, leaves) {
  tx.baseline.readAll();
  for (let tries = 0; ; tries++) {
    const [{ before, after, changes }] = tx.baseline.compare([id]);
    const lost = changes.filter(({ path }) => leaves.includes(/^(.+)@[a-z]/i.exec(path)?.[1] ?? ""));
    if (lost.length === 0) return;
    if (tries === 2) throw notApplied(`New keys lost a setting of the old ones: ${describeChange(id, lost[0])}.`);
    restoreTowards(tx, id, lost, before, after);
  }
}

/** @param {Transaction} tx */
export function keepLoops(tx) {
  for (const [id, leaves] of tx.emptiedCurves) {
    const keyedAgain = [...leaves].filter((leaf) => tx.curve(id, leaf).size > 0);
    if (keyedAgain.length > 0) carrySettings(tx, id, keyedAgain);
    const before = tx.baseline.snapshots.get(id);
    for (const leaf of leaves) {
      if (!before || keyedAgain.includes(leaf) || !hasSettings(before, leaf)) continue;
      tx.note(`The loop or rig control of ${id}.${leaf} went with its last key.`);
    }
  }
}
