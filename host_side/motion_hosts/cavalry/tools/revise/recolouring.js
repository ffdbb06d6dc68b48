// Replaces a colour in one attribute. Each of its channels may have keys of its own, or none.

import { inPlace, revalued, rewriteCurve, rewrittenPaths, wholeKeys } from "../edit/rekeying.js";
import { setLeaves } from "../edit/set.js";
import { atFrame, compOf, frameRangeOf } from "../layers.js";
import { sure } from "../sure.js";

/** @import { NewKey, WholeKey } from "../edit/rekeying.js" */
/** @import { Revision } from "./revision.js" */

/** @typedef {(colour: number[]) => number[] | null} ColourSwap */

const CHANNELS = ["r", "g", "b", "a"];

/**
 * A channel's value at each of these frames.
 * @param {string} id @param {string} leaf @param {WholeKey[]} keys @param {number[]} frames @returns {number[]}
 */
function channelAt(id, leaf, keys, frames) {
  if (keys.length === 0) return Array(frames.length).fill(api.get(id, leaf));
  const keyed = new Map(keys.map(({ frame, data }) => [frame, data.numValue]));
  const [first, last] = [keys[0].frame, keys[keys.length - 1].frame];
  return frames.map((frame) => {
    const held = keyed.get(Math.min(Math.max(frame, first), last));
    if (held !== undefined) return held;
    const comp = sure(compOf(id));
    const [start, end] = frameRangeOf(comp);
    return atFrame(comp, Math.min(Math.max(Math.round(frame), start), end), () => api.get(id, leaf));
  });
}

/**
 * A channel that changes where it has no key gets one wherever the colour has, eased like that.
 * @param {WholeKey[][]} curves @param {number} channel @param {number[]} frames @param {number[]} old @param {number[]} values
 */
function recolouredKeys(curves, channel, frames, old, values) {
  const own = new Map(inPlace(curves[channel]).map((key) => [key.frame, key]));
  const models = new Map(curves.flat().map((key) => [key.frame, key.data]));
  const isEnough = frames.every((frame, index) => own.has(frame) || values[index] === old[index]);
  const kept = [...frames.keys()].filter((index) => !isEnough || own.has(frames[index]));
  /** @type {NewKey[]} */
  const keys = kept.map((index) => {
    const frame = frames[index];
    return own.get(frame) ?? { frame, data: { ...models.get(frame), numValue: old[index] } };
  });
  const alike = curves.filter(
    (curve) => curve.length === keys.length && curve.every(({ frame }, i) => frame === keys[i].frame),
  );
  return revalued(
    keys,
    kept.map((index) => values[index]),
    alike,
  );
}

/**
 * Gives null if the colour is not there, and else the frames of the keys that have it.
 * @param {Revision} revision @param {string} id @param {string} path @param {ColourSwap} swap
 * @param {(leaf: string) => boolean} isDriven
 */
export function recolour(revision, id, path, swap, isDriven) {
  const leaves = CHANNELS.map((channel) => `${path}.${channel}`);
  const isKeyed = api.isAnimatedAttribute(id, path);
  const curves = leaves.map((leaf) => (isKeyed ? wholeKeys(id, leaf) : []));
  const frames = [...new Set(curves.flat().map(({ frame }) => frame))].sort((a, b) => a - b);
  const plain = isKeyed ? null : api.get(id, path);
  const old = leaves.map((leaf, channel) =>
    plain ? [plain[CHANNELS[channel]]] : channelAt(id, leaf, curves[channel], frames),
  );
  const colours = old[0].map((_, index) => swap(old.map((values) => values[index])));
  if (!colours.some(Boolean)) return null;
  const wanted = old.map((values, channel) => values.map((value, index) => colours[index]?.[channel] ?? value));
  const changing = [...leaves.keys()].filter((channel) => wanted[channel].join() !== old[channel].join());
  if (isDriven(path) || changing.some((channel) => isDriven(leaves[channel]))) return null;
  const flat = new Map();
  for (const channel of changing) {
    const [leaf, values] = [leaves[channel], wanted[channel]];
    if (curves[channel].length === 0 && new Set(values).size === 1) {
      flat.set(leaf, values[0]);
      continue;
    }
    const keys = recolouredKeys(curves, channel, frames, old[channel], values);
    revision.add(id, rewrittenPaths(leaf, keys), () => rewriteCurve(revision.tx, id, leaf, keys));
  }
  revision.add(id, [...flat.keys()], () => setLeaves(revision.tx, id, flat));
  return frames.filter((_, index) => colours[index]);
}
