// The designer's names for attributes, which every tool takes as paths.

export const PAINTS = new Map([
  ["fill", { slot: "material", colour: "material.materialColor" }],
  ["stroke", { slot: "stroke", colour: "stroke.strokeColor" }],
]);
export const OUTLINE = "inputPath";

/**
 * Cavalry's own path for `d`, for `fill` or `stroke` and their channels, and for the ends of a trim.
 * @param {string} path
 */
export function unaliased(path) {
  const [, paint, channel = ""] = /^(fill|stroke)(\.[rgba])?$/.exec(path) ?? [];
  if (paint) return PAINTS.get(paint)?.colour + channel;
  if (/^trim(Start|End|Travel)$/.test(path)) return `stroke.${path}`;
  return path === "d" ? OUTLINE : path;
}

/**
 * The same, unless the layer is no shape, or has an attribute of that name.
 * @param {string} id @param {string} path
 */
export function colourOrPathOn(id, path) {
  const real = unaliased(path);
  return real !== path && api.isShape(id) && (PAINTS.has(path) || !api.hasAttribute(id, path)) ? real : path;
}

/**
 * For what takes in all under a path. There `stroke` stays, as Cavalry's name for the whole stroke.
 * @param {string} id @param {string} path
 */
export function pathOn(id, path) {
  return path === "stroke" ? path : colourOrPathOn(id, path);
}
