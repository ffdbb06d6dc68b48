// Values that Cavalry drops, zeroes or clamps without a word.

import { attributeOf, isUnder, labelsOf, missingAttribute, NUMBER_TYPES } from "../attributes.js";
import { lacksPaint } from "../edit/parts.js";
import { toFont } from "../edit/values.js";
import { Refusal } from "../failures.js";
import { typeOf } from "../layers.js";
import { slotAbove } from "../parts.js";
import { listed, quoted, shown } from "../text.js";

/** @import { Attribute } from "../attributes.js" */
/** @import { Watch } from "./watch.js" */

// `get` reads these, whatever `hasAttribute` says.
const ALWAYS_READABLE = new Set(["uuid", "niceName", "data"]);

/**
 * Says whether the layer exists, and warns if not.
 * @param {Watch} watch @param {string} id
 */
export function checkLayer(watch, id) {
  if (watch.known.layers.has(id) || watch.known.listed.has(id) || api.layerExists(id)) return true;
  const advice = "Give an id such as basicShape#1, not a name; cavalry_get_scene lists them.";
  watch.warn(`layer ${watch.calling}`, () => `No layer has the id ${quoted(id)}, so nothing happened. ${advice}`);
  return false;
}

/** @param {Watch} watch @param {string} id @param {string} path */
export function warnOfAbsence(watch, id, path, outcome = "It was skipped") {
  if (!checkLayer(watch, id)) return;
  watch.warn(`absent ${watch.calling} ${typeOf(id)} ${path.replace(/\.\d+/g, ".N")}`, () => {
    if (!lacksPaint(id, path))
      return missingAttribute(id, path, `${outcome}: attribute not found`).answer.error.message;
    const call = slotAbove(path) === "stroke" ? "setStroke" : "setFill";
    return `${outcome}: ${id} has no ${path} yet. Call api.${call}(id, true) first.`;
  });
}

/**
 * Gives the attribute, or warns that it is not there.
 * @param {Watch} watch @param {string} id @param {string} path
 */
export function checkedAttribute(watch, id, path) {
  const attr = watch.known.attribute(id, path);
  if (!attr) warnOfAbsence(watch, id, path);
  return attr;
}

/**
 * Reading what is not there gives null by most accounts, and by one a crash. So null is given unasked.
 * @param {Watch} watch @param {any[]} args
 */
export function withholdMissingRead(watch, args) {
  const [id, path] = args;
  if (args.length !== 2 || typeof id !== "string" || typeof path !== "string") return undefined;
  if (ALWAYS_READABLE.has(path) || id.startsWith("keyframe#") || watch.known.attribute(id, path)) return undefined;
  warnOfAbsence(watch, id, path, "It gave null");
  return { result: null };
}

/** @param {Watch} watch @param {string} id @param {string} path @param {any} value */
function fontProblem({ known }, id, path, value) {
  if (typeof value !== "object") return "was skipped. Give {font, style}.";
  const name = `font ${value.font} ${value.style}`;
  try {
    if (!known.proven.has(name)) toFont(id, path, value);
    known.proven.add(name);
    return null;
  } catch (error) {
    return error instanceof Refusal ? `is drawn in another font: ${error.answer.error.message}` : null;
  }
}

/** @param {string} id @param {Partial<Attribute>} attr @param {unknown} value */
function numberProblem(id, { path = "", min = -Infinity, max = Infinity, choices }, value) {
  if (typeof value === "boolean") return null;
  if (typeof value === "number" && Number.isFinite(value)) {
    if (value < min) return `is below its minimum, so Cavalry may use ${min}. Give that or more.`;
    return value > max ? `is above its maximum, so Cavalry may use ${max}. Give that or less.` : null;
  }
  if (!choices?.length) return "was skipped. Give a finite number.";
  const labels = [...labelsOf(id, attributeOf(id, path))].map(([number, label]) => `${number} ${label}`.trim());
  return `was skipped. Give the number of a choice: ${listed(labels, 30)}.`;
}

/** @param {Partial<Attribute>} attr @param {unknown} value */
function vectorProblem({ path = "", type }, value) {
  if (type === "color") {
    const isHex = typeof value === "string" && /^#?[0-9a-f]{6}([0-9a-f]{2})?$/i.test(value);
    const isTaken = isHex || (typeof value === "object" && value !== null && !Array.isArray(value));
    return isTaken ? null : 'may be skipped. Give a hex colour such as "#ff8800", or {r, g, b, a}.';
  }
  if (typeof value === "object" && value !== null) return null;
  if (typeof value !== "number") return "was skipped. Give [x, y].";
  const isTaken = value === 0 || (type === "double3" && /rotation$/i.test(path));
  return isTaken ? null : `made both axes 0. Give [${value}, ${value}].`;
}

/**
 * What became of a value that an attribute does not take, and the fix; or null.
 * @param {Watch} watch @param {string} id @param {Partial<Attribute>} attr @param {unknown} value
 */
function valueProblem(watch, id, attr, value) {
  const { type = "", path = "" } = attr;
  if (attr.readOnly) return "was skipped, as it is read-only. Set what it is computed from.";
  if (attr.channels) return vectorProblem(attr, value);
  if (NUMBER_TYPES.has(type)) return numberProblem(id, attr, value);
  return type === "font" ? fontProblem(watch, id, path, value) : null;
}

/** @param {Watch} watch @param {string} id @param {string} path @param {unknown} value @param {string} problem */
export function warnOfValue(watch, id, path, value, problem) {
  const kind = `value ${watch.calling} ${typeOf(id)} ${path} ${problem.replace(/[-\d.]+/g, "")}`;
  watch.warn(kind, () => `${id}.${path} = ${typeof value === "number" ? value : shown(value)} ${problem}`);
}

/** @param {Watch} watch @param {string} id @param {string} path */
function checkFrameRange(watch, id, path) {
  const kind = `frameRange ${id}`;
  if (typeOf(id) === "compNode") watch.warn(kind, () => "A comp's frameRange is ignored. Set startFrame and endFrame.");
  if (typeOf(id) !== "renderQueueItem") return;
  if (api.get(id, "frameRangeMode") === 2) watch.findings.withdraw(kind);
  else if (path !== "frameRangeMode")
    watch.warn(kind, () => `The frameRange of ${id} is ignored. Set its frameRangeMode to 2.`);
}

/** @param {Watch} watch @param {any[]} args */
export function checkSet(watch, args) {
  const { known } = watch;
  const [id, values] = args;
  for (const path in values) {
    if (ALWAYS_READABLE.has(path)) continue;
    const attr = checkedAttribute(watch, id, path);
    if (!attr) continue;
    const problem = valueProblem(watch, id, attr, values[path]);
    if (problem) warnOfValue(watch, id, path, values[path], problem);
    else if (path.startsWith("frameRange")) checkFrameRange(watch, id, path);
    // A script that moves the playhead and then sets a value means to make a key.
    const keyed = !problem && !known.hasMovedPlayhead && known.keyedLeaves(id);
    if (keyed && [...keyed.keys()].some((leaf) => isUnder(leaf, path) && isGiven(values[path], path, leaf))) {
      const fix = "Use api.keyframe, or api.deleteAnimation first.";
      warnOfValue(watch, id, path, values[path], `made a key at the playhead, as it has keys. ${fix}`);
    }
  }
}

/**
 * `{y: 5}` leaves x alone.
 * @param {unknown} value @param {string} path @param {string} leaf
 */
function isGiven(value, path, leaf) {
  if (leaf === path || typeof value !== "object" || value === null || Array.isArray(value)) return true;
  return leaf.slice(path.length + 1) in value;
}

/** @param {Watch} watch @param {any[]} args */
export function checkReset(watch, [id, path]) {
  if (!checkedAttribute(watch, id, path) || !api.isAnimatedAttribute(id, path)) return;
  watch.warn(`reset ${typeOf(id)} ${path}`, () => `${id}.${path} keeps its keys. Call api.deleteAnimation first.`);
}
