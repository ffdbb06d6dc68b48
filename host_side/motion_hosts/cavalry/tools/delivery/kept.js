// The output of a render whose caller cancelled it. It stays in its scratch folder with a copy of the
// scene, and the same render takes it up again for as long as the scene has not changed.

import { exportScene } from "../checkpoints.js";
import { matchesOpenScene } from "../file_watch.js";
import { removeTree, splitPath } from "../paths.js";

/** @import { Context } from "../context.js" */

/**
 * @typedef {object} KeptRender
 * @property {string} path As the call gave it.
 * @property {string} recipe All else that decides what the files hold.
 * @property {number} done How many versions.
 */

/** @param {string} note */
export function isCancelled(note) {
  return api.filePathExists(note.replace(/files$/, "cancelled"));
}

/** @param {string} scratch @param {KeptRender} kept */
export function keepOutput(scratch, kept) {
  if (exportScene(`${scratch}/kept.cv`)) api.writeToFile(`${scratch}/kept.txt`, JSON.stringify(kept), true);
}

/** @param {string} scratch @returns {KeptRender | null} */
function keptIn(scratch) {
  const record = `${scratch}/kept.txt`;
  try {
    return api.filePathExists(record) ? JSON.parse(api.readFromFile(record)) : null;
  } catch {
    return null;
  }
}

/**
 * The folder that a cancelled call left for this render, if it still serves. One that it left for
 * the same path and is out of date is removed.
 * @param {string} folder @param {Omit<KeptRender, "done">} render @param {string[]} targets @param {Context} context
 */
export function takeKeptOutput(folder, { path, recipe }, targets, context) {
  const entries = api.isDirectory(`${folder}/`) ? api.listDirectoryPaths(`${folder}/`, true) : [];
  for (const { name } of entries.map(splitPath).filter(({ name }) => name.startsWith("motion-broker-rendering-"))) {
    const scratch = `${folder}/${name}`;
    const kept = keptIn(scratch);
    if (kept?.path !== path) continue;
    const keptMs = api.getFileModifiedDate(`${scratch}/kept.txt`);
    // A broker would not let the older file replace one that has been written since.
    const isOvertaken = targets.some((file) => api.filePathExists(file) && api.getFileModifiedDate(file) > keptMs);
    if (kept.recipe === recipe && !isOvertaken && matchesOpenScene(`${scratch}/kept.cv`, context)) {
      api.deleteFilePath(`${scratch}/kept.txt`);
      api.deleteFilePath(`${scratch}/kept.cv`);
      return { scratch, done: kept.done };
    }
    removeTree(scratch);
  }
  return null;
}
