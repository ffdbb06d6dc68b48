// Undo records on disk, where they outlive the broker and this script. docs/cavalry-undo.md
// defines the files. A name holds all that it takes to order, find and prune them.

import { sure } from "../sure.js";

/** @import { Context } from "../context.js" */
/** @import { StoredBaseline } from "../edit/baseline.js" */
/** @import { Snapshot } from "../snapshots/snapshot.js" */

/**
 * @typedef {object} EditRecord Layers go by the ids that they had then.
 * @property {number} format
 * @property {string} [edit] Its request_id.
 * @property {string} [agent]
 * @property {string} [checkpoint] From just before it.
 * @property {string} comp The one that was active.
 * @property {StoredBaseline} before The layers that it involved.
 * @property {StoredBaseline} after Those that stayed, and those that it made.
 * @property {Record<string, string>} made With the parent of each.
 * @property {string[]} gone One that is also in `made` went to another comp.
 * @property {string[]} passing Made and deleted again.
 * @property {Parcel[]} parcels
 * @property {string[]} moved
 * @property {Record<string, [before: string[], after: string[]]>} stacks Near those moved or gone.
 * @property {Record<string, string>} uuids Of the holders and comps that it names.
 * @property {{id: string, slot: string, snapshot: Snapshot}[]} paints
 * @property {Rebuilt[]} rebuilt
 */

/** @typedef {{comp: string, text: string}} Parcel Layers, serialised as they left a comp. */
/** @typedef {{old: string, id: string, uuids: string[]}} Rebuilt `old` is its id in the edit that was undone. */

/**
 * @typedef {object} RecordFile
 * @property {string} path
 * @property {number} order
 * @property {string} scene
 * @property {string} attempt
 * @property {number} undoes The order of the edit that it took back, or 0.
 * @property {boolean} movesIds Whether it deleted or rebuilt layers.
 * @property {number} kb
 * @property {string} [text] If it is held in memory.
 */

export const RECORD_FORMAT = 1;
// No JSON text can hold this character.
const TEXT_SEPARATOR = "\x1e";
export const RECORDS_KEPT = 10000;
const RECORD_KB_KEPT = 1024 * 1024;
const RECORD_FILE = /[\\/](\d{15})_([0-9a-f]{12})_([0-9a-f-]+)_(\d+)_([01])_(\d+)\.json$/;

/** @param {Context} context */
function recordFolder(context) {
  return `${context.home}/cavalry-undo`;
}

/**
 * Cavalry's texts come first, as they are, since quoting them takes longer than writing them.
 * @param {EditRecord} record
 */
function recordText(record) {
  /** @type {string[]} */
  const texts = [];
  const [before, after] = [record.before, record.after].map((side) => ({
    ...side,
    unread: side.unread.map(([text, ids]) => [texts.push(text) - 1, ids]),
  }));
  texts.push(JSON.stringify({ ...record, before, after }));
  return texts.join(TEXT_SEPARATOR);
}

/** @param {string} text */
function parseRecord(text) {
  const texts = text.split(TEXT_SEPARATOR);
  const record = JSON.parse(sure(texts.pop()));
  for (const entry of [...record.before.unread, ...record.after.unread]) entry[0] = sure(texts[entry[0]]);
  return record;
}

/** @param {Context} context @param {{path: string, text: string}} file */
function writeRecordFile(context, { path, text }) {
  if (api.writeToFile(path, text, true)) return true;
  api.makeFolder(recordFolder(context));
  if (api.writeToFile(path, text, true)) return true;
  api.deleteFilePath(path);
  return false;
}

/** @param {Context} context */
function writeHeldRecord(context) {
  const { state } = context;
  if (state.heldRecord && writeRecordFile(context, state.heldRecord)) state.heldRecord = undefined;
}

/**
 * Says whether it was written. If not, `mayHold` keeps it in memory until the disk takes it.
 * @param {Context} context @param {EditRecord} record @param {number} undoes @param {boolean} mayHold
 */
export function writeRecord(context, record, undoes, mayHold) {
  writeHeldRecord(context);
  const { state, sceneId, attempt } = context;
  // Attempt ids tell when calls were sent, which is not the order in which agents' calls ran.
  state.lastRecord = Math.max(Date.now() * 100, (state.lastRecord ?? 0) + 1);
  const text = recordText(record);
  const movesIds = Number(record.gone.length + record.rebuilt.length > 0);
  const name = [state.lastRecord, sceneId.slice(0, 12), attempt, undoes, movesIds, Math.ceil(text.length / 1024)];
  const file = { path: `${recordFolder(context)}/${name.join("_")}.json`, text };
  state.isLastRecordWritten = writeRecordFile(context, file);
  if (!state.isLastRecordWritten && mayHold) state.heldRecord = file;
  return state.isLastRecordWritten;
}

/**
 * Of all scenes, oldest first.
 * @param {Context} context @returns {RecordFile[]}
 */
export function recordFiles(context) {
  const folder = recordFolder(context);
  const files = [];
  const held = context.state.heldRecord;
  const paths = api.filePathExists(folder) ? api.listDirectoryPaths(folder) : [];
  for (const path of held ? [...paths, held.path] : paths) {
    const [, order, scene, attempt, undoes, movesIds, kb] = RECORD_FILE.exec(path) ?? [];
    if (!order) continue;
    const text = path === held?.path ? held.text : undefined;
    files.push({ path, order: +order, scene, attempt, undoes: +undoes, movesIds: !!+movesIds, kb: +kb, text });
  }
  return files.sort((a, b) => a.order - b.order);
}

/**
 * Null if it is damaged, or of another format.
 * @param {RecordFile} file @returns {EditRecord | null}
 */
export function readRecord({ path, text }) {
  try {
    const record = parseRecord(text ?? api.readFromFile(path));
    const { before, after, gone, passing, parcels, moved, paints, rebuilt, made, stacks, uuids } = record;
    const lists = [before, after].flatMap(({ layers, snapshots, unread }) => [layers, snapshots, unread]);
    const hasLists = [...lists, gone, passing, parcels, moved, paints, rebuilt].every(Array.isArray);
    return record.format === RECORD_FORMAT && hasLists && made && stacks && uuids ? record : null;
  } catch {
    return null;
  }
}

/**
 * The oldest go. The newest stays, whatever its size.
 * @param {Context} context
 */
export function pruneRecords(context) {
  writeHeldRecord(context);
  let kb = 0;
  for (const [newer, file] of recordFiles(context).reverse().entries()) {
    kb += file.kb;
    if (newer >= RECORDS_KEPT || (newer > 0 && kb > RECORD_KB_KEPT)) api.deleteFilePath(file.path);
  }
}
