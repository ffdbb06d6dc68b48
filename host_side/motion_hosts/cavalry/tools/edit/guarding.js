// Keeps an edit from overwriting others' work or a locked layer, and records what it did. An operation
// takes part by telling `plan.overwrites` what it would replace; the rest follows from the baseline.

import { deedOf } from "../changes/deed.js";
import { STACKING_ORDER, StaleGuard, WHOLE_LAYER } from "../changes/guard.js";
import { childrenReader, lookAt, lookInText, needsQuerying, serialising, uuidOf } from "../changes/looks.js";
import { countedIn, layerRecord } from "../changes/records.js";
import { withWitness } from "../changes/viewers.js";
import { Refusal } from "../failures.js";
import { feedsOf } from "../inputs.js";
import { typeOf } from "../layers.js";
import { remembered } from "../maps.js";
import { layerOf, slotAbove } from "../parts.js";
import { holderOf } from "../snapshots/stacking.js";
import { sure } from "../sure.js";
import { quoted } from "../text.js";
import { plannedLayer } from "./plan.js";

/** @import { Deed, DeedContext } from "../changes/deed.js" */
/** @import { Look } from "../changes/looks.js" */
/** @import { Context } from "../context.js" */
/** @import { Baseline } from "./baseline.js" */
/** @import { Plan, PlannedLayer } from "./plan.js" */
/** @import { Transaction } from "./transaction.js" */

/**
 * Gives the look of a layer that nothing has changed yet.
 * @param {Transaction} tx @param {Deed} deed @param {(id: string) => string[]} childrenOf
 */
function lookerFor(tx, deed, childrenOf) {
  const earlier = looksIn(tx.baseline);
  return (/** @type {string} */ id) =>
    remembered(deed.before, id, () => {
      const holder = tx.baseline.holders.get(id) ?? holderOf(id);
      return earlier(id, holder) ?? lookAt(id, needsQuerying(id, childrenOf), holder);
    });
}

/**
 * What goes with the deleted layers, once earlier operations have moved layers in and out, with the
 * index of the operation that deletes it.
 * @param {Plan} plan @param {(id: string) => string[]} childrenOf
 */
function doomedFamilies(plan, childrenOf) {
  /** @type {Map<PlannedLayer, PlannedLayer[]>} */
  const adopted = new Map();
  for (const [child, parent] of plan.newParents) if (parent) remembered(adopted, parent, () => []).push(child);
  const going = new Map(plan.doomed);
  for (const [layer, index] of going) {
    const born = layer.id ? childrenOf(layer.id).map((id) => plan.layers.get(id) ?? plannedLayer(id, typeOf(id))) : [];
    const members = [...born.filter((child) => !plan.newParents.has(child)), ...(adopted.get(layer) ?? [])];
    for (const member of members) if (!going.has(member)) going.set(member, index);
  }
  return [...going].filter(([{ id }]) => id);
}

/** The layers that lose an input, with those inputs. @param {Set<string>} going */
function fedByDoomed(going) {
  /** @type {Map<string, PlannedLayer>} */
  const fed = new Map();
  for (const [, { layer, attr }] of [...going].flatMap((id) => feedsOf(id))) {
    if (!going.has(layer) && api.getParentComp(layer)) {
      remembered(fed, layer, () => plannedLayer(layer, typeOf(layer))).overwritten.add(attr);
    }
  }
  return fed.values();
}

/** @param {Plan} plan @param {PlannedLayer} layer @param {Look} look */
function refuseLocked(plan, { id, changedBy }, look) {
  if (changedBy === undefined || !look.holder) return;
  if (!(look.snapshot ? look.snapshot.values.locked : api.get(id, "locked"))) return;
  plan.tx.claims.index = changedBy;
  const message = `${id} (${quoted(api.getNiceName(id))}) is locked. If the user agrees, set its \`locked\` to false first.`;
  throw new Refusal("LAYER_LOCKED", message, { layer: id });
}

/**
 * A layer of its own, such as a shared material, can stand in for a part. A write then lands there.
 * @param {Plan} plan @param {PlannedLayer} layer @param {Look} look @returns {PlannedLayer[]}
 */
function sharedParts(plan, { id, overwritten, changedBy }, look) {
  return [...overwritten].flatMap((path) => {
    const slot = slotAbove(path);
    const input = slot && (!look.snapshot || slot in look.snapshot.inputs) && plan.tx.inputs.of(id, slot);
    if (!input) return [];
    const part = layerOf(input.layer, plan.tx.partOwners);
    return [{ ...plannedLayer(part, typeOf(part)), overwritten: new Set([path.slice(slot.length + 1)]), changedBy }];
  });
}

/**
 * Once the baseline is taken, and before anything changes.
 * @param {Plan} plan @param {Context} context
 */
export function guardEdit(plan, context) {
  const { tx } = plan;
  const deed = deedOf(context);
  if (tx.baseline.layers.size > 0) serialising.isOdd = !tx.baseline.trustsSerialise;
  const childrenOf = childrenReader(new Map(tx.baseline.stacks));
  const lookOf = lookerFor(tx, deed, childrenOf);
  const layers = new Set(plan.layers.values());
  const going = doomedFamilies(plan, childrenOf);
  for (const [layer, index] of going) {
    tx.claims.index = index;
    layers.add(plan.overwrites(layer, WHOLE_LAYER));
  }
  tx.claims.index = null;
  for (const layer of [...layers]) for (const part of sharedParts(plan, layer, lookOf(layer.id))) layers.add(part);
  for (const fed of fedByDoomed(new Set(going.map(([{ id }]) => id)))) layers.add(fed);
  const looks = [...layers].map((layer) => ({ layer, look: lookOf(layer.id) }));
  const reuse = withWitness(context, (witness) => {
    const guard = new StaleGuard(witness, deed);
    for (const { layer, look } of looks) {
      const refusal = plan.layers.has(layer.id) && guard.reusedId(layer.id, look.uuid, layer.isGivenById === true);
      if (refusal) return refusal;
    }
  });
  if (reuse) throw reuse;
  for (const { layer, look } of looks) refuseLocked(plan, layer, look);
  const stale = withWitness(context, (witness) => {
    const guard = new StaleGuard(witness, deed);
    for (const { layer, look } of looks) {
      const { id, overwritten } = layer;
      if (overwritten.has(STACKING_ORDER)) deed.reachStack(look.holder);
      // A layer that may gain many children is compared while it has few, so that it need not be later.
      const changesForm = look.isQueried && countedIn(witness, layerRecord(witness, id).looks)?.look.isQueried !== true;
      if (overwritten.size > 0 || changesForm) guard.check(id, look, [...overwritten]);
    }
    return guard.refusal();
  });
  if (stale) throw stale;
}

/** The baseline's own reading of a layer, if it has one of it alone. @param {Baseline} baseline */
function looksIn({ layers, snapshots, unread }) {
  const texts = new Map(unread.flatMap(([text, ids]) => (ids.length === 1 ? [[ids[0], text]] : [])));
  /** @param {string} id @param {string} holder @param {string} [uuid] @returns {Look | undefined} */
  return (id, holder, uuid) => {
    const [snapshot, text] = [snapshots.get(id), texts.get(id)];
    if (!snapshot) return text ? lookInText(id, holder, text, uuid || undefined) : undefined;
    return { uuid: snapshot.values.uuid ?? uuid ?? uuidOf(id), holder, snapshot, isQueried: !layers.get(id) };
  };
}

/** @param {Transaction} tx @param {string} id */
function holderBefore({ baseline: { stacks } }, id) {
  for (const [holder, children] of stacks) if (children.includes(id)) return holder;
  return "";
}

/** @param {Transaction} tx @param {Deed} deed */
function addTouched(tx, deed) {
  const { baseline } = tx;
  const touched = [...baseline.layers.keys()].filter(
    (id) => !deed.before.has(id) && !tx.fresh.has(id) && tx.wasThere(id),
  );
  if (touched.some((id) => !baseline.snapshots.has(id))) baseline.readAll();
  const earlier = looksIn(baseline);
  for (const id of touched) {
    const isGone = !deed.exists(id);
    const holder = isGone || tx.moved.has(id) || tx.leaving.has(id) ? holderBefore(tx, id) : holderOf(id);
    deed.before.set(id, sure(earlier(id, holder, isGone ? "" : undefined)));
  }
}

/** What the edit has read back need not be read again. @param {Transaction} tx @param {Deed} deed */
function addReadBack(tx, deed) {
  const later = looksIn(tx.later);
  for (const [id, before] of deed.before) {
    if (tx.gone.has(id) || tx.later.layers.get(id) === Boolean(before.isQueried)) continue;
    const holder = tx.moved.has(id) || tx.leaving.has(id) ? holderOf(id) : before.holder;
    const uuid = tx.leaving.has(id) || tx.fresh.has(id) ? undefined : before.uuid;
    deed.after.set(id, later(id, holder, uuid) ?? lookAt(id, before.isQueried === true, holder));
  }
  for (const id of tx.fresh) {
    const look = tx.later.stacks.get(id)?.length === 0 && typeOf(id) !== "compNode" && later(id, "");
    if (look) deed.after.set(id, look);
  }
  deed.childrenOf = childrenReader(tx.later.stacks);
}

/**
 * Adds what a transaction reached to the call's deed, however it ended.
 * @param {Transaction} tx @param {DeedContext} context @param {boolean} isCompleted
 */
export function noteEdit(tx, context, isCompleted) {
  if (!tx.hasBegun) {
    context.deed = undefined;
    return;
  }
  const deed = deedOf(context);
  withWitness(context, () => {
    if (isCompleted) deed.exists = (id) => !tx.gone.has(id);
    addTouched(tx, deed);
    if (isCompleted) addReadBack(tx, deed);
    for (const id of tx.fresh) deed.made.add(id);
    if (isCompleted && tx.moved.size + tx.fresh.size + tx.gone.size === 0) return;
    for (const [holder, children] of tx.baseline.stacks) {
      const stack = children.filter((id) => !tx.fresh.has(id));
      if (stack.length > 0 && !deed.stacks.has(holder)) deed.stacks.set(holder, stack);
    }
  });
}
