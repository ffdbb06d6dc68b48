// Takes a failed edit back. Cavalry has no undo for scripts, and any call may have side effects, a
// repair included. So this compares with the baseline and repairs what differs, until nothing does.

import { Failure } from "../failures.js";
import { PAINT_TYPES, partType, putPart } from "../parts.js";
import { isPartial } from "../snapshots/queried.js";
import { restoreLayer } from "../snapshots/restoring.js";
import { changesBetween, describeChange } from "../snapshots/snapshot.js";
import { holderOf, moveInto, restack } from "../snapshots/stacking.js";
import { listed } from "../text.js";
import { undeletable } from "./undeletable.js";

/** @import { Change, Snapshot } from "../snapshots/snapshot.js" */
/** @import { Transaction } from "./transaction.js" */

/** @typedef {{what: string[], repair: () => void}} Difference */

const MOST_ROUNDS = 24;
// The same differences this many times mean that Cavalry will not take the repair.
const MOST_REPEATS = 3;

/** @param {Transaction} tx @returns {Difference[]} */
function misplacedLayers(tx) {
  return [...tx.baseline.stacks].flatMap(([holder, children]) => {
    const present = new Set(children.length > 0 ? api.getChildren(holder) : []);
    return children
      .filter((id) => !present.has(id) && tx.wasThere(id))
      .map((id) => ({
        what: [api.layerExists(id) ? `the parent of ${id} is ${holderOf(id)} (was ${holder})` : `${id} is gone`],
        repair: () => moveInto(id, holder, tx.touch),
      }));
  });
}

/** @param {Transaction} tx @returns {Difference[]} */
function leftoverLayers(tx) {
  if (!tx.sceneBefore) return [];
  const present = api.getAllSceneLayers();
  const extra = present.filter((id) => !tx.wasThere(id));
  const staying = new Set(present);
  const gone = [...tx.sceneBefore].filter((id) => !staying.has(id));
  const what = [...gone.map((id) => `${id} is gone`), ...(extra.length > 0 ? [`${listed(extra)} stayed`] : [])];
  const repair = () => {
    for (const id of extra.reverse()) {
      if (api.layerExists(id) && !undeletable(id, api.getActiveComp())) api.deleteLayer(id);
    }
  };
  return what.length > 0 ? [{ what, repair }] : [];
}

/** @param {Transaction} tx @returns {Difference[]} */
function disorderedStacks(tx) {
  return [...tx.baseline.stacks].flatMap(([holder, children]) => {
    const wanted = children.filter((id) => tx.wasThere(id));
    const present = api.getChildren(holder);
    if (wanted.join() === present.join()) return [];
    /** @param {string} id */
    const mayMove = (id) => tx.baseline.layers.has(id);
    // If the layers that the edit involved cannot account for it, any may have moved.
    const [others, othersNow] = [wanted, present].map((ids) => ids.filter((id) => !mayMove(id)).join());
    const repair = () => restack(wanted, present, others === othersNow ? mayMove : () => true, tx.touch);
    return [{ what: [`the order of the layers in ${holder} has changed`], repair }];
  });
}

/**
 * A fill or stroke that the edit turned on gets its settings back before it is turned off.
 * @param {Transaction} tx @returns {Difference[]}
 */
function changedPaints(tx) {
  return [...tx.baseline.paints].flatMap(([place, paint]) => {
    if (!paint) return [];
    const { id, slot, snapshot } = paint;
    if (!partType(id, slot))
      return [{ what: [`${place} keeps what it was given`], repair: () => putPart(id, slot, PAINT_TYPES[slot]) }];
    const now = tx.baseline.queryPaint(id, slot);
    const changes = changesBetween(id, snapshot, now);
    if (changes.length > 0) return [layerDifference(tx, { id, before: snapshot, after: now, changes })];
    tx.baseline.paints.delete(place);
    return [];
  });
}

/**
 * @param {Transaction} tx @param {{id: string, before: Snapshot, after: Snapshot, changes: Change[]}} comparison
 * @returns {Difference}
 */
function layerDifference(tx, { id, before, after, changes }) {
  return {
    what: changes.map((change) => describeChange(id, change)),
    repair: () => restoreLayer(tx, id, changes, before, after),
  };
}

/** @param {Transaction} tx @returns {Difference[]} */
function changedLayers(tx) {
  tx.baseline.readAll();
  return tx.baseline
    .compare([...tx.baseline.layers.keys()])
    .filter(({ changes }) => changes.length > 0)
    .map((comparison) => layerDifference(tx, comparison));
}

/** @param {Transaction} tx @returns {Difference[]} */
function otherComp({ compBefore }) {
  if (api.getActiveComp() === compBefore) return [];
  return [{ what: [`${compBefore} is no longer the active comp`], repair: () => api.setActiveComp(compBefore) }];
}

// Each waits for those before it: removing a new group that still holds an old layer would destroy
// that layer, and moving a layer rewrites its values.
const STAGES = [otherComp, misplacedLayers, leftoverLayers, disorderedStacks, changedPaints, changedLayers];

/** @param {unknown} error */
function reasonOf(error) {
  return error instanceof Failure ? error.answer.error.message : String(error);
}

/** @param {Transaction} tx */
function firstDifferences(tx) {
  for (const stage of STAGES) {
    const differences = stage(tx);
    if (differences.length > 0) return differences;
  }
  return [];
}

/**
 * Where a stage could not be finished, the layers' own attributes can still be put back.
 * @param {Transaction} tx @param {(tx: Transaction) => Difference[]} find
 */
function repairAll(tx, find) {
  const seen = new Map();
  /** @type {string[]} */
  let thrown = [];
  for (let round = 1; ; round++) {
    const differences = find(tx);
    const what = differences.flatMap((difference) => difference.what);
    if (what.length === 0) return [];
    const repeats = (seen.get(what.join()) ?? 0) + 1;
    seen.set(what.join(), repeats);
    if (round > MOST_ROUNDS || repeats > MOST_REPEATS) return [...what, ...thrown];
    thrown = [];
    for (const { repair } of differences) {
      try {
        repair();
      } catch (error) {
        thrown = [`Cavalry threw: ${reasonOf(error)}`];
      }
    }
  }
}

/**
 * Brings the scene to a transaction's baseline, and gives what still differs.
 * @param {Transaction} tx
 */
export function repairScene(tx) {
  return repairAll(tx, firstDifferences);
}

/**
 * Gives what still differs, or could not be compared.
 * @param {Transaction} tx
 */
export function rollBack(tx) {
  try {
    const left = repairScene(tx);
    if (left.length > 0) return [...new Set([...left, ...repairAll(tx, changedLayers)])];
  } catch (error) {
    return [`the scene could not be compared with its earlier state (${reasonOf(error)})`];
  }
  const partial = [...tx.baseline.snapshots].filter(([, snapshot]) => isPartial(snapshot));
  return partial.map(([id]) => `this Cavalry does not report the easing or loops of ${id}'s keys`);
}
