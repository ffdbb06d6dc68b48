// Moving a layer to another parent.

import { notApplied, Refusal } from "../failures.js";
import { queriedSnapshot } from "../snapshots/queried.js";
import { restoreTowards } from "../snapshots/restoring.js";
import { changesBetween, identical } from "../snapshots/snapshot.js";
import { ancestorsOf, moveInto } from "../snapshots/stacking.js";
import { quoted } from "../text.js";
import { conversionFor } from "./converting.js";
import { settleAround, settleOrder } from "./ordering.js";

/** @import { Operation } from "./operations.js" */
/** @import { Apply, Plan } from "./plan.js" */
/** @import { Transaction } from "./transaction.js" */

const LOCAL_TRANSFORM = ["position", "rotation", "scale", "skew"];

/**
 * A layer with no children spares the walk up, which a deep build would repeat for each level.
 * @param {string} id @param {string} outer
 */
function isWithin(id, outer) {
  return id === outer || (api.getChildren(outer).length > 0 && ancestorsOf(id).includes(outer));
}

/** @param {string} id @param {string} comp @param {string} parent */
function checkMove(id, comp, parent) {
  /** @param {string} why */
  const refuse = (why) => {
    throw new Refusal("INVALID_VALUE", `The hierarchy was not updated: ${why}.`);
  };
  if (!comp) refuse(`${id} is not a layer in a comp`);
  if (parent && api.getParentComp(parent) !== comp) refuse(`${parent} is not a layer in ${comp}, as ${id} is`);
  if (parent && isWithin(parent, id)) refuse(`${id} cannot go inside itself`);
}

/**
 * Runs `move`, and then puts the local values back, with their keys.
 * @param {Transaction} tx @param {string} id @param {string[]} paths @param {() => void} move
 */
function keepingLocal(tx, id, paths, move) {
  const before = queriedSnapshot(tx.baseline, id, { only: paths });
  move();
  for (let tries = 0; ; tries++) {
    const now = queriedSnapshot(tx.baseline, id, { only: paths });
    const changes = changesBetween(id, before, now);
    if (changes.length === 0) return;
    if (tries === 2) throw notApplied(`${id} did not keep its local values.`);
    restoreTowards(tx, id, changes, before, now);
  }
}

/**
 * Runs `move`, and gives the local values that it rewrote.
 * @param {Transaction} tx @param {string} id @param {string[]} paths @param {() => void} move
 */
function keepingPlace(tx, id, paths, move) {
  const before = paths.map((path) => api.get(id, path));
  move();
  const after = paths.map((path) => [path, api.get(id, path)]);
  const rewritten = after.filter(([, value], index) => !identical(value, before[index]));
  for (const [path] of rewritten) {
    tx.claims.expect(id, path);
    tx.claims.dropInside(id, path);
  }
  return Object.fromEntries(rewritten);
}

/**
 * Cavalry keeps the layer where it is on screen, by rewriting its plain local values. Gives those.
 * @param {Transaction} tx @param {string} id @param {string} target @param {boolean | undefined} keepLocal
 */
export function reparent(tx, id, target, keepLocal) {
  const comp = api.getParentComp(id);
  const parent = target === comp ? "" : target;
  checkMove(id, comp, parent);
  const problem = () => {
    const found = api.getParent(id);
    return found !== parent && `the parent of ${id} is ${quoted(found)}.`;
  };
  tx.claims.add(id, "parent", "value", { problem });
  if (!problem()) return {};
  const conversion = keepLocal ? null : conversionFor(tx, id, parent);
  settleOrder(tx, id);
  if (parent) tx.noteArrival(id);
  else if (tx.moves.size > 0) for (const layer of [id, ...ancestorsOf(id)]) settleAround(tx, layer);
  tx.moved.add(id);
  tx.forgetCurves(id);
  const paths = LOCAL_TRANSFORM.filter((path) => api.hasAttribute(id, path));
  const kept = conversion?.paths ?? paths;
  const move = () => {
    moveInto(id, parent || comp, tx.touch);
    const failure = problem();
    if (failure) throw notApplied(`The hierarchy was not updated: ${failure}`);
  };
  const plain = paths.filter((path) => !kept.includes(path));
  const rewritten = keepingPlace(tx, id, plain, kept.length > 0 ? () => keepingLocal(tx, id, kept, move) : move);
  for (const step of conversion?.steps ?? []) step();
  if (conversion?.steps.length) tx.note(`To stay in place on screen, the keys of ${id} were converted.`);
  return rewritten;
}

/** @param {Operation<"layer">} op @param {Plan} plan @returns {Apply} */
export function planParent(op, plan) {
  const child = plan.layer(op.layer, "child");
  const target = plan.parent(op.parent, "target", child);
  plan.newParents.set(plan.overwrites(child, "parent"), target);
  plan.adopts ||= Boolean(child.id) && target?.id === "";
  return (tx) => {
    const { id } = child;
    const rewritten = reparent(tx, id, target?.id ?? "", op.keepLocal);
    if (Object.keys(rewritten).length > 0) {
      tx.note(`To stay in place on screen, ${id} now has ${JSON.stringify(rewritten)}.`);
    }
    return { parent: api.getParent(id) || null };
  };
}
