// Moves a curve's keys or changes their values, and keeps all else that they hold.

import { vectorAbove } from "../attributes.js";
import { keyIdsByFrame } from "../curves.js";
import { notApplied } from "../failures.js";
import { sameValue } from "../numbers.js";
import { fromPathObject } from "../outlines.js";
import { savedNodes, savedSnapshot } from "../snapshots/serialised.js";
import { identical } from "../snapshots/snapshot.js";
import { sure } from "../sure.js";
import { claimKey, latestKey } from "./keys.js";
import { setValues } from "./set.js";

/** @import { Transaction } from "./transaction.js" */

/** @typedef {{frame: number, data: Record<string, any>}} WholeKey */
/** @typedef {WholeKey & {old?: WholeKey}} NewKey Without `old`, it is added. */

export const HANDLES = ["leftBez", "rightBez"];
const SHAPING = ["numValue", "pathValue", "interpolation", "easing", "exprEasing", ...HANDLES];

/**
 * In order of time.
 * @param {string} id @param {string} leaf @returns {WholeKey[]}
 */
export function wholeKeys(id, leaf) {
  const keys = Array.from(keyIdsByFrame(id, leaf), ([frame, keyId]) => ({ frame, data: api.get(keyId, "data") }));
  if (keys.some(({ data }) => !data)) {
    const saved = savedSnapshot(savedNodes(api.serialise([id], false)), id).keys;
    for (const key of keys) key.data = sure(saved[`${leaf}@${key.frame}`]);
  }
  return keys.sort((a, b) => a.frame - b.frame);
}

/** @param {NewKey} key */
function isRewritten({ frame, data, old }) {
  return frame !== old?.frame || !identical(data, old.data);
}

/**
 * What a rewrite would change, as paths of a snapshot.
 * @param {string} leaf @param {NewKey[]} keys
 */
export function rewrittenPaths(leaf, keys) {
  return keys.filter(isRewritten).flatMap(({ frame, old }) => [`${leaf}@${frame}`, `${leaf}@${old?.frame ?? frame}`]);
}

/**
 * The keys keep their order, so moved in this one none lands on another.
 * @param {Transaction} tx @param {string} id @param {string} leaf @param {NewKey[]} keys
 */
function moveKeys(tx, id, leaf, keys) {
  const moves = keys.flatMap(({ frame, old }) => (old ? [{ frame: old.frame, newFrame: frame }] : []));
  const earlier = moves.filter(({ frame, newFrame }) => newFrame < frame);
  const later = moves.filter(({ frame, newFrame }) => newFrame > frame);
  for (const move of [...earlier, ...later.reverse()]) api.modifyKeyframe(id, { [leaf]: move });
  const pending = tx.beziers.get(id)?.get(leaf);
  if (!pending) return;
  const waiting = moves.filter(({ frame }) => pending.has(frame));
  tx.beziers.get(id)?.set(leaf, new Map(waiting.map(({ frame, newFrame }) => [newFrame, sure(pending.get(frame))])));
}

/** @param {Transaction} tx @param {string} id @param {string} leaf @param {NewKey[]} changed */
function claimRewritten(tx, id, leaf, changed) {
  for (const path of [...rewrittenPaths(leaf, changed), `${leaf}@curves`]) tx.claims.expect(id, path);
  for (const { old } of changed) {
    if (!old) continue;
    tx.claims.drop(id, leaf, old.frame);
    for (const detail of ["interpolation", "easing", "left", "right"])
      tx.claims.drop(id, leaf, `${old.frame} ${detail}`);
  }
  for (const { frame, data } of changed) {
    claimKey(tx, id, leaf, frame, data.pathValue ? fromPathObject(data.pathValue) : data.numValue);
    /** @param {Map<string, any>} reads */
    const problem = (reads) => {
      const latest = latestKey(tx, id, leaf, frame, reads)?.data ?? data;
      return (
        latest.interpolation !== data.interpolation && `the key of ${id}.${leaf} at frame ${frame} lost its easing.`
      );
    };
    tx.claims.add(id, leaf, `${frame} interpolation`, { problem });
  }
}

/**
 * `keys` are all that the curve is to have, in order.
 * @param {Transaction} tx @param {string} id @param {string} leaf @param {NewKey[]} keys
 */
export function rewriteCurve(tx, id, leaf, keys) {
  const changed = keys.filter(isRewritten);
  if (changed.length === 0) return;
  tx.touch(id);
  moveKeys(tx, id, leaf, keys);
  for (const { frame, data, old } of changed) if (!old) api.keyframe(id, frame, { [leaf]: data.numValue });
  tx.curvesOf(id).delete(leaf);
  tx.colourKeys.delete(`${id}.${vectorAbove(leaf)}`);
  for (const { frame, data, old } of changed) {
    const keyId = !identical(data, old?.data ?? { numValue: data.numValue }) && tx.curve(id, leaf).get(frame);
    if (keyId) api.set(keyId, { data });
  }
  const found = wholeKeys(id, leaf);
  const wrong = keys.find(
    ({ frame, data }, index) =>
      found[index]?.frame !== frame || SHAPING.some((field) => !sameValue(found[index].data[field], data[field], 1e-5)),
  );
  if (wrong || found.length > keys.length) {
    throw notApplied(`${id}.${leaf} did not take its key at frame ${(wrong ?? found[keys.length]).frame}.`);
  }
  claimRewritten(tx, id, leaf, changed);
}

/**
 * The keys with other values. Each move keeps its easing, or where it was flat takes that of one of `siblings`.
 * @param {NewKey[]} keys @param {number[]} values @param {WholeKey[][]} siblings Curves with keys on the same frames.
 * @returns {NewKey[]}
 */
export function revalued(keys, values, siblings = []) {
  return keys.map((key, index) => {
    /** @type {Record<string, any>} */
    const data = { ...key.data, numValue: values[index] };
    for (const [side, handle] of HANDLES.entries()) {
      const other = index + 2 * side - 1;
      if (!data[handle] || !keys[other]) continue;
      /** @param {WholeKey[]} curve */
      const rise = (curve) => curve[other].data.numValue - curve[index].data.numValue;
      const model = [keys, ...siblings].find((curve) => curve[index].data[handle] && rise(curve) !== 0);
      const y = model && (model[index].data[handle].y * (values[other] - values[index])) / rise(model);
      data[handle] = { ...data[handle], y: y ?? data[handle].y };
    }
    return { ...key, data };
  });
}

/** @param {WholeKey[]} keys @returns {NewKey[]} */
export function inPlace(keys) {
  return keys.map((old) => ({ ...old, old }));
}

/**
 * Multiplies a number and adds to it, at all times.
 * @param {Transaction} tx @param {string} id @param {string} leaf @param {number} factor @param {number} offset
 */
export function rescaleLeaf(tx, id, leaf, factor, offset = 0) {
  const keys = inPlace(wholeKeys(id, leaf));
  if (keys.length === 0) return setValues(tx, id, { [leaf]: api.get(id, leaf) * factor + offset });
  for (const key of keys) {
    const data = { ...key.data, numValue: key.data.numValue * factor + offset };
    for (const handle of HANDLES.filter((name) => name in data)) {
      Object.assign(data, { [handle]: { ...key.data[handle], y: key.data[handle].y * factor } });
    }
    key.data = data;
  }
  rewriteCurve(tx, id, leaf, keys);
}
