// Renders through the Render Queue, which reports nothing: only its files tell how it went.
//
// Cavalry writes into a new folder beside the target, and a broker moves the files once it has
// found them all whole. So an old file never passes for a new one, a broken render replaces
// nothing, and the names do not depend on Cavalry's numbering or on tokens in the file name.

import { endBurst } from "./bursts.js";
import { Failure, Refusal } from "./failures.js";
import { compOrActive, frameRangeOf } from "./layers.js";
import { watchLeftOut } from "./left_out.js";
import { blameLicence, shrinkWarning } from "./licence.js";
import { bytesIn, isSamePath, refuseToReplace, requireFolder, scratchBeside, splitPath, writeNote } from "./paths.js";
import { tool } from "./registry.js";
import { keepRenderedScene } from "./retries.js";
import { shorten } from "./text.js";

/** @import { Context } from "./context.js" */

/**
 * @typedef {object} RenderArguments
 * @property {string} path
 * @property {string} format
 * @property {boolean} is_sequence
 * @property {string} [comp]
 * @property {number} [start]
 * @property {number} [end]
 * @property {number} scale
 * @property {boolean} overwrite
 * @property {string} note
 * @property {{start: number, end: number, bytes: number, written_ms: number}} [earlier] The render that this repeats.
 */

const CUSTOM_FRAME_RANGE = 2;
const RENDERED_FILES_SHOWN = 20;

/** @param {string} comp @param {number | undefined} start @param {number | undefined} end */
function chosenRange(comp, start, end) {
  const [first, last] = frameRangeOf(comp);
  const range = [start ?? first, end ?? last];
  if (range[0] < first || range[1] > last || range[0] > range[1]) {
    const message = `Frames ${range.join(" to ")} are not a range within ${comp}, which runs from ${first} to ${last}.`;
    throw new Refusal("FRAME_OUT_OF_RANGE", message);
  }
  return range;
}

/** @param {string} path @param {number[]} range */
function sequencePaths(path, [start, end]) {
  const { folder, stem, suffix } = splitPath(path);
  /** @param {number} frame */
  const number = (frame) => String(frame).padStart(5, "0");
  return Array.from({ length: end - start + 1 }, (_, index) => `${folder}/${stem}.${number(start + index)}${suffix}`);
}

/**
 * @param {string} item @param {string} format @param {Record<string, string | number | boolean | number[]>} settings
 */
function setUpRenderItem(item, format, settings) {
  // A new item has the format that was last used, and maybe another project's folder.
  api.setGenerator(item, "generator", format);
  if (api.getCurrentGeneratorType(item, "generator") !== format) throw `it did not take the format ${format}`;
  api.set(item, settings);
  for (const [attr, wanted] of Object.entries(settings)) {
    const value = api.get(item, attr);
    const actual = Array.isArray(wanted) ? [value.x, value.y] : value;
    const holds = typeof wanted === "number" ? Math.abs(actual - wanted) < 1e-3 : isSamePath(`${actual}`, `${wanted}`);
    if (!holds) throw `it did not take the setting ${attr}`;
  }
}

/**
 * Gives what went wrong, if anything, and the item if it could not be taken off the queue.
 * @param {string} comp @param {string} format @param {Record<string, string | number | boolean | number[]>} settings
 */
function runRenderItem(comp, format, settings) {
  let item = "";
  let problem = null;
  const uuid = api.get(comp, "uuid");
  try {
    item = api.addRenderQueueItem(comp);
    if (!item) throw "it made no Render Queue item";
    setUpRenderItem(item, format, settings);
    // This blocks until the end. backgroundRender would not, but gives no sign of finishing.
    api.render(item);
  } catch (nativeError) {
    problem = shorten(String(nativeError), 500);
  }
  // The app runs on during a render. In another scene, the item's id could be one of the artist's.
  const isSameScene = api.layerExists(comp) && api.get(comp, "uuid") === uuid;
  return { problem, leftover: item && isSameScene && !removeRenderItem(item) ? item : null };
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

/** @param {string} path */
function removeTree(path) {
  if (api.isDirectory(path)) api.listDirectoryPaths(path, true).forEach(removeTree);
  api.deleteFilePath(path);
}

/**
 * Gives the files of the wanted kind in the order of their frames.
 * @param {string} folder @param {string} suffix
 */
function renderedFiles(folder, suffix) {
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
function isDiskFull(folder) {
  const probe = `${folder}/room`;
  const hasRoom = api.writeToFile(probe, "room", true) && api.readFromFile(probe) === "room";
  api.deleteFilePath(probe);
  return !hasRoom;
}

/** @param {string[]} files */
function measureFiles(files) {
  return {
    bytes: files.reduce((sum, file) => sum + bytesIn(file), 0),
    written_ms: files.reduce((last, file) => Math.max(last, api.getFileModifiedDate(file)), 0),
  };
}

/** The files of the render that this one repeats, unless anyone has touched them. @param {RenderArguments} args */
function earlierOutput({ path, is_sequence, earlier }) {
  if (!earlier) return new Set();
  const files = is_sequence ? sequencePaths(path, [earlier.start, earlier.end]) : [path];
  const { bytes, written_ms } = measureFiles(files);
  return new Set(bytes === earlier.bytes && written_ms === earlier.written_ms ? files : []);
}

/** @param {RenderArguments} args @param {Context} context */
function renderToFiles(args, context) {
  const { path, format, is_sequence, comp, start, end, scale, overwrite, note } = args;
  const startedMs = Date.now();
  const id = compOrActive(comp);
  const range = chosenRange(id, start, end);
  const targets = is_sequence ? sequencePaths(path, range) : [path];
  const own = earlierOutput(args);
  const notOwn = targets.filter((target) => !own.has(target));
  refuseToReplace(notOwn, overwrite);
  // No chore runs during a render, which can take minutes.
  endBurst(context);
  const scratch = scratchBeside(path, "rendering");
  requireFolder(scratch);
  writeNote(note, { scratch });
  const leftOut = watchLeftOut();
  const { problem, leftover } = runRenderItem(id, format, {
    filePath: scratch,
    fileName: "frame",
    resolutionScale: scale * 100,
    usePlaybackStep: false,
    // In any other mode, frameRange reads back as it was set and is ignored.
    frameRangeMode: CUSTOM_FRAME_RANGE,
    frameRange: range,
  });
  const also = leftover ? `${leftover} is still in the Render Queue; delete it.` : "";
  const files = renderedFiles(scratch, splitPath(path).suffix);
  const shortfall = `it wrote ${files.length} of ${targets.length} files (cancelled, or a full disk)`;
  // A full disk is not left to the broker, which might then never get this answer.
  const cause = problem ?? (files.length !== targets.length ? shortfall : isDiskFull(scratch) && "the disk is full");
  if (cause) {
    removeTree(scratch);
    const message = `Render failed in Cavalry: ${cause}. No file was replaced. See its log window. ${also}`;
    const state = leftover ? "failed" : "rolled_back";
    blameLicence(state, `Render failed, and no file was replaced. ${also}`.trim());
    throw new Failure(state, "RENDER_FAILED", message.trim());
  }
  keepRenderedScene(note, startedMs, context);
  const moves = files.map((file, index) => [file, targets[index]]);
  return {
    comp: id,
    start: range[0],
    end: range[1],
    file_count: targets.length,
    ...measureFiles(files),
    files: targets.length > RENDERED_FILES_SHOWN ? [targets[0], targets.at(-1)] : targets,
    note: also || undefined,
    ...shrinkWarning(id, scale),
    ...leftOut(),
    staged: { folder: scratch, moves, replace: overwrite || own.size > 0, code: "RENDER_FAILED", also },
  };
}

tool("cavalry_render", renderToFiles, { freshTurn: true });
