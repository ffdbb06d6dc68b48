// Open and new. Cavalry's own calls discard work or raise dialogs, and report little.

import { deedOf } from "./changes/deed.js";
import { checkpointFolder } from "./checkpoint_files.js";
import { checkpointOnLeaving, recoveryFailure } from "./checkpoints.js";
import { Failure, Refusal } from "./failures.js";
import { matchesOpenScene, rememberSceneFile } from "./file_watch.js";
import { isSamePath, requireFile, splitPath } from "./paths.js";
import { tool } from "./registry.js";
import { parseScene } from "./scene_facts.js";
import { shorten } from "./text.js";

/** @import { Steps } from "../messages.js" */
/** @import { Context } from "./context.js" */

export const OPEN_BEGINS_MS = 2000;
const OPEN_ENDS_MS = 120000;

/**
 * Gives the app turns until the condition holds, and says whether it came to.
 * @param {() => boolean} condition @param {number} patienceMs @returns {Steps<boolean>}
 */
export function* waitUntil(condition, patienceMs) {
  const until = Date.now() + patienceMs;
  while (!condition()) {
    if (Date.now() > until) return false;
    yield;
    // Where this script ends with its turn, the yield came straight back.
    api.processEvents();
  }
  return true;
}

// onSceneChanged may come only after the turn, and the scene_id in the reply depends on it.
export function* awaitSceneChanged() {
  yield;
}

export function isSceneLoaded() {
  return api.getSceneFilePath() !== "";
}

export function isBlankScene() {
  return !isSceneLoaded() && api.getCompLayers(true).length === 0;
}

function sceneSignature() {
  const comp = api.getActiveComp();
  const marks = [api.getSceneFilePath(), api.sceneHasUnsavedChanges(), api.getSelection()];
  return JSON.stringify([...marks, comp && api.get(comp, "uuid")]);
}

/**
 * Whether the open scene went away. A copy of it can look the same in all but the selection.
 * @param {string} path
 */
function* beginOpening(path) {
  const selection = api.getSelection();
  api.select([api.getActiveComp()]);
  const before = sceneSignature();
  const isUnchanged = () => sceneSignature() === before;
  try {
    api.openScene(path, true);
    return yield* waitUntil(() => !isUnchanged(), OPEN_BEGINS_MS);
  } finally {
    if (isUnchanged()) api.select(selection);
  }
}

/**
 * openScene gives no result, and can return before the scene is ready.
 * @param {string} path @param {Context} context
 */
export function* loadScene(path, context) {
  const earlier = api.getSceneFilePath();
  const isBound = () => isSamePath(api.getSceneFilePath(), path);
  // Reopening a saved scene may show no sign. Nor does failing to, so then the content decides.
  const isAlreadyOpen = () => isBound() && !api.sceneHasUnsavedChanges() && matchesOpenScene(path, context);
  if (!parseScene(api.readFromFile(path)) || !((yield* beginOpening(path)) || isAlreadyOpen())) {
    const message = `Cavalry did not open ${path}. It is damaged, or from a newer Cavalry; see the log window.`;
    throw new Failure("rolled_back", "OPEN_FAILED", message);
  }
  deedOf(context).loadsScene = true;
  let isReady = yield* waitUntil(isSceneLoaded, OPEN_ENDS_MS);
  if (isReady && !isBound() && api.getSceneFilePath() === earlier) {
    // Left bound to the earlier file, the next save would overwrite that.
    api.newScene();
    api.openScene(path, true);
    isReady = yield* waitUntil(isSceneLoaded, OPEN_ENDS_MS);
  }
  yield* awaitSceneChanged();
  if (!isReady) throw recoveryFailure(context, "OPEN_FAILED", `Cavalry closed the scene, but has not loaded ${path}.`);
  rememberSceneFile(context);
}

export function describeOpenScene() {
  const comp = api.getActiveComp();
  return { path: api.getSceneFilePath(), comp: { id: comp, name: shorten(api.getNiceName(comp)) } };
}

/** @param {Context} context @param {boolean} discardUnsaved @param {string} reason */
export function keepBeforeLeaving(context, discardUnsaved, reason) {
  // Describing a type makes Cavalry count a saved scene as edited.
  const isStillSaved = () =>
    context.state.describedIn === context.sceneId &&
    isSceneLoaded() &&
    matchesOpenScene(api.getSceneFilePath(), context);
  if (api.sceneHasUnsavedChanges() && !discardUnsaved && !isStillSaved()) {
    throw new Refusal(
      "UNSAVED_CHANGES",
      "The open scene has unsaved changes. Call cavalry_save_scene first or, if the user agrees to lose them, " +
        "set discard_unsaved.",
    );
  }
  return checkpointOnLeaving(context, reason).checkpoint;
}

/**
 * A scene's file there would be pruned with the checkpoints.
 * @param {string} path @param {Context} context
 */
export function refuseCheckpointPath(path, context) {
  if (!isSamePath(splitPath(path).folder, checkpointFolder(context))) return;
  const advice = "Use cavalry_restore_checkpoint to open one, and another folder to save in.";
  throw new Refusal("UNSAFE_PATH", `${path} is among the checkpoints, which get pruned. ${advice}`);
}

/** @param {{path: string, discard_unsaved: boolean}} args @param {Context} context */
function* openSceneFile({ path, discard_unsaved }, context) {
  requireFile(path);
  refuseCheckpointPath(path, context);
  const previous_checkpoint = keepBeforeLeaving(context, discard_unsaved, "before open");
  yield* loadScene(path, context);
  return { ...describeOpenScene(), previous_checkpoint };
}

/** @param {{discard_unsaved: boolean}} args @param {Context} context */
function* startNewScene({ discard_unsaved }, context) {
  const previous_checkpoint = keepBeforeLeaving(context, discard_unsaved, "before new scene");
  deedOf(context).loadsScene = true;
  api.newScene();
  yield* awaitSceneChanged();
  if (!isBlankScene()) {
    throw recoveryFailure(context, "HOST_ERROR", "Cavalry did not start a new scene.");
  }
  return { ...describeOpenScene(), previous_checkpoint };
}

tool("cavalry_open_scene", openSceneFile, { ownCheckpoints: true });
tool("cavalry_new_scene", startNewScene, { ownCheckpoints: true });
