// Follows layers through a scene's records. A rebuilt layer has a new id, and Cavalry gives a deleted
// layer's id to the next one, so an id means something only in its own record.

import { remembered } from "../maps.js";
import { readRecord } from "./records.js";

/** @import { EditRecord, RecordFile } from "./records.js" */

/** @typedef {{id: string | null, uuids: Set<string>}} Life One layer, with its id now, or null while it is deleted. */

/**
 * @typedef {object} Chapter A record, with the layer that each of its ids meant before and after the edit.
 * @property {RecordFile} file
 * @property {EditRecord} record
 * @property {(id: string) => Life} was
 * @property {(id: string) => Life} is
 */

export class Lineage {
  /**
   * Reads these files, oldest first. A damaged one is left out: uuids still tell layers apart.
   * @param {RecordFile[]} files
   */
  constructor(files) {
    /** @type {Map<string, {from: number, life: Life}[]>} Each layer that has had an id, oldest first. */
    this.bearers = new Map();
    /** @type {Map<number, Chapter>} */
    this.chapters = new Map();
    for (const file of files) {
      const record = readRecord(file);
      if (record) this.add(file, record);
    }
  }

  /** @param {string} id @param {number} order */
  lifeAt(id, order) {
    const bearers = remembered(this.bearers, id, () => [{ from: 0, life: { id, uuids: new Set() } }]);
    return (bearers.findLast(({ from }) => from <= order) ?? bearers[0]).life;
  }

  /** @param {string} id @param {number} from @param {Life} life */
  handOver(id, from, life = { id, uuids: new Set() }) {
    const former = this.lifeAt(id, from);
    if (former.id === id) former.id = null;
    life.id = id;
    this.bearers.get(id)?.push({ from, life });
  }

  /** @param {RecordFile} file @param {EditRecord} record */
  add(file, record) {
    const { order } = file;
    const gone = new Set(record.gone);
    const rebuilt = new Map(record.rebuilt.map((entry) => [entry.id, entry]));
    for (const id of Object.keys(record.made).filter((made) => !gone.has(made))) {
      const { old, uuids = [] } = rebuilt.get(id) ?? {};
      const life = old === undefined ? undefined : this.chapters.get(file.undoes)?.was(old);
      for (const uuid of uuids) life?.uuids.add(uuid);
      this.handOver(id, order, life);
    }
    for (const id of gone) if (!(id in record.made)) this.handOver(id, order + 0.5);
    /** @param {number} at */
    const livesAt = (at) => (/** @type {string} */ id) => this.lifeAt(id, at);
    this.chapters.set(order, { file, record, was: livesAt(order - 0.25), is: livesAt(order) });
  }
}

/**
 * The edits after one whose work is still there: neither undone, nor the undo of a later edit.
 * @param {RecordFile[]} files @param {RecordFile} edit
 */
export function standingAfter(files, edit) {
  const cancelled = new Set();
  const standing = [];
  for (const file of files.filter(({ order }) => order > edit.order).reverse()) {
    if (cancelled.has(file.order)) continue;
    if (file.undoes > edit.order) cancelled.add(file.undoes);
    else standing.push(file);
  }
  return standing;
}

/**
 * The files that it takes to follow the layers of `wanted` to the present.
 * @param {RecordFile[]} files @param {RecordFile[]} wanted
 */
export function filesToFollow(files, wanted) {
  const needed = new Set(wanted.map(({ order }) => order));
  let start = wanted.reduce((least, { order }) => Math.min(least, order), Infinity);
  for (const { order, movesIds, undoes } of [...files].reverse()) {
    if (order < start || !movesIds) continue;
    needed.add(order).add(undoes);
    start = Math.min(start, undoes || start);
  }
  return files.filter(({ order }) => needed.has(order));
}
