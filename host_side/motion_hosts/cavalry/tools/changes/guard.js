// Refuses a write that would overwrite what someone else has changed since its agent saw it.

import { Refusal } from "../failures.js";
import { slotOf } from "../inputs.js";
import { remembered } from "../maps.js";
import { quoted, takeWhileFits } from "../text.js";
import { leadsTo } from "./facts.js";
import { hasContent, isComparable, nameIn, uuidOf } from "./looks.js";
import { movedByOthers } from "./order.js";
import { countedIn, layerRecord, showLayers, showStack } from "./records.js";
import { makerOf, unseenChanges } from "./unseen.js";
import { sentenceOf, told, toldAddition, toldChanges } from "./wording.js";

/** @import { Deed } from "./deed.js" */
/** @import { Look } from "./looks.js" */
/** @import { Unseen } from "./unseen.js" */
/** @import { Witness } from "./viewers.js" */
/** @import { Told } from "./wording.js" */

// Beside a snapshot's paths and `parent`, a write can overwrite a layer's place among its siblings, or all of it.
export const STACKING_ORDER = "order";
export const WHOLE_LAYER = "";

const CHANGES_IN_SENTENCE = 5;

/** @param {string} written @param {Unseen} change */
export function isOverwritten(written, { section, path }) {
  if (path === "locked") return false;
  if (written === WHOLE_LAYER || leadsTo(written, path)) return true;
  // Another key on the curve, or another slot in the list, is a change elsewhere.
  if (section === "curves" || section === "lists") return false;
  const slot = section === "inputs" && slotOf(path)?.slot;
  return leadsTo(slot || path, written);
}

export class StaleGuard {
  /** @param {Witness} witness @param {Deed} deed */
  constructor(witness, deed) {
    this.witness = witness;
    this.deed = deed;
    /** @type {Told[]} */
    this.conflicts = [];
    // On the same layers. The refusal counts as a read of those, so it tells of these too.
    /** @type {Told[]} */
    this.others = [];
    /** @type {Set<string>} */
    this.stale = new Set();
    /** @type {Set<string>} */
    this.restacked = new Set();
    // By holder, the layers that others have moved in it.
    /** @type {Map<string, Map<string, {by?: string, old: unknown, new: unknown}>>} */
    this.moves = new Map();
    /** @type {string[]} */
    this.unknown = [];
    // The layers that the scene had when get_changes last looked.
    /** @type {Set<string> | undefined} */
    this.watched = undefined;
  }

  /**
   * A refusal, if the agent knows another layer by this id, or by this name.
   * @param {string} id @param {string} uuid @param {boolean} isGivenById
   */
  reusedId(id, uuid, isGivenById) {
    const look = countedIn(this.witness, layerRecord(this.witness, id).looks)?.look;
    if (!look || look.uuid === uuid) return undefined;
    const [name, oldName] = [api.getNiceName(id), hasContent(look) ? nameIn(id, look) : null];
    if (!isGivenById && name !== oldName) return undefined;
    const addition = toldAddition(id, name, api.getParent(id), makerOf(this.witness, id, uuid, 0));
    const message =
      `${id} is not the layer that you knew${oldName ? ` as ${quoted(oldName)}` : ""}. That one was deleted, ` +
      `and then ${sentenceOf(addition)}. Read the scene with cavalry_get_scene before you use this id.`;
    return new Refusal("STALE_READ", message, { changes: [addition] });
  }

  /** @param {string} id @param {Look} now @param {string[]} paths Those that the write would overwrite. */
  check(id, now, paths) {
    const { witness } = this;
    const sighting = countedIn(witness, layerRecord(witness, id).looks);
    const isSeen = sighting?.look.uuid === now.uuid && isComparable(sighting.look);
    if (!isSeen && witness.viewer.wasDropped && paths.length > 0) {
      this.unknown.push(id);
      this.stale.add(id);
    }
    const isWritten = layerRecord(witness, id).traces.some(({ key }) => key === witness.key);
    // Of a layer that it has never seen, an agent knows what it wrote there.
    const seen = isSeen ? sighting : isWritten && { at: witness.viewer.since, look: now };
    const changes = seen ? unseenChanges(witness, id, seen, now) : [];
    if (isSeen && changes.length === 0) this.deed.known.add(id);
    const lost = changes.filter((change) => paths.some((path) => isOverwritten(path, change)));
    const found = [
      ...(lost.length > 0 ? toldChanges(id, nameIn(id, now), lost) : []),
      ...(paths.includes(WHOLE_LAYER) && isSeen ? this.addedChildren(id, now) : []),
      ...(paths.includes(STACKING_ORDER) ? this.movedInStack(id, now) : []),
    ];
    if (found.length === 0) return;
    this.stale.add(id);
    this.conflicts.push(...found);
    const rest = changes.filter((change) => !lost.includes(change));
    this.others.push(...toldChanges(id, nameIn(id, now), rest));
  }

  /** For a layer that would go with its whole scene. @param {string} id @param {Look} now */
  checkLoss(id, now) {
    const { witness } = this;
    const { key, shelf, viewer } = witness;
    const look = countedIn(witness, layerRecord(witness, id).looks)?.look;
    this.watched ??= new Set(shelf.read(`layers-of-${key}`).layers);
    if (look?.uuid === now.uuid || !viewer.watch || (!look && this.watched.has(id))) {
      this.check(id, now, [WHOLE_LAYER]);
      return;
    }
    this.stale.add(id);
    this.conflicts.push(toldAddition(id, api.getNiceName(id), now.holder, makerOf(witness, id, now.uuid, 0)));
  }

  /** @param {string} id @param {Look} now */
  addedChildren(id, now) {
    const { witness } = this;
    const { stacks, traces } = layerRecord(witness, id);
    const seen = countedIn(witness, stacks);
    if (!seen) return [];
    const known = new Set(seen.children);
    const stackers = traces.filter(({ uuid }) => uuid === now.uuid);
    return api.getChildren(id).flatMap((child) => {
      const sighting = countedIn(witness, layerRecord(witness, child).looks);
      const isSame = sighting?.look.uuid === uuidOf(child);
      if (sighting ? isSame && (known.has(child) || sighting.look.holder === id) : known.has(child)) return [];
      // Shown as a child, whatever the id meant before.
      if (known.has(child) && sighting && sighting.at < seen.at) return [];
      const placer = stackers.findLast(({ stack }) => (stack?.placed[child] ?? 0) > seen.at);
      if (placer?.key === witness.key && (isSame || !sighting)) return [];
      return [toldAddition(child, api.getNiceName(child), id, placer?.key === witness.key ? undefined : placer?.name)];
    });
  }

  /** @param {string} id @param {Look} now */
  movedInStack(id, now) {
    const { witness } = this;
    const moves = remembered(this.moves, now.holder, () => {
      const { stacks, traces } = layerRecord(witness, now.holder);
      const seen = countedIn(witness, stacks) ?? { at: witness.viewer.since, children: [] };
      const children = api.getChildren(now.holder);
      const places = new Map(children.map((child, index) => [child, index]));
      const moved = movedByOthers(traces, witness.key, seen, children);
      return new Map(moved.map(({ id: child, by, from }) => [child, { by, old: from, new: places.get(child) }]));
    });
    const { by, ...places } = moves.get(id) ?? {};
    if (!moves.has(id)) return [];
    this.restacked.add(now.holder);
    return [told(id, nameIn(id, now), "order", by, places)];
  }

  // It counts as a read of the layers that it is about.
  refusal() {
    const { witness, conflicts, unknown } = this;
    if (this.stale.size === 0) return undefined;
    showLayers(witness, [...this.stale]);
    for (const holder of this.restacked) showStack(witness, holder);
    const sentences = conflicts.slice(0, CHANGES_IN_SENTENCE).map(sentenceOf);
    const more = conflicts.length > sentences.length ? `; and ${conflicts.length - sentences.length} more` : "";
    const cause =
      conflicts.length > 0
        ? `Since you last looked, ${sentences.join("; ")}${more}. This call would discard that.`
        : `So many agents have worked here since that it is no longer known what you saw of ${unknown[0]}. Read it.`;
    const all = [...conflicts, ...this.others];
    const changes = takeWhileFits(all, witness.context.budget.thrown, (entry) => entry);
    const details = { changes, ...(changes.length < all.length && { changes_total: all.length }) };
    return new Refusal("STALE_READ", `${cause} If you still mean it, send the same call again.`, details);
  }
}
