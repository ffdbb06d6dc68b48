// A CSS gradient as a gradientShader's values. Cavalry centres a gradient on its shape's box. A linear
// one is as long as the box is wide, runs to the right and turns anticlockwise;
// a radial one's scale is a percentage of the box.

import { notApplied, Refusal } from "../failures.js";
import { typeOf } from "../layers.js";
import { canvasOf, GRADIENT_STOPS } from "../looks.js";
import { partType } from "../parts.js";
import { claimLength } from "./lists.js";
import { changePart } from "./parts.js";

/** @import { Canvas } from "../looks.js" */
/** @import { Values } from "./operations.js" */
/** @import { Transaction } from "./transaction.js" */

/**
 * @typedef {object} Gradient As motion_cavalry/css.py gives it.
 * @property {"linear" | "radial"} kind
 * @property {[number, string][]} stops
 * @property {number} [angle]
 * @property {number[]} [towards]
 * @property {boolean} [isCircle]
 * @property {string} [extent]
 * @property {{pixels?: number, share?: number}[]} [radii]
 * @property {number[]} [centre]
 */

/** @param {Canvas} canvas @param {Gradient} gradient */
function linearValues({ size: [width, height], unit, centre }, { angle, towards: [x, y] = [0, -1] }) {
  // Towards a corner, the middle of a gradient runs through the two other corners.
  const rotation = angle === undefined ? (Math.atan2(y * (width || 1), x * (height || 1)) * 180) / Math.PI : 90 - angle;
  const turn = (rotation * Math.PI) / 180;
  const length = Math.abs(width * Math.cos(turn)) + Math.abs(height * Math.sin(turn));
  return { rotation, scale: unit[0] && length ? length / unit[0] : 1, offset: centre };
}

/** @param {Canvas} canvas @param {Gradient} gradient */
function radialValues(
  { size, unit, centre },
  { isCircle, extent = "farthest-corner", radii, centre: at = [0.5, 0.5] },
) {
  const pick = extent.startsWith("closest") ? Math.min : Math.max;
  const sides = at.map((share, axis) => (size[axis] || 1) * pick(Math.abs(share), Math.abs(1 - share)));
  const toCorner = extent.endsWith("corner");
  const circle = toCorner ? Math.hypot(...sides) : pick(...sides);
  const scale = size.map((length, axis) => {
    const { pixels, share = 0 } = radii?.[axis] ?? radii?.[0] ?? {};
    const fitted = isCircle ? circle : sides[axis] * (toCorner ? Math.SQRT2 : 1);
    return (200 * (radii ? (pixels ?? share * (length || 1)) : fitted)) / (unit[axis] || 1);
  });
  const offset = [centre[0] + (at[0] - 0.5) * size[0], centre[1] + (0.5 - at[1]) * size[1]];
  return { rotation: 0, scale, offset };
}

/** @param {Values} values */
function onGenerator(values) {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [`generator.${name}`, value]));
}

/**
 * Gives a shader the gradient's kind and number of stops. Gives the values that are always set, and
 * those that may be keyed instead.
 * @param {Transaction} tx @param {string} id @param {string} shader @param {Gradient} gradient
 * @returns {{fixed: Values, values: Values}}
 */
export function shapeGradient(tx, id, shader, gradient) {
  const { kind, stops } = gradient;
  const type = `${kind}GradientShader`;
  const hasStops = () => api.getArrayCount(shader, GRADIENT_STOPS) === stops.length;
  if (!(partType(shader, "generator") === type && hasStops()) && api.getAnimatedAttributes(shader).length > 0) {
    const advice = `Keep its kind and its number of stops, or unkey the generator of ${shader} first.`;
    throw new Refusal("ATTRIBUTE_KEYED", `The gradient of ${id} has keys. ${advice}`);
  }
  if (!changePart(tx, shader, "generator", type)) throw notApplied(`${shader} did not become ${kind}.`);
  if (!hasStops()) {
    tx.touch(shader);
    tx.claims.expect(shader, GRADIENT_STOPS);
    tx.claims.dropInside(shader, GRADIENT_STOPS);
    const colours = stops.map(([, colour]) => colour.slice(0, 7));
    api.setGradientFromColors(shader, GRADIENT_STOPS, colours);
    if (!hasStops()) throw notApplied(`${shader} did not take ${stops.length} stops.`);
  }
  claimLength(tx, shader, GRADIENT_STOPS, stops.length);
  const stopValues = stops.flatMap(([position, color], index) => [
    [`${GRADIENT_STOPS}.${index}.position`, position],
    [`${GRADIENT_STOPS}.${index}.color`, color],
  ]);
  // Otherwise each letter gets a gradient of its own.
  const screenSpace = typeOf(id) === "textShape";
  const canvas = canvasOf(id, screenSpace);
  const isLinear = kind === "linear";
  // A box of no width gives no length to scale.
  const fit = isLinear ? { autoSetGradWidth: canvas.unit[0] === 0 } : { radiusMode: 1, radiusRatio: 1 };
  return {
    fixed: { ...onGenerator(fit), reverse: false, screenSpace },
    values: {
      ...Object.fromEntries(stopValues),
      ...onGenerator((isLinear ? linearValues : radialValues)(canvas, gradient)),
    },
  };
}
