// A colour that states no alpha leaves the alpha as it is. An alpha of 0 is the exception, since the
// colour could not be seen.

import { keyAt } from "../curves.js";
import { sure } from "../sure.js";
import { fromJsonText } from "./values.js";

/** @import { Attribute } from "../attributes.js" */
/** @import { Transaction } from "./transaction.js" */

/** @param {Transaction} tx @param {string} id @param {string} leaf @param {number} frame */
function alphaKeyedAt(tx, id, leaf, frame) {
  const curve = tx.curve(id, leaf);
  const frames = [...curve.keys()].sort((a, b) => a - b);
  const last = frames.filter((other) => other <= frame).at(-1) ?? frames[0];
  return keyAt(id, leaf, sure(curve.get(last)), last).value;
}

/**
 * Adds an opaque alpha to the leaves of a hex colour that needs one, to be set or else keyed at `frame`.
 * @template T
 * @param {Transaction} tx @param {string} id @param {Attribute} attr @param {unknown} value
 * @param {[string, T][]} leaves @param {number} [frame] @returns {[string, T | number][]}
 */
export function madeVisible(tx, id, { path, type }, value, leaves, frame) {
  if (type !== "color" || typeof fromJsonText(value) !== "string" || leaves.length > 3) return leaves;
  const leaf = `${path}.a`;
  const isKeyed = api.isAnimatedAttribute(id, leaf);
  const alpha = isKeyed ? frame !== undefined && alphaKeyedAt(tx, id, leaf, frame) : api.get(id, leaf);
  return alpha === 0 && !tx.inputs.of(id, leaf) ? [...leaves, [leaf, 255]] : leaves;
}
