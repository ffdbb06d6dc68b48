// What moves without keys: drivers that follow the comp's time, and delays that are counted in frames.

import { rescaleLeaf } from "../edit/rekeying.js";
import { boundPaths } from "../edit/transforms.js";
import { expressionOn, feedsOf } from "../inputs.js";
import { frameRangeOf, typeOf } from "../layers.js";
import { remembered } from "../maps.js";
import { sourcesOf } from "./reach.js";
import { stretchOver } from "./time_maps.js";

/** @import { WholeKey } from "../edit/rekeying.js" */
/** @import { Transaction } from "../edit/transaction.js" */
/** @import { Revision } from "./revision.js" */
/** @import { TimeMap } from "./time_maps.js" */

/**
 * @typedef {object} DriverReport
 * @property {Revision} revision
 * @property {Map<string, boolean>} spreads Whether each driver of delays has been scaled. Many may share one.
 * @property {(kind: "left", text: string) => void} remark
 */

// They can follow time without an input from it.
const SELF_TIMED = /^(javaScript|particle|forge|sound|trail)/;
/** @type {Record<string, string>} */
const DELAYS = {
  duplicator: "shapeTimeOffset",
  subMesh: "shapeTimeOffset",
  autoAnimate: "timeOffset",
  value: "timeOffset",
  value2: "timeOffset",
  value3: "timeOffset",
};
// The output of these types grows in step with these attributes.
const SPREADS = new Set(["stagger", "random"]);
const SPREAD_LIMITS = ["minimum", "maximum", "offset"];

/**
 * The paths that the comp's time drives. A reference's, and a still picture's, is no motion of its own.
 * @param {Transaction} tx @param {string} id
 */
function clocksOf(tx, id) {
  const inputs = tx.inputs.among(id, api.getInConnectedAttributes(id));
  const isStill = inputs.some(([, { layer }]) => typeOf(layer) === "asset" && api.getAssetType(layer) === "image");
  const timed = inputs.filter(([, { layer, attr }]) => typeOf(layer) === "compNode" && attr === "time");
  const isPassedOn = isStill || typeOf(id) === "compositionReference";
  return timed.map(([path]) => path).filter((path) => !(isPassedOn && path === "time"));
}

/**
 * Whether a layer, or any that feeds it, changes with time.
 * @param {Transaction} tx @param {string} id
 */
export function movesByItself(tx, id) {
  const upstream = new Set([id]);
  for (const layer of upstream) {
    if (SELF_TIMED.test(layer) || api.getAnimatedAttributes(layer).length + clocksOf(tx, layer).length > 0) return true;
    for (const source of sourcesOf(tx, layer)) upstream.add(source);
  }
  return false;
}

/** @param {Revision} revision @param {string} id @param {string[]} leaves @param {number} factor */
function scaleSettings(revision, id, leaves, factor) {
  const bound = boundPaths(id);
  if (leaves.some((leaf) => bound.includes(leaf))) return false;
  for (const leaf of leaves.filter((path) => api.get(id, path) !== 0)) {
    revision.add(id, [leaf], () => rescaleLeaf(revision.tx, id, leaf, factor));
  }
  return true;
}

/**
 * Only a speed is scaled. What a driver's timeOffset counts, and which way, is not known.
 * @param {Revision} revision @param {string} id @param {string} clock @param {TimeMap} map
 */
function scaleClock(revision, id, clock, map) {
  const [start, end] = frameRangeOf(api.getParentComp(id));
  const stretch = stretchOver(map, start, end);
  if (stretch === null || Math.abs(map.at(end) - end * stretch) > 1e-5) return false;
  if (stretch === 1) return true;
  const speed = `${clock}Scale`;
  return /(^|\.)time$/.test(clock) && api.hasAttribute(id, speed) && scaleSettings(revision, id, [speed], 1 / stretch);
}

/**
 * @param {DriverReport} report @param {string} id @param {string} path @param {number | null} stretch
 * @param {Set<string>} layers
 */
function scaleDelay({ revision, spreads }, id, path, stretch, layers) {
  const source = revision.tx.inputs.of(id, path)?.layer;
  if (stretch === 1 || (!source && !api.isAnimatedAttribute(id, path) && api.get(id, path) === 0)) return true;
  if (stretch === null) return false;
  if (!source) return scaleSettings(revision, id, [path], stretch);
  if (!SPREADS.has(typeOf(source)) || !layers.has(source) || expressionOn(id, path)) return false;
  return remembered(spreads, source, () => {
    const feedsOnlyDelays = feedsOf(source).every(([, { layer, attr }]) => DELAYS[typeOf(layer)] === attr);
    return feedsOnlyDelays && scaleSettings(revision, source, SPREAD_LIMITS, stretch);
  });
}

/**
 * `keys` are the layer's own, and `layers` all that are retimed with it.
 * @param {DriverReport} report @param {string} id @param {TimeMap} map @param {WholeKey[]} keys
 * @param {Set<string>} layers
 */
export function retimeDrivers(report, id, map, keys, layers) {
  const { revision } = report;
  const follows = clocksOf(revision.tx, id).every((clock) => scaleClock(revision, id, clock, map));
  if (!follows || SELF_TIMED.test(id)) report.remark("left", id);
  const delay = DELAYS[typeOf(id)];
  if (!delay || map.scale === 1) return;
  const frames = keys.map(({ frame }) => frame).sort((a, b) => a - b);
  const [first, last] =
    frames.length > 0 ? [frames[0], frames[frames.length - 1]] : frameRangeOf(api.getParentComp(id));
  if (!scaleDelay(report, id, delay, stretchOver(map, first, last), layers)) report.remark("left", `${id}.${delay}`);
}
