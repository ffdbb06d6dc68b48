// Gets finished work into a checkpoint before a crash can cost much of it, and offers it afterwards.

import { readCheckpointNote, storedCheckpoints } from "./checkpoint_files.js";
import { AFTER_EDITS, checkpointScene, takeCheckpoint } from "./checkpoints.js";
import { Failure } from "./failures.js";
import { pruneRecords } from "./undo/records.js";

/** @import { Context } from "./context.js" */

const BURST_ENDS_AFTER_MS = 5000;
// With the time that a large scene takes to write, this keeps the loss within 30 s.
const LONGEST_BURST_MS = 20000;

/**
 * Takes the burst's checkpoint now. If that fails, it is tried again later.
 * @param {Context} context
 */
export function endBurst(context) {
  const { burst } = context.state;
  if (burst?.sceneId !== context.sceneId) return;
  try {
    takeCheckpoint({ ...context, checkpoint: undefined }, AFTER_EDITS);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    context.state.burst = undefined;
    noteWork(context, burst.hasChanges, LONGEST_BURST_MS);
  }
}

/**
 * For a write that may have changed the scene; `hasChanges` says that it did.
 * @param {Context} context @param {boolean} hasChanges @param {number} quietMs
 */
export function noteWork(context, hasChanges, quietMs = BURST_ENDS_AFTER_MS) {
  const { state, sceneId } = context;
  const now = Date.now();
  const earlier = state.burst?.sceneId === sceneId ? state.burst : { firstMs: now, hasChanges };
  const burst = { sceneId, firstMs: earlier.firstMs, lastMs: now, hasChanges: hasChanges || earlier.hasChanges };
  state.burst = burst;
  /** @param {number} ms */
  const age = (ms) => Math.abs(Date.now() - ms);
  state.chore = {
    isDue: () => age(burst.lastMs) >= quietMs || age(burst.firstMs) >= LONGEST_BURST_MS,
    run: (openScene) => {
      if (openScene === sceneId) endBurst(context);
      pruneRecords(context);
    },
  };
}

/**
 * A field for a result, if this Cavalry's last checkpoint is from before it was started, and holds
 * work that no file has.
 * @param {Context} context
 */
export function lostWork(context) {
  const last = context.state.checkpointed ? undefined : storedCheckpoints(context).findLast(({ isWhole }) => isWhole);
  if (!last || last.scene === checkpointScene(context)) return {};
  const note = readCheckpointNote(last.path);
  if (!note?.unsaved || note.kind === "discarded") return {};
  if (note.host !== context.hostFolder || note.launch === context.launch) return {};
  const { scene_path: path } = note;
  if (path && api.filePathExists(path) && api.getFileModifiedDate(path) >= last.takenMs) return {};
  const advice = "Ask the user whether to have it back with cavalry_restore_checkpoint.";
  const message = `Cavalry closed or crashed with unsaved work in ${path || "an untitled scene"}. ${advice}`;
  return { lost_work: { checkpoint: last.checkpoint, taken_at: new Date(last.takenMs).toISOString(), message } };
}
