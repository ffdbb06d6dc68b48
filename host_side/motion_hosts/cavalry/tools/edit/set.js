// Setting values.

import { vectorAbove } from "../attributes.js";
import { notApplied, Refusal } from "../failures.js";
import { LIFETIME } from "../lifetime.js";
import { remembered } from "../maps.js";
import { sameValue } from "../numbers.js";
import { sure } from "../sure.js";
import { shown } from "../text.js";
import { dropStockKeys } from "./keys.js";
import { makeRoomFor } from "./lists.js";
import { holdsWork, isPaint, PAINTS, switchPaint } from "./parts.js";
import { toLeaves, toNumber } from "./values.js";
import { isThere, spelledOut, undriven, writable } from "./writing.js";

/** @import { Operation, Values } from "./operations.js" */
/** @import { Apply, Plan, PlannedLayer } from "./plan.js" */
/** @import { Transaction } from "./transaction.js" */

/** @param {string} id @param {string} path */
function isLifetime(id, path) {
  return LIFETIME.has(path) && Boolean(api.getParentComp(id));
}

/** @param {Plan} plan @param {PlannedLayer} layer @param {Values} values */
export function checkValues(plan, layer, values = {}) {
  const { id } = layer;
  if (!id) return;
  for (const [path, value] of spelledOut(plan.tx, id, values, (list) => plan.attribute(layer, list))) {
    if (isLifetime(id, path)) {
      toNumber(id, path, value, { whole: true });
    } else if (isPaint(id, path)) {
      const { slot } = sure(PAINTS.get(path));
      layer.changingParts.add(slot);
      plan.needsCheckpoint ||= !value && holdsWork(plan.tx, id, slot);
    } else {
      const attr = plan.attribute(layer, path);
      if (attr) toLeaves(id, writable(id, attr), value);
      if (layer.type === "compNode" && path === "endFrame" && Number(value) > api.get(id, path))
        plan.lengthened.add(id);
    }
  }
}

/** @param {Transaction} tx @param {string} id @param {string} path @param {unknown} value */
function setLifetime(tx, id, path, value) {
  const { read, write } = sure(LIFETIME.get(path));
  tx.change(
    id,
    path,
    toNumber(id, path, value, { whole: true }),
    () => read(id),
    (frame) => write(id, frame),
  );
}

/** @param {Transaction} tx @param {string} id @param {Values} values */
export function setValues(tx, id, values = {}) {
  const leaves = new Map();
  for (const [path, value] of spelledOut(tx, id, values, (list) => tx.attribute(id, list))) {
    if (isLifetime(id, path)) {
      setLifetime(tx, id, path, value);
    } else if (isPaint(id, path)) {
      const { slot } = sure(PAINTS.get(path));
      const clash = !value && Object.keys(values).find((other) => other.startsWith(`${slot}.`));
      if (clash) throw new Refusal("INVALID_VALUE", `${id}.${clash} cannot be set while ${path} is false.`);
      switchPaint(tx, id, slot, Boolean(value));
    } else {
      makeRoomFor(tx, id, path);
      for (const leaf of toLeaves(id, writable(id, tx.attribute(id, path)), value)) leaves.set(...leaf);
    }
  }
  if (("inFrame" in values || "outFrame" in values) && api.getInFrame(id) >= api.getOutFrame(id)) {
    throw new Refusal("INVALID_VALUE", `${id} would never show: its inFrame comes after its outFrame.`);
  }
  if (leaves.size) setLeaves(tx, id, leaves);
}

/**
 * The channels of a vector take one read between them.
 * @param {string} id @param {string} path @param {unknown} value @param {Map<string, any>} reads
 */
function wrongValue(id, path, value, reads) {
  /** @param {string} attr */
  const get = (attr) => remembered(reads, attr, () => (isThere(id, attr) ? api.get(id, attr) : undefined));
  const vector = vectorAbove(path);
  const read = (vector ? get(vector)?.[path.slice(-1)] : undefined) ?? get(path);
  const found = typeof value === "boolean" ? Boolean(read) : (read?.text ?? read);
  return !sameValue(found, value) && `${id}.${path} reads ${shown(found)} after it was set to ${shown(value)}.`;
}

/** @param {Transaction} tx @param {string} id @param {Map<string, unknown>} asked */
function setLeaves(tx, id, asked) {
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

/** @param {Operation<"layer" | "values">} op @param {Plan} plan @returns {Apply} */
export function planSet(op, plan) {
  const layer = plan.layer(op.layer);
  checkValues(plan, layer, op.values);
  return (tx) => setValues(tx, layer.id, op.values);
}
