// Fills maps on demand.

/**
 * @template K, V
 * @param {Map<K, V>} map @param {K} key @param {() => NoInfer<V>} read @returns {V}
 */
export function remembered(map, key, read) {
  let value = map.get(key);
  if (value === undefined && !map.has(key)) {
    value = read();
    map.set(key, value);
  }
  return /** @type {V} */ (value);
}
