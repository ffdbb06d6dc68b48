// What decides how a layer looks and moves, and yet is not among the attributes that Cavalry lists.

import { curveOf } from "./curves.js";
import { typeOf } from "./layers.js";

// By Cavalry's numbers; 0 holds the end value.
export const LOOPS = new Map([
  [1, "Loop"],
  [2, "LoopWithOffset"],
  [4, "Oscillate"],
  [5, "Zero"],
]);
// Whether a new layer has a fill. For other types it is not known, so theirs is always shown.
/** @type {Record<string, boolean>} */
const FILLED_WHEN_NEW = {
  basicShape: true,
  editableShape: true,
  textShape: true,
  basicLine: false,
  compositionReference: false,
  duplicator: false,
  group: false,
  null: false,
};
const STROKED_WHEN_NEW = new Set(["basicLine"]);

/**
 * `{loops}` for those of these keyed leaves that do not hold their end values, if there are any.
 * @param {string} id @param {string[]} leaves
 */
export function loopsOf(id, leaves) {
  const loops = leaves.flatMap((leaf) => {
    const curve = curveOf(id, leaf);
    const sides = (curve ? ["preInfinity", "postInfinity"] : []).flatMap((side) => {
      const number = api.get(curve, side);
      return number ? [[side, LOOPS.get(number) ?? number]] : [];
    });
    return sides.length > 0 ? [[leaf, Object.fromEntries(sides)]] : [];
  });
  return loops.length > 0 ? { loops: Object.fromEntries(loops) } : {};
}

/**
 * Whether a shape has a fill and a stroke. With `onlyUnusual`, only where a new one differs.
 * @param {string} id @param {boolean} onlyUnusual
 */
export function paintsOf(id, onlyUnusual) {
  if (!api.isShape(id)) return {};
  const [fill, stroke] = [api.hasFill(id), api.hasStroke(id)];
  return {
    ...((!onlyUnusual || fill !== FILLED_WHEN_NEW[typeOf(id)]) && { fill }),
    ...((!onlyUnusual || stroke !== STROKED_WHEN_NEW.has(typeOf(id))) && { stroke }),
  };
}

/**
 * A lock, and for a nested comp which one it is, and the background that it draws as a box.
 * @param {string} id For a comp, or a layer in one.
 */
export function marksOf(id) {
  const nested = typeOf(id) === "compositionReference" ? api.getCompFromReference(id) : "";
  const background = nested && api.get(nested, "backgroundColor");
  return {
    ...(api.get(id, "locked") && { locked: true }),
    ...(nested && { nestedComp: nested }),
    ...(background?.a > 0 && { nestedBackground: background }),
  };
}

/**
 * Cavalry gives plain text one run of default features, which is not styling.
 * @param {any} value
 */
export function withoutPlainRun(value) {
  if (value?.overrides?.length !== 1) return value;
  const [{ start, end, features = {}, ...styling }] = value.overrides;
  const isPlain = Object.entries(features).every(([name, on]) => ["calt", "clig", "liga"].includes(name) && on);
  return isPlain && Object.keys(styling).length === 0 ? { ...value, overrides: [] } : value;
}
