// Keys and their easing. Cavalry keys only single numbers, and drops the rest without a word.

import { OUTLINE, pathOn } from "../aliases.js";
import { isUnder, NUMBER_TYPES } from "../attributes.js";
import { INTERPOLATIONS, interpolationOf, keyAt, liveKey } from "../curves.js";
import { learnEasing } from "../easing.js";
import { notApplied, Refusal } from "../failures.js";
import { remembered } from "../maps.js";
import { sameValue } from "../numbers.js";
import { fromPathObject, sameContours, toPathObject } from "../outlines.js";
import { unknownName } from "../suggestions.js";
import { sure } from "../sure.js";
import { listed } from "../text.js";
import { madeVisible } from "./alpha.js";
import { bezierFormula, bezierPoints } from "./beziers.js";
import { checkFormula } from "./expressions.js";
import { makeRoomFor } from "./lists.js";
import { touchSharedPart } from "./parts.js";
import { plainWord, toLeaves } from "./values.js";
import { spelledOut, undriven, writable } from "./writing.js";

/** @import { Attribute } from "../attributes.js" */
/** @import { Key } from "../curves.js" */
/** @import { Operation, Values } from "./operations.js" */
/** @import { Apply, Plan, PlannedLayer } from "./plan.js" */
/** @import { Transaction } from "./transaction.js" */

/** @typedef {number | import("../outlines.js").Contour[]} KeyValue */
/** @typedef {{frame: number, expression?: string}} KeyPlace With the formula of a Custom easing. */

export const MAGIC_EASINGS = [
  "SlowIn",
  "SlowOut",
  "SlowInSlowOut",
  "VerySlowIn",
  "VerySlowOut",
  "VerySlowInVerySlowOut",
  "SpringIn",
  "SpringOut",
  "SpringInSpringOut",
  "SmallSpringIn",
  "SmallSpringOut",
  "SmallSpringInSmallSpringOut",
  "AnticipateIn",
  "OvershootOut",
  "AnticipateInOvershootOut",
  "BounceIn",
  "BounceOut",
  "BounceInBounceOut",
  "Custom",
  "None",
];
const EASING_SYNONYMS = new Map([
  ["easein", "SlowIn"],
  ["easeout", "SlowOut"],
  ["easeinout", "SlowInSlowOut"],
  ["hold", "Step"],
]);

/**
 * A name, the four numbers of a cubic-bezier, or null.
 * @param {Operation} op
 */
export function easingOf({ easing, expression }) {
  const names = [...INTERPOLATIONS, ...MAGIC_EASINGS];
  const given = easing ?? (expression === undefined ? undefined : "Custom");
  if (given === undefined) return null;
  const word = plainWord(given);
  const name = bezierPoints(given) ?? EASING_SYNONYMS.get(word) ?? names.find((known) => known.toLowerCase() === word);
  if (!name) {
    const all = `The easings are ${names.join(", ")} and cubic-bezier(a, b, c, d).`;
    throw unknownName("INVALID_VALUE", "easing not found", given, names, all);
  }
  if ((name === "Custom") !== Boolean(expression)) {
    throw new Refusal("INVALID_VALUE", "Custom easing, and no other, takes `expression`: a formula in x from 0 to 1.");
  }
  if (expression) checkFormula(expression);
  return name;
}

/** @param {string} id @param {Attribute} attr @param {unknown} value @returns {[string, KeyValue][]} */
function toKeyLeaves(id, attr, value) {
  if (!attr.channels && !NUMBER_TYPES.has(attr.type) && attr.path !== OUTLINE) {
    const why = `it is a ${attr.type}, and this operation keys only numbers, vectors, colours and paths`;
    throw new Refusal("INVALID_VALUE", `${id}.${attr.path} cannot be keyed: ${why}.`);
  }
  return toLeaves(id, writable(id, attr), value).map(([leaf, one]) => [leaf, Array.isArray(one) ? one : Number(one)]);
}

/**
 * A new autoAnimate comes with keys at frames 0 and 24, which would mix with the caller's.
 * @param {Transaction} tx @param {string} id @param {string[]} leaves
 */
export function dropStockKeys(tx, id, leaves) {
  const made = tx.made.get(id);
  if (!made?.hasStockKeys || !leaves.includes("progress")) return;
  made.hasStockKeys = false;
  removeKeys(tx, id, "progress");
}

/**
 * @param {Transaction} tx @param {string} id @param {string} leaf @param {Key} key @param {string} keyId
 * @param {string} easing @param {string | undefined} formula
 */
function ease(tx, id, leaf, key, keyId, easing, formula) {
  const { frame } = key;
  const read = () => api.get(liveKey(id, leaf, keyId, frame), "data");
  const interpolation = INTERPOLATIONS.indexOf(easing);
  let before = key.data;
  // A key's data names its easing by an unpublished number, so the sign of success is a change.
  if (!before || before.easing || easing === "None") {
    api.magicEasing(id, leaf, frame, "None");
    before = read();
  }
  if (interpolation >= 0) api.modifyKeyframe(id, { [leaf]: { frame, type: interpolation } });
  else if (easing === "Custom") api.magicEasing(id, leaf, frame, easing, formula);
  else if (easing !== "None") api.magicEasing(id, leaf, frame, easing);
  const after = read();
  if (!after) {
    tx.easingUnread = true;
    return;
  }
  const holds =
    interpolation >= 0 || easing === "None"
      ? !after.easing && (easing === "None" || interpolationOf(after) === easing)
      : after.easing !== sure(before).easing && (easing !== "Custom" || after.exprEasing === formula);
  const failure = `The key of ${id}.${leaf} at frame ${frame} did not take the easing ${easing}.`;
  if (!holds) throw notApplied(failure);
  if (after.easing) learnEasing(after.easing, easing);
  const field = interpolation >= 0 ? "interpolation" : "easing";
  /** @param {Map<string, any>} reads */
  const problem = (reads) => {
    const data = latestKey(tx, id, leaf, frame, reads)?.data;
    return ![field, "easing", "exprEasing"].every((name) => Reflect.get(data ?? {}, name) === after[name]) && failure;
  };
  tx.claims.add(id, leaf, `${frame} ${field}`, { problem });
}

/** @param {Transaction} tx @param {string} id @param {string} leaf @param {number} frame */
function dropEasing(tx, id, leaf, frame) {
  for (const field of ["interpolation", "easing"]) tx.claims.drop(id, leaf, `${frame} ${field}`);
  tx.beziers.get(id)?.get(leaf)?.delete(frame);
}

/**
 * @param {Transaction} tx @param {string} id @param {string} leaf @param {number} frame
 * @param {Map<string, any>} reads @returns {Key | null}
 */
export function latestKey(tx, id, leaf, frame, reads) {
  const keyId = tx.curve(id, leaf).get(frame);
  return keyId ? remembered(reads, keyId, () => keyAt(id, leaf, keyId, frame)) : null;
}

/** @param {string} id @param {string} leaf @param {Key} key @param {KeyValue} value */
function wrongKey(id, leaf, key, value) {
  if (Array.isArray(value)) {
    const isOther = key.data && !sameContours(fromPathObject(key.data.pathValue ?? {}), value);
    return Boolean(isOther) && `The key of ${id}.${leaf} at frame ${key.frame} did not take its path.`;
  }
  const isWrong = key.value !== null && !sameValue(key.value, value);
  return isWrong && `The key of ${id}.${leaf} at frame ${key.frame} reads ${key.value}, not ${value}.`;
}

/** @param {Transaction} tx @param {string} id @param {string} leaf @param {number} frame @param {KeyValue} value */
export function claimKey(tx, id, leaf, frame, value) {
  /** @param {Map<string, any>} reads */
  const problem = (reads) => {
    const latest = latestKey(tx, id, leaf, frame, reads);
    return latest ? wrongKey(id, leaf, latest, value) : `${id}.${leaf} has no key at frame ${frame}.`;
  };
  tx.claims.drop(id, leaf, "value");
  tx.claims.drop(id, leaf, "none");
  tx.claims.add(id, leaf, frame, { problem });
}

/**
 * @param {Transaction} tx @param {string} id @param {string} leaf @param {KeyValue} value @param {KeyPlace} place
 * @param {string | number[] | null} easing
 */
export function putKey(tx, id, leaf, value, { frame, expression }, easing) {
  tx.touch(id);
  const keyId = api.keyframe(id, frame, { [leaf]: Array.isArray(value) ? toPathObject(value) : value });
  if (!keyId) {
    throw notApplied(`Cavalry made no key on ${id}.${leaf}. It may be an attribute that takes none; set it instead.`);
  }
  const key = keyAt(id, leaf, liveKey(id, leaf, keyId, frame), frame);
  const failure = wrongKey(id, leaf, key, value);
  if (failure) throw notApplied(failure);
  tx.curvesOf(id).get(leaf)?.set(frame, keyId);
  claimKey(tx, id, leaf, frame, value);
  tx.claims.expect(id, `${leaf}@${frame}`);
  tx.claims.expect(id, `${leaf}@curves`);
  if (!easing) return;
  dropEasing(tx, id, leaf, frame);
  // What a handle's height means on a path's key is not known.
  if (Array.isArray(easing) && Array.isArray(value))
    return ease(tx, id, leaf, key, keyId, "Custom", bezierFormula(easing));
  ease(tx, id, leaf, key, keyId, Array.isArray(easing) ? "None" : easing, expression);
  if (!Array.isArray(easing)) return;
  const curves = remembered(tx.beziers, id, () => new Map());
  remembered(curves, leaf, () => new Map()).set(frame, { points: easing, index: tx.claims.index });
}

/** @param {Plan} plan @param {PlannedLayer} layer @param {Values} values @param {number} frame @param {boolean} isEased */
export function checkKeys(plan, layer, values, frame, isEased) {
  for (const [path, value] of spelledOut(plan.tx, layer.id, values, (list) => plan.attribute(layer, list))) {
    const attr = plan.attribute(layer, path);
    const leaves = attr ? toKeyLeaves(layer.id, attr, value).map(([leaf]) => leaf) : [path];
    plan.overwrites(layer, ...leaves.map((leaf) => `${leaf}@${frame}${isEased ? "" : ".value"}`));
  }
}

/**
 * A colour's first key on alpha would hold for all time, so its other keys get the alpha that they had.
 * @param {Transaction} tx @param {string} id @param {string} colour @param {KeyPlace} place
 * @param {string | number[] | null} easing @param {boolean} statesAlpha
 */
function keepAlpha(tx, id, colour, place, easing, statesAlpha) {
  const leaf = `${colour}.a`;
  const eased = remembered(tx.colourKeys, `${id}.${colour}`, () => new Map());
  if (!statesAlpha) eased.set(place.frame, [place, easing]);
  if (!statesAlpha || api.isAnimatedAttribute(id, leaf) || !api.isAnimatedAttribute(id, `${colour}.r`)) return;
  const alpha = api.get(id, leaf);
  for (const frame of tx.curve(id, `${colour}.r`).keys()) {
    const [other, itsEasing] = eased.get(frame) ?? [{ frame }, null];
    putKey(tx, id, leaf, alpha, other, itsEasing);
  }
}

/**
 * @param {Transaction} tx @param {string} id @param {Values} values @param {KeyPlace} place
 * @param {string | number[] | null} easing
 */
export function keyValues(tx, id, values, place, easing) {
  const leaves = spelledOut(tx, id, values, (list) => tx.attribute(id, list)).flatMap(([path, value]) => {
    makeRoomFor(tx, id, path);
    const attr = tx.attribute(id, path);
    const own = madeVisible(tx, id, attr, value, toKeyLeaves(id, attr, value), place.frame);
    if (attr.type === "color" && own.length >= 3) keepAlpha(tx, id, path, place, easing, own.length === 4);
    if (path === OUTLINE) tx.morphs.set(id, tx.claims.index);
    return own;
  });
  const paths = leaves.map(([leaf]) => leaf);
  dropStockKeys(tx, id, paths);
  for (const [leaf, value] of undriven(tx, id, leaves)) putKey(tx, id, leaf, value, place, easing);
}

/**
 * Removes the key at a frame, or else all of them.
 * @param {Transaction} tx @param {string} id @param {string} leaf @param {number} [frame]
 */
function removeKeys(tx, id, leaf, frame) {
  const curve = tx.curve(id, leaf);
  const keyId = sure(frame === undefined ? curve.values().next().value : curve.get(frame));
  tx.touch(id);
  if (frame === undefined || curve.size === 1) {
    tx.claims.drop(id, leaf);
    tx.claims.expect(id, leaf);
    tx.beziers.get(id)?.delete(leaf);
    if (!tx.made.has(id)) remembered(tx.emptiedCurves, id, () => new Set()).add(leaf);
  } else {
    tx.claims.expect(id, `${leaf}@${frame}`);
    dropEasing(tx, id, leaf, frame);
  }
  // Where a key is seen to exist as a node, its going is read back without listing the curve.
  const isNode = frame !== undefined && api.layerExists(keyId);
  if (frame === undefined) api.deleteAnimation(id, leaf);
  else api.deleteKeyframe(id, leaf, frame);
  if (isNode && !api.layerExists(keyId)) curve.delete(frame);
  else tx.curvesOf(id).delete(leaf);
  const problem = () => hasKey(tx, id, leaf, frame) && `${id}.${leaf} kept a key that was to be removed.`;
  const failure = problem();
  if (failure) throw notApplied(failure);
  tx.claims.add(id, leaf, frame ?? "none", { problem });
}

/** @param {Transaction} tx @param {string} id @param {string} leaf @param {number | undefined} frame */
function hasKey(tx, id, leaf, frame) {
  const curve = tx.curve(id, leaf);
  return frame === undefined ? curve.size > 0 : curve.has(frame);
}

/** @param {Transaction} tx @param {string} id @param {string} path */
export function keyedUnder(tx, id, path) {
  tx.attribute(id, path);
  return api.getAnimatedAttributes(id).filter((leaf) => isUnder(leaf, path));
}

/** @param {Operation<"layer" | "attr">} op @param {Plan} plan @returns {Apply} */
export function planUnkey(op, plan) {
  const layer = plan.layer(op.layer);
  const planned = layer.id ? pathOn(layer.id, op.attr) : op.attr;
  const channels = plan.attribute(layer, planned)?.channels ?? [];
  const places = [planned, ...channels.map((channel) => `${planned}.${channel}`)];
  plan.overwrites(layer, ...places.map((leaf) => (op.frame === undefined ? leaf : `${leaf}@${op.frame}`)));
  plan.needsCheckpoint ||= Boolean(layer.id);
  return (tx) => {
    const { id } = layer;
    const attr = pathOn(id, op.attr);
    const leaves = keyedUnder(tx, id, attr);
    const keyed = leaves.filter((leaf) => hasKey(tx, id, leaf, op.frame));
    if (keyed.length === 0) {
      const frames = [...new Set(leaves.flatMap((leaf) => api.getKeyframeTimes(id, leaf)))];
      const problem = frames.length ? `no key at frame ${op.frame}, only at ${listed(frames, 40)}` : "no keys";
      throw new Refusal("KEY_NOT_FOUND", `${id}.${op.attr} has ${problem}.`);
    }
    if (tx.made.has(id) && keyed.includes("progress")) sure(tx.made.get(id)).hasStockKeys = false;
    touchSharedPart(tx, id, attr);
    for (const leaf of keyed) removeKeys(tx, id, leaf, op.frame);
  };
}
