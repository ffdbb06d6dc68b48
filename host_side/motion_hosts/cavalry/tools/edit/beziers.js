// `cubic-bezier(a, b, c, d)` as an easing: the handles of the two keys around a move. They are set
// once all operations have run, since they depend on the next key.

import { INTERPOLATIONS, liveKey } from "../curves.js";
import { notApplied, Refusal } from "../failures.js";
import { cubicAt, sameValue } from "../numbers.js";
import { sure } from "../sure.js";
import { quoted } from "../text.js";

/** @import { PendingBezier, Transaction } from "./transaction.js" */

/** @typedef {{frame: number, keyId: string, data: Record<string, any>}} CurveKey */

const BEZIER = INTERPOLATIONS.indexOf("Bezier");
const STEP = INTERPOLATIONS.indexOf("Step");
const FORMULA_RUNS = 24;
const HOLD = "floor(x)";

/**
 * The four numbers, or null for another kind of easing.
 * @param {string} easing
 */
export function bezierPoints(easing) {
  if (easing.trim().toLowerCase() === "ease") return [0.25, 0.1, 0.25, 1];
  if (!/^\s*cubic[-_ ]?bezier/i.test(easing)) return null;
  const given = /^[^()]*\(([^()]*)\)\s*$/.exec(easing)?.[1].split(",");
  const points = (given ?? []).map((text) => (text.trim() ? Number(text) : Number.NaN));
  const bad = points.findIndex((n, index) => !Number.isFinite(n) || (index % 2 === 0 && (n < 0 || n > 1)));
  if (points.length === 4 && bad < 0) return points;
  const count = given ? `It has ${points.length}` : "Its brackets do not match";
  const fault = given?.length === 4 ? `Number ${bad + 1} is ${quoted(given[bad].trim())}` : count;
  const wanted = "four numbers, the first and third from 0 to 1, as in cubic-bezier(0.4, 0, 0.2, 1)";
  throw new Refusal("INVALID_VALUE", `The easing ${quoted(easing)} needs ${wanted}. ${fault}.`);
}

/**
 * The curve as a formula in x, made of short straight runs.
 * @param {number[]} points
 */
export function bezierFormula([x1, y1, x2, y2]) {
  const runs = Array.from({ length: FORMULA_RUNS }, (_, step) => {
    const ends = [step / FORMULA_RUNS, (step + 1) / FORMULA_RUNS];
    const [[left, right], [low, high]] = [ends.map((t) => cubicAt(x1, x2, t)), ends.map((t) => cubicAt(y1, y2, t))];
    const [rise, from, span] = [high - low, left, right - left].map((number) => number.toFixed(8));
    return `(${rise}) * clamp(0, (x - ${from}) / ${span}, 1)`;
  });
  return runs.join(" + ");
}

/**
 * `x` and `y` are measured from the key.
 * @param {Transaction} tx @param {string} id @param {string} leaf @param {CurveKey} key
 * @param {"left" | "right"} side @param {number} x @param {number} y
 */
function putHandle(tx, id, leaf, { frame, keyId, data }, side, x, y) {
  const ends = { inHandle: side === "left", outHandle: side === "right", angleLocked: false, weightLocked: false };
  api.modifyKeyframeTangent(id, { [leaf]: { frame, ...ends, xValue: frame + x, yValue: data.numValue + y } });
  // A position's handles count only while its speed on that side is 1. Before 2.6.1 there is no speed.
  const speeds = { [`${side}Speed`]: 1, [`${side}Influence`]: 0.333 };
  if (leaf.startsWith("position.") && api.setKeyframeVelocity) {
    const { leftSpeed = 1, rightSpeed = 1, leftInfluence = 0.333, rightInfluence = 0.333 } = data;
    api.setKeyframeVelocity(id, { [leaf]: { frame, leftSpeed, rightSpeed, leftInfluence, rightInfluence, ...speeds } });
    Object.assign(data, speeds);
  }
  const problem = () => {
    const found = tx.curve(id, leaf).get(frame) === keyId && api.get(keyId, "data");
    const handle = found?.[`${side}Bez`] ?? { x: 0, y: 0 };
    const holds =
      found && sameValue([frame + handle.x, data.numValue + handle.y], [frame + x, data.numValue + y], 1e-5);
    return !holds && `the key of ${id}.${leaf} at frame ${frame} did not take its ${side} handle.`;
  };
  tx.claims.add(id, leaf, `${frame} ${side}`, { problem });
}

/**
 * A key's type covers both its sides. A handle of no length keeps the move on its other side straight.
 * @param {Transaction} tx @param {string} id @param {string} leaf @param {CurveKey} key @param {"left" | "right"} other
 */
function makeBezier(tx, id, leaf, key, other) {
  const { frame, data } = key;
  tx.claims.expect(id, `${leaf}@${frame}`);
  const hasSpeed = "leftSpeed" in data || "rightSpeed" in data;
  if (hasSpeed && !leaf.startsWith("position.")) api.clearKeyframeVelocity(id, { [leaf]: { frame } });
  if (data.interpolation === BEZIER) return;
  tx.claims.drop(id, leaf, `${frame} interpolation`);
  api.modifyKeyframe(id, { [leaf]: { frame, type: BEZIER } });
  data.interpolation = BEZIER;
  putHandle(tx, id, leaf, key, other, 0, 0);
}

/**
 * A Step key has no handle, so one that needs a handle keeps its hold as a formula.
 * @param {Transaction} tx @param {string} id @param {string} leaf @param {CurveKey} key
 */
function holdByFormula(tx, id, leaf, { frame, keyId }) {
  api.magicEasing(id, leaf, frame, "Custom", HOLD);
  const problem = () => {
    const holds = tx.curve(id, leaf).get(frame) === keyId && api.get(keyId, "data")?.exprEasing === HOLD;
    return !holds && `the key of ${id}.${leaf} at frame ${frame} lost its hold.`;
  };
  tx.claims.add(id, leaf, `${frame} easing`, { problem });
}

/** @param {Transaction} tx @param {string} id @param {string} leaf @param {Map<number, PendingBezier>} pending */
function shapeCurve(tx, id, leaf, pending) {
  const curve = tx.curve(id, leaf);
  const frames = [...curve.keys()].sort((a, b) => a - b);
  /** @param {number} frame @returns {CurveKey} */
  const keyOn = (frame) => {
    const keyId = liveKey(id, leaf, sure(curve.get(frame)), frame);
    const data = api.get(keyId, "data");
    if (!data) throw notApplied("This Cavalry does not report a key's handles. Use a named easing, such as SlowOut.");
    return { frame, keyId, data };
  };
  tx.touch(id);
  for (const [place, frame] of frames.entries()) {
    const { points, index = null } = pending.get(frame) ?? {};
    if (!points) continue;
    tx.claims.index = index;
    if (place === frames.length - 1) {
      // Giving all keys of a move one easing is a common habit, and the last has nothing to shape.
      if (pending.has(frames[place - 1])) continue;
      const message = `cubic-bezier shapes the move to the next key, and ${id}.${leaf} has none after frame ${frame}.`;
      throw new Refusal("KEY_NOT_FOUND", `${message} Add that key in the same call.`);
    }
    const [start, end] = [keyOn(frame), keyOn(frames[place + 1])];
    const [x1, y1, x2, y2] = points;
    const [span, rise] = [end.frame - frame, end.data.numValue - start.data.numValue];
    makeBezier(tx, id, leaf, start, "left");
    putHandle(tx, id, leaf, start, "right", x1 * span, y1 * rise);
    // A move arrives straight at any other type of key.
    if (x2 === 1 && y2 === 1 && end.data.interpolation !== BEZIER) continue;
    if (end.data.interpolation === STEP && !end.data.easing && !pending.has(end.frame))
      holdByFormula(tx, id, leaf, end);
    makeBezier(tx, id, leaf, end, "right");
    putHandle(tx, id, leaf, end, "left", (x2 - 1) * span, (y2 - 1) * rise);
  }
  tx.claims.index = null;
}

/** @param {Transaction} tx */
export function applyBeziers(tx) {
  for (const [id, curves] of tx.beziers) {
    for (const [leaf, pending] of curves) shapeCurve(tx, id, leaf, pending);
  }
}
