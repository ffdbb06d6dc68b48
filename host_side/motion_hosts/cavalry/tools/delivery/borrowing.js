// Sets values for the length of a render, and takes them back as a failed edit is. The app runs on
// meanwhile, so what the artist changes becomes part of the state that is put back.

import { vectorAbove } from "../attributes.js";
import { recoveryFailure } from "../checkpoints.js";
import { planSet } from "../edit/dressing.js";
import { endIn, errorOf, failedEdit } from "../edit/edit.js";
import { Plan } from "../edit/plan.js";
import { rollBack } from "../edit/rollback.js";
import { Transaction } from "../edit/transaction.js";
import { Failure } from "../failures.js";
import { isVector } from "../snapshots/snapshot.js";
import { sure } from "../sure.js";
import { listed, shorten } from "../text.js";
import { watchSceneOf } from "./queue.js";

/** @import { Context } from "../context.js" */
/** @import { Operation } from "../edit/operations.js" */
/** @import { Change, Snapshot } from "../snapshots/snapshot.js" */

/** @typedef {Operation<"layer" | "values"> & {label: string}} Loan The label opens a message about it. */

/** @param {string} id @param {Snapshot} snapshot @param {Change} change */
function adoptChange(id, snapshot, { section, path, after }) {
  /** @type {Record<string, any>} */
  const facts = snapshot[section];
  const vector = section === "values" && !(path in facts) && vectorAbove(path);
  const whole = vector && (facts[vector] ?? api.getAttributeDefinition(id, vector)?.default);
  if (vector && isVector(whole)) facts[vector] = { ...whole, [path.slice(-1)]: after };
  else if (after === undefined) delete facts[path];
  else facts[path] = after;
}

/**
 * Gives the function that moves all changes from now on into the transaction's baseline.
 * @param {Transaction} tx
 */
function watchForArtist(tx) {
  const { baseline, sceneBefore } = tx;
  const lent = tx.afterwards();
  for (const holder of baseline.stacks.keys()) lent.addStack(holder);
  const layers = new Set(sceneBefore && api.getAllSceneLayers());
  return () => {
    baseline.readAll();
    lent.readAll();
    for (const id of baseline.layers.keys()) if (!api.layerExists(id)) baseline.layers.delete(id);
    for (const { id, changes } of lent.compare([...baseline.layers.keys()])) {
      for (const change of changes) adoptChange(id, sure(baseline.snapshots.get(id)), change);
    }
    for (const holder of baseline.stacks.keys()) {
      const children = api.layerExists(holder) ? api.getChildren(holder) : null;
      const others = children?.filter((id) => !tx.fresh.has(id));
      if (!others) baseline.stacks.delete(holder);
      else if (`${children}` !== `${lent.stacks.get(holder)}`) baseline.stacks.set(holder, others);
    }
    const present = new Set(sceneBefore && api.getAllSceneLayers());
    for (const id of present) if (!layers.has(id)) sceneBefore?.add(id);
    for (const id of layers) if (!present.has(id)) sceneBefore?.delete(id);
    tx.compBefore = api.getActiveComp();
    tx.selectionBefore = api.getSelection().filter((id) => !tx.fresh.has(id));
  };
}

/** @param {Transaction} tx @param {Loan[]} loans */
function planLoans(tx, loans) {
  const plan = new Plan(tx, tx.compBefore, false);
  return { plan, steps: plan.eachOperation(loans, (loan) => planSet(loan, plan)) };
}

/** @param {Transaction} tx @param {unknown} error @param {Loan[]} loans @param {Context} context */
function failedLoan(tx, error, loans, context) {
  const info = errorOf(error, tx.claims.index, (index) => loans[index].label);
  const { op_index: _, ...details } = /** @type {Record<string, unknown>} */ (info.details);
  return failedEdit(tx, { ...info, details }, context);
}

/** Refuses what can be seen to be wrong, and changes nothing. @param {Loan[]} loans @param {Context} context */
export function checkLoans(loans, context) {
  if (loans.length === 0) return;
  const tx = new Transaction();
  try {
    planLoans(tx, loans);
  } catch (error) {
    throw failedLoan(tx, error, loans, context);
  }
}

/**
 * When this ends, by a result or by a Failure that is `not_started` or `rolled_back`, the scene has
 * been verified to be as it was.
 * @template T
 * @param {Loan[]} loans @param {string} comp @param {Context} context @param {() => T} action
 * @returns {Generator<undefined, T>}
 */
export function* whileBorrowed(loans, comp, context, action) {
  if (loans.length === 0) return action();
  const tx = new Transaction();
  const isSameScene = watchSceneOf(comp);
  let adoptArtistsWork;
  try {
    const { plan, steps } = planLoans(tx, loans);
    plan.takeBaseline();
    plan.eachOperation(steps, (step) => step(tx));
    tx.forgetReads();
    tx.claims.check();
    endIn(tx, tx.compBefore);
    adoptArtistsWork = watchForArtist(tx);
  } catch (error) {
    const failure = failedLoan(tx, error, loans, context);
    endIn(tx, tx.compBefore);
    throw failure;
  }
  // Cavalry evaluates a new connection only after the turn.
  const rewires = tx.fresh.size + tx.retired.size > 0;
  let outcome;
  try {
    if (rewires) yield;
    if (isSameScene()) outcome = { result: action() };
  } catch (error) {
    outcome = { error };
  }
  if (!outcome || !isSameScene()) {
    const message = "The scene or comp was closed during the render, with the render's values still set in it.";
    throw new Failure("failed", "RENDER_FAILED", `${message} No file was replaced. If it was saved, check them.`);
  }
  adoptArtistsWork();
  const differences = rollBack(tx).map((text) => shorten(text, 400));
  endIn(tx, tx.compBefore);
  if (differences.length > 0) {
    const cause = `The scene could not be put back after the render: ${listed(differences)}. No file was replaced.`;
    throw recoveryFailure(context, "RENDER_FAILED", cause, { differences: differences.slice(0, 10) });
  }
  if ("error" in outcome) throw outcome.error;
  if (rewires) yield;
  return outcome.result;
}
