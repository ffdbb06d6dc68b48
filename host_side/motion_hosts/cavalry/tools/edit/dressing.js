// `set` and `key`, with the values that live on other layers: a gradient on `fill` or `stroke`, and `filter`.

import { PAINTS } from "../aliases.js";
import { Refusal } from "../failures.js";
import { typeOf } from "../layers.js";
import { FILTER_TEXTS } from "../looks.js";
import { shapeGradient } from "./gradients.js";
import { attachHelper, helpersFor, planRetiring, retireHelpers } from "./helpers.js";
import { checkKeys, easingOf, keyValues } from "./keys.js";
import { checkValues, setValues } from "./set.js";

/** @import { Gradient } from "./gradients.js" */
/** @import { Operation, Values } from "./operations.js" */
/** @import { Apply, Plan, PlannedLayer } from "./plan.js" */
/** @import { Transaction } from "./transaction.js" */

/** @typedef {{gradient?: Gradient, filters?: {type: string, values: Values}[]}} Dress */

/** @param {any} value */
function isDress(value) {
  return Boolean(value?.gradient ?? value?.filters);
}

/**
 * Those that the layer holds itself.
 * @param {Values} values
 */
export function ownValues(values = {}) {
  const entries = Object.entries(values);
  return entries.some(([, value]) => isDress(value))
    ? Object.fromEntries(entries.filter(([, value]) => !isDress(value)))
    : values;
}

/**
 * For each value that bears on a layer's helpers, those that it has. A flat colour wants none.
 * @param {Transaction} tx @param {string} id @param {Values} values
 */
function wardrobeOf(tx, id, values) {
  return Object.entries(values).flatMap(([path, value]) => {
    const paint = PAINTS.get(path);
    if (!(paint ? typeof value !== "boolean" : isDress(value))) return [];
    const { gradient, filters = [] } = /** @type {Dress} */ (value ?? {});
    const list = paint ? `${paint.slot}.colorShaders` : "filters";
    if (isDress(value) && !api.isShape(id)) tx.attribute(id, list);
    const types = gradient ? ["gradientShader"] : filters.map(({ type }) => type);
    /** @param {string} helper */
    const isOfKind = (helper) => (paint ? typeOf(helper) === "gradientShader" : typeOf(helper) in FILTER_TEXTS);
    return [{ path, paint, gradient, filters, list, ...helpersFor(tx, id, list, isOfKind, types) }];
  });
}

/**
 * Gives each helper, made if need be, with the values that it is to take.
 * @param {Transaction} tx @param {string} id @param {ReturnType<typeof wardrobeOf>[number]} item
 * @returns {[string, Values][]}
 */
function fitHelpers(tx, id, { path, paint, gradient, filters, list, kept }) {
  if (!paint || !gradient) {
    /** @param {string} type */
    const role = (type) => type.replace("dropS", "s").replace("Filter", "");
    return filters.map(({ type, values }, i) => [kept[i] ?? attachHelper(tx, id, list, type, role(type)), values]);
  }
  // The colour under a gradient must not show through it.
  const isOpaque = gradient.stops.every(([, colour]) => colour.endsWith("ff"));
  setValues(tx, id, { [paint.colour]: gradient.stops[0][1].slice(0, 7) + (isOpaque ? "ff" : "00") });
  const shader = kept[0] ?? attachHelper(tx, id, list, "gradientShader", path);
  const { fixed, values } = shapeGradient(tx, id, shader, gradient);
  setValues(tx, shader, fixed);
  return [[shader, values]];
}

/**
 * Tells the plan what `fitHelpers` will replace.
 * @param {Plan} plan @param {PlannedLayer} layer @param {ReturnType<typeof wardrobeOf>[number]} item
 * @param {(filter: PlannedLayer, values: Values) => void} checkFilter
 */
function checkHelpers(plan, layer, { paint, gradient, filters, kept }, checkFilter) {
  plan.overwrites(layer, ...(paint && gradient ? [paint.colour] : []));
  for (const [index, id] of kept.entries()) {
    if (id && gradient) plan.overwrites(plan.existing(id), "generator", "reverse", "screenSpace");
    else if (id) checkFilter(plan.existing(id), filters[index].values);
  }
}

/** @param {Plan} plan @param {PlannedLayer} layer @param {Values} values */
export function checkDressed(plan, layer, values = {}) {
  checkValues(plan, layer, ownValues(values));
  for (const item of layer.id ? wardrobeOf(plan.tx, layer.id, values) : []) {
    planRetiring(plan, layer, item.spare);
    checkHelpers(plan, layer, item, (helper, own) => checkValues(plan, helper, own));
  }
}

/** @param {Transaction} tx @param {string} id @param {Values} values */
export function setDressed(tx, id, values = {}) {
  const wardrobe = wardrobeOf(tx, id, values);
  for (const { paint, spare } of wardrobe) {
    retireHelpers(tx, id, spare);
    // A stroke can also hold a gradient itself.
    const hasOwn =
      paint?.slot === "stroke" && api.hasAttribute(id, "stroke.colorMode") && api.get(id, "stroke.colorMode");
    if (hasOwn) setValues(tx, id, { "stroke.colorMode": 0 });
    const isClear = paint && spare.length > 0 && api.get(id, `${paint.colour}.a`) === 0;
    if (isClear) setValues(tx, id, { [`${paint.colour}.a`]: 255 });
  }
  // A gradient is fitted to the size that these give.
  setValues(tx, id, ownValues(values));
  for (const item of wardrobe) for (const [helper, own] of fitHelpers(tx, id, item)) setValues(tx, helper, own);
}

/** @param {Operation<"layer" | "values">} op @param {Plan} plan @returns {Apply} */
export function planSet(op, plan) {
  const layer = plan.layer(op.layer);
  checkDressed(plan, layer, op.values);
  return (tx) => setDressed(tx, layer.id, op.values);
}

/**
 * A key takes no helper away, so it must have something to say to those that are there.
 * @param {Transaction} tx @param {string} id @param {Values} values
 */
function keyedWardrobe(tx, id, values) {
  const wardrobe = wardrobeOf(tx, id, values);
  for (const { path, paint, filters, kept, spare } of wardrobe) {
    if (paint ? spare.length === 0 : filters.length > 0) continue;
    const shader = spare[0]?.[1].layer;
    const cause =
      kept.length > 0 ? `${shader} serves other layers too` : `the gradient ${shader} would hide the colour`;
    const why = paint ? `${cause}. Set ${path} first` : "it names no filter. Key one at nothing, as in blur(0)";
    throw new Refusal("INVALID_VALUE", `${id}.${path} cannot be keyed so: ${why}.`);
  }
  return wardrobe;
}

/** @param {Operation<"layer">} op @param {Plan} plan @returns {Apply} */
export function planKey(op, plan) {
  const layer = plan.layer(op.layer);
  const easing = easingOf(op);
  const keys = op.keys ?? [/** @type {Operation<"frame" | "values">} */ (op)];
  /** @param {(values: Values, frame: number) => void} action */
  const eachKey = (action) => {
    for (const { frame, values } of keys) {
      try {
        action(values, frame);
      } catch (error) {
        if (op.keys && error instanceof Refusal) error.answer.error.message += ` That is the row of frame ${frame}.`;
        throw error;
      }
    }
  };
  /** @param {Values} values @param {number} frame */
  const checkKey = (values, frame) => {
    /** @param {PlannedLayer} keyed @param {Values} own */
    const check = (keyed, own) => checkKeys(plan, keyed, own, frame, easing !== null);
    check(layer, ownValues(values));
    for (const item of wardrobeOf(plan.tx, layer.id, values)) checkHelpers(plan, layer, item, check);
  };
  if (layer.id) eachKey(checkKey);
  return (tx) =>
    eachKey((values, frame) => {
      const at = { frame, expression: op.expression };
      const helpers = keyedWardrobe(tx, layer.id, values).flatMap((item) => fitHelpers(tx, layer.id, item));
      for (const [helper, own] of helpers) keyValues(tx, helper, own, at, easing);
      keyValues(tx, layer.id, ownValues(values), at, easing);
    });
}
