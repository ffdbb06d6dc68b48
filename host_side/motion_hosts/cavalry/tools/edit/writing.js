// What any write to an attribute needs first, be it a value, a key or a connection.

import { isUnder, vectorAbove } from "../attributes.js";
import { Refusal } from "../failures.js";
import { plugText } from "../inputs.js";
import { sure } from "../sure.js";
import { isPaint, PAINTS } from "./parts.js";
import { badValue } from "./values.js";

/** @import { Attribute } from "../attributes.js" */
/** @import { Values } from "./operations.js" */
/** @import { Transaction } from "./transaction.js" */

/** @param {string} id @param {Attribute} attr */
export function writable(id, attr) {
  /** @param {string} code @param {string} why */
  const refuse = (code, why) => {
    throw new Refusal(code, `${id}.${attr.path} ${why}`);
  };
  if (attr.readOnly) refuse("INVALID_VALUE", "is read-only.");
  if (attr.path === "cameraType") refuse("UNSAFE_CALL", "crashes Cavalry when a script changes it. Ask the artist to.");
  if (isUnder(attr.path, "frameRange") && /^(compNode|renderQueueItem)#/.test(id)) {
    const advice = "Set a comp's startFrame and endFrame, or give the frames when you render.";
    refuse("INVALID_VALUE", `would be ignored. ${advice}`);
  }
  return attr;
}

/** @param {Transaction} tx @param {string} id @param {string[]} leaves */
export function refuseDriven(tx, id, leaves) {
  for (const path of new Set([...leaves, ...leaves.map(vectorAbove)])) {
    const input = path && tx.inputs.of(id, path);
    if (!input) continue;
    const message = `${id}.${path} is driven by ${plugText(input)}. Edit that, or disconnect it first.`;
    throw new Refusal("ATTRIBUTE_DRIVEN", message);
  }
}

/**
 * Spells out the short forms: a colour given to `fill` or `stroke`, and a list given whole.
 * @param {string} id @param {Values} values @param {(path: string) => Attribute | null} attributeAt
 * @returns {[string, unknown][]}
 */
export function spelledOut(id, values, attributeAt) {
  return Object.entries(values).flatMap(
    /** @returns {[string, unknown][]} */ ([path, value]) => {
      if (typeof value !== "boolean" && isPaint(id, path)) return [[sure(PAINTS.get(path)).colour, value]];
      if (!Array.isArray(value) || !api.hasAttribute(id, path) || !attributeAt(path)?.isList) return [[path, value]];
      const count = api.getArrayCount(id, path);
      if (count > value.length) {
        throw badValue(id, path, value, `at least the ${count} entries that it has; or name one, as ${path}.0`);
      }
      return value.map((item, index) => [`${path}.${index}`, item]);
    },
  );
}
