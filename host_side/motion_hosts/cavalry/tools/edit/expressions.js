// Formulas in ExprTk, which act on an attribute's input or shape an easing.

import { colourOrPathOn } from "../aliases.js";
import { vectorAbove } from "../attributes.js";
import { Refusal } from "../failures.js";
import { expressionOn } from "../inputs.js";
import { quoted } from "../text.js";
import { writable } from "./writing.js";

/** @import { Operation } from "./operations.js" */
/** @import { Apply, Plan } from "./plan.js" */

/**
 * Cavalry stores any text, and ignores a formula that it cannot work out.
 * @param {string} text
 */
export function checkFormula(text) {
  const script = /\bMath\.|\bapi\.|===|!==|=>/.exec(text);
  if (script) {
    const message = `${quoted(script[0])} is JavaScript. Write ExprTk, such as *2 or clamp(0, sin(value), 1).`;
    throw new Refusal("INVALID_VALUE", message);
  }
  let depth = 0;
  for (const character of text) {
    if (character === "(") depth++;
    else if (character === ")" && --depth < 0) break;
  }
  if (depth !== 0) throw new Refusal("INVALID_VALUE", `The brackets of ${quoted(text)} do not match.`);
}

/** @param {Operation<"layer" | "attr" | "expression">} op @param {Plan} plan @returns {Apply} */
export function planExpression(op, plan) {
  const layer = plan.layer(op.layer);
  const { attr, expression } = op;
  const planned = layer.id ? colourOrPathOn(layer.id, attr) : attr;
  plan.attribute(layer, planned);
  checkFormula(expression);
  plan.query(plan.overwrites(layer, planned), planned);
  return (tx) => {
    const { id } = layer;
    const path = colourOrPathOn(id, attr);
    writable(id, tx.attribute(id, path));
    if (expression && ![path, vectorAbove(path)].some((plug) => plug && tx.inputs.of(id, plug))) {
      const message = `An expression acts on an incoming value, and ${id}.${path} has none. Connect it first.`;
      throw new Refusal("NOT_CONNECTED", message);
    }
    /** @param {string} text */
    const write = (text) => api.setAttributeExpression(id, path, text);
    tx.change(id, `${path}@expressions`, expression, () => expressionOn(id, path), write);
  };
}
