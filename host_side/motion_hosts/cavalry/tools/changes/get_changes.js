// Lists what others have changed since an agent last asked.

import { Failure } from "../failures.js";
import { tool } from "../registry.js";
import { identical } from "../snapshots/snapshot.js";
import { takeWhileFits } from "../text.js";
import { nameIn } from "./looks.js";
import { movedByOthers } from "./order.js";
import { layerRecord, noteLook, noteStack, offerLook } from "./records.js";
import { compareWithCopy, copyScene, readCopy, watchFrom } from "./scene_copies.js";
import { deleterOf, makerOf, unseenChanges } from "./unseen.js";
import { withWitness, witnessOf } from "./viewers.js";
import { subjectOf, told, toldAddition, toldChanges } from "./wording.js";

/** @import { Context } from "../context.js" */
/** @import { Look } from "./looks.js" */
/** @import { StackSighting } from "./records.js" */
/** @import { Comparison } from "./saved_scene.js" */
/** @import { Witness } from "./viewers.js" */
/** @import { Told } from "./wording.js" */

/**
 * @typedef {object} Listed With the last of a layer's changes, or of a holder's, the agent has seen it.
 * @property {Told} entry
 * @property {number} [offeredAt]
 * @property {StackSighting & {holder: string}} [stack]
 * @property {string[]} [attempts] Those whose replies had it.
 */

const TOLD_CHARACTERS = 150;
const WATCH_STARTED = "Watching from now on. Call again to get what others have changed since.";
const WATCH_LOST = "What changed before this call is no longer known. Read the scene again; watching starts anew.";

/**
 * The layers that have had an id, and that the agent takes to be still there, by uuid.
 * @param {Witness} witness @param {string} id @param {number} at @param {Look | undefined} look
 */
function knownLayers(witness, id, at, look) {
  const known = new Map(look ? [[look.uuid, { at, look }]] : []);
  for (const { key, uuid, made, deletedAt = 0 } of layerRecord(witness, id).traces) {
    if (key !== witness.key) continue;
    if (deletedAt > at) known.delete(uuid);
    if (made?.look && made.at > at) known.set(uuid, { at: made.at, look: made.look });
  }
  return known;
}

/** @param {Witness} witness @param {string} id @param {number} since @param {Look} [earlier] @param {Look} [now] */
function changesOfLayer(witness, id, since, earlier, now) {
  const known = knownLayers(witness, id, since, earlier);
  const gone = [...known.values()]
    .filter(({ look }) => look.uuid !== now?.uuid)
    .map(({ at, look }) => told(id, nameIn(id, look), "deleted", deleterOf(witness, id, look.uuid, at)));
  if (!now) return gone;
  const seen = known.get(now.uuid);
  if (!seen) return [...gone, toldAddition(id, api.getNiceName(id), now.holder, makerOf(witness, id, now.uuid, since))];
  const changes = unseenChanges(witness, id, seen, now);
  return changes.length > 0 ? [...gone, ...toldChanges(id, api.getNiceName(id), changes)] : gone;
}

/**
 * `arrived` has the layers that were added or given another parent, which says more than their place does.
 * @param {Witness} witness @param {string} holder @param {StackSighting} seen @param {StackSighting} now
 * @param {Set<string>} arrived @returns {Listed[]}
 */
function changesOfOrder(witness, holder, seen, now, arrived) {
  const staying = now.children.filter((id) => !arrived.has(id));
  const moves = movedByOthers(layerRecord(witness, holder).traces, witness.key, seen, staying);
  const places = new Map(moves.length > 0 ? now.children.map((id, index) => [id, index]) : []);
  return moves.map(({ id, from, by }, index) => ({
    entry: told(id, api.getNiceName(id), "order", by, { parent: holder, old: from, new: places.get(id) }),
    ...(index === moves.length - 1 && { stack: { ...now, holder } }),
  }));
}

/** @param {Witness} witness @param {Comparison} comparison @param {number} since @param {number} at @returns {Listed[]} */
function changesOfScene(witness, { layers, before, after, stacks }, since, at) {
  const values = [...layers].flatMap((id) => {
    const look = after.get(id);
    const entries = changesOfLayer(witness, id, since, before.get(id), look);
    if (entries.length > 0 && look) offerLook(witness, id, { at, look });
    return entries.map((entry, index) => ({
      entry,
      ...(look && index === entries.length - 1 && { offeredAt: at }),
    }));
  });
  const arrivals = values.filter(({ entry }) => entry.change === "added" || entry.change === "parent");
  const arrived = new Set(arrivals.map(({ entry }) => entry.layer));
  const added = new Set(arrivals.filter(({ entry }) => entry.change === "added").map(({ entry }) => entry.layer));
  const orders = [...stacks].flatMap(([holder, [earlier, children]]) => {
    if (children.length < 2 || added.has(holder)) return [];
    return changesOfOrder(witness, holder, { at: since, children: earlier }, { at, children }, arrived);
  });
  return [...values, ...orders];
}

/**
 * What no reply has brought to the agent comes first. Where the same thing has changed again, one entry has both.
 * @param {Witness} witness @param {Listed[]} earlier @param {Listed[]} fresh
 */
function withUnlisted(witness, earlier, fresh) {
  const unlisted = earlier.filter(({ attempts }) => !attempts?.some((attempt) => witness.hasHeard(attempt)));
  const bySubject = new Map(fresh.filter(({ entry }) => "old" in entry).map((item) => [subjectOf(item.entry), item]));
  const replaced = new Set(fresh.filter(({ entry }) => entry.change === "deleted").map(({ entry }) => entry.layer));
  const undone = new Set();
  const carried = unlisted.filter(({ entry }) => {
    const again = !replaced.has(entry.layer) && bySubject.get(subjectOf(entry));
    if (!again || again.entry.by !== entry.by) return true;
    again.entry.old = entry.old;
    if (identical(entry.old, again.entry.new)) undone.add(again);
    return false;
  });
  return [...carried.map((item) => ({ ...item, attempts: undefined })), ...fresh.filter((item) => !undone.has(item))];
}

/** Gives a note if there was nothing to compare with. @param {Context} context */
function compareAnew(context) {
  const witness = witnessOf(context);
  const { key, shelf, viewer } = witness;
  const { watch } = viewer;
  const copy = copyScene(witness);
  const earlier = watch && copy && readCopy({ path: watch.path, layers: shelf.read(`layers-of-${key}`).layers });
  // Someone may have taken back what the agent did to a layer, which leaves the two copies alike.
  const comparison = earlier && compareWithCopy(earlier, copy, Object.keys(shelf.read(`touched-by-${key}`)));
  if (!copy || (earlier && !comparison)) {
    if (copy) api.deleteFilePath(copy.path);
    const message = `Cavalry could not write a copy of the scene to ${shelf.folder}. Free some space, then call again.`;
    throw new Failure("read_failed", "FILESYSTEM_ERROR", message);
  }
  const fresh = comparison ? changesOfScene(witness, comparison, watch.at, copy.at) : [];
  const note = earlier ? undefined : viewer.hasWatched || viewer.wasDropped ? WATCH_LOST : WATCH_STARTED;
  shelf.put(`list-${key}`, { list: withUnlisted(witness, shelf.read(`list-${key}`).list ?? [], fresh) });
  shelf.weigh(TOLD_CHARACTERS * fresh.length);
  watchFrom(witness, copy);
  return note;
}

/** @param {Witness} witness @param {number} offset @param {number} room */
function listPage(witness, offset, room) {
  const { attempt, key, shelf } = witness;
  /** @type {Listed[]} */
  const list = shelf.edit(`list-${key}`).list ?? [];
  const changes = takeWhileFits(list.slice(offset), room, ({ entry }) => entry);
  const next = offset + changes.length;
  witness.show();
  for (const item of list.slice(offset, next)) {
    const { entry, offeredAt, stack } = item;
    const offered = layerRecord(witness, entry.layer).offered?.[key];
    item.attempts = [...(item.attempts ?? []).slice(-3), attempt];
    if (offered && offered.at === offeredAt) noteLook(witness, entry.layer, { ...offered, attempt });
    if (stack) noteStack(witness, stack.holder, { at: stack.at, children: stack.children, attempt });
  }
  return { changes, total: list.length, ...(next < list.length && { next_offset: next }) };
}

/** @param {{offset?: number}} args @param {Context} context */
function getChanges({ offset = 0 }, context) {
  const answer = () => {
    const note = offset === 0 ? compareAnew(context) : undefined;
    return { ...listPage(witnessOf(context), offset, context.budget.page), note };
  };
  // An unsound record is dropped by the first try.
  return withWitness(context, answer) ?? { ...answer(), note: WATCH_LOST };
}

tool("get_changes", getChanges);
