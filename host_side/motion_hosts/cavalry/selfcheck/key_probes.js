// Keys, their curves and their easing. A path is keyed on `inputPath`; it is `path` that crashes.

import { EASING_FAMILIES } from "../tools/easing.js";
import { fresh, keyedShape, valueAt } from "./layers.js";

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

/**
 * Makes a key a Bezier one, with a handle at `xValue`, `yValue`.
 * @param {string} shape @param {number} frame @param {"in" | "out"} side @param {number} xValue @param {number} yValue
 */
function giveHandle(shape, frame, side, xValue, yValue) {
  const ends = { inHandle: side === "in", outHandle: side === "out", angleLocked: false, weightLocked: false };
  api.modifyKeyframe(shape, { [LEAF]: { frame, type: 0 } });
  api.modifyKeyframeTangent(shape, { [LEAF]: { frame, ...ends, xValue, yValue } });
}

/** @param {(curve: string) => unknown} probe */
function onCurve(probe) {
  const curve = curveNamedBy(keyedShape().shape);
  return curve ? probe(curve) : null;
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
  curves_take_set: () =>
    onCurve((curve) => {
      api.set(curve, { postInfinity: 1 });
      return api.get(curve, "postInfinity") === 1;
    }),
  curves_take_connect: () =>
    onCurve((curve) => {
      if (!api.hasAttribute(curve, "offset")) return false;
      api.connect(fresh("value"), "id", curve, "offset", true);
      return api.getInConnection(curve, "offset").startsWith("value#");
    }),
  keys_exist_as_layers() {
    const { shape, key } = keyedShape();
    const existed = api.layerExists(key);
    api.deleteKeyframe(shape, LEAF, 0);
    return existed && !api.layerExists(key);
  },
  zero_handles_stay_straight() {
    const { shape } = keyedShape();
    giveHandle(shape, 0, "out", 0, 0);
    giveHandle(shape, 10, "in", 10, 100);
    return [2, 7].every((frame) => Math.abs(valueAt(shape, frame) - 10 * frame) < 0.5);
  },
  floor_holds() {
    const { shape } = keyedShape();
    giveHandle(shape, 0, "in", 0, 0);
    api.magicEasing(shape, LEAF, 0, "Custom", "floor(x)");
    return valueAt(shape, 9) === 0 && valueAt(shape, 10) === 100;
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
    giveHandle(shape, 10, "in", 6, 90);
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
  slow_easings_halfway: () => ["SlowIn", "VerySlowIn"].map((name) => valueAt(easedShape(name).shape, 5)),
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
