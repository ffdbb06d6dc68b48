// Fills maps on demand.

/**
 * @template K, V
 * @param {Map<K, V>} map @param {K} key @param {() => NoInfer<V>} read @returns {V}
 */
export function remembered(map, key, read) {
  if (!map.has(key)) map.set(key, read());
  return /** @type {V} */ (map.get(key));
}
