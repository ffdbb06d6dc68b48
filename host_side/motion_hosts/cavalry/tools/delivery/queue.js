// One run of a Render Queue item, which reports nothing: only its files tell how it went.

import { attributeOf, labelsOf } from "../attributes.js";
import { Failure } from "../failures.js";
import { isSamePath, requireFolder, splitPath } from "../paths.js";
import { shorten } from "../text.js";

/**
 * @typedef {object} RenderJob
 * @property {string} comp
 * @property {string} format
 * @property {string} suffix Of the files that Cavalry writes in that format.
 * @property {number[]} range
 * @property {number} scale
 * @property {boolean} withAlpha
 */

const CUSTOM_FRAME_RANGE = 2;
// The codecs' numbers are not published, so they are found by their labels.
/** @type {Record<string, RegExp>} */
const ALPHA_CODECS = { renderProRes: /4444(?!.*XQ)/i, renderWebM: /VP9/i };

/** @param {string} item @param {string} format */
function alphaSettings(item, format) {
  const wanted = ALPHA_CODECS[format];
  if (!wanted) return api.hasAttribute(item, "generator.alpha") ? { "generator.alpha": true } : {};
  const codec = [...labelsOf(item, attributeOf(item, "generator.codec"))].find(([, label]) => wanted.test(label));
  if (!codec) throw "it names no codec with alpha for this format (set alpha to false to do without)";
  return { "generator.codec": codec[0] };
}

/** @param {string} item @param {RenderJob} job @param {string} folder */
function setUpRenderItem(item, { format, range, scale, withAlpha }, folder) {
  // A new item has the format that was last used, and maybe another project's folder.
  api.setGenerator(item, "generator", format);
  if (api.getCurrentGeneratorType(item, "generator") !== format) throw `it did not take the format ${format}`;
  const settings = {
    filePath: folder,
    fileName: "frame",
    resolutionScale: scale * 100,
    usePlaybackStep: false,
    // In any other mode, frameRange reads back as it was set and is ignored.
    frameRangeMode: CUSTOM_FRAME_RANGE,
    frameRange: range,
    ...(withAlpha && alphaSettings(item, format)),
  };
  api.set(item, settings);
  for (const [attr, wanted] of Object.entries(settings)) {
    const value = api.get(item, attr);
    const actual = Array.isArray(wanted) ? [value.x, value.y] : value;
    const holds = typeof wanted === "number" ? Math.abs(actual - wanted) < 1e-3 : isSamePath(`${actual}`, `${wanted}`);
    if (!holds) throw `it did not take the setting ${attr}`;
  }
}

/**
 * The app runs on during a render. In another scene, any id could be one of the artist's layers.
 * @param {string} comp @returns {() => boolean}
 */
export function watchSceneOf(comp) {
  const uuid = api.get(comp, "uuid");
  return () => api.layerExists(comp) && api.get(comp, "uuid") === uuid;
}

/**
 * Gives what went wrong, if anything, and the item if it could not be taken off the queue.
 * @param {RenderJob} job @param {string} folder
 */
export function runRenderItem(job, folder) {
  let item = "";
  let problem = null;
  const isSameScene = watchSceneOf(job.comp);
  try {
    requireFolder(folder);
    item = api.addRenderQueueItem(job.comp);
    if (!item) throw "it made no Render Queue item";
    setUpRenderItem(item, job, folder);
    // This blocks until the end. backgroundRender would not, but gives no sign of finishing.
    api.render(item);
  } catch (error) {
    problem = shorten(error instanceof Failure ? error.answer.error.message : String(error), 500);
  }
  return { problem, leftover: item && isSameScene() && !removeRenderItem(item) ? item : null };
}

/** @param {string} item */
function removeRenderItem(item) {
  try {
    api.deleteLayer(item);
  } catch {
    return false;
  }
  return !api.layerExists(item);
}

/** @param {string} folder @returns {string[]} */
function filesUnder(folder) {
  return api.listDirectoryPaths(folder, true).flatMap((path) => (api.isDirectory(path) ? filesUnder(path) : [path]));
}

/**
 * Gives the files of the wanted kind in the order of their frames.
 * @param {string} folder @param {string} suffix
 */
export function renderedFiles(folder, suffix) {
  /** @param {string} text */
  const kind = (text) => text.toLowerCase().replace("jpeg", "jpg");
  /** @param {string} path */
  const frame = (path) => Number(/[0-9]+$/.exec(splitPath(path).stem)?.[0]);
  return filesUnder(folder)
    .filter((path) => kind(splitPath(path).suffix) === kind(suffix) && api.getFileSize(path) > 0)
    .map((path) => ({ path, frame: frame(path) }))
    .sort((a, b) => a.frame - b.frame)
    .map(({ path }) => path);
}

/** @param {string} folder */
export function isDiskFull(folder) {
  const probe = `${folder}/room`;
  const hasRoom = api.writeToFile(probe, "room", true) && api.readFromFile(probe) === "room";
  api.deleteFilePath(probe);
  return !hasRoom;
}
