// Takes one edit back. It is an edit itself: it has a baseline, is rolled back if it fails, and leaves
// a record. What repairs a failed edit does the work here too, with another state to reach.

import { activateComp } from "../edit/comps.js";
import { deleteLayers, refuseUndeletable } from "../edit/deleting.js";
import { boundedList, endIn, transact } from "../edit/edit.js";
import { layersFallingShort } from "../edit/lengthening.js";
import { repairScene } from "../edit/rollback.js";
import { Transaction } from "../edit/transaction.js";
import { notApplied, Refusal } from "../failures.js";
import { typeOf } from "../layers.js";
import { tool } from "../registry.js";
import { sure } from "../sure.js";
import { listed, shorten } from "../text.js";
import { UndoGoal } from "./goal.js";
import { isGoneName, PastEdit, recordedId, withSourcesRenamed } from "./past.js";
import { rebuildLayers } from "./rebuilding.js";
import { RECORDS_KEPT, recordFiles } from "./records.js";

/** @import { Context } from "../context.js" */

const OVERLAPS_NAMED = 10;

/** @param {string} cause @param {string} [checkpoint] */
function undoExpired(cause, checkpoint) {
  const advice = checkpoint
    ? `The checkpoint ${checkpoint} is from just before it; restoring that drops all later work.`
    : "Make another edit, or see cavalry_list_checkpoints.";
  return new Refusal("UNDO_EXPIRED", `${cause} ${advice}`, { checkpoint });
}

/** @param {string} edit @param {UndoGoal} goal */
function undoConflict(edit, { conflicts, laterEdits }) {
  const overlaps = [...conflicts].slice(0, OVERLAPS_NAMED).map((text) => shorten(text, 400));
  const more = conflicts.size > overlaps.length ? `; and ${conflicts.size - overlaps.length} more` : "";
  const later = [...laterEdits].slice(0, OVERLAPS_NAMED);
  const first = later.length > 0 ? listed(later) : "that work";
  const message =
    `Later work overlaps ${edit}: ${overlaps.join("; ")}${more}. ` +
    `Undo ${first} first if it is to go, or make another edit.`;
  return new Refusal("UNDO_CONFLICT", message, { overlaps, ...(later.length > 0 && { later_edits: later }) });
}

/** @param {Transaction} tx @param {{attempt: string, edit: string}} args @param {Context} context */
function findGoal(tx, { attempt, edit }, context) {
  const files = recordFiles(context).filter(({ scene }) => context.sceneId.startsWith(scene));
  const file = files.find((found) => found.attempt === attempt);
  if (!file) throw undoExpired(`Cavalry has no record of ${edit}. It keeps those of the last ${RECORDS_KEPT} edits.`);
  let past;
  try {
    past = new PastEdit(files, file);
    tx.undoes = file.order;
    return new UndoGoal(tx, past);
  } catch (error) {
    const cause = past ? `cannot be used (${shorten(String(error))})` : "is damaged";
    throw undoExpired(`The record of ${edit} ${cause}.`, past?.record.checkpoint);
  }
}

/**
 * A transaction whose baseline is the goal, so that repairing the scene reaches that.
 * @param {Transaction} tx @param {UndoGoal} goal @param {Map<string, string>} rebuilt
 */
function towards(tx, goal, rebuilt) {
  /** @param {string} name */
  const idOf = (name) =>
    rebuilt.get((name === recordedId(name) ? goal.relocated.get(name) : recordedId(name)) ?? "") ?? name;
  const target = new Transaction();
  const { baseline, touch } = target;
  target.touch = (...ids) => {
    tx.touch(...ids);
    touch(...ids);
  };
  target.fresh = new Set([...goal.doomed, ...goal.past.record.passing.map((id) => sure(rebuilt.get(id)))]);
  baseline.queried = tx.baseline.queried;
  baseline.stacks = goal.wantedStacks(idOf);
  for (const [id, children] of tx.baseline.stacks) if (!baseline.stacks.has(id)) baseline.stacks.set(id, children);
  for (const [id, isSerialised] of tx.baseline.layers) {
    if (target.fresh.has(id)) continue;
    const wanted = goal.changed.get(id)?.wanted ?? sure(tx.baseline.snapshots.get(id));
    baseline.layers.set(id, isSerialised);
    baseline.snapshots.set(id, withSourcesRenamed(wanted, idOf));
  }
  const { before, paints } = goal.past.record;
  const wasSerialised = new Map(before.layers);
  for (const [old, snapshot] of goal.returning) {
    const id = sure(rebuilt.get(old));
    const uuid = api.get(id, "uuid");
    tx.rebuilt.push({ old, id, uuids: [snapshot.values.uuid, uuid] });
    baseline.layers.set(id, wasSerialised.get(old) ?? true);
    const wanted = withSourcesRenamed(snapshot, idOf);
    baseline.snapshots.set(id, { ...wanted, values: { ...wanted.values, uuid }, nodes: {} });
  }
  for (const { id: old, slot, snapshot } of paints) {
    const id = goal.past.nameAfter(old);
    const { now, wanted } = goal.changed.get(id) ?? {};
    if (now?.parts[slot] && !wanted?.parts[slot]) baseline.paints.set(`${id}.${slot}`, { id, slot, snapshot });
  }
  return target;
}

/** @param {Transaction} target */
function reach(target) {
  target.compBefore = api.getActiveComp();
  const left = repairScene(target);
  if (left.length > 0) throw notApplied(`Cavalry did not take the undo: ${shorten(listed(left, 5), 1500)}.`);
}

/** @param {Transaction} tx @param {UndoGoal} goal @param {Transaction} target */
function deleteMade(tx, { past }, target) {
  const { fresh: doomed, baseline } = target;
  if (doomed.has(api.getActiveComp())) {
    const comps = [past.nameAfter(past.record.comp), ...api.getComps()];
    activateComp(comps.find((comp) => !isGoneName(comp) && !doomed.has(comp)) ?? api.getActiveComp());
  }
  const active = api.getActiveComp();
  for (const id of doomed) refuseUndeletable(id, active);
  const inner = new Set([...doomed].flatMap((id) => api.getChildren(id)));
  const stray = [...inner].find((id) => !doomed.has(id));
  if (stray) throw notApplied(`${stray} did not leave a layer that is to be deleted.`);
  deleteLayers(tx, new Map([...doomed].filter((id) => !inner.has(id)).map((id) => [id, null])), doomed);
  for (const [holder, children] of baseline.stacks) {
    const staying = children.filter((id) => !doomed.has(id));
    if (doomed.has(holder)) baseline.stacks.delete(holder);
    else baseline.stacks.set(holder, staying);
  }
  reach(target);
}

/** @param {Transaction} tx @param {UndoGoal} goal */
function undoIn(tx, goal) {
  const { past } = goal;
  const { parcels, gone, passing } = past.record;
  /** @param {string} id */
  const sourceNow = (id) =>
    past.uuids.has(id) && !isGoneName(past.nameAfter(id)) && !past.leaving.has(id) ? past.nameAfter(id) : null;
  const existing = [...goal.holders.values(), ...parcels.map(({ comp }) => comp && past.nameAfter(comp))];
  for (const holder of existing) if (holder === recordedId(holder)) tx.baseline.addStack(holder);
  tx.baseline.readAll();
  for (const id of goal.holders.keys()) tx.moved.add(id);
  for (const [id, { own, wanted }] of goal.changed) {
    if (typeOf(id) === "compNode" && own.some(({ path }) => path === "endFrame"))
      layersFallingShort(tx, id, wanted.values.endFrame ?? Infinity);
  }
  tx.baseline.readAll();
  const rebuilt = rebuildLayers(tx, parcels, [...gone, ...passing], sourceNow);
  endIn(tx, tx.compBefore);
  if (goal.changed.size + goal.holders.size > 0) tx.touch();
  const target = towards(tx, goal, rebuilt);
  reach(target);
  if (target.fresh.size > 0) deleteMade(tx, goal, target);
}

/** @param {{attempt: string, edit: string}} args @param {Context} context */
function undoEdit(args, context) {
  const { tx, outcome: changed } = transact(context, (transaction) => {
    const goal = findGoal(transaction, args, context);
    if (goal.conflicts.size > 0) throw undoConflict(args.edit, goal);
    undoIn(transaction, goal);
    return [...new Set([...goal.changed.keys(), ...goal.past.record.moved.map((id) => goal.past.nameAfter(id))])];
  });
  const rebuilt = tx.rebuilt.map(({ old, id }) => ({ id, was: old, name: shorten(api.getNiceName(id)) }));
  const deleted = [...tx.gone].filter((id) => !tx.fresh.has(id));
  const { budget } = context;
  return {
    ok: true,
    undone: args.edit,
    ...(changed.length > 0 && boundedList("changed", changed, budget.deleted)),
    ...(rebuilt.length > 0 && boundedList("rebuilt", rebuilt, budget.created)),
    ...(deleted.length > 0 && boundedList("deleted", deleted, budget.deleted)),
    ...(tx.notes.length > 0 && { notes: tx.notes }),
  };
}

tool("undo_edit", undoEdit);
