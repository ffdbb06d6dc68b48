// Cavalry moves a path point by point, so its keys are given equal numbers of points. Splitting a
// curve leaves its shape as it is.

import { OUTLINE } from "../aliases.js";
import { fromPathObject } from "../outlines.js";
import { putKey } from "./keys.js";

/** @import { Contour, Knot, Spot } from "../outlines.js" */
/** @import { Transaction } from "./transaction.js" */

/** @param {Spot} a @param {Spot} b @param {number} t */
function spotBetween(a, b, t) {
  return { x: a.x + (b.x - a.x) * t, y: a.y + (b.y - a.y) * t };
}

/**
 * Gives the knot at `t` of the curve between two, whose handles it shortens.
 * @param {Knot} from @param {Knot} to @param {number} t @returns {Knot}
 */
function splitCurve(from, to, t) {
  const middle = spotBetween(from.outHandle, to.inHandle, t);
  from.outHandle = spotBetween(from.position, from.outHandle, t);
  to.inHandle = spotBetween(to.inHandle, to.position, t);
  const [inHandle, outHandle] = [spotBetween(from.outHandle, middle, t), spotBetween(middle, to.inHandle, t)];
  return { position: spotBetween(inHandle, outHandle, t), inHandle, outHandle };
}

/**
 * The new points are shared among its curves by their lengths.
 * @param {Contour} contour @param {number} count
 */
function withPoints({ isClosed, points }, count) {
  const knots = points.map((knot) => ({ ...knot }));
  const ends = [...knots.slice(1), ...(isClosed || knots.length === 1 ? [knots[0]] : [])];
  const lengths = ends.map(
    ({ position: b }, i) => 1e-6 + Math.hypot(b.x - knots[i].position.x, b.y - knots[i].position.y),
  );
  const perLength = (count - knots.length) / lengths.reduce((sum, length) => sum + length);
  let covered = 0;
  const split = knots.flatMap((knot, index) => {
    const run = [knot];
    const before = Math.round(covered * perLength);
    covered += lengths[index] ?? 0;
    for (let left = Math.round(covered * perLength) - before; left > 0; left--) {
      run.push(splitCurve(run[run.length - 1], ends[index], 1 / (left + 1)));
    }
    return run;
  });
  return { isClosed, points: split };
}

/** @param {Transaction} tx @param {string} id */
function matchKeys(tx, id) {
  const keys = [...tx.curve(id, OUTLINE)].flatMap(([frame, keyId]) => {
    const contours = fromPathObject(api.get(keyId, "data")?.pathValue ?? {});
    return contours[0]?.points.length > 0 ? [{ frame, contours }] : [];
  });
  /** @type {Contour[]} */
  const fullest = [];
  for (const [index, contour] of keys.flatMap(({ contours }) => [...contours.entries()])) {
    if (contour.points.length >= (fullest[index]?.points.length ?? 0)) fullest[index] = contour;
  }
  for (const { frame, contours } of keys) {
    if (fullest.every(({ points }, index) => contours[index]?.points.length === points.length)) continue;
    // A contour that a key lacks grows out of a point.
    const { position } = contours[0].points[0];
    const points = [{ position, inHandle: position, outHandle: position }];
    const matched = fullest.map((full, index) =>
      withPoints(contours[index]?.points.length ? contours[index] : { ...full, points }, full.points.length),
    );
    putKey(tx, id, OUTLINE, matched, { frame }, null);
  }
}

/** @param {Transaction} tx */
export function matchMorphs(tx) {
  for (const [id, index] of tx.morphs) {
    tx.claims.index = index;
    matchKeys(tx, id);
  }
  tx.claims.index = null;
}
