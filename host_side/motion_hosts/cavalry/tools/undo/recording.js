// Leaves the record of a completed edit. It is what the transaction has anyway, and the same layers
// as they are now. Nothing is compared here, so an operation needs no code of its own for undo.

import { LAYERS_READ_AT_ONCE } from "../edit/baseline.js";
import { typeOf } from "../layers.js";
import { remembered } from "../maps.js";
import { layerOf } from "../parts.js";
import { holderOf } from "../snapshots/stacking.js";
import { shorten } from "../text.js";
import { displaced, nearby } from "./ordering.js";
import { RECORD_FORMAT, writeRecord } from "./records.js";

/** @import { Context } from "../context.js" */
/** @import { Transaction } from "../edit/transaction.js" */
/** @import { EditRecord } from "./records.js" */

/**
 * The nodes outside a serialised text that feed those in it. It is only scanned, as parsing takes much longer.
 * @param {string} text
 */
function outsideSources(text) {
  const sources = new Set(Array.from(text.matchAll(/"from":\s*"([^".]+)\./g), (found) => found[1]));
  for (const [, id] of text.matchAll(/"nodeId":\s*"([^"]+)"/g)) sources.delete(id);
  return [...sources];
}

/**
 * For layers that are about to be deleted, or to leave their comp. `going` has their descendants too.
 * @param {Transaction} tx @param {string[]} ids @param {Set<string>} going
 */
export function packLeaving(tx, ids, going) {
  if ([...going].every((id) => tx.fresh.has(id))) return;
  /** @type {Map<string, string[]>} */
  const topsByComp = new Map();
  for (const id of ids) {
    const holder = typeOf(id) === "compNode" ? "" : holderOf(id);
    if (going.has(holder)) continue;
    tx.baseline.addStack(holder);
    remembered(topsByComp, holder && api.getParentComp(id), () => []).push(id);
  }
  for (const id of going) tx.leaving.add(id);
  try {
    for (const [comp, tops] of topsByComp) {
      const text = api.serialise(tops, false);
      const sources = outsideSources(text).filter((id) => id !== comp);
      tx.involve(sources.map((id) => layerOf(id, tx.partOwners)).filter((id) => !going.has(id)));
      tx.parcels.push({ comp, text });
    }
  } catch (error) {
    tx.unrecordable = `Cavalry did not serialise the layers: ${error}`;
  }
}

/**
 * The layers that have another place than before, and the stacks around those and the deleted ones.
 * @param {Transaction} tx
 */
function changedPlaces(tx) {
  const moved = new Set();
  const compared = new Map();
  for (const { holder, before: all, after } of tx.stacksAfterwards()) {
    // Nothing has moved in most edits, and there may be many siblings.
    if (all.join() === after.join() && tx.leaving.size === 0) continue;
    const before = all.filter((id) => !tx.fresh.has(id));
    compared.set(holder, [before, after]);
    const staying = before.filter((id) => !tx.leaving.has(id));
    if (staying.join() === after.filter((id) => !tx.fresh.has(id)).join()) continue;
    for (const id of displaced(staying, after, tx.moved)) moved.add(id);
  }
  for (const holder of Array.from(moved, holderOf)) remembered(compared, holder, () => [[], api.getChildren(holder)]);
  /** @param {string} id */
  const isPlaced = (id) => moved.has(id) || tx.leaving.has(id);
  /** @type {EditRecord["stacks"]} */
  const kept = {};
  for (const [holder, [before, after]] of moved.size + tx.leaving.size > 0 ? compared : []) {
    const near = [nearby(before, isPlaced), nearby(after, isPlaced)];
    if (near[0].length + near[1].length > 0) kept[holder] = [near[0], near[1]];
  }
  return { moved: [...moved], stacks: kept };
}

/** @param {Transaction} tx @param {Context} context @returns {EditRecord} */
function recordOf(tx, context) {
  if (tx.unrecordable) throw new Error(tx.unrecordable);
  const { baseline, fresh, leaving, gone } = tx;
  const made = [...new Set([...fresh, ...leaving])].filter((id) => !gone.has(id));
  const places = changedPlaces(tx);
  const holders = [...Object.keys(places.stacks), ...tx.parcels.map(({ comp }) => comp)];
  const named = holders.filter((id) => id && !gone.has(id));
  return {
    format: RECORD_FORMAT,
    edit: context.requestId,
    agent: context.agent,
    checkpoint: context.checkpoint?.checkpoint,
    comp: tx.compBefore,
    before: baseline.stored(),
    after: tx.afterwards().stored(),
    made: Object.fromEntries(made.map((id) => [id, api.getParent(id)])),
    gone: [...leaving].filter((id) => !fresh.has(id)),
    passing: [...leaving].filter((id) => fresh.has(id)),
    parcels: tx.parcels,
    ...places,
    uuids: Object.fromEntries(named.map((id) => [id, api.get(id, "uuid")])),
    paints: [...baseline.paints.values()].filter((paint) => paint !== null),
    rebuilt: tx.rebuilt,
  };
}

/**
 * Recording many layers takes about as long as editing them, so it follows the reply. That reply can
 * then not tell of a failure, so the disk must be sound, and memory there to fall back on.
 * @param {Transaction} tx @param {Context} context
 */
export function mayRecordLater(tx, { isResident, state }) {
  const isLarge = tx.baseline.layers.size + tx.fresh.size > LAYERS_READ_AT_ONCE;
  return Boolean(isLarge && !tx.unrecordable && isResident && state.isLastRecordWritten && !state.heldRecord);
}

/**
 * It never fails the edit, which is done by now.
 * @param {Transaction} tx @param {Context} context @param {boolean} isLater
 */
export function recordEdit(tx, context, isLater) {
  let cause = "";
  try {
    if (!writeRecord(context, recordOf(tx, context), tx.undoes, isLater)) cause = `${context.home} cannot be written`;
  } catch (error) {
    cause = shorten(String(error));
  }
  if (cause) tx.notes.unshift(`This edit left no undo record: ${cause}.`);
}
