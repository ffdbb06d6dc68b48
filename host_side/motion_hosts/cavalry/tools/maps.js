// Fills maps on demand.

export function remembered(map, key, read) {
  if (!map.has(key)) map.set(key, read());
  return map.get(key);
}
