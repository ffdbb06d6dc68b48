// Copies of the scene, which stand in for the undo that scripts lack. docs/cavalry.md defines
// the files: NAME.cv is the scene, and NAME.json, written last, says that it is whole.

import { Failure, Refusal } from "./failures.js";
import { blameLicence } from "./licence.js";
import { remembered } from "./maps.js";

/** @import { Context, StoredCheckpoint } from "./context.js" */

export const CHECKPOINT_FORMAT = 1;
const CHECKPOINT_EVERY_MS = 120000;
const CHECKPOINTS_PER_SCENE = 20;
const CHECKPOINTS_IN_ALL = 200;
const CHECKPOINT_KB_IN_ALL = 2 * 1024 * 1024;
const CHECKPOINT_FILE = /(?:^|[\\/])(([0-9]{13})-([0-9a-f]{12}))\.(?:cv|json)$/;

/** @param {Context} context */
export function checkpointFolder(context) {
  return `${context.home}/checkpoints`;
}

/** @param {Context} context */
function checkpointScene(context) {
  return context.sceneId.slice(0, 12);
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

/** @param {StoredCheckpoint} entry */
function isRecent({ takenMs }) {
  return Math.abs(Date.now() - takenMs) < CHECKPOINT_EVERY_MS;
}

/** @param {Context} context */
function newestStoredCheckpoint(context) {
  const scene = checkpointScene(context);
  return storedCheckpoints(context).findLast((entry) => entry.scene === scene && entry.isWhole);
}

/**
 * Gives `{checkpoint, path}`, or throws a Refusal. A request takes one at most: asked again, it
 * gives the earlier one, which holds the scene as the request found it.
 * @param {Context} context @param {string} reason
 */
export function takeCheckpoint(context, reason) {
  if (context.checkpoint) return context.checkpoint;
  const folder = checkpointFolder(context);
  const earlier = storedCheckpoints(context);
  let takenMs = Date.now();
  while (earlier.some((entry) => entry.takenMs === takenMs)) takenMs++;
  const scene = checkpointScene(context);
  const checkpoint = `${takenMs}-${scene}`;
  const entry = { checkpoint, path: `${folder}/${checkpoint}.cv`, scene, takenMs, isWhole: true };
  if (!api.filePathExists(folder)) api.makeFolder(folder);
  if (!writeCheckpoint(entry, reason)) {
    removeCheckpoint(entry);
    blameLicence("not_started", "Cavalry wrote no checkpoint, so this call could not be undone.");
    throw new Refusal(
      "CHECKPOINT_FAILED",
      `Cavalry could not write a checkpoint to ${folder}, so this call could not be undone. Free some ` +
        "space there or fix its permissions, then call again. cavalry_save_scene still works.",
    );
  }
  context.state.checkpointed = entry;
  pruneCheckpoints(earlier, entry);
  context.checkpoint = { checkpoint, path: entry.path };
  return context.checkpoint;
}

/** @param {string} path */
export function checkpointNote(path) {
  return path.replace(/\.cv$/, ".json");
}

/** @param {StoredCheckpoint} entry @param {string} reason */
function writeCheckpoint({ path }, reason) {
  if (!exportScene(path)) return false;
  const size_kb = api.getFileSize(path);
  const note = JSON.stringify({ format: CHECKPOINT_FORMAT, reason, scene_path: api.getSceneFilePath(), size_kb });
  // On a full disk, a file can be made and stay empty.
  return api.writeToFile(checkpointNote(path), note, true) && api.readFromFile(checkpointNote(path)) !== "";
}

/**
 * Writes a copy and leaves the scene bound to its own file. Cavalry adds the extension.
 * @param {string} path
 */
export function exportScene(path) {
  try {
    return api.exportSceneAs(path.replace(/\.cv$/, "")) && api.isFile(path) && api.getFileSize(path) > 0;
  } catch {
    return false;
  }
}

/** @param {StoredCheckpoint} entry */
function removeCheckpoint({ path }) {
  api.deleteFilePath(checkpointNote(path));
  api.deleteFilePath(path);
}

/**
 * Thins out each scene's, and gives the rest: first and last ones before those between, and within
 * those, the newest first.
 * @param {StoredCheckpoint[]} entries
 */
function rankCheckpoints(entries) {
  const byScene = new Map();
  for (const entry of entries) remembered(byScene, entry.scene, () => []).push(entry);
  const ends = [];
  const middles = [];
  for (const [first, ...later] of byScene.values()) {
    later.splice(0, Math.max(0, later.length - (CHECKPOINTS_PER_SCENE - 1))).forEach(removeCheckpoint);
    ends.push(first, ...later.slice(-1));
    middles.push(...later.slice(0, -1));
  }
  /** @param {StoredCheckpoint} a @param {StoredCheckpoint} b */
  const newestFirst = (a, b) => b.takenMs - a.takenMs;
  return [...ends.sort(newestFirst), ...middles.sort(newestFirst)];
}

/**
 * Runs only once the new one is safe.
 * @param {StoredCheckpoint[]} earlier @param {StoredCheckpoint} newest
 */
function pruneCheckpoints(earlier, newest) {
  const openFile = CHECKPOINT_FILE.exec(api.getSceneFilePath())?.[1];
  const closed = earlier.filter((entry) => entry.checkpoint !== openFile);
  // Another Cavalry may be writing a recent one.
  closed.filter((entry) => !entry.isWhole && !isRecent(entry)).forEach(removeCheckpoint);
  const ranked = rankCheckpoints([...closed.filter((entry) => entry.isWhole), newest]);
  // The open scene's own come first: old scenes must not crowd out the work in hand.
  const own = ranked.filter((entry) => entry.scene === newest.scene && entry !== newest);
  const others = ranked.filter((entry) => entry.scene !== newest.scene);
  let count = 1;
  let kb = api.getFileSize(newest.path);
  for (const entry of [...own, ...others]) {
    const size = api.getFileSize(entry.path);
    if (count < CHECKPOINTS_IN_ALL && kb + size <= CHECKPOINT_KB_IN_ALL) {
      count += 1;
      kb += size;
    } else {
      removeCheckpoint(entry);
    }
  }
}

/**
 * Makes no native call unless one is due, or the script has lost its memory since the last write.
 * @param {Context} context
 */
export function checkpointIfDue(context) {
  const last = context.state.checkpointed;
  if (last?.scene === checkpointScene(context) && isRecent(last)) return;
  const newest = newestStoredCheckpoint(context);
  if (newest && isRecent(newest)) context.state.checkpointed = newest;
  else takeCheckpoint(context, newest ? "interval" : "first write");
}

/**
 * For a write that stopped at an unknown point.
 * @param {Context} context @param {string} code @param {string} cause @param {object} details
 */
export function recoveryFailure(context, code, cause, details = {}) {
  const latest = (context.checkpoint ?? newestStoredCheckpoint(context))?.checkpoint ?? null;
  const advice = latest ? ` To go back, call cavalry_restore_checkpoint with checkpoint "${latest}".` : "";
  return new Failure("recovery_required", code, cause + advice, { recovery_snapshot_id: latest, ...details });
}
