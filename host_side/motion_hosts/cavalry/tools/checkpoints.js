// Copies of the scene, for what no undo can take back, and for after a crash.

import {
  CHECKPOINT_FORMAT,
  CHECKPOINT_ROOM,
  checkpointFolder,
  checkpointsByKind,
  pruneCheckpoints,
  readCheckpointNote,
  removeCheckpoint,
  storedCheckpoints,
  writeCheckpointNote,
} from "./checkpoint_files.js";
import { Failure, Refusal } from "./failures.js";
import { blameLicence } from "./licence.js";
import { differingFacts, parseScene } from "./scene_facts.js";

/** @import { CheckpointKind, CheckpointNote } from "./checkpoint_files.js" */
/** @import { Context, StoredCheckpoint } from "./context.js" */

export const AFTER_EDITS = "after edits";
const CHECKPOINT_EVERY_MS = 120000;
// A moved playhead changes a file's size a little. Parsing two large scenes to find that out takes
// longer than is worth it.
const SMALL_SCENE_KB = 2048;

/** @param {Context} context */
export function checkpointScene(context) {
  return context.sceneId.slice(0, 12);
}

/** @param {Context} context @param {StoredCheckpoint[]} stored */
function newestCheckpoint(context, stored = storedCheckpoints(context)) {
  const scene = checkpointScene(context);
  return stored.findLast((entry) => entry.scene === scene && entry.isWhole);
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

/**
 * Lets an earlier checkpoint stand for a new copy, if it holds the same scene.
 * @param {StoredCheckpoint} earlier @param {StoredCheckpoint} copy @param {CheckpointNote} note That of the copy.
 */
function standsFor(earlier, copy, note) {
  const known = readCheckpointNote(earlier.path);
  const slackKb = note.size_kb < SMALL_SCENE_KB ? 1 + note.size_kb / 100 : 0;
  if (known?.scene_path !== note.scene_path || !(Math.abs(known.size_kb - note.size_kb) <= slackKb)) return false;
  // Newer requests push out those that were asked for, which must not befall discarded work.
  if (known.kind === "asked" && note.kind === "discarded") return false;
  const [first, second] = [earlier, copy].map(({ path }) => parseScene(api.readFromFile(path)));
  if (!first || !second || differingFacts(first, second).size > 0) return false;
  removeCheckpoint(copy);
  const kinds = Object.keys(CHECKPOINT_ROOM);
  const isOutranked = kinds.indexOf(note.kind) > kinds.indexOf(known.kind);
  const { kind, reason } = isOutranked ? note : known;
  if (isOutranked || known.unsaved !== note.unsaved) {
    writeCheckpointNote(earlier.path, { ...known, kind, reason, unsaved: note.unsaved });
  }
  return true;
}

/** @param {StoredCheckpoint[]} stored @param {string} folder */
function requireRoomForDiscarded(stored, folder) {
  const { discarded } = checkpointsByKind(stored);
  const room = CHECKPOINT_ROOM.discarded;
  if (discarded.length < room.count && discarded.reduce((kb, entry) => kb + entry.kb, 0) < room.kb) return;
  throw new Refusal(
    "CHECKPOINT_FAILED",
    `${folder} has no room for more copies of discarded work, and none is removed unasked. Save the scene first, or ` +
      'have the user delete those of kind "discarded" that are not needed; cavalry_list_checkpoints gives their paths.',
  );
}

/** @param {StoredCheckpoint} entry @param {string} folder @returns {never} */
function checkpointFailed(entry, folder) {
  removeCheckpoint(entry);
  blameLicence("not_started", "Cavalry wrote no checkpoint, so this call could not be undone.");
  throw new Refusal(
    "CHECKPOINT_FAILED",
    `Cavalry could not write a checkpoint to ${folder}, so this call could not be undone. Free some ` +
      "space there or fix its permissions, then call again. cavalry_save_scene still works.",
  );
}

/**
 * Gives `{checkpoint, path}` for the scene as it is, or throws a Refusal. Unless one was asked for, an
 * unchanged scene gets no second copy.
 * @param {Context} context @param {string} reason @param {CheckpointKind} kind
 */
export function takeCheckpoint(context, reason, kind = "automatic") {
  if (context.checkpoint && kind === "automatic") return context.checkpoint;
  const { state, hostFolder: host, launch } = context;
  const folder = checkpointFolder(context);
  const stored = storedCheckpoints(context);
  if (kind === "discarded") requireRoomForDiscarded(stored, folder);
  let takenMs = Date.now();
  while (stored.some((entry) => entry.takenMs === takenMs)) takenMs++;
  const scene = checkpointScene(context);
  let entry = {
    checkpoint: `${takenMs}-${scene}`,
    path: `${folder}/${takenMs}-${scene}.cv`,
    scene,
    takenMs,
    isWhole: true,
  };
  if (!api.filePathExists(folder)) api.makeFolder(folder);
  const unsaved = api.sceneHasUnsavedChanges();
  if (!exportScene(entry.path)) checkpointFailed(entry, folder);
  const [scene_path, size_kb] = [api.getSceneFilePath(), api.getFileSize(entry.path)];
  const note = { format: CHECKPOINT_FORMAT, reason, scene_path, size_kb, kind, unsaved, host, launch };
  // These are frequent, and pruning reads the note of each rival.
  const rivals = reason === AFTER_EDITS ? stored.filter((other) => other.scene === scene) : stored;
  const earlier = kind !== "asked" && !state.burst?.hasChanges && newestCheckpoint(context, stored);
  if (earlier && standsFor(earlier, entry, note)) entry = earlier;
  else if (writeCheckpointNote(entry.path, note)) pruneCheckpoints(rivals, entry);
  else checkpointFailed(entry, folder);
  state.checkpointed = { ...entry, takenMs };
  state.burst = undefined;
  context.checkpoint = { checkpoint: entry.checkpoint, path: entry.path };
  return context.checkpoint;
}

/**
 * Before a scene is closed. Even one that seems saved is kept: its file may have changed or gone since.
 * @param {Context} context @param {string} reason
 */
export function checkpointOnLeaving(context, reason) {
  return takeCheckpoint(context, reason, api.sceneHasUnsavedChanges() ? "discarded" : "automatic");
}

/**
 * Keeps what the artist has done since the last one. It makes no native call unless one is due, or the
 * script has lost its memory since the last write.
 * @param {Context} context
 */
export function checkpointIfDue(context) {
  /** @param {StoredCheckpoint} entry */
  const isRecent = ({ takenMs }) => Math.abs(Date.now() - takenMs) < CHECKPOINT_EVERY_MS;
  const last = context.state.checkpointed;
  if (last?.scene === checkpointScene(context) && isRecent(last)) return;
  const newest = newestCheckpoint(context);
  if (newest && isRecent(newest)) context.state.checkpointed = newest;
  else takeCheckpoint(context, newest ? "interval" : "first write");
}

/**
 * For a write that stopped at an unknown point.
 * @param {Context} context @param {string} code @param {string} cause @param {object} details
 */
export function recoveryFailure(context, code, cause, details = {}) {
  const latest = (context.checkpoint ?? newestCheckpoint(context))?.checkpoint ?? null;
  const advice = latest ? ` To go back, call cavalry_restore_checkpoint with checkpoint "${latest}".` : "";
  return new Failure("recovery_required", code, cause + advice, { recovery_snapshot_id: latest, ...details });
}
