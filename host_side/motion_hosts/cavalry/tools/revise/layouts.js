// Measures a comp for `reframe`: which layers fill its frame, and which wait outside it.

import { outFrameOf } from "../edit/lengthening.js";
import { wholeKeys } from "../edit/rekeying.js";
import { boundPaths, composed, isUpright, matrixOf, TRANSFORM_PATH, UNMOVED } from "../edit/transforms.js";
import { atFrame, frameRangeOf, typeOf } from "../layers.js";
import { hasLifetime } from "../lifetime.js";
import { remembered } from "../maps.js";
import { sure } from "../sure.js";

/** @import { Matrix } from "../edit/transforms.js" */

/**
 * @typedef {object} Placed A layer that can be drawn.
 * @property {string} id
 * @property {Placed | null} parent
 * @property {Placed[]} children
 * @property {Matrix} space From its parent's to the comp's, at the playhead.
 * @property {boolean} isSpaceStill
 * @property {string[]} moving Its keyed or driven paths that can change where it is drawn.
 * @property {number[]} samples Its first, middle and last frame.
 * @property {Map<number, Record<string, number>>} boxes By frame.
 * @property {boolean} [isBleed]
 * @property {boolean} [holdsBleed]
 * @property {boolean} [holdsMotion]
 */

const GEOMETRY = /^(generator|shape|deformers|masks|trackMattes|text|fontSize|inputPath|composition)/;
// A pixel's fraction that a background may fall short by.
const BLEED_MARGIN = 0.51;
export const AXES = ["x", "y"];

/** @param {string} comp */
export function sizeOf(comp) {
  const { x, y } = api.get(comp, "resolution");
  return [x, y];
}

/** Parents first. @param {string} comp */
function placedLayers(comp) {
  const [start, end] = frameRangeOf(comp);
  /** @param {string} holder @param {Placed | null} parent @returns {Placed[]} */
  const inside = (holder, parent) => {
    const ids = api.getChildren(holder).filter(hasLifetime);
    const own = parent && ids.length > 0 ? matrixOf(holder) : UNMOVED;
    const space = composed(parent?.space ?? UNMOVED, own ?? UNMOVED);
    const isSpaceStill = !parent || (parent.isSpaceStill && own !== null && parent.moving.length === 0);
    return ids.map((id) => {
      const [first, last] = [Math.max(api.getInFrame(id), start), Math.min(outFrameOf(id), end)];
      const samples = first <= last ? [first, Math.floor((first + last) / 2), last] : [];
      const moving = boundPaths(id).filter((path) => TRANSFORM_PATH.test(path) || GEOMETRY.test(path));
      return { id, parent, children: [], space, isSpaceStill, moving, samples, boxes: new Map() };
    });
  };
  const layers = inside(comp, null);
  for (const layer of layers) {
    layer.children = inside(layer.id, layer);
    for (const child of layer.children) layers.push(child);
  }
  return layers;
}

/** Each frame is visited once. @param {string} comp @param {[Placed, number][]} wanted */
function measureBoxes(comp, wanted) {
  /** @type {Map<number, Set<Placed>>} */
  const byFrame = new Map();
  for (const [layer, frame] of wanted)
    if (!layer.boxes.has(frame)) remembered(byFrame, frame, () => new Set()).add(layer);
  for (const [frame, layers] of byFrame) {
    atFrame(comp, frame, () => {
      for (const { id, boxes } of layers) boxes.set(frame, api.getBoundingBox(id, true));
    });
  }
}

/** A layer is full-bleed if it fills the frame for most of its time. @param {Placed} layer @param {number[]} size */
function fillsFrame({ samples, boxes }, [width, height]) {
  const full = samples.filter((frame) => {
    const { left, right, top, bottom } = sure(boxes.get(frame));
    return Math.min(-left, right) > width / 2 - BLEED_MARGIN && Math.min(-bottom, top) > height / 2 - BLEED_MARGIN;
  });
  return full.length >= 2;
}

/**
 * A reference that this call has made measures nothing yet, so it is judged by the comp that it shows.
 * @param {Placed} layer @param {number[]} size
 */
function showsFullComp({ id, space, samples, boxes }, size) {
  if (typeOf(id) !== "compositionReference" || boxes.get(samples[0])?.width !== 0) return false;
  const [comp, matrix] = [api.getCompFromReference(id), composed(space, matrixOf(id) ?? UNMOVED)];
  if (!comp || !isUpright(matrix)) return false;
  const inner = sizeOf(comp);
  const reach = inner.map((length, axis) => Math.abs(length * matrix[3 * axis]) / 2 - Math.abs(matrix[4 + axis]));
  if (reach.some((length, axis) => length <= size[axis] / 2 - BLEED_MARGIN)) return false;
  return api.get(comp, "backgroundColor").a > 0 || layoutOf(comp, inner).some(({ isBleed }) => isBleed);
}

/**
 * Whether nothing but its own position decides when it is in the frame, and nothing else depends on that.
 * @param {Placed} layer
 */
function canBeParked({ id, space, isSpaceStill, moving, samples, isBleed, holdsBleed, holdsMotion }) {
  if (!isSpaceStill || !isUpright(space) || isBleed || holdsBleed || holdsMotion || samples.length === 0) return false;
  const isKeyed = (/** @type {string} */ path) =>
    /^(position|rotation)\./.test(path) && api.isAnimatedAttribute(id, path);
  return api.isShape(id) && moving.every(isKeyed) && api.getOutConnectedAttributes(id).length === 0;
}

/**
 * For each position that is wholly outside the frame: 1 or -1 by its side, for each key or for the plain value.
 * @param {string} comp @param {Placed[]} layers @param {number[]} size @param {number} axis
 */
export function parkedLayers(comp, layers, size, axis) {
  const leaf = `position.${AXES[axis]}`;
  const tracks = layers.filter(canBeParked).flatMap((layer) => {
    if (layer.moving.includes(leaf)) return [{ layer, frames: wholeKeys(layer.id, leaf).map(({ frame }) => frame) }];
    const isFixed = layer.children.length === 0 && layer.moving.every((path) => path.startsWith("position"));
    return isFixed ? [{ layer, frames: layer.samples.slice(0, 1) }] : [];
  });
  /** @param {Placed} layer @param {number} frame */
  const shows = ({ samples }, frame) => Number.isInteger(frame) && frame >= samples[0] && frame <= samples[2];
  /** @type {[Placed, number][]} */
  const wanted = tracks.flatMap(({ layer, frames }) =>
    frames.map((frame) => /** @type {[Placed, number]} */ ([layer, frame])),
  );
  measureBoxes(
    comp,
    wanted.filter(([layer, frame]) => shows(layer, frame)),
  );
  return tracks.flatMap(({ layer, frames }) => {
    const sides = frames.map((frame) => {
      const { left = 0, right = 0, top = 0, bottom = 0 } = layer.boxes.get(frame) ?? {};
      const [low, high] = axis === 0 ? [left, right] : [bottom, top];
      return Number(low >= size[axis] / 2) - Number(high <= -size[axis] / 2);
    });
    return sides.some(Boolean) ? [{ layer, leaf, sides }] : [];
  });
}

/**
 * All that can be drawn in a comp.
 * @param {string} comp @param {number[]} size @returns {Placed[]}
 */
export function layoutOf(comp, size) {
  const layers = placedLayers(comp);
  const drawn = new Set(layers.filter(({ id }) => !["group", "textShape"].includes(typeOf(id)) && api.isShape(id)));
  measureBoxes(
    comp,
    [...drawn].flatMap((layer) => layer.samples.map((frame) => /** @type {[Placed, number]} */ ([layer, frame]))),
  );
  for (const layer of [...layers].reverse()) {
    layer.holdsBleed = layer.children.some((child) => child.isBleed || child.holdsBleed);
    layer.holdsMotion = layer.children.some((child) => child.moving.length > 0 || child.holdsMotion);
    layer.isBleed = !layer.holdsBleed && drawn.has(layer) && (fillsFrame(layer, size) || showsFullComp(layer, size));
  }
  return layers;
}
