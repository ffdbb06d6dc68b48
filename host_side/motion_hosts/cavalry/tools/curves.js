// Reads the keys of one number. A `leaf` is the path of such a number, as in position.x.

import { notApplied, Refusal } from "./failures.js";
import { atFrame, compOf, typeOf } from "./layers.js";

/** @typedef {{numValue: number, interpolation?: number, easing?: number, exprEasing?: string, pathValue?: any}} KeyData */
/** @typedef {{frame: number, value: number | null, data: KeyData | null}} Key */

// The nodes on which keys hang: of a number, of a path, and of a layer's in and out frames.
export const CURVE_TYPES = new Set(["animationCurve", "animationPath", "visibilityCurve"]);
// In the order of Cavalry's numbers for them.
export const INTERPOLATIONS = ["Bezier", "Linear", "Step"];

/** @param {KeyData} data */
export function interpolationOf(data) {
  return INTERPOLATIONS[data.interpolation ?? 1];
}

/**
 * The node that holds a leaf's keys and loops, or "" if Cavalry names none.
 * @param {string} id @param {string} leaf
 */
export function curveOf(id, leaf) {
  const [node] = api.getInConnection(id, leaf).split(".");
  return CURVE_TYPES.has(typeOf(node)) ? node : "";
}

/** @param {string} id @param {string} leaf */
export function keyIdsByFrame(id, leaf) {
  const frames = api.getKeyframeTimes(id, leaf);
  const ids = frames.length > 0 ? api.getKeyframeIdsForAttribute(id, leaf) : [];
  return new Map(frames.map((frame, index) => [frame, ids[index]]));
}

/**
 * The id of a key that was there before the last change. Reading one that has gone may crash Cavalry.
 * @param {string} id @param {string} leaf @param {string} keyId @param {number} frame
 */
export function liveKey(id, leaf, keyId, frame) {
  const live = api.layerExists(keyId) ? keyId : keyIdsByFrame(id, leaf).get(frame);
  if (!live) throw notApplied(`${id}.${leaf} has lost its key at frame ${frame}.`);
  return live;
}

/**
 * `data` is null where Cavalry does not give a key's data; the value is then read at its frame.
 * @param {string} id @param {string} leaf @param {string} keyId @param {number} frame @returns {Key}
 */
export function keyAt(id, leaf, keyId, frame) {
  const data = api.get(keyId, "data") ?? null;
  if (data) return { frame, value: data.numValue, data };
  try {
    return { frame, value: Number(atFrame(compOf(id), frame, () => api.get(id, leaf))), data };
  } catch (error) {
    if (error instanceof Refusal) return { frame, value: null, data };
    throw error;
  }
}

/** @param {string} id @param {string} leaf */
export function keysOf(id, leaf) {
  return [...keyIdsByFrame(id, leaf)].map(([frame, keyId]) => keyAt(id, leaf, keyId, frame));
}
