// Cavalry describes only layers that exist. So a type is described by one that is made as in an edit,
// and rolled back in the same turn.

import { DISTRIBUTIONS, planGenerator } from "./edit/generators.js";
import { planCreate } from "./edit/making.js";
import { switchPaint } from "./edit/parts.js";
import { Plan } from "./edit/plan.js";
import { rollBack } from "./edit/rollback.js";
import { Transaction } from "./edit/transaction.js";
import { plainWord } from "./edit/values.js";
import { Failure } from "./failures.js";
import { listed } from "./text.js";

/** @import { Context } from "./context.js" */

/** @param {Transaction} tx @param {string} type */
function makeSpecimen(tx, type) {
  const plan = new Plan(tx, tx.compBefore, false);
  const isDistribution = DISTRIBUTIONS.includes(type);
  const name = "Specimen";
  const made = isDistribution ? "duplicator" : plainWord(type) === "path" ? "editableShape" : type;
  const steps = [planCreate({ type: made, name }, plan)];
  if (isDistribution) steps.push(planGenerator({ layer: name, type }, plan));
  for (const step of steps) step(tx);
  return plan.layer(name).id;
}

/** @param {Transaction} tx @param {string[]} selection */
function removeSpecimen(tx, selection) {
  if (!tx.hasBegun) return;
  const left = rollBack(tx);
  api.select(selection);
  if (left.length === 0) return;
  throw new Failure("failed", "HOST_ERROR", `The layer that was made to be described left a trace: ${listed(left)}.`);
}

/**
 * @template {object} T
 * @param {string} type @param {boolean} withStroke @param {Context} context @param {(id: string) => T} describe
 */
export function withSpecimen(type, withStroke, context, describe) {
  if (["comp", "compnode", "composition"].includes(plainWord(type))) return describe(api.getActiveComp());
  const [tx, selection, wasUnsaved] = [new Transaction(), api.getSelection(), api.sceneHasUnsavedChanges()];
  if (!wasUnsaved) context.state.describedIn = context.sceneId;
  try {
    const id = makeSpecimen(tx, type);
    if (withStroke && api.isShape(id) && api.hasFill(id)) switchPaint(tx, id, "stroke", true);
    const counts = "The scene is as it was, but Cavalry now counts it as edited: it had a layer for a moment.";
    return { ...describe(id), ...(!wasUnsaved && api.sceneHasUnsavedChanges() && { unsaved_note: counts }) };
  } finally {
    removeSpecimen(tx, selection);
  }
}
