// Moving a layer to another parent.

import { isUnder } from "../attributes.js";
import { notApplied, Refusal } from "../failures.js";
import { quoted } from "../text.js";
import { attributeRestorer, identical } from "./snapshot.js";
import { sameValue } from "./values.js";

/** @import { Operation } from "./operations.js" */
/** @import { Apply, Plan } from "./plan.js" */
/** @import { Transaction } from "./transaction.js" */

const LOCAL_TRANSFORM = ["position", "rotation", "scale", "skew"];

/** @param {string} id */
function ancestorsOf(id) {
  const ancestors = [];
  for (let parent = api.getParent(id); parent; parent = api.getParent(parent)) ancestors.push(parent);
  return ancestors;
}

/**
 * "" is the top level. unParent goes up only one, so the way there leads through the outermost group.
 * @param {string} id @param {string} parent
 */
function moveUnder(id, parent) {
  if (parent) {
    api.parent(id, parent);
  } else {
    const ancestors = ancestorsOf(id);
    if (ancestors.length > 1) api.parent(id, ancestors[ancestors.length - 1]);
    api.unParent(id);
  }
  return api.getParent(id) === parent;
}

/**
 * Once for each parent: only the first loss of a child sees the order that is to come back.
 * @param {Transaction} tx @param {string} holder
 */
function preserveOrder(tx, holder) {
  const order = () => api.getChildren(holder).filter((id) => !tx.made.has(id));
  tx.recordOnce(holder, `the order of the layers in ${holder}`, () => {
    const before = order();
    return () => {
      if (sameValue(order(), before)) return true;
      for (const [index, id] of before.slice(1).entries()) api.reorder(id, before[index]);
      return sameValue(order(), before);
    };
  });
}

/**
 * A layer with no children spares the walk up, which a deep build would repeat for each level.
 * @param {string} id @param {string} outer
 */
function isWithin(id, outer) {
  return id === outer || (api.getChildren(outer).length > 0 && ancestorsOf(id).includes(outer));
}

/** @param {string} id @param {string} parent */
function checkMove(id, parent) {
  /** @param {string} why */
  const refuse = (why) => {
    throw new Refusal("INVALID_VALUE", `The hierarchy was not updated: ${why}.`);
  };
  const comp = api.getParentComp(id);
  if (!comp) refuse(`${id} is not a layer in a comp`);
  if (parent && api.getParentComp(parent) !== comp) refuse(`${parent} is not a layer in ${comp}, as ${id} is`);
  if (parent && isWithin(parent, id)) refuse(`${id} cannot go inside itself`);
}

/** @param {string} id @param {string[]} paths */
function keyedOrDriven(id, paths) {
  const touched = [...api.getAnimatedAttributes(id), ...api.getInConnectedAttributes(id)];
  return paths.filter((path) => touched.some((other) => isUnder(other, path)));
}

/**
 * A full record takes ten times the calls, and only keys and inputs need one.
 * @param {Transaction} tx @param {string} id @param {string[]} paths @param {unknown[]} values
 */
function localRestorer(tx, id, paths, values) {
  const touched = keyedOrDriven(id, paths);
  const restoreTouched = attributeRestorer(tx.inputs, id, touched);
  /** @type {[string, unknown][]} */
  const all = paths.map((path, index) => [path, values[index]]);
  const plain = all.filter(([path]) => !touched.includes(path));
  const moved = () => plain.filter(([path, value]) => !identical(api.get(id, path), value));
  return () => {
    const changes = moved();
    if (changes.length > 0) api.set(id, Object.fromEntries(changes));
    return restoreTouched() && moved().length === 0 && sameValue(keyedOrDriven(id, paths), touched);
  };
}

/**
 * Cavalry keeps the layer where it is on screen, by rewriting its local values. Gives those.
 * @param {Transaction} tx @param {string} id @param {string} target @param {boolean | undefined} keepLocal
 */
export function reparent(tx, id, target, keepLocal) {
  const parent = target === api.getParentComp(id) ? "" : target;
  checkMove(id, parent);
  const former = api.getParent(id);
  if (former === parent) return {};
  const paths = LOCAL_TRANSFORM.filter((path) => api.hasAttribute(id, path));
  const before = paths.map((path) => api.get(id, path));
  const restoreLocal = keepLocal || !tx.made.has(id) ? localRestorer(tx, id, paths, before) : () => true;
  if (!tx.made.has(id)) {
    tx.record(`the transform of ${id}`, restoreLocal);
    preserveOrder(tx, former || api.getParentComp(id));
  }
  tx.record(`the parent of ${id}`, () => api.getParent(id) === former || moveUnder(id, former));
  tx.forgetCurves(id);
  if (!moveUnder(id, parent)) {
    throw notApplied(`The hierarchy was not updated: the parent of ${id} is ${quoted(api.getParent(id))}.`);
  }
  const after = paths.map((path) => [path, api.get(id, path)]);
  const rewritten = after.filter(([, value], index) => !identical(value, before[index]));
  if (!keepLocal) return Object.fromEntries(rewritten);
  if (rewritten.length && !restoreLocal()) throw notApplied(`${id} did not keep its local values.`);
  return {};
}

/** @param {Operation<"layer">} op @param {Plan} plan @returns {Apply} */
export function planParent(op, plan) {
  const child = plan.layer(op.layer, "child");
  const target = op.parent ? plan.layer(op.parent, "target") : null;
  return (tx) => {
    const { id } = child;
    const rewritten = reparent(tx, id, target?.id ?? "", op.keepLocal);
    if (Object.keys(rewritten).length > 0) {
      tx.note(`To stay in place on screen, ${id} now has ${JSON.stringify(rewritten)}.`);
    }
    return { parent: api.getParent(id) || null };
  };
}
