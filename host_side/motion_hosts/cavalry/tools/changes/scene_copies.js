// The copy of the scene that each agent's get_changes starts from. It stays on disk, unread, until then.

import { exportScene } from "../checkpoints.js";
import { isWrittenToEnd } from "../scene_facts.js";
import { SavedScene } from "./saved_scene.js";

/** @import { Witness } from "./viewers.js" */

/** @typedef {{at: number, path: string, layers: string[]}} SceneCopy */

const COPIES_KB_IN_ALL = 512 * 1024;

/** Null if Cavalry writes none. @param {Witness} witness @returns {SceneCopy | null} */
export function copyScene(witness) {
  const at = witness.show();
  const path = `${witness.shelf.folder}/scene-${witness.key}-${at}.cv`;
  witness.shelf.prepare();
  if (exportScene(path)) return { at, path, layers: api.getAllSceneLayers() };
  api.deleteFilePath(path);
  return null;
}

/** Null if it is damaged or gone. @param {{path: string, layers: string[]}} copy */
export function readCopy({ path, layers }) {
  try {
    return layers && api.filePathExists(path) ? new SavedScene(api.readFromFile(path), layers) : null;
  } catch {
    return null;
  }
}

/**
 * Null if the copy is not whole, as on a full disk.
 * @param {SavedScene} earlier @param {SceneCopy} copy @param {string[]} wanted
 */
export function compareWithCopy(earlier, { path, layers }, wanted = []) {
  const text = api.readFromFile(path);
  return isWrittenToEnd(text) ? earlier.advanceTo(text, layers, wanted) : null;
}

/** @param {Witness} witness @param {SceneCopy} copy */
export function watchFrom(witness, { at, path, layers }) {
  const { key, roll, shelf, viewer } = witness;
  witness.stopWatch(key);
  viewer.watch = { at, path, kb: api.getFileSize(path) };
  viewer.hasWatched = true;
  roll.lastWatchAt = at;
  shelf.put(`layers-of-${key}`, { layers });
  shelf.weigh(16 * layers.length);
  let kb = 0;
  for (const [other, { watch }] of Object.entries(roll.viewers).sort(([, a], [, b]) => b.lastAt - a.lastAt)) {
    kb += watch?.kb ?? 0;
    if (kb > COPIES_KB_IN_ALL && other !== key) witness.stopWatch(other);
  }
}

/** At an agent's first read of the scene. @param {Witness} witness */
export function startWatching(witness) {
  const copy = !witness.viewer.hasWatched && !witness.viewer.wasDropped && copyScene(witness);
  witness.viewer.hasWatched = true;
  if (copy) watchFrom(witness, copy);
}
