// Where each frame goes in a retime.

/** @import { Operation } from "../edit/operations.js" */

/**
 * @typedef {object} TimeMap
 * @property {(frame: number) => number} at
 * @property {number} scale Inside the range. It is 1 for a shift.
 * @property {(frame: number) => boolean} covers
 * @property {number[]} cuts Where the range begins and ends.
 */

// So that 30 frames at a tenth are a whole 3.
/** @param {number} frame */
function snapped(frame) {
  return Math.round(frame * 1e6) / 1e6;
}

/**
 * A shift moves only the range. A scale starts at the range's start, or else at `origin`, and what follows the
 * range goes along.
 * @param {Operation} op @param {number} origin @returns {TimeMap}
 */
export function timeMapOf({ by, scale = 1, start = -Infinity, end = Infinity }, origin) {
  /** @param {number} frame */
  const covers = (frame) => frame >= start && frame <= end;
  if (by !== undefined) {
    const cuts = [start - 0.5, end + 0.5].filter(Number.isFinite);
    return { at: (frame) => (covers(frame) ? frame + by : frame), scale, covers, cuts };
  }
  const fixed = Number.isFinite(start) ? start : origin;
  /** @param {number} frame */
  const at = (frame) =>
    frame < start ? frame : snapped(fixed + (Math.min(frame, end) - fixed) * scale + Math.max(frame - end, 0));
  return { at, scale, covers, cuts: [start, end].filter(Number.isFinite) };
}

/**
 * The same for a nested comp whose frame 0 was at `start`, and is to be at `newStart`.
 * @param {TimeMap} map @param {number} start @param {number} newStart @returns {TimeMap}
 */
export function nestedMap({ at, scale, covers, cuts }, start, newStart) {
  return {
    at: (frame) => snapped(at(frame + start) - newStart),
    scale,
    covers: (frame) => covers(frame + start),
    cuts: cuts.map((cut) => cut - start),
  };
}

/**
 * By how much the time between two frames is stretched, or null if that is not the same throughout.
 * @param {TimeMap} map @param {number} first @param {number} last
 */
export function stretchOver({ scale, covers, cuts }, first, last) {
  if (cuts.some((cut) => first < cut && cut < last)) return null;
  return cuts.length === 0 || covers((first + last) / 2) ? scale : 1;
}

/**
 * A last frame lasts until the next begins, so layers that followed each other still do.
 * @param {TimeMap} map @param {number} frame
 */
export function lastFrameAfter({ at, scale }, frame) {
  return scale === 1 ? Math.round(at(frame)) : Math.ceil(at(frame + 1)) - 1;
}
