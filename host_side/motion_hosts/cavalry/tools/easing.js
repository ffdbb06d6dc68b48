// Says how a key's move is eased, in words that `key` takes back. It changes nothing in the scene.
//
// A key's data leaves some things open: it names a Magic Easing by an unpublished number, and may
// lack a handle. There, each likely curve is compared with the attribute's values between the keys.

import { interpolationOf } from "./curves.js";
import { atFrame, compOf, frameRangeOf } from "./layers.js";
import { cubicAt } from "./numbers.js";

/** @import { KeyData } from "./curves.js" */

/** @typedef {{x: number, y: number}} Handle Measured from its key. */
/** @typedef {KeyData & {leftBez?: Handle, rightBez?: Handle, leftSpeed?: number, rightSpeed?: number}} Data */
/** @typedef {{frame: number, data: Data}} End */
/** @typedef {{easing?: string, expression?: string}} Easing Empty for a straight move. */
/** @typedef {{said: Easing, progress: (x: number) => number}} Candidate */

const FRAMES_SAMPLED = 5;
const SAME_PROGRESS = 1e-4;
const CUSTOM = 34;
// The numbers come in threes: for a move's start, its end, and both. A published script lists the
// curves; it does not say which of those below 22 are the two that Cavalry calls Slow.
export const EASING_FAMILIES = new Map([
  [22, ["SpringIn", "SpringOut"]],
  [25, ["SmallSpringIn", "SmallSpringOut"]],
  [28, ["AnticipateIn", "OvershootOut"]],
  [31, ["BounceIn", "BounceOut"]],
]);
// Slow starts, in ExprTk and as functions.
/** @type {[string, (x: number) => number][]} */
const SLOW_STARTS = [
  ...[2, 3, 4, 5, 6].map((n) => /** @type {[string, (x: number) => number]} */ ([`pow(x, ${n})`, (x) => x ** n])),
  ["(1 - cos((x) * pi / 2))", (x) => 1 - Math.cos((x * Math.PI) / 2)],
  ["(1 - sqrt(1 - pow(x, 2)))", (x) => 1 - Math.sqrt(1 - x * x)],
  ["pow(2, 10 * (x) - 10)", (x) => 2 ** (10 * x - 10)],
];

// The names that edits have seen Cavalry give these numbers.
/** @type {Map<number, string>} */
const learnedEasings = new Map();

/** @param {number} number @param {string} name */
export function learnEasing(number, name) {
  learnedEasings.set(number, name);
}

/** @param {number} number */
export function easingName(number) {
  const side = (number - 1) % 3;
  const ends = EASING_FAMILIES.get(number - side);
  return learnedEasings.get(number) ?? (ends && (ends[side] ?? ends.join("")));
}

/** @param {number} number @returns {Candidate[]} */
function slowCurves(number) {
  return SLOW_STARTS.map(([text, start]) => {
    /** @param {string} x */
    const at = (x) => text.replace(/\bx\b/, x);
    /** @type {[string, (x: number) => number][]} */
    const sides = [
      [text, start],
      [`1 - ${at("1 - x")}`, (x) => 1 - start(1 - x)],
      [
        `(1 + ${at("min(2 * x, 1)")} - ${at("min(2 - 2 * x, 1)")}) / 2`,
        (x) => (1 + start(Math.min(2 * x, 1)) - start(Math.min(2 - 2 * x, 1))) / 2,
      ],
    ];
    const [expression, progress] = sides[(number + 2) % 3];
    return { said: { easing: "Custom", expression }, progress };
  });
}

/** @param {number[]} points @returns {Candidate} */
function bezierCurve(points) {
  const [x1, y1, x2, y2] = points.map((n) => Number(n.toFixed(6)) + 0);
  /** @param {number} x */
  const progress = (x) => {
    let t = 0.5;
    for (let step = 0.25; step > 1e-9; step /= 2) t += cubicAt(x1, x2, t) < x ? step : -step;
    return cubicAt(y1, y2, t);
  };
  const isStraight = x1 === y1 && x2 === y2;
  return { said: isStraight ? {} : { easing: `cubic-bezier(${x1}, ${y1}, ${x2}, ${y2})` }, progress };
}

/**
 * The one curve that two keys' handles give, or all that they may give; none that `key` would refuse.
 * @param {End} start @param {End} end
 */
function bezierCurves(start, end) {
  const [frames, rise] = [end.frame - start.frame, end.data.numValue - start.data.numValue];
  /** @type {(data: Data, given: Handle | undefined, sign: number) => Handle[]} */
  const handles = (data, given, sign) => {
    if (given && interpolationOf(data) === "Bezier") return [given];
    return [{ x: 0, y: 0 }, { x: (sign * frames) / 3, y: 0 }, ...(given ? [given] : [])];
  };
  /** @param {number} y */
  const share = (y) => (y === 0 ? 0 : y / rise);
  return handles(start.data, start.data.rightBez, 1)
    .flatMap((a) =>
      handles(end.data, end.data.leftBez, -1).map((b) => [a.x / frames, share(a.y), 1 + b.x / frames, 1 + share(b.y)]),
    )
    .filter((points) => points.every((n, i) => (i % 2 ? Number.isFinite(n) : Math.abs(n - 0.5) < 0.500001)))
    .map(bezierCurve);
}

// For the keys of one number.
export class EasingReader {
  /** @param {string} id @param {string} leaf */
  constructor(id, leaf) {
    this.id = id;
    this.leaf = leaf;
    /** @type {Map<number, Candidate>} */
    this.measured = new Map();
  }

  /**
   * Null if it cannot be told. `end` is null for the last key, and for what is not a number.
   * @param {End} start @param {End | null} end @returns {Easing | null}
   */
  of(start, end) {
    if (start.data.easing) return this.magic(start, end);
    const [leaves, arrives] = [interpolationOf(start.data), end && interpolationOf(end.data)];
    if (leaves === "Step") return { easing: leaves };
    if (!end || (leaves !== "Bezier" && arrives !== "Bezier")) return {};
    const curves = bezierCurves(start, end);
    // A position's handles count only while its speeds are 1.
    const isPlain = (start.data.rightSpeed ?? 1) === 1 && (end.data.leftSpeed ?? 1) === 1;
    if (curves.length === 1 && isPlain && leaves === arrives) return curves[0].said;
    return this.fitting([bezierCurve([0, 0, 1, 1]), ...curves], start, end)[0]?.said ?? null;
  }

  /** @param {End} start @param {End | null} end @returns {Easing | null} */
  magic(start, end) {
    const { easing: number = 0, exprEasing: expression } = start.data;
    const name = api.getMagicEasing?.(this.id, this.leaf, start.frame)?.easingName ?? easingName(number);
    if (name === "Custom" || number === CUSTOM) return expression ? { easing: "Custom", expression } : null;
    if (name) return { easing: name };
    const known = this.measured.get(number);
    const curves = known ? [known] : end ? this.fitting(slowCurves(number), start, end) : [];
    if (curves.length === 1) this.measured.set(number, curves[0]);
    return curves[0]?.said ?? null;
  }

  /**
   * Those that give the attribute's values on frames between the two keys.
   * @param {Candidate[]} candidates @param {End} start @param {End} end
   */
  fitting(candidates, start, end) {
    const { id, leaf } = this;
    const comp = compOf(id);
    if (!comp) return [];
    const [first, last] = frameRangeOf(comp);
    const [low, high] = [Math.max(start.frame + 1, first), Math.min(end.frame - 1, last)];
    const length = Math.min(FRAMES_SAMPLED, high - low + 1);
    if (length < Math.min(FRAMES_SAMPLED, end.frame - start.frame - 1)) return [];
    const frames = Array.from({ length }, (_, n) => low + Math.floor(((high - low + 1) * (n + 0.5)) / length));
    const values = atFrame(comp, null, () => frames.map((frame) => atFrame(comp, frame, () => api.get(id, leaf))));
    const [from, rise] = [start.data.numValue, end.data.numValue - start.data.numValue];
    const rounding = api.getAttrType(id, leaf) === "double" ? 1e-6 : 1;
    /** @param {Candidate} candidate */
    const fits = ({ progress }) =>
      frames.every((frame, n) => {
        const expected = from + rise * progress((frame - start.frame) / (end.frame - start.frame));
        return values[n] !== null && Math.abs(values[n] - expected) <= Math.abs(rise) * SAME_PROGRESS + rounding;
      });
    return candidates.filter(fits);
  }
}
