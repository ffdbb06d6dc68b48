// Stacking order. Cavalry lists only all of a layer's siblings, so the moves are worked out on one such
// list, and made together once the operations have run.

import { STACKING_ORDER } from "../changes/guard.js";
import { notApplied, Refusal } from "../failures.js";
import { remembered } from "../maps.js";
import { holderOf, restack } from "../snapshots/stacking.js";
import { sure } from "../sure.js";

/** @import { Operation } from "./operations.js" */
/** @import { Apply, Plan } from "./plan.js" */
/** @import { Transaction } from "./transaction.js" */

/** @typedef {{id: string, isAbove: boolean, other: string, index: number}} Move Above "" is the back. */

/**
 * @param {string[]} present Top first.
 * @param {Move[]} moves
 */
function orderAfter(present, moves) {
  // A ring, in which "" joins the bottom to the top.
  const ring = ["", ...present];
  const under = new Map(ring.map((id, index) => [id, ring[(index + 1) % ring.length]]));
  const over = new Map([...under].map(([upper, lower]) => [lower, upper]));
  /** @param {string} upper @param {string} lower */
  const join = (upper, lower) => {
    under.set(upper, lower);
    over.set(lower, upper);
  };
  for (const { id, isAbove, other } of moves) {
    join(sure(over.get(id)), sure(under.get(id)));
    const upper = isAbove ? sure(over.get(other)) : other;
    join(id, sure(under.get(upper)));
    join(upper, id);
  }
  const order = [];
  for (let id = under.get(""); id; id = under.get(id)) order.push(id);
  return order;
}

/** @param {Transaction} tx @param {string} holder @param {Move[]} moves */
function settleStack(tx, holder, moves) {
  let present = api.getChildren(holder);
  // A layer that has come in on top since a move did so after it.
  /** @type {Move[]} */
  const arrivals = [];
  for (const id of present) {
    const index = tx.arrivals.get(id) ?? -1;
    if (index <= moves[0].index || index > (arrivals.at(-1)?.index ?? Infinity)) break;
    arrivals.push({ id, isAbove: false, other: "", index });
  }
  const inTurn = [...arrivals.reverse(), ...moves].sort((a, b) => a.index - b.index);
  const wanted = orderAfter(present, inTurn);
  const moving = new Set(moves.map(({ id }) => id));
  for (const id of moving) tx.moved.add(id);
  for (let tries = 0; present.join() !== wanted.join(); tries++) {
    tx.claims.index = moves[0].index;
    if (tries === 2) throw notApplied(`The layers in ${holder} did not take their order.`);
    restack(wanted, present, (id) => moving.has(id), tx.touch);
    present = api.getChildren(holder);
  }
}

/**
 * Makes the moves that wait, or with `id` only if they involve that layer.
 * @param {Transaction} tx @param {string} [id]
 */
export function settleOrder(tx, id) {
  if (id !== undefined && !tx.ordered.has(id)) return;
  const { index } = tx.claims;
  for (const [holder, moves] of tx.moves) settleStack(tx, holder, moves);
  tx.claims.index = index;
  tx.moves.clear();
  tx.ordered.clear();
  tx.arrivals.clear();
}

/**
 * For a layer that is about to land beside this one, which must then be in its place.
 * @param {Transaction} tx @param {string} id
 */
export function settleAround(tx, id) {
  settleOrder(tx, tx.arrivals.has(id) ? undefined : id);
}

/** @param {Transaction} tx @param {string} id @param {boolean} isAbove @param {string} other */
export function moveInStack(tx, id, isAbove, other) {
  const holder = holderOf(id);
  if (!holder) throw new Refusal("INVALID_VALUE", `${id} is not a layer in a comp.`);
  if (other && holderOf(other) !== holder) {
    const message = `${id} is in ${holder}, and ${other} is not. Give both one parent first, or order their groups.`;
    throw new Refusal("INVALID_VALUE", message);
  }
  remembered(tx.moves, holder, () => []).push({ id, isAbove, other, index: sure(tx.claims.index) });
  tx.ordered.add(id).add(other);
}

/** @param {Operation<"layer">} op @param {Plan} plan @returns {Apply} */
export function planOrder(op, plan) {
  const layer = plan.overwrites(plan.layer(op.layer), STACKING_ORDER);
  const named = op.above ?? op.below;
  const other = named === undefined ? null : plan.layer(named);
  if (other === layer) throw new Refusal("INVALID_VALUE", "A layer cannot go above or below itself. Name another.");
  return (tx) => moveInStack(tx, layer.id, op.to === "back" || op.above !== undefined, other?.id ?? "");
}
