// Keeps a layer with keys on its transform in place under another parent. Cavalry converts only plain values.

import { isUnder } from "../attributes.js";
import { Refusal } from "../failures.js";
import { plugText } from "../inputs.js";
import { atFrame, frameRangeOf } from "../layers.js";
import { sameValue } from "../numbers.js";
import { ancestorsOf } from "../snapshots/stacking.js";
import { listed } from "../text.js";
import { loopsOf } from "../traits.js";
import { HANDLES, rescaleLeaf, rewriteCurve, wholeKeys } from "./rekeying.js";
import { boundPaths, composed, inverted, isNear, isUpright, matrixOf, TRANSFORM_PATH, UNMOVED } from "./transforms.js";

/** @import { WholeKey } from "./rekeying.js" */
/** @import { Transaction } from "./transaction.js" */
/** @import { Matrix } from "./transforms.js" */

/** @typedef {[leaf: string, factor: number, offset: number]} Rescaling */

const PLANE = ["position.x", "position.y"];
const TURN_AND_SIZE = ["rotation", "scale", "skew"];

/** @param {string} id @param {string} why */
function wouldJump(id, why) {
  const advice =
    "Pass keepLocal to keep its own values, which then count from the new parent; or parent it before keying.";
  return new Refusal("ATTRIBUTE_KEYED", `${id} would not stay in place: ${why}. ${advice}`);
}

/**
 * What leads from the old parent's space to the new one's.
 * @param {string} id @param {string} parent @param {boolean} mustBeStill
 */
function changeOfSpace(id, parent, mustBeStill) {
  const [left, entered] = [new Set(ancestorsOf(id)), new Set(parent ? [parent, ...ancestorsOf(parent)] : [])];
  const [before, after] = [left, entered].map((chain) => {
    const passed = [...chain].filter((above) => left.has(above) !== entered.has(above));
    return passed.reduce((inner, above) => {
      const moves = mustBeStill && boundPaths(above).some((path) => TRANSFORM_PATH.test(path));
      if (moves) throw wouldJump(id, `its position has keys or an input, and ${above} moves too`);
      const matrix = matrixOf(above);
      if (!matrix) throw wouldJump(id, `its transform has keys or an input, and ${above} is skewed or in 3D`);
      return composed(matrix, inner);
    }, UNMOVED);
  });
  return composed(inverted(after), before);
}

/** @param {string} id @param {Matrix} change @param {string[]} bound @returns {Rescaling[]} */
function turnAndSize(id, change, bound) {
  const [a, b, c, d] = change;
  const isEven = isNear(a, d) && isNear(b, -c);
  const isStraight = () =>
    bound.every((path) => isUnder(path, "scale")) && ["rotation", "skew"].every((path) => api.isAttrDefault(id, path));
  if (!isEven && !(isUpright(change) && isStraight())) {
    throw wouldJump(id, `the parents differ in their proportions, so no keys on ${listed(bound)} give the same motion`);
  }
  const size = Math.hypot(a, b);
  return [
    ["rotation.z", 1, isEven ? (Math.atan2(b, a) * 180) / Math.PI : 0],
    ["scale.x", isEven ? size : a, 0],
    ["scale.y", isEven ? size : d, 0],
  ];
}

/** A key without its heights. @param {WholeKey} key */
function timingOf({ frame, data }) {
  return { ...data, frame, numValue: 0, leftBez: data.leftBez?.x, rightBez: data.rightBez?.x };
}

/**
 * Keys for x and y that differ only in their heights, as a turn mixes the two. Where the layer's own are not so,
 * there is one on each frame.
 * @param {Transaction} tx @param {string} id @param {WholeKey[][]} curves @returns {WholeKey[][]}
 */
function pairedKeys(tx, id, curves) {
  const model = curves[0].length > 0 ? curves[0] : curves[1];
  const loops = PLANE.map((leaf) => loopsOf(id, [leaf]).loops?.[leaf]);
  const paired = curves.map((keys, axis) => {
    if (keys.length > 0) return keys;
    const numValue = api.get(id, PLANE[axis]);
    return model.map(({ frame, data }) => {
      const flat = HANDLES.filter((handle) => data[handle]).map((handle) => [handle, { ...data[handle], y: 0 }]);
      return { frame, data: { ...data, ...Object.fromEntries(flat), numValue } };
    });
  });
  if (sameValue(loops[0], loops[1]) && sameValue(paired[0].map(timingOf), paired[1].map(timingOf))) return paired;
  const comp = api.getParentComp(id);
  const [start, end] = frameRangeOf(comp);
  const own = curves.flat().map(({ frame }) => frame);
  const [first, last] = [Math.min, Math.max].map((pick) => own.reduce((a, b) => pick(a, b)));
  if (loops.some(Boolean) || first < start || last > end || !own.every(Number.isInteger)) {
    throw wouldJump(
      id,
      "the parent is turned, and the keys of its x and y differ in timing, and loop or leave the comp",
    );
  }
  const frames = Array.from({ length: last - first + 1 }, (_, index) => first + index);
  const path = frames.map((frame) => ({ frame, at: atFrame(comp, frame, () => api.get(id, "position")) }));
  tx.note(`The x and y of ${id} were timed apart, so under a turned parent it has a key on each frame.`);
  return ["x", "y"].map((axis) => path.map(({ frame, at }) => ({ frame, data: { numValue: at[axis] } })));
}

/** @param {Transaction} tx @param {string} id @param {Matrix} change */
function turnedPosition(tx, id, change) {
  const curves = PLANE.map((leaf) => wholeKeys(id, leaf));
  const [xs, ys] = pairedKeys(tx, id, curves);
  return PLANE.map((leaf, axis) => {
    const olds = new Map(curves[axis].map((key) => [key.frame, key]));
    /** @param {number} x @param {number} y */
    const mixed = (x, y) => change[axis] * x + change[2 + axis] * y;
    const keys = xs.map(({ frame, data: x }, index) => {
      const y = ys[index].data;
      const handles = HANDLES.filter((name) => x[name]).map((name) => [
        name,
        { ...x[name], y: mixed(x[name].y, y[name].y) },
      ]);
      const numValue = mixed(x.numValue, y.numValue) + change[4 + axis];
      return { frame, data: { ...x, ...Object.fromEntries(handles), numValue }, old: olds.get(frame) };
    });
    return () => rewriteCurve(tx, id, leaf, keys);
  });
}

/**
 * The paths that Cavalry is not to convert, and what converts them once the layer has moved. It refuses if
 * nothing would give the same motion.
 * @param {Transaction} tx @param {string} id @param {string} parent
 */
export function conversionFor(tx, id, parent) {
  const bound = boundPaths(id);
  const isPlaced = bound.some((path) => isUnder(path, "position") && path !== "position.z");
  const shaped = bound.filter((path) => TURN_AND_SIZE.some((root) => isUnder(path, root)));
  if (!isPlaced && shaped.length === 0) return { paths: [], steps: [] };
  const change = changeOfSpace(id, parent, isPlaced);
  if (!change.every(Number.isFinite)) throw wouldJump(id, `${parent} is scaled to nothing at this frame`);
  const isTurned = isPlaced && !isUpright(change);
  /** @type {Rescaling[]} */
  const moves = PLANE.map((leaf, axis) => [leaf, change[3 * axis], change[4 + axis]]);
  const all = [...(isPlaced ? moves : []), ...(shaped.length > 0 ? turnAndSize(id, change, shaped) : [])];
  const isMixed = (/** @type {string} */ leaf) => isTurned && PLANE.includes(leaf);
  const needed = all.filter(([leaf, factor, offset]) => {
    if (isNear(factor, 1) && isNear(offset, 0) && !isMixed(leaf)) return false;
    const input = tx.inputs.of(id, leaf) ?? tx.inputs.of(id, leaf.slice(0, -2));
    if (!input) return true;
    if (leaf === "scale.y" && plugText(input) === `${id}.scale.x` && isNear(change[0], change[3])) return false;
    throw wouldJump(id, `${plugText(input)} drives its ${leaf}`);
  });
  const rescalings = needed.filter(([leaf]) => !isMixed(leaf));
  return {
    paths: [...(isPlaced ? ["position"] : []), ...(shaped.length > 0 ? TURN_AND_SIZE : [])],
    steps: [
      ...(isTurned ? turnedPosition(tx, id, change) : []),
      ...rescalings.map((rescaling) => () => rescaleLeaf(tx, id, ...rescaling)),
    ],
  };
}
