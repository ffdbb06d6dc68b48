// Reads a layer's path, paints, trim and filters in the words that an edit takes.

import { OUTLINE, PAINTS } from "./aliases.js";
import { atFrame, frameRangeOf, typeOf } from "./layers.js";
import { contoursOf, rounded, toPathData } from "./outlines.js";
import { partType } from "./parts.js";

/** @import { Inputs, Plug } from "./inputs.js" */

/** @typedef {{size: number[], unit: number[], centre: number[]}} Canvas `unit` is what a scale of 1 spans. */

export const GRADIENT_STOPS = "generator.gradient";

/**
 * [slot, source] for each layer in a list, if the layer has that list.
 * @param {Inputs} inputs @param {string} id @param {string} list @returns {[string, Plug][]}
 */
export function layersIn(inputs, id, list) {
  const length = api.hasAttribute(id, list) ? api.getArrayCount(id, list) : 0;
  return inputs.among(
    id,
    Array.from({ length }, (_, index) => `${list}.${index}`),
  );
}

/**
 * Where a gradient lies on a shape. In screen space, it is scaled by the comp's size and placed from its centre.
 * @param {string} id @param {boolean} screenSpace @returns {Canvas}
 */
export function canvasOf(id, screenSpace) {
  const comp = api.getParentComp(id);
  // Half-way through its time a text has come in, and not yet gone.
  const [first, last] = frameRangeOf(comp);
  const [from, to] = [api.getInFrame(id), api.getOutFrame(id) - 1].map((end) => Math.min(Math.max(end, first), last));
  const box = atFrame(comp, screenSpace ? Math.round((from + to) / 2) : null, () =>
    api.getBoundingBox(id, screenSpace),
  );
  const size = [box.width, box.height];
  if (!screenSpace) return { size, unit: size, centre: [0, 0] };
  const { x, y } = api.get(comp, "resolution");
  return { size, unit: [x, y], centre: [box.centre.x, box.centre.y] };
}

/** @param {string} id @param {string} path */
function hexAt(id, path) {
  const { r, g, b, a } = api.get(id, path);
  return `#${[r, g, b, ...(a < 255 ? [a] : [])].map((n) => Math.round(n).toString(16).padStart(2, "0")).join("")}`;
}

/**
 * Null for a kind that `fill` does not take.
 * @param {string} id @param {string} shader
 */
function gradientText(id, shader) {
  const kind = /^(linear|radial)/.exec(partType(shader, "generator"))?.[1];
  if (!kind) return null;
  const stops = Array.from({ length: api.getArrayCount(shader, GRADIENT_STOPS) }, (_, index) => {
    const stop = `${GRADIENT_STOPS}.${index}`;
    return `${hexAt(shader, `${stop}.color`)} ${rounded(100 * api.get(shader, `${stop}.position`))}%`;
  });
  if (kind === "linear")
    return `linear-gradient(${rounded(90 - api.get(shader, "generator.rotation"))}deg, ${stops.join(", ")})`;
  const [scale, offset] = ["scale", "offset"].map((name) => api.get(shader, `generator.${name}`));
  const { size, unit, centre } = canvasOf(id, api.get(shader, "screenSpace"));
  const [width, height] = size.map((length) => length || 1);
  const shares = [
    (scale.x * (unit[0] || 1)) / (2 * width),
    (scale.y * (unit[1] || 1)) / (2 * height),
    50 + (100 * (offset.x - centre[0])) / width,
    50 - (100 * (offset.y - centre[1])) / height,
  ];
  const [across, up, x, y] = shares.map((share) => `${rounded(share)}%`);
  return `radial-gradient(${across} ${up} at ${x} ${y}, ${stops.join(", ")})`;
}

/** @type {Record<string, (id: string) => string>} */
export const FILTER_TEXTS = {
  blurFilter: (id) => `blur(${rounded(api.get(id, "amount").x)}px)`,
  glowFilter: (id) => `glow(${api.get(id, "blur").x}px ${hexAt(id, "glowColor")})`,
  dropShadowFilter(id) {
    const { x, y } = api.get(id, "offset");
    const lengths = [x, -y, api.get(id, "amount").x].map((length) => `${rounded(length)}px`);
    return `drop-shadow(${lengths.join(" ")} ${hexAt(id, "shadowColor")})`;
  },
};

/**
 * What a designer's name reads as, and the attribute that it chiefly stands for. Null for any other path.
 * @param {Inputs} inputs @param {string} id @param {string} name
 * @returns {{read: () => unknown, path: string | null} | null}
 */
export function lookOf(inputs, id, name) {
  const paint = PAINTS.get(name);
  if (!(paint || ["d", OUTLINE, "trim", "filter"].includes(name)) || !api.isShape(id)) return null;
  if (name === "filter") {
    const filters = layersIn(inputs, id, "filters").map(([, { layer }]) => layer);
    const texts = () => filters.flatMap((filter) => FILTER_TEXTS[typeOf(filter)]?.(filter) ?? []);
    return { path: null, read: () => texts().join(" ") || "none" };
  }
  if (name === "trim") {
    if (!api.hasStroke(id)) return { path: null, read: () => false };
    const ends = () => ["Start", "End"].map((end) => api.get(id, `stroke.trim${end}`));
    return { path: "stroke.trimEnd", read: () => Boolean(api.get(id, "stroke.trim")) && ends() };
  }
  if (!paint) return api.hasAttribute(id, OUTLINE) ? { path: OUTLINE, read: () => toPathData(contoursOf(id)) } : null;
  if (!partType(id, paint.slot)) return { path: null, read: () => false };
  const shader = layersIn(inputs, id, `${paint.slot}.colorShaders`).at(-1)?.[1].layer ?? "";
  const gradient = () => (typeOf(shader) === "gradientShader" ? gradientText(id, shader) : null);
  return { path: paint.colour, read: () => gradient() ?? api.get(id, paint.colour) };
}
