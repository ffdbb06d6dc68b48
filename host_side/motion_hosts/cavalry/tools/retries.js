// Tells a broker whether the scene has changed since a save or render whose caller never heard how
// it ended. If not, a retry gets that outcome; otherwise, and in doubt, it runs again.

import { exportScene } from "./checkpoints.js";
import { hasOthersWork, matchesOpenScene, watchFile } from "./file_watch.js";
import { tool } from "./registry.js";

/** @import { Context } from "./context.js" */

// A caller can go without a sign. A render shorter than this is simply done again.
const LONG_RENDER_MS = 1000;

/** @param {string} note @param {Context} context */
function renderLabel(note, context) {
  return `${note} ${context.sceneId} ${api.getActiveComp()}`;
}

/**
 * Keeps a copy of the scene as it was rendered, if a retry may come.
 * @param {string} note @param {number} startedMs @param {Context} context
 */
export function keepRenderedScene(note, startedMs, context) {
  const callerLeft = api.filePathExists(note.replace(/files$/, "withdrawn"));
  if (!callerLeft && Date.now() - startedMs < LONG_RENDER_MS) return;
  const label = watchFile(context, "rendered.txt");
  api.deleteFilePath(label);
  if (exportScene(watchFile(context, "rendered.cv"))) api.writeToFile(label, renderLabel(note, context), true);
}

/** @param {{note: string, earlier: {data?: string, data_ms?: number}}} args @param {Context} context */
function isAsRendered({ note, earlier: { data, data_ms } }, context) {
  if (data && api.getFileModifiedDate(data) !== data_ms) return { unchanged: false };
  const label = watchFile(context, "rendered.txt");
  const isKept = api.filePathExists(label) && api.readFromFile(label) === renderLabel(note, context);
  return { unchanged: isKept && matchesOpenScene(watchFile(context, "rendered.cv"), context) };
}

/** @param {{earlier: {path: string}}} args @param {Context} context */
function isAsSaved({ earlier }, context) {
  const isSaved = api.getSceneFilePath() === earlier.path && !api.sceneHasUnsavedChanges();
  return { unchanged: isSaved && hasOthersWork(context) === "no" };
}

tool("is_as_rendered", isAsRendered);
tool("is_as_saved", isAsSaved);
