// What any write to an attribute needs first, be it a value, a key or a connection.

import { colourOrPathOn } from "../aliases.js";
import { isUnder, LIST_ENTRY, vectorAbove } from "../attributes.js";
import { crashOnWriting } from "../crashes.js";
import { Refusal } from "../failures.js";
import { expressionOn, plugText, sameSource } from "../inputs.js";
import { slotAbove } from "../parts.js";
import { badValue, fromJsonText } from "./values.js";

/** @import { Attribute } from "../attributes.js" */
/** @import { Plug } from "../inputs.js" */
/** @import { Values } from "./operations.js" */
/** @import { Transaction } from "./transaction.js" */

/** @param {string} id @param {Attribute} attr */
export function writable(id, attr) {
  /** @param {string} code @param {string} why */
  const refuse = (code, why) => {
    throw new Refusal(code, `${id}.${attr.path} ${why}`);
  };
  if (attr.readOnly) refuse("INVALID_VALUE", "is read-only.");
  const crash = crashOnWriting(id, attr.path);
  if (crash) throw new Refusal("UNSAFE_CALL", crash);
  if (isUnder(attr.path, "frameRange") && /^(compNode|renderQueueItem)#/.test(id)) {
    const advice = "Set a comp's startFrame and endFrame, or give the frames when you render.";
    refuse("INVALID_VALUE", `would be ignored. ${advice}`);
  }
  return attr;
}

/**
 * For an attribute that was there: it can go with its part or slot, and reading it may then crash Cavalry.
 * @param {string} id @param {string} path
 */
export function isThere(id, path) {
  return (slotAbove(path) === undefined && !LIST_ENTRY.test(path)) || api.hasAttribute(id, path);
}

/**
 * Gives the leaves to write, and refuses one that is driven. Artists link y to x, so a channel is
 * left out if it follows another that gets the same value.
 * @template T
 * @param {Transaction} tx @param {string} id @param {[string, T][]} leaves
 */
export function undriven(tx, id, leaves) {
  if (tx.inputs.takenOn(id).size === 0) return leaves;
  /** @param {string} path @param {Plug} input @param {string} advice */
  const driven = (path, input, advice = "Edit that, or disconnect it first.") =>
    new Refusal("ATTRIBUTE_DRIVEN", `${id}.${path} is driven by ${plugText(input)}. ${advice}`);
  const vectors = [...new Set(leaves.map(([leaf]) => vectorAbove(leaf)))].filter((vector) => vector !== null);
  for (const [vector, input] of tx.inputs.among(id, vectors)) throw driven(vector, input);
  return leaves.filter(([leaf, value]) => {
    const input = tx.inputs.of(id, leaf);
    if (!input) return true;
    const leader = `${vectorAbove(leaf)}.${input.attr.at(-1)}`;
    if (!sameSource(input, { layer: id, attr: leader })) throw driven(leaf, input);
    if (leaves.some(([other, same]) => other === leader && same === value) && !expressionOn(id, leaf)) return false;
    throw driven(leaf, input, `The two are linked: give a value to ${leader} alone, or disconnect ${leaf} first.`);
  });
}

/** @param {string} id @param {unknown} value @returns {[string, unknown][]} */
function trimValues(id, value) {
  if (typeof value === "boolean") return [["stroke.trim", value]];
  const ends = typeof value === "number" ? [0, value] : value;
  if (!Array.isArray(ends) || ends.length !== 2) throw badValue(id, "trim", value, "[start, end] in percent, or false");
  return ["stroke.trimStart", "stroke.trimEnd"].map((path, index) => [path, ends[index]]);
}

/**
 * Spells out the short forms: the designer's names, and a list given whole.
 * @param {Transaction} tx @param {string} id @param {Values} values @param {(path: string) => Attribute | null} attributeAt
 * @returns {[string, unknown][]}
 */
export function spelledOut(tx, id, values, attributeAt) {
  return Object.entries(values).flatMap(
    /** @returns {[string, unknown][]} */ ([path, value]) => {
      if (path === "trim" && api.isShape(id)) return trimValues(id, fromJsonText(value));
      const real = typeof value === "boolean" ? path : colourOrPathOn(id, path);
      if (real !== path) return [[real, value]];
      const items = fromJsonText(value);
      if (!Array.isArray(items) || !tx.has(id, path) || !attributeAt(path)?.isList) return [[path, value]];
      const count = api.getArrayCount(id, path);
      if (count > items.length) {
        throw badValue(id, path, value, `at least the ${count} entries that it has; or name one, as ${path}.0`);
      }
      return items.map((item, index) => [`${path}.${index}`, item]);
    },
  );
}
