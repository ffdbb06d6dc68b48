// Keys, their curves and their easing. A path is keyed on `inputPath`; it is `path` that crashes.

import { EASING_FAMILIES } from "../tools/easing.js";
import { fresh, keyedShape } from "./layers.js";

const LEAF = "position.x";

/** @param {string} shape */
function curveNamedBy(shape) {
  return api.getInConnection(shape, LEAF).split(".")[0];
}

/** @param {string} name */
function easedShape(name) {
  const made = keyedShape();
  api.magicEasing(made.shape, LEAF, 0, name);
  return made;
}

/** @param {string} name */
function numberOfEasing(name) {
  return api.get(easedShape(name).key, "data")?.easing ?? null;
}

/** @param {string} shape */
function valueHalfway(shape) {
  const frame = api.getFrame();
  api.setFrame(5);
  const value = api.get(shape, LEAF);
  api.setFrame(frame);
  return Math.round(value * 100) / 100;
}

export const keyProbes = {
  curve_is_named: () => curveNamedBy(keyedShape().shape).startsWith("animationCurve#"),
  keys_show_as_input: () => api.getInConnectedAttributes(keyedShape().shape).includes(LEAF),
  loop_outlives_keys() {
    const { shape } = keyedShape();
    if (!curveNamedBy(shape)) return null;
    api.set(curveNamedBy(shape), { postInfinity: 1 });
    api.deleteAnimation(shape, LEAF);
    api.keyframe(shape, 0, { [LEAF]: 0 });
    return api.get(curveNamedBy(shape), "postInfinity") === 1;
  },
  key_data: () => api.get(keyedShape().key, "data")?.numValue === 0,
  key_data_is_writable() {
    const { shape, key } = keyedShape();
    const plain = api.get(key, "data");
    if (!plain) return false;
    api.magicEasing(shape, LEAF, 0, "SlowIn");
    api.set(key, { data: plain });
    return JSON.stringify(api.get(key, "data")) === JSON.stringify(plain);
  },
  handle_offset() {
    const { shape } = keyedShape();
    const ends = { inHandle: true, outHandle: false, angleLocked: false, weightLocked: false };
    api.modifyKeyframe(shape, { [LEAF]: { frame: 10, type: 0 } });
    api.modifyKeyframeTangent(shape, { [LEAF]: { frame: 10, ...ends, xValue: 6, yValue: 90 } });
    const handle = api.get(api.getKeyframeIdsForAttribute(shape, LEAF)[1], "data")?.leftBez;
    return handle && [handle.x, handle.y].map(Math.round);
  },
  names_easings() {
    return api.getMagicEasing?.(easedShape("SlowIn").shape, LEAF, 0)?.easingName === "SlowIn";
  },
  easing_numbers_hold() {
    const families = [...EASING_FAMILIES].map(([first, ends]) => ({ first, names: [...ends, ends.join("")] }));
    return families.every(({ first, names }) => names.every((name, side) => numberOfEasing(name) === first + side));
  },
  slow_easing_numbers: () => ["SlowIn", "SlowOut", "SlowInSlowOut", "VerySlowIn"].map(numberOfEasing),
  slow_easings_halfway: () => ["SlowIn", "VerySlowIn"].map((name) => valueHalfway(easedShape(name).shape)),
  path_keys() {
    const shape = fresh("editableShape");
    const points = [0, 50].map((x) => ({
      points: Array(3).fill({ x, y: 0 }),
      gradientLocked: false,
      weightLocked: false,
    }));
    api.keyframe(shape, 3, { inputPath: { contours: [{ closed: false, points }], fillType: 0, version: 1 } });
    const [key] = api.getKeyframeIdsForAttribute(shape, "inputPath");
    return Boolean(key) && api.get(key, "data")?.pathValue?.contours[0].points.length === 2;
  },
};
