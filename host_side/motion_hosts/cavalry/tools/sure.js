// Tells the type checker what it cannot follow, and checks that it is so.

/**
 * A value that an earlier step has shown to be there.
 * @template T
 * @param {T | null | undefined} value
 */
export function sure(value) {
  if (value === undefined || value === null) throw new TypeError("a value that was sure to be there is missing");
  return value;
}
