// Renders a comp, or one version of it for each row of a sheet.
//
// Cavalry writes into a new folder beside the target, and a broker moves the files once it has
// found them all whole. So an old file never passes for a new one, a broken render replaces
// nothing, and the names do not depend on Cavalry's numbering or on tokens in the file name.

import { endBurst } from "./bursts.js";
import { watchTexts } from "./check/fitting.js";
import { asFinding } from "./check/survey.js";
import { checkLoans, whileBorrowed } from "./delivery/borrowing.js";
import { isCancelled, keepOutput, takeKeptOutput } from "./delivery/kept.js";
import { droppedByLottie } from "./delivery/lottie.js";
import { isDiskFull, renderedFiles, runRenderItem, watchSceneOf } from "./delivery/queue.js";
import { loansOfRows } from "./delivery/versions.js";
import { Failure, Refusal } from "./failures.js";
import { compOrActive, frameRangeOf } from "./layers.js";
import { watchLeftOut } from "./left_out.js";
import { blameLicence, shrinkWarning } from "./licence.js";
import { bytesIn, refuseToReplace, removeTree, requireFolder, scratchBeside, splitPath, writeNote } from "./paths.js";
import { tool } from "./registry.js";
import { keepRenderedScene } from "./retries.js";
import { listed } from "./text.js";

/** @import { Context } from "./context.js" */
/** @import { Loan } from "./delivery/borrowing.js" */
/** @import { RenderJob } from "./delivery/queue.js" */
/** @import { Binding } from "./delivery/versions.js" */

/**
 * @typedef {object} RenderArguments
 * @property {string} path
 * @property {string} format
 * @property {boolean} is_sequence
 * @property {boolean} is_opaque Whether the format has no alpha.
 * @property {string} [comp]
 * @property {number} [start]
 * @property {number} [end]
 * @property {number} scale
 * @property {boolean} overwrite
 * @property {boolean} [alpha]
 * @property {string} [data]
 * @property {Binding[]} [bind]
 * @property {{row: number, path: string}[]} [versions]
 * @property {string} [folder] The one that all versions are under.
 * @property {string} note
 * @property {{start: number, end: number, bytes: number, written_ms: number}} [earlier] The render that this repeats.
 */

/** @typedef {{row?: number, targets: string[], loans: Loan[]}} Version */

const RENDERED_FILES_SHOWN = 20;
const MISFITS_SHOWN = 12;
const MOST_FRAMES_RENDERED = 1000000;
const MOST_FILES_RENDERED = 100000;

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

/** @param {RenderArguments} args @param {number[]} range */
function refuseEndless({ is_sequence, versions }, [start, end]) {
  const frames = (end - start + 1) * (versions?.length ?? 1);
  const most = is_sequence ? MOST_FILES_RENDERED : MOST_FRAMES_RENDERED;
  if (frames <= most) return;
  const message = `That is ${frames} frames, and the limit for this format is ${most}. Give start and end.`;
  throw new Refusal("FRAME_OUT_OF_RANGE", message);
}

/** Each version's files. @param {RenderArguments} args @param {number[]} range */
function targetsOf({ path, is_sequence, versions }, range) {
  return (versions ?? [{ path }]).map((version) => (is_sequence ? sequencePaths(version.path, range) : [version.path]));
}

/** @param {string[]} files */
function measureFiles(files) {
  return {
    bytes: files.reduce((sum, file) => sum + bytesIn(file), 0),
    written_ms: files.reduce((last, file) => Math.max(last, api.getFileModifiedDate(file)), 0),
  };
}

/** The files of the render that this one repeats, unless anyone has touched them. @param {RenderArguments} args */
function earlierOutput(args) {
  const { earlier } = args;
  if (!earlier) return new Set();
  const files = targetsOf(args, [earlier.start, earlier.end]).flat();
  const { bytes, written_ms } = measureFiles(files);
  return new Set(bytes === earlier.bytes && written_ms === earlier.written_ms ? files : []);
}

/** @param {RenderArguments} args @param {RenderJob} job @param {boolean} isClear @returns {Version[]} */
function versionsOf(args, { comp, range }, isClear) {
  const rows = args.versions?.map(({ row }) => row) ?? [];
  const loans = loansOfRows(args.bind ?? [], rows, args.comp);
  const clearing = { op: "set", layer: comp, values: { "backgroundColor.a": 0 }, label: "alpha" };
  return targetsOf(args, range).map((targets, index) => ({
    row: rows[index],
    targets,
    loans: [...(loans[index] ?? []), ...(args.alpha && !isClear ? [clearing] : [])],
  }));
}

/** @param {string} cause @param {string[]} leftovers */
function renderFailure(cause, leftovers) {
  const also = leftoverNote(leftovers);
  const state = also ? "failed" : "rolled_back";
  blameLicence(state, `Render failed, and no file was replaced. ${also}`.trim());
  const message = `Render failed in Cavalry: ${cause}. No file was replaced. See its log window. ${also}`;
  return new Failure(state, "RENDER_FAILED", message.trim());
}

/** @param {string[]} leftovers */
function leftoverNote(leftovers) {
  return leftovers.length > 0 ? `${listed(leftovers)} is still in the Render Queue; delete it.` : "";
}

/**
 * Fills the scratch folder, but for the versions that it has already. After a cancel it stops early.
 * @param {Version[]} versions @param {RenderJob} job @param {{scratch: string, done: number}} work
 * @param {string} note @param {Context} context
 */
function* renderVersions(versions, job, { scratch, done }, note, context) {
  const isSameScene = watchSceneOf(job.comp);
  /** @type {string[]} */
  const leftovers = [];
  /** @type {string[][]} */
  const outputs = [];
  const bound = versions.flatMap(({ loans }) => loans.map(({ layer }) => layer));
  const misfits = watchTexts(job.comp, bound);
  /** @type {object[]} */
  const findings = [];
  for (const [index, { row, targets, loans }] of versions.entries()) {
    const folder = row === undefined ? scratch : `${scratch}/${index}`;
    const isKept =
      index < done && api.isDirectory(folder) && renderedFiles(folder, job.suffix).length === targets.length;
    if (!isKept && index > 0 && isCancelled(note)) break;
    if (!isSameScene()) throw renderFailure("the scene was closed meanwhile", leftovers);
    const progress = row === undefined ? undefined : `Rendering version ${index + 1} of ${versions.length}`;
    writeNote(note, { scratch, progress });
    let problem = null;
    try {
      const renderRow = () => {
        const run = runRenderItem(job, folder);
        if (!run.problem && isSameScene()) findings.push(...misfits().map((fault) => ({ row, ...asFinding(fault) })));
        return run;
      };
      const run = isKept ? null : yield* whileBorrowed(loans, job.comp, context, renderRow);
      if (run?.leftover) leftovers.push(run.leftover);
      problem = run?.problem;
    } catch (error) {
      // By a later row, the earlier ones have been set and taken back.
      if (error instanceof Refusal && index > 0) error.answer.state = "rolled_back";
      throw error;
    }
    const files = problem ? [] : renderedFiles(folder, job.suffix);
    const shortfall = `it wrote ${files.length} of ${targets.length} files (cancelled, or a full disk)`;
    // A full disk is not left to the broker, which might then never get this answer.
    const cause = problem ?? (files.length !== targets.length ? shortfall : isDiskFull(scratch) && "the disk is full");
    if (cause) throw renderFailure(row === undefined ? cause : `for row ${row}, ${cause}`, leftovers);
    outputs.push(files);
  }
  return { outputs, findings, also: leftoverNote(leftovers) };
}

/** @param {RenderArguments} args @param {Context} context */
function* renderToFiles(args, context) {
  const { path, format, comp, scale, overwrite, note, data, folder = splitPath(path).folder } = args;
  const startedMs = Date.now();
  const id = compOrActive(comp);
  const range = chosenRange(id, args.start, args.end);
  refuseEndless(args, range);
  const backgroundAlpha = api.get(id, "backgroundColor").a;
  const wantsAlpha = args.alpha ?? backgroundAlpha < 255;
  const suffix = format === "renderAPNG" ? ".png" : splitPath(path).suffix;
  const job = { comp: id, format, suffix, range, scale, withAlpha: wantsAlpha && !args.is_opaque };
  const versions = versionsOf(args, job, backgroundAlpha === 0);
  for (const { loans } of versions) checkLoans(loans, context);
  const targets = versions.flatMap((version) => version.targets);
  const own = earlierOutput(args);
  const notOwn = targets.filter((target) => !own.has(target));
  refuseToReplace(notOwn, overwrite);
  const facts = {
    ...(data && { versions: versions.length, data, data_ms: api.getFileModifiedDate(data) }),
    ...(job.withAlpha && { alpha: true }),
    ...(wantsAlpha &&
      args.is_opaque && { warning: `A ${suffix} file has no alpha, so the clear background is filled.` }),
    ...(format === "renderLottie" && { dropped: droppedByLottie(id) }),
    ...shrinkWarning(id, scale),
  };
  // No chore runs during a render, which can take minutes.
  endBurst(context);
  const render = { path, recipe: JSON.stringify([job, args.versions, versions.map(({ loans }) => loans)]) };
  const kept = takeKeptOutput(folder, render, targets, context);
  const work = kept ?? { scratch: scratchBeside(`${folder}/`, "rendering"), done: 0 };
  const { scratch } = work;
  requireFolder(scratch);
  const leftOut = watchLeftOut();
  let rendered;
  try {
    rendered = yield* renderVersions(versions, job, work, note, context);
  } catch (error) {
    removeTree(scratch);
    throw error;
  }
  const { outputs, findings, also } = rendered;
  if (isCancelled(note)) {
    keepOutput(scratch, { ...render, done: outputs.length });
    api.deleteFilePath(note);
    const what = data ? `${outputs.length} of ${versions.length} versions are` : "Its output is";
    const message = `The render was cancelled, and replaced no file. ${what} kept in ${scratch}. Repeat the call to finish it, or delete that folder. ${also}`;
    throw new Failure(also ? "failed" : "rolled_back", "CANCELLED", message.trim(), { leftover: scratch });
  }
  keepRenderedScene(note, startedMs, context);
  const files = outputs.flat();
  return {
    comp: id,
    start: range[0],
    end: range[1],
    file_count: targets.length,
    ...measureFiles(files),
    files: targets.length > RENDERED_FILES_SHOWN ? [targets[0], targets.at(-1)] : targets,
    note: also || undefined,
    ...facts,
    ...(findings.length > 0 && { findings: findings.slice(0, MISFITS_SHOWN), finding_count: findings.length }),
    ...(kept && { resumed: true }),
    ...leftOut(),
    staged: {
      folder: scratch,
      moves: files.map((file, index) => [file, targets[index]]),
      replace: overwrite || own.size > 0,
      code: "RENDER_FAILED",
      also,
      versions: versions.length,
      needs_alpha: job.withAlpha,
    },
  };
}

tool("cavalry_render", renderToFiles, { freshTurn: true });
