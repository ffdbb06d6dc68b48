// Moving a layer to another parent.

import { isUnder } from "../attributes.js";
import { notApplied, Refusal } from "../failures.js";
import { queriedSnapshot } from "../snapshots/queried.js";
import { restoreTowards } from "../snapshots/restoring.js";
import { changesBetween, identical } from "../snapshots/snapshot.js";
import { ancestorsOf, moveInto } from "../snapshots/stacking.js";
import { listed, quoted } from "../text.js";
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
    if (changes.length === 0) return {};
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
 * Cavalry keeps the layer where it is on screen, by rewriting its local values. Gives those.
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
  settleOrder(tx, id);
  if (parent) tx.noteArrival(id);
  else if (tx.moves.size > 0) for (const layer of [id, ...ancestorsOf(id)]) settleAround(tx, layer);
  tx.moved.add(id);
  tx.forgetCurves(id);
  const paths = LOCAL_TRANSFORM.filter((path) => api.hasAttribute(id, path));
  return (keepLocal ? keepingLocal : keepingPlace)(tx, id, paths, () => {
    moveInto(id, parent || comp, tx.touch);
    const failure = problem();
    if (failure) throw notApplied(`The hierarchy was not updated: ${failure}`);
  });
}

/**
 * The layer's keyed or driven channels that the move gives another meaning, as it passes a transformed parent.
 * @param {string} id @param {string} target
 */
function unsettledBy(id, target) {
  const bound = [...new Set([...api.getAnimatedAttributes(id), ...api.getInConnectedAttributes(id)])];
  const channels = bound.filter((leaf) => LOCAL_TRANSFORM.some((path) => isUnder(leaf, path)));
  if (channels.length === 0) return [];
  const [left, entered] = [new Set(ancestorsOf(id)), new Set(target ? [target, ...ancestorsOf(target)] : [])];
  const passed = [...left, ...entered].filter((parent) => left.has(parent) !== entered.has(parent));
  /** @param {string} path */
  const isTransformed = (path) =>
    passed.some((parent) => api.hasAttribute(parent, path) && !api.isAttrDefault(parent, path));
  const changed = [...LOCAL_TRANSFORM, "pivot"].filter(isTransformed);
  return channels.filter((leaf) => changed.some((path) => isUnder(leaf, path) || isUnder(leaf, "position")));
}

/** @param {Operation<"layer">} op @param {Plan} plan @returns {Apply} */
export function planParent(op, plan) {
  const child = plan.layer(op.layer, "child");
  const target = plan.parent(op.parent, "target", child);
  plan.newParents.set(plan.overwrites(child, "parent"), target);
  plan.adopts ||= Boolean(child.id) && target?.id === "";
  return (tx) => {
    const { id } = child;
    const unsettled = op.keepLocal ? [] : unsettledBy(id, target?.id ?? "");
    const rewritten = reparent(tx, id, target?.id ?? "", op.keepLocal);
    if (unsettled.length > 0) {
      const cause = `its keys or inputs on ${listed(unsettled)} now count from the new parent`;
      tx.note(`${id} may have moved on screen: ${cause}. Check its bounds with cavalry_get_values.`);
    }
    if (Object.keys(rewritten).length > 0) {
      const purpose = unsettled.length > 0 ? "To suit that parent" : "To stay in place on screen";
      tx.note(`${purpose}, ${id} now has ${JSON.stringify(rewritten)}.`);
    }
    return { parent: api.getParent(id) || null };
  };
}
