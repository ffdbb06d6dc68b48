// Lists an attribute's keys, with their easing and loops.

import { pathOn } from "./aliases.js";
import { attributeOf, NUMBER_TYPES, numbersUnder } from "./attributes.js";
import { interpolationOf, keyAt, keyIdsByFrame } from "./curves.js";
import { EasingReader } from "./easing.js";
import { layerToRead } from "./layers.js";
import { fromPathObject, toPathData } from "./outlines.js";
import { OWNER_ROLE, pageFrom } from "./pages.js";
import { tool } from "./registry.js";
import { shorten } from "./text.js";
import { loopsOf } from "./traits.js";

/** @import { Budget } from "./budget.js" */
/** @import { Context } from "./context.js" */

/** @typedef {ReturnType<typeof keysUnder>[number]} ListedKey */

const UNKNOWN_EASING =
  "Where a key has easing_unknown, this Cavalry does not name its easing and no known curve fits. " +
  "cavalry_get_values at single frames shows the motion.";

/** @param {string} id @param {string} path */
function keysUnder(id, path) {
  const numbers = numbersUnder(id, path);
  // A path is keyed as a whole.
  return (numbers.length > 0 ? numbers : [path]).flatMap((leaf) => {
    const curve = [...keyIdsByFrame(id, leaf)].sort(([a], [b]) => a - b);
    if (curve.length === 0) return [];
    const shared = { leaf, type: attributeOf(id, leaf).type, easings: new EasingReader(id, leaf) };
    return curve.map(([time, keyId], index) => ({ ...shared, time, keyId, next: curve[index + 1] }));
  });
}

/** @param {string} id @param {ListedKey} key @param {Budget} budget @param {boolean} asPathData */
function valueAndData(id, { leaf, type, time, keyId }, budget, asPathData) {
  if (NUMBER_TYPES.has(type)) {
    const { value, data } = keyAt(id, leaf, keyId, time);
    return { value: type === "bool" && value !== null ? Boolean(value) : value, data };
  }
  const data = api.get(keyId, "data") ?? null;
  const path = data?.pathValue ?? null;
  const value = path && asPathData ? toPathData(fromPathObject(path)) : path;
  const fits = JSON.stringify(value).length <= budget.layer;
  return { value: fits ? value : "[cut: a script can read it with api.get(id, 'data')]", data };
}

/** @param {string} id @param {string} attr @param {ListedKey} key @param {Budget} budget */
function describeKey(id, attr, key, budget) {
  const { leaf, type, time, keyId, next, easings } = key;
  const { value, data } = valueAndData(id, key, budget, attr === "d");
  const described = { id: keyId, time, value, ...(leaf !== attr && attr !== "d" && { attr: leaf }) };
  if (!data) return { ...described, easing_unknown: true };
  const end = next && NUMBER_TYPES.has(type) ? { frame: next[0], data: api.get(next[1], "data") } : null;
  const eased = easings.of({ frame: time, data }, end);
  return {
    ...described,
    ...(interpolationOf(data) !== "Linear" && { interpolation: interpolationOf(data) }),
    ...(data.easing && { eased: true }),
    ...(eased ?? { easing_unknown: true }),
    ...(eased?.expression && { expression: shorten(eased.expression, Math.floor(budget.layer / 2)) }),
  };
}

/** @param {{layer: string, attr: string, offset: number}} args @param {Context} context */
function readKeyframes({ layer, attr, offset }, context) {
  const { budget } = context;
  const id = layerToRead(layer, context, OWNER_ROLE);
  const keys = keysUnder(id, pathOn(id, attr));
  const [keyframes, rest] = pageFrom(keys, offset, budget, (key) => describeKey(id, attr, key, budget));
  const leaves = new Set(keys.slice(offset, offset + keyframes.length).map((key) => key.leaf));
  const isUnsure = keyframes.some((key) => "easing_unknown" in key);
  return {
    animated: keys.length > 0,
    keyframes,
    ...loopsOf(id, [...leaves]),
    ...(isUnsure && { easing_note: UNKNOWN_EASING }),
    ...rest,
  };
}

tool("cavalry_get_keyframes", readKeyframes, { freshTurn: true });
