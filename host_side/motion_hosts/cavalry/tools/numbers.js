// Compares values that have been through Cavalry.

/**
 * Equal, but for the rounding of a number that Cavalry holds in single precision.
 * @param {any} a @param {any} b @param {number} tolerance @returns {boolean}
 */
export function sameValue(a, b, tolerance = 2e-7) {
  if (typeof a === "number" && typeof b === "number") return Math.abs(a - b) <= tolerance * Math.max(Math.abs(b), 0.01);
  if (typeof a !== "object" || typeof b !== "object" || a === null || b === null) return a === b;
  let count = 0;
  for (const name in a) {
    if (a[name] !== b[name] && !sameValue(a[name], b[name], tolerance)) return false;
    count++;
  }
  return count === Object.keys(b).length;
}

/**
 * One axis of a Bezier curve from 0 to 1, whose handles are at `a` and `b`.
 * @param {number} a @param {number} b @param {number} t
 */
export function cubicAt(a, b, t) {
  return 3 * (1 - t) * t * ((1 - t) * a + t * b) + t ** 3;
}
