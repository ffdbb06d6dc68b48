// Layers' transforms in the plane, as matrices: x' = a x + c y + x0, and y' = b x + d y + y0.

import { sameValue } from "../numbers.js";

/** @typedef {[a: number, b: number, c: number, d: number, x0: number, y0: number]} Matrix */

/** @type {Matrix} */
export const UNMOVED = [1, 0, 0, 1, 0, 0];
export const TRANSFORM_PATH = /^(position|rotation|scale|skew|pivot)(\.|$)/;

/** @param {Matrix} outer @param {Matrix} inner @returns {Matrix} */
export function composed([a, b, c, d, x, y], [e, f, g, h, u, v]) {
  return [a * e + c * f, b * e + d * f, a * g + c * h, b * g + d * h, a * u + c * v + x, b * u + d * v + y];
}

/** @param {Matrix} matrix @returns {Matrix} Not finite for a scale of 0. */
export function inverted([a, b, c, d, x, y]) {
  const size = a * d - b * c;
  return [d / size, -b / size, -c / size, a / size, (c * y - d * x) / size, (b * x - a * y) / size];
}

/** @param {number} a @param {number} b */
export function isNear(a, b) {
  return Math.abs(a - b) < 1e-9;
}

/** Whether it leaves x and y apart. @param {Matrix} matrix */
export function isUpright([, b, c]) {
  return isNear(b, 0) && isNear(c, 0);
}

/**
 * At the playhead. It is null for a layer that is skewed or out of the plane, as Cavalry's formulas for those are
 * not known.
 * @param {string} id @returns {Matrix | null}
 */
export function matrixOf(id) {
  if (!api.isTransform(id)) return UNMOVED;
  const [position, rotation, scale, pivot, skew] = ["position", "rotation", "scale", "pivot", "skew"].map((path) =>
    api.get(id, path),
  );
  if (![position.z ?? 0, rotation.x, rotation.y, skew.x, skew.y].every((n) => sameValue(n, 0))) return null;
  const [cos, sin] = [Math.cos, Math.sin].map((part) => part((rotation.z * Math.PI) / 180));
  /** @type {Matrix} */
  const placed = [cos * scale.x, sin * scale.x, -sin * scale.y, cos * scale.y, position.x, position.y];
  return composed(placed, [1, 0, 0, 1, -pivot.x, -pivot.y]);
}

/**
 * The paths that have keys or an input.
 * @param {string} id
 */
export function boundPaths(id) {
  return [...new Set([...api.getAnimatedAttributes(id), ...api.getInConnectedAttributes(id)])];
}
