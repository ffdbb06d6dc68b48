// A snapshot is all that was authored on one layer, as plain JSON. It holds no value that follows
// the playhead, and is the same whatever ids Cavalry gives to keys, curves and parts.
//
// Each fact has a path. `@` leads from an attribute to what hangs on it:
//   opacity@10                 the key at frame 10
//   opacity@postInfinity       an attribute of the curve
//   opacity@10.timeOffset      an attribute of that key

import { isUnder, vectorAbove } from "../attributes.js";
import { plugOf } from "../inputs.js";
import { sameValue } from "../numbers.js";
import { shorten, shown } from "../text.js";

/**
 * @typedef {object} Snapshot
 * @property {Record<string, string>} parts The type of each generator, fill and stroke.
 * @property {Record<string, number>} lists Each list's length.
 * @property {Record<string, boolean>} curves Each keyed attribute.
 * @property {Record<string, Record<string, any>>} keys
 * @property {Record<string, string>} inputs Each source, as Cavalry names it.
 * @property {Record<string, string>} expressions
 * @property {Record<string, any>} values With niceName, inFrame and outFrame. A default may be left out.
 * @property {Record<string, unknown>} extras Whatever else Cavalry saves: compared, but never written.
 * @property {Record<string, string[]>} markers A comp's: the labels on each frame, as at marker@10.
 * @property {Record<string, string>} nodes The id of each part and curve. It is not compared.
 */

/** @typedef {Exclude<keyof Snapshot, "nodes">} Section */
/** @typedef {{section: Section, path: string, before: any, after: any}} Change */

/** @type {Section[]} */
export const SECTIONS = ["parts", "lists", "curves", "keys", "inputs", "expressions", "values", "extras", "markers"];

// What a comp holds that only mirrors its playhead or its ends.
export const COMP_MIRRORS = new Set(["time", "uiTime", "frameRange"]);

/** @returns {Snapshot} */
export function blankSnapshot() {
  return {
    parts: {},
    lists: {},
    curves: {},
    keys: {},
    inputs: {},
    expressions: {},
    values: {},
    extras: {},
    markers: {},
    nodes: {},
  };
}

/**
 * For values that Cavalry has held before: not even the rounding of a re-parenting may stay.
 * @param {unknown} a @param {unknown} b
 */
export function identical(a, b) {
  return a === b || sameValue(a, b, 1e-13);
}

/**
 * Drops what a keyed or driven attribute shows, as that is not its own.
 * @param {Snapshot} snapshot
 */
export function dropEvaluated({ values, curves, inputs }) {
  for (const path in { ...curves, ...inputs }) {
    if (path in values) delete values[path];
    else if (path.at(-2) === ".") delete values[path.slice(0, -2)]?.[path.slice(-1)];
  }
}

/**
 * Names each source that is a part of one of these layers by its layer's path, since a part gets a
 * new id when it is put back.
 * @param {Map<string, Snapshot>} snapshots
 */
export function nameSourcesByLayer(snapshots) {
  const owners = new Map();
  for (const [id, { parts, nodes }] of snapshots) {
    for (const slot in parts) owners.set(nodes[slot], `${id}.${slot}`);
  }
  for (const { inputs } of snapshots.values()) {
    for (const path in inputs) {
      const { layer, attr } = plugOf(inputs[path]);
      if (owners.has(layer)) inputs[path] = `${owners.get(layer)}.${attr}`;
    }
  }
}

/** @param {Snapshot} snapshot @param {string} path */
export function isFed({ curves, inputs }, path) {
  return path in curves || path in inputs || (vectorAbove(path) ?? path) in inputs;
}

/** @param {unknown} value @returns {value is Record<string, number>} */
export function isVector(value) {
  return typeof value === "object" && value !== null && Object.keys(value).every((name) => name.length === 1);
}

/**
 * The changes of one value, by channel, with what was left out filled in. Cavalry works out a
 * read-only one by itself.
 * @param {string} id @param {Change} change @returns {Change[]}
 */
function valueChanges(id, { section, path, before, after }) {
  const definition = !path.includes("@") && api.hasAttribute(id, path) ? api.getAttributeDefinition(id, path) : null;
  if (definition?.isAttrReadOnly) return [];
  const initial = definition?.default;
  const [was, is] = [before ?? initial, after ?? initial];
  if (!isVector(was) || !isVector(is)) return identical(was, is) ? [] : [{ section, path, before: was, after: is }];
  return Object.keys({ ...was, ...is })
    .map((channel) => ({ section, path: `${path}.${channel}`, before: was[channel], after: is[channel] }))
    .filter((change) => !identical(change.before, change.after));
}

/**
 * Whether a change only follows from another: it is inside a part that was swapped, on a curve or
 * input that came or went, or hidden by keys or an input.
 * @param {Change} change @param {Change[]} swaps @param {Snapshot} before @param {Snapshot} after
 */
function isConsequence({ section, path }, swaps, before, after) {
  if (swaps.some((swap) => swap.path !== path && isUnder(path, swap.path))) return true;
  if (section === "values" && (isFed(before, path) || isFed(after, path))) return true;
  if (section === "expressions" && path in before.inputs !== path in after.inputs) return true;
  const [leaf, onCurve] = path.split("@");
  return onCurve !== undefined && section !== "keys" && before.curves[leaf] !== after.curves[leaf];
}

/** @param {string} id @param {Snapshot} before @param {Snapshot} after */
export function changesBetween(id, before, after) {
  /** @type {Change[]} */
  const changes = [];
  for (const section of SECTIONS) {
    const [was, is] = [before[section], after[section]];
    for (const path in { ...was, ...is }) {
      if (identical(was[path], is[path])) continue;
      const change = { section, path, before: was[path], after: is[path] };
      changes.push(...(section === "values" ? valueChanges(id, change) : [change]));
    }
  }
  const swaps = changes.filter(({ section }) => section === "parts");
  return changes.filter((change) => !isConsequence(change, swaps, before, after));
}

/** @param {string} id @param {Change} change */
export function describeChange(id, { section, path, before, after }) {
  const [attr, onCurve] = path.split("@");
  if (section === "markers")
    return `the markers of ${id} at frame ${onCurve} are ${shown(after ?? [])} (were ${shown(before ?? [])})`;
  const place = `${id}.${shorten(attr)}`;
  const detail = section === "keys" ? `the key at frame ${onCurve}` : `the curve's ${onCurve}`;
  const what = onCurve === undefined ? place : `${detail} of ${place}`;
  /** @type {Partial<Record<Section, string>>} */
  const leads = { lists: "the length of ", inputs: "the input of ", expressions: "the expression on " };
  if (section === "curves") return `${place} has ${after ? "got" : "lost its"} keys`;
  const absent = section === "values" ? "its default" : "none";
  const [was, is] = [before, after].map((value) => (value === undefined ? absent : shown(value)));
  return `${leads[section] ?? ""}${what} is ${is} (was ${was})`;
}
