// Moving layers into a comp of their own. No call moves a layer back out, so like a delete this waits
// until all else has been read back. If later operations name the reference, they work on one that shows
// an empty comp, and it is then pointed at the real one.

import { notApplied, Refusal } from "../failures.js";
import { feedsOf, plugOf } from "../inputs.js";
import { atFrame, withDescendants } from "../layers.js";
import { layerOf } from "../parts.js";
import { ancestorsOf, holderOf } from "../snapshots/stacking.js";
import { sure } from "../sure.js";
import { listed } from "../text.js";
import { packLeaving } from "../undo/recording.js";
import { reparent } from "./hierarchy.js";
import { settleOrder } from "./ordering.js";

/** @import { Operation } from "./operations.js" */
/** @import { Apply, Plan, PlannedLayer } from "./plan.js" */
/** @import { Transaction } from "./transaction.js" */

/** @typedef {{members: string[], reference: PlannedLayer, name: string, index: number}} Precomp */

/**
 * Those that are not inside another of them. They must be siblings, or they would lose their parents' transforms.
 * @param {string[]} ids
 */
function outermost(ids) {
  const all = new Set(ids);
  const members = [...all].filter((id) => !ancestorsOf(id).some((parent) => all.has(parent)));
  const holders = [...new Set(members.map(holderOf))];
  if (holders.length === 1 && holders[0]) return members;
  const where = listed(holders.map((holder) => holder || "no comp"));
  throw new Refusal("INVALID_VALUE", `The layers must share a parent, and are in ${where}. Give them one first.`);
}

/** @param {Transaction} tx @param {string[]} members @param {string} name */
function makeStandIn(tx, members, name) {
  settleOrder(tx);
  const [top] = api.sortLayerIdsByHierarchy(members);
  const outer = api.getParentComp(top);
  const empty = tx.make("comp", () => api.createComp(name));
  tx.made.delete(empty);
  const id = atFrame(outer, null, () => tx.make("compositionReference", () => api.createCompReference(empty)));
  api.rename(id, name);
  api.setOutFrame(id, api.get(outer, "endFrame"));
  sure(tx.made.get(id)).name = name;
  reparent(tx, id, holderOf(top), true);
  // Below the topmost layer, it takes that one's place once they have gone.
  tx.touch(top);
  api.reorder(id, top);
  return id;
}

/** @param {Operation<"layers" | "name">} op @param {Plan} plan @returns {Apply} */
export function planPrecompose(op, plan) {
  const layers = op.layers.map((layer) => plan.overwrites(plan.layer(layer), "parent"));
  const reference = plan.future("compositionReference", op.name);
  plan.needsCheckpoint ||= plan.adopts || layers.some(({ id }) => id);
  plan.precompNames.add(op.name);
  return (tx) => {
    const members = outermost(layers.map(({ id }) => id));
    if (reference.isNamedLater) reference.id = makeStandIn(tx, members, op.name);
    tx.precomps.push({ members, reference, name: op.name, index: sure(tx.claims.index) });
  };
}

/**
 * There is no way back, so each step is worth a second try.
 * @param {string} failure @param {() => boolean} isDone @param {() => void} step
 */
function insist(failure, isDone, step) {
  for (let tries = 0; !isDone(); tries++) {
    if (tries === 2) throw notApplied(failure);
    try {
      step();
    } catch (error) {
      if (tries > 0) throw error;
    }
  }
}

/** @param {Transaction} tx @param {string} standIn @param {string} reference @param {string} inner */
function takePlaceOf(tx, standIn, reference, inner) {
  const empty = api.getCompFromReference(standIn);
  const { attr } = plugOf(api.getInConnection(reference, "composition") || `${inner}.id`);
  insist(
    `${standIn} does not show ${inner}.`,
    () => api.getCompFromReference(standIn) === inner,
    () => api.connect(inner, attr, standIn, "composition", true),
  );
  for (const id of [reference, empty]) {
    insist(
      `${id} is still there after it was deleted.`,
      () => !api.layerExists(id),
      () => api.deleteLayer(id),
    );
    tx.fresh.delete(id);
  }
}

/** @param {Transaction} tx @param {Precomp} precomp */
function precompose(tx, { members, reference: { id: standIn }, name }) {
  const [outer, holder] = [api.getParentComp(members[0]), holderOf(members[0])];
  tx.touch(...members);
  let id = "";
  const hasMoved = () => members.some((member) => api.getParentComp(member) !== outer);
  try {
    insist("Cavalry made no comp of the layers.", hasMoved, () => {
      api.select(members);
      id = api.preCompose(name);
    });
  } finally {
    if (hasMoved()) for (const member of members) tx.precomposed.push(member);
  }
  const inner = api.getCompFromReference(id);
  const left = members.find((member) => holderOf(member) !== inner);
  if (left) throw notApplied(`${left} is not in the new comp.`);
  for (const made of [id, inner]) tx.noteNewLayer(made);
  if (standIn) takePlaceOf(tx, standIn, id, inner);
  else tx.made.set(id, { id, name, hasStockKeys: false });
  if (!standIn) reparent(tx, id, holder, true);
  tx.made.set(inner, { id: inner, name, hasStockKeys: false, isHelper: true });
  // Cavalry names only the reference.
  insist(
    `${inner} did not take its name.`,
    () => api.getNiceName(inner) === name,
    () => api.rename(inner, name),
  );
  for (const member of members) {
    tx.claims.drop(member, "parent");
  }
}

/**
 * Later operations may have moved the layers.
 * @param {Transaction} tx @param {Plan} plan
 */
export function checkPrecomps(tx, plan) {
  const taken = new Set();
  for (const precomp of tx.precomps) {
    tx.claims.index = precomp.index;
    precomp.members = outermost(precomp.members);
    const odd = precomp.members.find((id) => taken.has(id) || plan.condemned.has(id));
    if (odd) {
      throw new Refusal("INVALID_VALUE", `Another operation deletes or precomposes ${odd}. Do that in a later call.`);
    }
    for (const id of precomp.members) taken.add(id);
  }
  tx.claims.index = null;
}

/**
 * Says whether there were any.
 * @param {Transaction} tx
 */
export function applyPrecomps(tx) {
  if (tx.precomps.length === 0) return false;
  const members = tx.precomps.flatMap((precomp) => precomp.members);
  /** @type {Set<string>} */
  const going = new Set();
  for (const id of members) withDescendants(id, going);
  tx.sceneBefore ??= new Set(api.getAllSceneLayers());
  const fed = [...going].flatMap((id) => feedsOf(id).map(([, { layer }]) => layerOf(layer, tx.partOwners)));
  const outside = [...new Set(fed)].filter((id) => !going.has(id));
  // An undo rebuilds the layers, and must connect these to the new ones.
  tx.involve(outside);
  if (outside.length > 0)
    tx.note(`Precomposed layers still feed ${listed(outside, 5)}, from another comp. Check those.`);
  packLeaving(tx, members, going);
  for (const precomp of tx.precomps) {
    tx.claims.index = precomp.index;
    atFrame(api.getParentComp(precomp.members[0]), null, () => precompose(tx, precomp));
  }
  tx.claims.index = null;
  tx.forgetReads();
  tx.claims.check();
  return true;
}
