// Masks, which clip by a shape's outline, and mattes, which clip by its pixels.

import { Refusal } from "../failures.js";
import { unknownName } from "../suggestions.js";
import { sure } from "../sure.js";
import { setValues } from "./set.js";
import { plainWord } from "./values.js";
import { appendTo, inputsFrom, planHiding, unlink } from "./wiring.js";

/** @import { Operation } from "./operations.js" */
/** @import { Apply, Plan } from "./plan.js" */

// The list that takes the shape, and Cavalry's number for the mode.
/** @type {Map<string, [string, number]>} */
const MASKINGS = new Map([
  ["intersect", ["masks", 2]],
  ["subtract", ["masks", 1]],
  ["union", ["masks", 0]],
  ["alpha", ["trackMattes", 4]],
  ["alphaInverted", ["trackMattes", 5]],
]);

/** @param {Operation<"layer" | "from">} op @param {Plan} plan @returns {Apply} */
export function planMask(op, plan) {
  const [layer, shape] = [plan.layer(op.layer), plan.layer(op.from, "mask")];
  const { mode = "intersect" } = op;
  const modes = [...MASKINGS.keys()];
  const name = modes.find((known) => plainWord(known) === plainWord(mode));
  if (!name) throw unknownName("INVALID_VALUE", "mode not found", mode, modes, `The modes are ${modes.join(", ")}.`);
  const [list, number] = sure(MASKINGS.get(name));
  if (layer === shape) throw new Refusal("INVALID_VALUE", "A layer cannot mask itself. Give another as `from`.");
  if (list === "trackMattes" && layer.type === "group") {
    throw new Refusal("INVALID_VALUE", "A group ignores mattes. Precompose it, or use the mode intersect or subtract.");
  }
  if (plan.attribute(layer, list)) plan.addSlots(layer, list, 1);
  /** @param {string} path */
  const slotsIn = (path) => inputsFrom(plan.tx, shape.id, layer.id, plan.tx.attribute(layer.id, path));
  const other = list === "masks" ? "trackMattes" : "masks";
  const held = layer.id && shape.id ? [list, other].flatMap(slotsIn).map(([slot]) => slot) : [];
  plan.overwrites(layer, ...held, ...(list === "masks" ? [] : ["matteMode"]));
  planHiding(plan, shape);
  return (tx) => {
    const { id } = layer;
    for (const [slot, input] of slotsIn(other).reverse()) unlink(tx, input, id, slot);
    appendTo(tx, { layer: shape.id, attr: "id" }, id, tx.attribute(id, list));
    setValues(tx, id, { [list === "masks" ? `${slotsIn(list)[0][0]}.mode` : "matteMode"]: number });
  };
}
