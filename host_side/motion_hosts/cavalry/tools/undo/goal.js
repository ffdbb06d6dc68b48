// Works out the scene as it would be without an edit, and all later work that stands in the way.
// It changes nothing.

import { isUnder } from "../attributes.js";
import { realChanges } from "../changes/facts.js";
import { feedsOf, plugOf, plugText } from "../inputs.js";
import { typeOf } from "../layers.js";
import { remembered } from "../maps.js";
import { layerOf } from "../parts.js";
import { changesBetween, describeChange, nameSourcesByLayer } from "../snapshots/snapshot.js";
import { holderOf } from "../snapshots/stacking.js";
import { sure } from "../sure.js";
import { describeFact, withoutEdit } from "./merging.js";
import { displaced, putBackInOrder } from "./ordering.js";
import { isGoneName, recordedId, withSourcesRenamed } from "./past.js";

/** @import { Transaction } from "../edit/transaction.js" */
/** @import { Snapshot } from "../snapshots/snapshot.js" */
/** @import { FactChange } from "./facts.js" */
/** @import { PastEdit } from "./past.js" */

export class UndoGoal {
  /**
   * It takes the transaction's baseline.
   * @param {Transaction} tx @param {PastEdit} past
   */
  constructor(tx, past) {
    this.tx = tx;
    this.past = past;
    /** @type {Set<string>} */
    this.conflicts = new Set();
    /** @type {Set<string>} The request_id of each later edit that is known to overlap. */
    this.laterEdits = new Set();
    /** @type {Map<string, {own: FactChange[], now: Snapshot, wanted: Snapshot}>} The layers to change. */
    this.changed = new Map();
    /** @type {Map<string, Snapshot>} The layers to rebuild, by their old ids. */
    this.returning = new Map();
    /** @type {Map<string, string>} The old id of each layer that is in another comp until it is rebuilt. */
    this.relocated = new Map();
    /** @type {Map<string, string>} The holder of each layer to move or rebuild, where the record has it. */
    this.holders = new Map();
    /** @type {Set<string>} */
    this.doomed = new Set(Object.keys(past.record.made).map((id) => this.required(past.nameAfter(id))));
    this.takeBaseline();
    this.mergeLayers();
    this.findHolders();
    if (this.conflicts.size === 0) this.checkDoomed();
    if (this.conflicts.size === 0) this.checkFeeds();
  }

  /** @param {string} name */
  required(name) {
    if (!isGoneName(name)) return name;
    const id = recordedId(name);
    this.conflicts.add(`${id} has been deleted${api.layerExists(id) ? ", and its id now means another layer" : ""}`);
    return name;
  }

  takeBaseline() {
    const { baseline } = this.tx;
    const { after, before } = this.past.record;
    /** @type {[string, boolean][]} */
    const layers = after.layers.map(([id, isSerialised]) => [this.past.nameAfter(id), isSerialised]);
    for (const [id, paths] of before.queried) baseline.queried.set(this.past.nameAfter(id), paths);
    const present = layers.filter(([id]) => !isGoneName(id));
    baseline.addStacks(present.map(([id]) => id));
    baseline.addAlike(present, false);
    if (present.some(([id, isSerialised]) => baseline.layers.get(id) !== isSerialised)) {
      throw new TypeError("api.serialise no longer gives what it gave");
    }
    nameSourcesByLayer(baseline.snapshots);
  }

  /** @param {string} id */
  editedLayer(id) {
    return withSourcesRenamed(sure(this.past.after.get(id)), (source) => this.past.nameAfter(source));
  }

  mergeLayers() {
    const { past } = this;
    for (const [old, snapshot] of past.before) {
      const before = withSourcesRenamed(snapshot, (source) => past.sourceBefore(source));
      if (past.leaving.has(old)) {
        if (past.record.passing.includes(old)) continue;
        this.returning.set(old, past.isRelocated(old) ? this.mergeRelocated(old, before) : before);
      } else {
        this.mergeLayer(past.nameAfter(old), before, this.editedLayer(old));
      }
    }
    nameSourcesByLayer(this.tx.baseline.snapshots);
    const wanted = [...this.returning.values(), ...Array.from(this.changed.values(), (layer) => layer.wanted)];
    for (const { inputs } of wanted) for (const path in inputs) this.required(plugOf(inputs[path]).layer);
    for (const { id, change, record } of past.repeatedLater(this.changed)) {
      this.conflicts.add(`${record.edit} by ${record.agent} made it that ${describeFact(id, change)}`);
      this.laterEdits.add(record.edit ?? "");
    }
  }

  /** @param {string} id @param {Snapshot} before @param {Snapshot} after */
  mergeLayer(id, before, after) {
    const now = this.tx.baseline.snapshots.get(id);
    if (!now) {
      if (changesBetween(id, before, after).length > 0) this.required(id);
      return;
    }
    /** What a precomp fed, the layer's own comp feeds once that has been undone. @param {Snapshot} snapshot */
    const rehomed = (snapshot) =>
      withSourcesRenamed(snapshot, (source) =>
        isGoneName(source) && typeOf(source) === "compNode" ? api.getParentComp(id) || source : source,
      );
    const { own, wanted, conflicts } = withoutEdit(id, rehomed(before), rehomed(after), now, {
      valueUnderKeys: (leaf) => this.past.valueUnderKeys(id, leaf, now),
      wasEarlierIn: (list, first, second) => this.past.wasEarlierIn(id, list, first, second),
    });
    for (const conflict of conflicts) this.conflicts.add(conflict);
    if (conflicts.length === 0 && changesBetween(id, wanted, now).length === 0) return;
    if (own.some(({ before: data }) => data?.isPartial)) throw new TypeError("Cavalry did not report the keys' easing");
    this.changed.set(id, { own, now, wanted });
    this.checkLock(id, after);
  }

  /**
   * Its copy gets the work that was done on it in the other comp, and feeds what it feeds.
   * @param {string} old @param {Snapshot} before
   */
  mergeRelocated(old, before) {
    const { past, tx } = this;
    const id = past.nameAfter(old);
    if (isGoneName(id)) return before;
    this.relocated.set(id, old);
    this.mergeLayer(id, before, this.editedLayer(old));
    this.checkLock(id, past.after.get(old));
    const merged = this.changed.get(id)?.wanted ?? sure(tx.baseline.snapshots.get(id));
    this.changed.delete(id);
    tx.involve(feedsOf(id).map(([, { layer }]) => layerOf(layer, tx.partOwners)));
    const inner = api.getParentComp(id);
    const outer = past.comps.get(old) ?? "";
    return withSourcesRenamed(merged, (source) => (source === inner ? past.nameAfter(outer) : source));
  }

  /**
   * A lock that the edit itself found or left is no later work.
   * @param {string} id @param {Snapshot | undefined} after
   */
  checkLock(id, after) {
    if (api.get(id, "locked") && !after?.values.locked) this.conflicts.add(`${id} has been locked`);
  }

  findHolders() {
    const { past, holders } = this;
    const { stacks, parcels } = past.record;
    const moved = new Set(past.record.moved);
    for (const { comp } of parcels) if (comp) this.required(past.nameAfter(comp));
    for (const [holder, [before, after]] of Object.entries(stacks)) {
      for (const id of before.filter((layer) => moved.has(layer) || past.leaving.has(layer))) {
        holders.set(this.required(past.nameBefore(id)), this.required(past.nameBefore(holder)));
      }
      const stayed = after.filter((id) => moved.has(id));
      if (stayed.length > 0) this.checkUnmoved(past.nameAfter(holder), after, stayed);
    }
    if (this.conflicts.size > 0) return;
    const comps = new Map(parcels.map(({ comp }) => [comp && past.nameAfter(comp), true]));
    for (const [id, holder] of holders) {
      if (holder !== recordedId(holder)) continue;
      const comp = typeOf(holder) === "compNode" ? holder : api.getParentComp(holder);
      if (id === recordedId(id) ? comp !== api.getParentComp(id) : !comps.has(comp)) {
        this.conflicts.add(`${holder}, which held ${recordedId(id)}, is in another comp now`);
      }
      if (id === recordedId(id) && this.wouldHold(id, holder)) this.conflicts.add(`${holder} is inside ${id} now`);
    }
  }

  /** @param {string} holder @param {string[]} after @param {string[]} moved */
  checkUnmoved(holder, after, moved) {
    const { past } = this;
    if (isGoneName(this.required(holder))) return;
    const names = new Set(moved.map((id) => this.required(past.nameAfter(id))));
    const left = after.map((id) => past.nameAfter(id));
    const movedAgain = new Set(displaced(left, api.getChildren(holder), names));
    for (const old of moved) {
      const id = past.nameAfter(old);
      if (isGoneName(id)) continue;
      if (movedAgain.has(id)) this.conflicts.add(`${id} has been moved again, and is in ${holderOf(id)}`);
      this.checkLock(id, past.after.get(old));
    }
  }

  /** @param {string} id @param {string} holder */
  wouldHold(id, holder) {
    const passed = new Set([""]);
    for (let above = holder; !passed.has(above); ) {
      passed.add(above);
      above = this.holders.get(above) ?? (above === recordedId(above) ? api.getParent(above) : "");
    }
    return passed.has(id);
  }

  // A layer that the edit made goes only if it is still as the edit left it.
  checkDoomed() {
    const { past, conflicts, doomed } = this;
    const { snapshots, stacks } = this.tx.baseline;
    for (const [old, parent] of Object.entries(past.record.made)) {
      const id = past.nameAfter(old);
      const changes = this.relocated.has(id) ? [] : realChanges(id, this.editedLayer(old), sure(snapshots.get(id)));
      for (const change of changes) if (change.path !== "uuid") conflicts.add(describeChange(id, change));
      if (api.getParent(id) !== (parent && past.nameAfter(parent))) conflicts.add(`${id} is in ${holderOf(id)} now`);
      for (const child of sure(stacks.get(id))) {
        if (!doomed.has(child) && !this.holders.has(child)) conflicts.add(`${child} has been put inside ${id}`);
      }
    }
  }

  // What is deleted or swapped must feed nothing that is to stay connected.
  checkFeeds() {
    /** @type {Map<string, Set<string>>} */
    const sourcesKept = new Map();
    /** @param {string} id @param {string} part */
    const check = (id, part = "") => {
      for (const [source, target] of feedsOf(id, (attr) => !part || isUnder(attr, part))) {
        const fed = layerOf(target.layer, this.tx.partOwners);
        if (this.doomed.has(fed) || fed === id) continue;
        const inputs = Object.values(this.changed.get(fed)?.wanted.inputs ?? {});
        const kept = remembered(sourcesKept, fed, () => new Set(inputs.map((input) => input.replace(/\.out$/, ".id"))));
        const stays = !this.changed.has(fed) || kept.has(plugText(source).replace(/\.out$/, ".id"));
        if (stays) this.conflicts.add(`${plugText(source)} feeds ${plugText(target)}`);
      }
    };
    for (const id of this.doomed) if (!this.relocated.has(id)) check(id);
    for (const [id, old] of this.relocated) {
      for (const source of Object.values(sure(this.returning.get(old)).inputs)) {
        const { layer } = plugOf(source);
        if (this.doomed.has(layer) && !this.relocated.has(layer)) this.conflicts.add(`${source} feeds ${id}`);
      }
    }
    for (const [id, { own, now }] of this.changed) {
      for (const { section, path } of own) if (section === "parts" && now.parts[path]) check(id, path);
    }
  }

  /**
   * The children that each holder is to have, once the deleted layers have been rebuilt.
   * @param {(name: string) => string} idOf
   */
  wantedStacks(idOf) {
    const { past } = this;
    const placed = new Map(Array.from(this.holders.keys(), (name) => [idOf(name), name]));
    /** @type {Map<string, string[]>} */
    const stacks = new Map();
    /** @param {string} holder */
    const others = (holder) =>
      remembered(stacks, holder, () => api.getChildren(holder).filter((id) => !placed.has(id)));
    for (const id of placed.keys()) others(holderOf(id));
    for (const [old, [before]] of Object.entries(past.record.stacks)) {
      const holder = idOf(past.nameBefore(old));
      const earlier = before.map((id) => past.nameBefore(id));
      const returning = new Set(earlier.filter((name) => this.holders.has(name)));
      if (returning.size === 0) continue;
      const order = putBackInOrder(others(holder), earlier, returning, (upper, lower) => past.wasAbove(upper, lower));
      stacks.set(
        holder,
        order.map((name) => (returning.has(name) ? idOf(name) : name)),
      );
    }
    return stacks;
  }
}
