// The checkpoints on disk, and which of them are kept. docs/cavalry-undo.md defines the files:
// NAME.cv is the scene, and NAME.json, written last, says that it is whole.

import { remembered } from "./maps.js";

/** @import { Context, StoredCheckpoint } from "./context.js" */

/** @typedef {"automatic" | "script" | "discarded" | "asked"} CheckpointKind */

/**
 * @typedef {object} CheckpointNote
 * @property {number} format
 * @property {string} reason
 * @property {string} scene_path
 * @property {number} size_kb
 * @property {CheckpointKind} kind
 * @property {boolean} [unsaved] Whether the scene had changes that its file lacked.
 * @property {boolean} [isInherited] Version 0.1 took it, and wrote no kind.
 * @property {string} [host]
 * @property {string} [launch]
 */

/** @typedef {StoredCheckpoint & {kind: CheckpointKind, kb: number, unsaved?: boolean, isInherited?: boolean}} WeighedCheckpoint */

export const CHECKPOINT_FORMAT = 1;
const GB_IN_KB = 1024 * 1024;
// Each kind has its own room, so that none pushes out another. A later kind here outranks an earlier.
/** @type {Record<CheckpointKind, {count: number, kb: number}>} */
export const CHECKPOINT_ROOM = {
  automatic: { count: 200, kb: 2 * GB_IN_KB },
  script: { count: 500, kb: 2 * GB_IN_KB },
  discarded: { count: 1000, kb: 4 * GB_IN_KB },
  asked: { count: 500, kb: 4 * GB_IN_KB },
};
const AUTOMATIC_PER_SCENE = 20;
const UNSAVED_SCENES_KEPT = 50;
const UNFINISHED_FOR_MS = 120000;
const CHECKPOINT_FILE = /(?:^|[\\/])(([0-9]{13})-([0-9a-f]{12}))\.(?:cv|json)$/;
// For a note without a kind. Any other reason is someone's label.
/** @type {[RegExp, CheckpointKind][]} */
const KINDS_BY_REASON = [
  [/^(first write|interval|before delete)$/, "automatic"],
  [/^before a script/, "script"],
  [/^before (open|new scene|restore|selfcheck)$/, "discarded"],
];

/** @param {Context} context */
export function checkpointFolder(context) {
  return `${context.home}/checkpoints`;
}

/**
 * Oldest first. A whole one has both its files; a crash can leave one.
 * @param {Context} context @returns {StoredCheckpoint[]}
 */
export function storedCheckpoints(context) {
  const folder = checkpointFolder(context);
  const stored = new Map();
  for (const file of api.filePathExists(folder) ? api.listDirectoryPaths(folder) : []) {
    const [, checkpoint, takenMs, scene] = CHECKPOINT_FILE.exec(file) ?? [];
    if (!checkpoint) continue;
    const path = `${folder}/${checkpoint}.cv`;
    stored.set(checkpoint, { checkpoint, path, scene, takenMs: Number(takenMs), isWhole: stored.has(checkpoint) });
  }
  return [...stored.values()].sort((a, b) => a.takenMs - b.takenMs);
}

/** @param {string} path */
function checkpointNote(path) {
  return path.replace(/\.cv$/, ".json");
}

/** @param {string} path @returns {CheckpointNote | null} */
export function readCheckpointNote(path) {
  try {
    const note = JSON.parse(api.readFromFile(checkpointNote(path)));
    if (!Object.keys(CHECKPOINT_ROOM).includes(note.kind)) {
      note.kind = KINDS_BY_REASON.find(([reason]) => reason.test(note.reason))?.[1] ?? "asked";
      note.isInherited = true;
    }
    return note;
  } catch {
    return null;
  }
}

/** @param {string} path @param {CheckpointNote} note */
export function writeCheckpointNote(path, note) {
  // On a full disk, a file can be made and stay empty.
  return api.writeToFile(checkpointNote(path), JSON.stringify(note), true) && readCheckpointNote(path) !== null;
}

/** @param {StoredCheckpoint} entry */
export function removeCheckpoint({ path }) {
  api.deleteFilePath(checkpointNote(path));
  api.deleteFilePath(path);
}

/**
 * The whole ones of each kind, oldest first. One whose note cannot be read may have been asked for.
 * @param {StoredCheckpoint[]} entries
 */
export function checkpointsByKind(entries) {
  /** @type {Record<CheckpointKind, WeighedCheckpoint[]>} */
  const kinds = { automatic: [], script: [], discarded: [], asked: [] };
  for (const entry of entries.filter(({ isWhole }) => isWhole)) {
    const { kind = "asked", size_kb, unsaved, isInherited } = readCheckpointNote(entry.path) ?? {};
    kinds[kind].push({ ...entry, kind, unsaved, isInherited, kb: Number(size_kb) || api.getFileSize(entry.path) });
  }
  return kinds;
}

/**
 * Thins out each scene's automatic ones, and gives the rest in the order in which they deserve room.
 * @param {WeighedCheckpoint[]} entries @param {string} openScene
 */
function rankAutomatic(entries, openScene) {
  /** @type {Map<string, WeighedCheckpoint[]>} */
  const byScene = new Map();
  for (const entry of entries) remembered(byScene, entry.scene, () => []).push(entry);
  const [lasts, firsts, middles] = /** @type {WeighedCheckpoint[][]} */ ([[], [], []]);
  for (const ofScene of byScene.values()) {
    ofScene.splice(1, Math.max(0, ofScene.length - AUTOMATIC_PER_SCENE)).forEach(removeCheckpoint);
    lasts.push(...ofScene.splice(-1));
    firsts.push(...ofScene.splice(0, 1));
    middles.push(...ofScene);
  }
  /** @param {WeighedCheckpoint[]} some */
  const newestFirst = (some) => some.sort((a, b) => b.takenMs - a.takenMs);
  // After a crash, such a one is all that there is of the work.
  const unsaved = newestFirst(lasts.filter((entry) => entry.unsaved)).slice(0, UNSAVED_SCENES_KEPT);
  const ranked = [...newestFirst([...lasts, ...firsts]), ...newestFirst(middles)];
  const own = ranked.filter(({ scene }) => scene === openScene);
  return [...new Set([...own.slice(0, 1), ...unsaved, ...own, ...ranked])];
}

/**
 * Runs only once the new one is safe. Those of discarded work are never removed. Nor are inherited ones,
 * which version 0.1 had bounded already, by rules that could keep one for longer than these.
 * @param {StoredCheckpoint[]} earlier @param {StoredCheckpoint} newest
 */
export function pruneCheckpoints(earlier, newest) {
  const openFile = CHECKPOINT_FILE.exec(api.getSceneFilePath())?.[1];
  const closed = earlier.filter((entry) => entry.checkpoint !== openFile);
  // Another Cavalry may be writing a recent one.
  const leftovers = closed.filter(
    ({ isWhole, takenMs }) => !isWhole && Math.abs(Date.now() - takenMs) > UNFINISHED_FOR_MS,
  );
  leftovers.forEach(removeCheckpoint);
  const kinds = checkpointsByKind([...closed, newest]);
  const [automatic, script, asked] = [kinds.automatic, kinds.script, kinds.asked].map((entries) =>
    entries.filter(({ isInherited }) => !isInherited),
  );
  for (const ranked of [rankAutomatic(automatic, newest.scene), script.reverse(), asked.reverse()]) {
    let [count, kb] = [0, 0];
    for (const entry of ranked) {
      const room = CHECKPOINT_ROOM[entry.kind];
      const fits = count < room.count && kb + entry.kb <= room.kb;
      if (fits || count === 0 || entry.checkpoint === newest.checkpoint) [count, kb] = [count + 1, kb + entry.kb];
      else removeCheckpoint(entry);
    }
  }
}
