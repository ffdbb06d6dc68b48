// Who has changed the open scene's file. No callback reports a Save, so this goes by content.
//
// The *baseline* is a copy of the scene as Cavalry last read or wrote it. It is *proven* if it was
// taken at our own open or save, or while the scene had no unsaved changes. Otherwise it is only
// the file as we first saw it. What the artist has saved since is mostly still in the open scene,
// and what someone else has saved is not.

import { exportScene } from "./checkpoints.js";
import { copyWhole } from "./paths.js";
import { differingFacts, mayFollowPlayhead, parseScene } from "./scene_facts.js";

/** @import { Context } from "./context.js" */

/** @typedef {{path: string, stamp: string, isProven: boolean}} Baseline */

/** @param {Context} context @param {string} name */
export function watchFile(context, name) {
  return `${context.hostFolder}/${name}`;
}

/** @param {string} path */
function stampOf(path) {
  return `${api.getFileModifiedDate(path)} ${api.getFileSize(path)}`;
}

/** @param {Context} context @param {string} path @returns {Baseline | null} */
function baselineOf(context, path) {
  const note = watchFile(context, "baseline.json");
  try {
    const baseline = JSON.parse(api.filePathExists(note) ? api.readFromFile(note) : "null");
    return baseline?.path === path ? baseline : null;
  } catch {
    return null;
  }
}

/** @param {Context} context @param {string} path @param {boolean} isProven @param {(copy: string) => boolean} write */
function takeBaseline(context, path, isProven, write) {
  const [note, copy] = [watchFile(context, "baseline.json"), watchFile(context, "baseline.cv")];
  const baseline = { path, stamp: stampOf(path), isProven };
  api.deleteFilePath(note);
  api.deleteFilePath(copy);
  if (write(copy)) api.writeToFile(note, JSON.stringify(baseline), true);
  else api.deleteFilePath(copy);
}

/** Cavalry has just read or written the scene's file. @param {Context} context */
export function rememberSceneFile(context) {
  const path = api.getSceneFilePath();
  takeBaseline(context, path, true, (copy) => copyWhole(path, copy));
}

/**
 * Before each request. It copies something only once for each file, and for each Save by another.
 * @param {Context} context
 */
export function watchSceneFile(context) {
  const path = api.getSceneFilePath();
  const canProve = path && context.writes && !api.sceneHasUnsavedChanges();
  if (!path || (!canProve && context.state.watchedFile === path)) return;
  context.state.watchedFile = path;
  const known = baselineOf(context, path);
  if (canProve && !(known?.isProven && known.stamp === stampOf(path))) takeBaseline(context, path, true, exportScene);
  else if (!known) takeBaseline(context, path, false, (copy) => copyWhole(path, copy));
}

/** @param {Context} context */
function readOpenScene(context) {
  const copy = watchFile(context, "open.cv");
  const scene = exportScene(copy) ? parseScene(api.readFromFile(copy)) : null;
  api.deleteFilePath(copy);
  return scene;
}

/** @param {string} path @param {Context} context */
export function matchesOpenScene(path, context) {
  const [onDisk, open] = [parseScene(api.readFromFile(path)), readOpenScene(context)];
  return Boolean(onDisk && open && differingFacts(onDisk, open).size === 0);
}

/**
 * Whether the scene's own file holds work that a save would lose, and that is not the artist's.
 * @param {Context} context @returns {"no" | "yes" | "maybe"}
 */
export function hasOthersWork(context) {
  const path = api.getSceneFilePath();
  const baseline = baselineOf(context, path);
  const text = api.readFromFile(path);
  const baseText = baseline ? api.readFromFile(watchFile(context, "baseline.cv")) : "";
  if (baseline && text === baseText) return baseline.isProven ? "no" : "maybe";
  const [onDisk, base] = [parseScene(text), parseScene(baseText)];
  if (!baseline || !base) return "maybe";
  if (!onDisk) return "yes";
  const saved = differingFacts(base, onDisk);
  if (saved.size === 0) return baseline.isProven ? "no" : "maybe";
  const open = api.sceneHasUnsavedChanges() ? readOpenScene(context) : base;
  if (!open) return "maybe";
  const apart = differingFacts(onDisk, open);
  const lost = [...saved].filter((name) => apart.has(name));
  if (lost.length === 0) return "no";
  if (lost.every(mayFollowPlayhead)) return "maybe";
  // This very file was there when the scene was last known to be saved, and was not that scene.
  if (baseline.isProven && baseline.stamp === stampOf(path)) return "yes";
  // The two have gone separate ways, each with changes that the other has never had.
  const edited = differingFacts(base, open);
  const isFork =
    lost.length === saved.size &&
    lost.some((name) => !edited.has(name)) &&
    [...edited].some((name) => !saved.has(name));
  return isFork ? "yes" : "maybe";
}
