// The tools that take and restore checkpoints. The broker lists them, also when Cavalry is down.

import { refuseStaleRestore } from "./changes/restore_guard.js";
import { CHECKPOINT_FORMAT, checkpointFolder, readCheckpointNote, storedCheckpoints } from "./checkpoint_files.js";
import { checkpointOnLeaving, takeCheckpoint } from "./checkpoints.js";
import { Refusal } from "./failures.js";
import { copyWhole, isSamePath, requireFolder, splitPath } from "./paths.js";
import { tool } from "./registry.js";
import { describeOpenScene, loadScene } from "./scene_files.js";
import { unknownName } from "./suggestions.js";
import { sure } from "./sure.js";

/** @import { Context } from "./context.js" */

/** @param {Context} context @param {string} checkpoint */
function findCheckpoint(context, checkpoint) {
  const whole = storedCheckpoints(context).filter((entry) => entry.isWhole);
  const found = whole.find((entry) => entry.checkpoint === checkpoint);
  if (!found) {
    const names = whole.map((entry) => entry.checkpoint);
    const advice = "It may have been pruned; cavalry_list_checkpoints shows what is kept.";
    throw unknownName("CHECKPOINT_NOT_FOUND", "Checkpoint not found", checkpoint, names, advice);
  }
  const note = readCheckpointNote(found.path);
  if (note && note.format > CHECKPOINT_FORMAT) {
    throw new Refusal("CHECKPOINT_TOO_NEW", `A newer motion-broker wrote ${found.path}. Upgrade to restore it.`);
  }
  if (typeof note?.scene_path !== "string" || note.size_kb !== api.getFileSize(found.path)) {
    throw new Refusal("CHECKPOINT_DAMAGED", `${found.path} is not as it was written. Choose another checkpoint.`);
  }
  return { path: found.path, original: note.scene_path };
}

/**
 * Beside the original, where its relative asset paths hold; failing that, in the home folder.
 * @param {Context} context @param {{path: string, original: string}} found
 */
function copyForRestoring(context, { path, original }) {
  const { folder, stem } = splitPath(original);
  const name = stem.replace(/\.restored-[0-9]+$/, "") || "Untitled";
  /** @param {string} place */
  const copyInto = (place) => {
    let number = 1;
    while (api.filePathExists(`${place}/${name}.restored-${number}.cv`)) number++;
    const target = `${place}/${name}.restored-${number}.cv`;
    return copyWhole(path, target) ? target : null;
  };
  // A checkpoint that the artist opened by hand counts as having no folder.
  const beside = original && !isSamePath(folder, checkpointFolder(context)) && copyInto(folder);
  if (beside) return beside;
  requireFolder(`${context.home}/restored`);
  const fallback = copyInto(`${context.home}/restored`);
  if (!fallback) throw new Refusal("FILESYSTEM_ERROR", `Cannot copy ${path}. Free some space, then call again.`);
  return fallback;
}

/** @param {{checkpoint: string}} args @param {Context} context */
function* restoreCheckpoint({ checkpoint }, context) {
  const found = findCheckpoint(context, checkpoint);
  refuseStaleRestore(context, found.path);
  // Copied first, because taking the next checkpoint may prune this one.
  const copy = copyForRestoring(context, found);
  try {
    checkpointOnLeaving(context, "before restore");
  } catch (refusal) {
    api.deleteFilePath(copy);
    throw refusal;
  }
  yield* loadScene(copy, context);
  const original = found.original ? `, not to ${found.original}, which is untouched` : "";
  return {
    ...describeOpenScene(),
    restored: checkpoint,
    previous_checkpoint: sure(context.checkpoint).checkpoint,
    note:
      `The open scene is now the new file ${copy}, which is never pruned. Saving goes to it${original}. ` +
      "Tell the user. To undo this, restore previous_checkpoint.",
  };
}

tool("cavalry_take_checkpoint", ({ label }, context) => takeCheckpoint(context, label, "asked"), {
  ownCheckpoints: true,
});
tool("cavalry_restore_checkpoint", restoreCheckpoint, { ownCheckpoints: true });
