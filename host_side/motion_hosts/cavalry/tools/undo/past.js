// A recorded edit, told in the ids that its layers have now.
//
// Two kinds of name stand in for an id: `ID-back` for a layer that undoing the edit would rebuild,
// and `ID-gone` for one that someone has deleted since.

import { snapshotsStored } from "../edit/baseline.js";
import { plugOf } from "../inputs.js";
import { remembered } from "../maps.js";
import { savedNodes, savedSnapshot } from "../snapshots/serialised.js";
import { nameSourcesByLayer } from "../snapshots/snapshot.js";
import { sure } from "../sure.js";
import { changedFacts, slotSources, takeApart } from "./facts.js";
import { filesToFollow, Lineage, standingAfter } from "./lineage.js";

/** @import { Snapshot } from "../snapshots/snapshot.js" */
/** @import { FactChange } from "./facts.js" */
/** @import { Chapter, Life } from "./lineage.js" */
/** @import { RecordFile } from "./records.js" */

/** @param {string} name */
export function isGoneName(name) {
  return name.endsWith("-gone");
}

/** @param {string} name */
export function recordedId(name) {
  return name.replace(/-(gone|back)$/, "");
}

/** @param {Snapshot} snapshot @param {(id: string) => string} rename @returns {Snapshot} */
export function withSourcesRenamed(snapshot, rename) {
  const inputs = Object.entries(snapshot.inputs).map(([path, source]) => {
    const { layer, attr } = plugOf(source);
    return [path, `${rename(layer)}.${attr}`];
  });
  return { ...snapshot, inputs: Object.fromEntries(inputs) };
}

/**
 * The snapshots, before and after, of a layer that an edit involved.
 * @param {Chapter} chapter @param {(life: Life) => boolean} isWanted @returns {[Life, Snapshot, Snapshot][]}
 */
function snapshotPairs({ record, was }, isWanted) {
  const ids = record.before.layers.map(([id]) => id).filter((id) => isWanted(was(id)));
  if (ids.length === 0) return [];
  const [before, after] = [record.before, record.after].map(snapshotsStored);
  return ids.filter((id) => after.has(id)).map((id) => [was(id), sure(before.get(id)), sure(after.get(id))]);
}

export class PastEdit {
  /**
   * It throws if the record cannot be read.
   * @param {RecordFile[]} files Those of the scene. @param {RecordFile} file
   */
  constructor(files, file) {
    this.files = files;
    this.standing = standingAfter(files, file);
    this.lineage = new Lineage(filesToFollow(files, [file, ...this.standing]));
    this.chapter = sure(this.lineage.chapters.get(file.order));
    this.record = this.chapter.record;
    const { before, after, parcels, gone, passing, uuids } = this.record;
    this.leaving = new Set([...gone, ...passing]);
    this.before = snapshotsStored(before);
    this.after = snapshotsStored(after);
    /** @type {Map<string, string>} The comp that each node of a parcel was in. */
    this.comps = new Map();
    for (const { comp, text } of parcels) {
      const nodes = savedNodes(text);
      for (const id of nodes.keys()) {
        this.comps.set(id, comp);
        if (this.leaving.has(id) && !this.before.has(id)) this.before.set(id, savedSnapshot(nodes, id));
      }
    }
    for (const id of gone) sure(this.before.get(id));
    nameSourcesByLayer(this.before);
    nameSourcesByLayer(this.after);
    this.uuids = new Map(Object.entries(uuids));
    for (const [id, { values }] of [...this.before, ...this.after]) this.uuids.set(id, values.uuid);
    /** @type {Map<string, string>} */
    this.names = new Map();
    /** @type {Map<Life, Map<Life, number>[]> | null} */
    this.stacks = null;
    /** @type {Lineage | null} */
    this.wholeLineage = null;
  }

  /**
   * What the layer is called that had this id when the edit ended.
   * @param {string} id
   */
  nameAfter(id) {
    return remembered(this.names, id, () => {
      const life = this.chapter.is(id);
      const uuid = this.uuids.get(id);
      if (!life.id || !api.layerExists(life.id)) return `${id}-gone`;
      const found = uuid && api.get(life.id, "uuid");
      return found === uuid || (life.uuids.has(uuid ?? "") && life.uuids.has(found)) ? life.id : `${id}-gone`;
    });
  }

  /** @param {string} id */
  nameBefore(id) {
    return this.leaving.has(id) ? `${id}-back` : this.nameAfter(id);
  }

  /**
   * One that went to another comp is still there, until a copy of it has been built in the first.
   * @param {string} id
   */
  isRelocated(id) {
    return this.leaving.has(id) && id in this.record.made;
  }

  /** @param {string} id */
  sourceBefore(id) {
    return this.isRelocated(id) ? this.nameAfter(id) : this.nameBefore(id);
  }

  /**
   * Later edits that changed the same facts again. The scene cannot show those that came back to the
   * same value.
   * @param {Map<string, {own: FactChange[], now: Snapshot}>} layers
   */
  *repeatedLater(layers) {
    /** @param {FactChange} change */
    const isPlain = ({ section, path }) =>
      !path.includes("[") && (section === "keys" || (section !== "curves" && !path.includes("@")));
    const keysOf = new Map(
      [...layers].map(([id, { own }]) => [id, new Set(own.filter(isPlain).map(({ key }) => key))]),
    );
    for (const { order } of this.standing) {
      const chapter = this.lineage.chapters.get(order);
      try {
        for (const [life, before, after] of snapshotPairs(sure(chapter), ({ id }) => keysOf.has(id ?? ""))) {
          const id = sure(life.id);
          const [first, second] = takeApart(id, [before, after, sure(layers.get(id)).now]);
          const change = changedFacts(first, second).find(({ key }) => keysOf.get(id)?.has(key));
          if (change) yield { id, change, record: sure(chapter).record };
        }
      } catch {
        // A damaged record stops no other edit's undo.
      }
    }
  }

  /**
   * What an attribute held before the latest recorded edit that began its curve.
   * @param {string} id @param {string} leaf @param {Snapshot} now
   */
  valueUnderKeys(id, leaf, now) {
    this.wholeLineage ??= new Lineage(this.files);
    for (const chapter of [...this.wholeLineage.chapters.values()].reverse()) {
      try {
        for (const [, before, after] of snapshotPairs(chapter, (life) => life.id === id)) {
          const [first, second] = takeApart(id, [before, after, now]).map(({ facts }) => facts);
          const curve = `curves ${leaf}`;
          if (second.has(curve) && !first.has(curve)) return { value: first.get(`values ${leaf}`)?.value };
        }
      } catch {
        // As above.
      }
    }
  }

  /** @param {string} name */
  lifeOf(name) {
    return name.endsWith("-back") ? this.chapter.was(recordedId(name)) : this.lineage.lifeAt(name, Infinity);
  }

  /**
   * Whether a record shows one source before another in a layer's list, the latest first.
   * @param {string} id @param {string} list @param {string} first @param {string} second
   */
  wasEarlierIn(id, list, first, second) {
    if (!first.includes("#") || !second.includes("#")) return false;
    for (const chapter of [...this.lineage.chapters.values()].reverse()) {
      try {
        for (const [, before] of snapshotPairs(chapter, (life) => life.id === id)) {
          const lives = (slotSources(before).get(list) ?? []).map((source) => chapter.was(source));
          const places = [first, second].map((name) => lives.indexOf(this.lifeOf(name)));
          if (!places.includes(-1)) return places[0] < places[1];
        }
      } catch {
        // As above.
      }
    }
    return false;
  }

  /**
   * Whether a record shows one layer above another, the latest first.
   * @param {string} upper @param {string} lower
   */
  wasAbove(upper, lower) {
    if (!this.stacks) {
      this.stacks = new Map();
      for (const { record, was } of [...this.lineage.chapters.values()].reverse()) {
        for (const [before] of Object.values(record.stacks)) {
          const places = new Map(before.map((id, index) => [was(id), index]));
          for (const life of places.keys()) remembered(this.stacks, life, () => []).push(places);
        }
      }
    }
    const [first, second] = [this.lifeOf(upper), this.lifeOf(lower)];
    const places = this.stacks.get(first)?.find((stack) => stack.has(second));
    return places !== undefined && sure(places.get(first)) < sure(places.get(second));
  }
}
