// Setting values.

import { OUTLINE, PAINTS } from "../aliases.js";
import { vectorAbove } from "../attributes.js";
import { notApplied, Refusal } from "../failures.js";
import { frameRangeOf, typeOf } from "../layers.js";
import { hasLifetime, LIFETIME } from "../lifetime.js";
import { remembered } from "../maps.js";
import { sameValue } from "../numbers.js";
import { sure } from "../sure.js";
import { shown } from "../text.js";
import { withoutPlainRun } from "../traits.js";
import { madeVisible } from "./alpha.js";
import { setOutline } from "./drawing.js";
import { dropStockKeys } from "./keys.js";
import { extendLayers, layersFallingShort, setLifetime } from "./lengthening.js";
import { makeRoomFor } from "./lists.js";
import { holdsWork, isPaint, switchPaint } from "./parts.js";
import { keepingRuns } from "./styling.js";
import { toLeaves, toNumber } from "./values.js";
import { isThere, spelledOut, undriven, writable } from "./writing.js";

/** @import { Contour } from "../outlines.js" */
/** @import { Values } from "./operations.js" */
/** @import { Plan, PlannedLayer } from "./plan.js" */
/** @import { Transaction } from "./transaction.js" */

/** @param {string} id @param {string} path */
function isLifetime(id, path) {
  if (!LIFETIME.has(path) || !api.getParentComp(id)) return false;
  if (hasLifetime(id)) return true;
  const advice = "Set that of the layer that it serves, or key its effect instead.";
  throw new Refusal("ATTRIBUTE_NOT_FOUND", `${id} is not drawn by itself, so it has no ${path}. ${advice}`);
}

/** @param {Plan} plan @param {PlannedLayer} layer @param {Values} values */
export function checkValues(plan, layer, values = {}) {
  const { id } = layer;
  if (!id) return;
  if ("locked" in values) layer.isUnlocked ||= !values.locked;
  for (const [path, value] of spelledOut(plan.tx, id, values, (list) => plan.attribute(layer, list))) {
    if (isLifetime(id, path)) {
      toNumber(id, path, value, { whole: true });
      plan.overwrites(layer, path);
    } else if (isPaint(id, path)) {
      const { slot } = sure(PAINTS.get(path));
      layer.changingParts.add(slot);
      plan.overwrites(layer, ...(value ? [] : [slot]));
      plan.needsCheckpoint ||= !value && holdsWork(plan.tx, id, slot);
    } else {
      const attr = plan.attribute(layer, path);
      const leaves = attr ? toLeaves(id, writable(id, attr), value).map(([leaf]) => leaf) : [path];
      if (path !== "locked") plan.overwrites(layer, ...leaves);
    }
  }
}

/**
 * A playback range that ran to a comp's end may follow that end, which is no side effect.
 * @param {Transaction} tx @param {string} comp @param {Map<string, number>} asked
 */
function checkRange(tx, comp, asked) {
  const [first, last] = frameRangeOf(comp);
  const [start, end] = [asked.get("startFrame") ?? first, asked.get("endFrame") ?? last];
  if (start > end) {
    const message = `${comp} would run from frame ${start} to ${end}. Give startFrame and endFrame together, in order.`;
    throw new Refusal("INVALID_VALUE", message);
  }
  if (start !== first && api.get(comp, "playbackStart") === first) tx.claims.expect(comp, "playbackStart");
  if (end !== last && api.get(comp, "playbackEnd") === last) tx.claims.expect(comp, "playbackEnd");
}

/** @param {Transaction} tx @param {string} id @param {Values} values */
export function setValues(tx, id, values = {}) {
  const leaves = new Map();
  for (const [path, value] of spelledOut(tx, id, values, (list) => tx.attribute(id, list))) {
    if (isLifetime(id, path)) {
      setLifetime(tx, id, path, toNumber(id, path, value, { whole: true }));
    } else if (isPaint(id, path)) {
      const { slot } = sure(PAINTS.get(path));
      const clash = !value && Object.keys(values).find((other) => other.startsWith(`${slot}.`));
      if (clash) throw new Refusal("INVALID_VALUE", `${id}.${clash} cannot be set while ${path} is false.`);
      switchPaint(tx, id, slot, Boolean(value));
    } else {
      makeRoomFor(tx, id, path);
      const attr = writable(id, tx.attribute(id, path));
      for (const [leaf, single] of madeVisible(tx, id, attr, value, toLeaves(id, attr, value))) {
        const isPlainText = attr.type === "richText" && typeof single === "string";
        leaves.set(leaf, isPlainText ? keepingRuns(id, leaf, single) : single);
      }
    }
  }
  if (("inFrame" in values || "outFrame" in values) && api.getInFrame(id) >= api.getOutFrame(id)) {
    throw new Refusal("INVALID_VALUE", `${id} would never show: its inFrame comes after its outFrame.`);
  }
  if (typeOf(id) === "compNode" && (leaves.has("startFrame") || leaves.has("endFrame"))) checkRange(tx, id, leaves);
  const end = typeOf(id) === "compNode" ? leaves.get("endFrame") : undefined;
  const short = end === undefined ? [] : layersFallingShort(tx, id, end);
  if (leaves.size) setLeaves(tx, id, leaves);
  extendLayers(tx, short, end);
}

/**
 * The channels of a vector take one read between them.
 * @param {string} id @param {string} path @param {any} value @param {Map<string, any>} reads
 */
function wrongValue(id, path, value, reads) {
  /** @param {string} attr */
  const get = (attr) => remembered(reads, attr, () => (isThere(id, attr) ? api.get(id, attr) : undefined));
  const vector = vectorAbove(path);
  const read = (vector ? get(vector)?.[path.slice(-1)] : undefined) ?? get(path);
  const found = typeof value === "boolean" ? Boolean(read) : (read?.text ?? read);
  const styling = value?.overrides && [value, read].map((text) => withoutPlainRun(text)?.overrides?.length > 0);
  if (styling && styling[0] !== styling[1]) return `${id}.${path} did not take its style runs.`;
  return (
    !sameValue(found, value?.text ?? value) &&
    `${id}.${path} reads ${shown(found)} after it was set to ${shown(value)}.`
  );
}

/** @param {Transaction} tx @param {string} id @param {Map<string, unknown>} asked */
export function setLeaves(tx, id, asked) {
  dropStockKeys(tx, id, [...asked.keys()]);
  const leaves = undriven(tx, id, [...asked]);
  // `set` would put a key wherever the playhead happens to be.
  const animated = new Map();
  /** @param {string} path */
  const isKeyed = (path) => remembered(animated, path, () => api.isAnimatedAttribute(id, path));
  const keyed = leaves.find(([path]) => isKeyed(vectorAbove(path) ?? path) && isKeyed(path));
  if (keyed) {
    throw new Refusal("ATTRIBUTE_KEYED", `${id}.${keyed[0]} has keys. Use the key operation, or unkey it first.`);
  }
  const outline = leaves.findIndex(([path]) => path === OUTLINE);
  if (outline >= 0) setOutline(tx, id, /** @type {Contour[]} */ (leaves.splice(outline, 1)[0][1]));
  if (leaves.length === 0) return;
  tx.touch(id);
  api.set(id, Object.fromEntries(leaves));
  const reads = new Map();
  for (const [path, value] of leaves) {
    const failure = wrongValue(id, path, value, reads);
    if (failure) throw notApplied(failure);
    tx.claims.expect(id, path);
    tx.claims.add(id, path, "value", {
      problem: (latest) => wrongValue(id, path, value, latest),
      again: () => isThere(id, path) && !api.isAnimatedAttribute(id, path) && api.set(id, { [path]: value }),
    });
  }
}
