// Records all there is to some attributes, so that it can be put back and compared.

import { attributeOf, NUMBER_TYPES, partsOf, resizeList, vectorAbove } from "../attributes.js";
import { keysOf } from "../curves.js";
import { expressionOn } from "../inputs.js";
import { sameValue } from "./values.js";

/** @import { Key } from "../curves.js" */
/** @import { Inputs, Plug } from "../inputs.js" */

/**
 * @typedef {object} Captured
 * @property {string} path
 * @property {Plug | null} input
 * @property {string} expression
 * @property {number} [size]
 * @property {Key[]} [keys]
 * @property {any} [value]
 */

/**
 * `isDriven` says that the vector above the path has an input.
 * @param {Inputs} inputs @param {string} id @param {string} path @param {boolean} isDriven @returns {Captured[]}
 */
function captureAttribute(inputs, id, path, isDriven) {
  const attr = attributeOf(id, path);
  const input = attr.isList ? null : inputs.of(id, path);
  /** @type {Captured} */
  const entry = { path, input, expression: expressionOn(id, path) };
  const parts = partsOf(id, attr);
  if (attr.isList) entry.size = parts.length;
  if (NUMBER_TYPES.has(attr.type)) entry.keys = keysOf(id, path);
  // A keyed or driven attribute shows a value that is not its own.
  const isHidden = input || isDriven || entry.keys?.length;
  const holdsValue = !(attr.readOnly || attr.isList || parts.length || attr.type === "nodeId");
  if (holdsValue && !isHidden) entry.value = api.get(id, path);
  return [entry, ...parts.flatMap((part) => captureAttribute(inputs, id, part, Boolean(input && attr.channels)))];
}

/** @param {Inputs} inputs @param {string} id @param {string[]} paths */
export function captureAttributes(inputs, id, paths) {
  return paths.flatMap((path) => {
    const vector = vectorAbove(path);
    return captureAttribute(inputs, id, path, Boolean(vector && inputs.of(id, vector)));
  });
}

/**
 * For values that Cavalry has held before: not even the rounding of a re-parenting may stay.
 * @param {unknown} a @param {unknown} b
 */
export function identical(a, b) {
  return sameValue(a, b, 1e-13);
}

/** @param {string} id @param {string} leaf @param {Key[]} keys */
function restoreKeys(id, leaf, keys) {
  const wanted = new Set(keys.map((key) => key.frame));
  const present = new Map(keysOf(id, leaf).map((key) => [key.frame, key]));
  for (const frame of present.keys()) {
    if (!wanted.has(frame)) api.deleteKeyframe(id, leaf, frame);
  }
  for (const { frame, value, data } of keys.filter((key) => !identical(present.get(key.frame), key))) {
    const keyId = api.keyframe(id, frame, { [leaf]: value });
    if (data && keyId && !sameValue(api.get(keyId, "data"), data)) api.set(keyId, { data });
  }
}

/** @param {string} id @param {Captured} entry */
function restoreValue(id, { path, keys, value, expression }) {
  if (keys) restoreKeys(id, path, keys);
  if (value !== undefined && value !== null && !identical(api.get(id, path), value)) {
    api.set(id, { [path]: value.overrides?.length === 0 ? value.text : value });
  }
  if (expression || api.hasAttributeExpression(id, path)) api.setAttributeExpression(id, path, expression);
}

/**
 * Inputs go first and come back last, because a driven attribute takes neither keys nor a value.
 * @param {Inputs} inputs @param {string} id @param {Captured[]} entries
 */
export function restoreAttributes(inputs, id, entries) {
  /** @type {[Plug, string][]} */
  const toReconnect = [];
  for (const { path, size, input } of entries) {
    if (size !== undefined) {
      resizeList(id, attributeOf(id, path), size);
      inputs.forgetTaken();
    } else if (api.hasAttribute(id, path)) {
      const present = inputs.of(id, path);
      if (sameValue(present, input)) continue;
      if (present) inputs.disconnect(present, id, path);
      if (input) toReconnect.push([input, path]);
    }
  }
  for (const entry of entries) {
    if (api.hasAttribute(id, entry.path)) restoreValue(id, entry);
  }
  for (const [input, path] of toReconnect) inputs.connect(input, id, path);
}

/**
 * Gives a function that puts the attributes back as they are now, and says whether it did.
 * @param {Inputs} inputs @param {string} id @param {string[]} paths
 */
export function attributeRestorer(inputs, id, paths) {
  const before = captureAttributes(inputs, id, paths);
  return () => {
    restoreAttributes(inputs, id, before);
    return identical(captureAttributes(inputs, id, paths), before);
  };
}
