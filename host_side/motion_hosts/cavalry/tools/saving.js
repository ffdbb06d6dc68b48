// Saving. Cavalry writes straight over the file, and counts the scene as saved in no other way.
// So the old file is copied first, and put back unless the new one is whole.

import { Failure, Refusal } from "./failures.js";
import { hasOthersWork, rememberSceneFile } from "./file_watch.js";
import { blameLicence } from "./licence.js";
import { bytesIn, copyWhole, isSamePath, refuseToReplace, requireFolder, splitPath, writeNote } from "./paths.js";
import { tool } from "./registry.js";
import { isWrittenToEnd } from "./scene_facts.js";
import { refuseCheckpointPath } from "./scene_files.js";

/** @import { Context } from "./context.js" */

const SAVE_ADVICE = "The disk is full, or the file is read-only. Fix that, or save to another path.";

/** Cavalry may add `.cv` to a name that ends in `.CV`. @param {string} path */
function withLowerSuffix(path) {
  return path.replace(/\.cv$/i, ".cv");
}

/**
 * Shot.cv is the open Shot.CV, unless the disk tells the two apart and holds both.
 * @param {string} path @param {string} own
 */
function namesOwnFile(path, own) {
  if (isSamePath(path, own)) return true;
  if (!isSamePath(path, withLowerSuffix(own)) || !api.filePathExists(path) || !api.filePathExists(own)) return false;
  const files = api.listDirectoryPaths(`${splitPath(path).folder}/`);
  return ![path, own].every((name) => files.some((/** @type {string} */ file) => isSamePath(file, name)));
}

/**
 * Why the scene's own file should outlive the save, if it should. It may refuse instead.
 * @param {string} path @param {boolean} overwrite @param {Context} context
 */
function reasonToKeep(path, overwrite, context) {
  const verdict = hasOthersWork(context);
  if (verdict === "no") return null;
  if (verdict === "maybe") return "The file may have held someone else's save, which cannot be told from the artist's";
  if (overwrite) return "Someone else had changed the file";
  throw new Refusal(
    "FILE_CHANGED",
    `Someone else has changed ${path} since this scene was opened or saved. Save to another path or, if the user ` +
      "agrees, set overwrite, which keeps a copy of their version.",
  );
}

/** @param {string} path @param {string} note */
function copyAside(path, note) {
  const { folder, stem } = splitPath(path);
  let number = 1;
  while (api.filePathExists(`${folder}/${stem}.previous-${number}.cv`)) number++;
  const backup = `${folder}/${stem}.previous-${number}.cv`;
  writeNote(note, { scratch: backup });
  if (copyWhole(path, backup)) return backup;
  throw new Refusal("SAVE_FAILED", `Cavalry cannot write beside ${path}, which is untouched. ${SAVE_ADVICE}`);
}

/** @param {string} path */
function savesWhole(path) {
  try {
    return api.saveSceneAs(path) && !api.sceneHasUnsavedChanges() && isWrittenToEnd(api.readFromFile(path));
  } catch {
    return false;
  }
}

/**
 * Says what is on disk. If that is nothing, the note stays, and the broker tries and tells.
 * @param {string} path @param {string | null} backup @param {string} note
 */
function putBack(path, backup, note) {
  if (!backup) {
    api.deleteFilePath(path);
    if (api.filePathExists(path)) return "";
  } else if (!api.filePathExists(backup)) {
    return "";
  } else if (api.readFromFile(path) !== api.readFromFile(backup)) {
    api.deleteFilePath(path);
    if (api.filePathExists(path) || !copyWhole(backup, path)) return "";
  }
  api.deleteFilePath(note);
  if (backup) api.deleteFilePath(backup);
  return backup ? " That file is as it was." : " No file was left there.";
}

/** @param {{path?: string, overwrite: boolean, note: string}} args @param {Context} context */
export function saveSceneFile({ path: given, overwrite, note }, context) {
  const own = api.getSceneFilePath();
  // saveScene would block on a dialog.
  if (!given && !own) throw new Refusal("INVALID_PARAMS", "This scene has never been saved. Give a path.");
  const path = given ?? withLowerSuffix(own);
  const isOwn = namesOwnFile(path, own);
  refuseCheckpointPath(path, context);
  refuseToReplace([path], overwrite || isOwn);
  requireFolder(splitPath(path).folder);
  const exists = api.filePathExists(path);
  const whyKeep = exists && isOwn ? reasonToKeep(path, overwrite, context) : null;
  const backup = exists ? copyAside(path, note) : null;
  const wasUnsaved = api.sceneHasUnsavedChanges();
  const isNoted = writeNote(note, { saving: path, backup });
  // A broker that took Cavalry for dead has removed the note, and may have put the old file back.
  if (!savesWhole(path) || (isNoted && !api.filePathExists(note))) {
    const onDisk = putBack(path, backup, note);
    const isAsBefore = onDisk && own === api.getSceneFilePath() && wasUnsaved === api.sceneHasUnsavedChanges();
    const state = isAsBefore ? "rolled_back" : "failed";
    // Cavalry now counts the scene as saved, so the old file would pass for someone else's.
    if (onDisk && isOwn && !whyKeep && !isAsBefore) rememberSceneFile(context);
    const outcome = `Cavalry did not save ${path}, and the scene is still open.${onDisk}`;
    blameLicence(state, outcome);
    const details = { next_save_goes_to: api.getSceneFilePath() };
    throw new Failure(state, "SAVE_FAILED", `${outcome} ${SAVE_ADVICE}`, details);
  }
  api.deleteFilePath(note);
  if (backup && !whyKeep) api.deleteFilePath(backup);
  context.noteSaved();
  rememberSceneFile(context);
  const now = api.getSceneFilePath();
  const kept = whyKeep ? { kept_copy: backup, note: `${whyKeep}. The earlier version is at ${backup}.` } : {};
  return { path: now, bytes: bytesIn(path), next_save_goes_to: now, ...kept };
}

// Saving must work even when checkpoints cannot be written.
tool("cavalry_save_scene", saveSceneFile, { ownCheckpoints: true });
