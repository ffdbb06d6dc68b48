// Brings a text in or takes it out piece by piece. A subMesh is keyed once, and a stagger delays that
// move for each piece.

import { Refusal } from "../failures.js";
import { typeOf } from "../layers.js";
import { unknownName } from "../suggestions.js";
import { sure } from "../sure.js";
import { attachHelper, helpersFor, makeHelper, planRetiring, retireHelpers } from "./helpers.js";
import { easingOf, keyValues } from "./keys.js";
import { setValues } from "./set.js";
import { plugInto } from "./wiring.js";

/** @import { Operation } from "./operations.js" */
/** @import { Apply, Plan } from "./plan.js" */

// The subMesh's levelMode, and what matches one piece.
/** @type {Record<string, [number, RegExp]>} */
const PIECES = { line: [1, /^.*\S/gm], word: [2, /\S+/g], letter: [3, /[^\s\p{M}]/gu] };
// Each value's attribute on the subMesh, and what leaves a piece as it is.
/** @type {Map<string, [string, number]>} */
const PIECE_VALUES = new Map([
  ["position", ["shapePosition", 0]],
  ["rotation", ["shapeRotation", 0]],
  ["scale", ["shapeScale", 1]],
  ["opacity", ["shapeOpacity", 100]],
]);
const MULTIPLY_OPACITY = 1;

/** @param {Operation<"values">} op @returns {[string, unknown, number][]} */
function pieceValues({ values }) {
  return Object.entries(values).map(([path, value]) => {
    const [, name, channel] = /^([^.]*)(.*)$/s.exec(path) ?? [];
    const names = [...PIECE_VALUES.keys()];
    const [attr, rest] = PIECE_VALUES.get(name) ?? [];
    if (attr) return [attr + (name === "rotation" ? channel.replace(".z", "") : channel), value, sure(rest)];
    throw unknownName("ATTRIBUTE_NOT_FOUND", "a stagger cannot move", path, names, `It takes ${names.join(", ")}.`);
  });
}

/** @param {Operation<"layer" | "values">} op @param {Plan} plan @returns {Apply} */
export function planStagger(op, plan) {
  const layer = plan.layer(op.layer);
  const { unit = "letter", mode = "in", frame = 0, duration = 12, delay = 2, reverse = false, expression } = op;
  if (layer.type !== "textShape") {
    const advice = "For a duplicator's copies, connect a stagger layer to shapeTimeOffset.";
    throw new Refusal("INVALID_VALUE", `stagger takes a text, not a ${layer.type}. ${advice}`);
  }
  if (mode !== "in" && mode !== "out") throw new Refusal("INVALID_VALUE", "A stagger's mode is in or out.");
  const easing = easingOf(op);
  const moves = pieceValues(op);
  const role = `stagger ${mode}`;
  /** @param {string} helper */
  const isEarlier = (helper) => typeOf(helper) === "subMesh" && api.getNiceName(helper).includes(`: ${role}`);
  const earlier = () => helpersFor(plan.tx, layer.id, "deformers", isEarlier, []);
  if (layer.id) planRetiring(plan, layer, earlier().spare);
  return (tx) => {
    const { id } = layer;
    const [levelMode, piece] = PIECES[unit];
    const spread = delay * ((String(api.get(id, "text")?.text).match(piece)?.length ?? 1) - 1);
    retireHelpers(tx, id, earlier().spare);
    const mesh = attachHelper(tx, id, "deformers", "subMesh", role);
    setValues(tx, mesh, { levelMode, opacityMode: MULTIPLY_OPACITY, transformAroundCenter: true });
    // Cavalry can only delay later pieces, or hasten them. Hastened, the last must still start at `frame`.
    const shift = reverse ? Math.ceil(spread) : 0;
    const [away, home] = [1, 2].map((field) => Object.fromEntries(moves.map((move) => [move[0], move[field]])));
    keyValues(tx, mesh, mode === "in" ? away : home, { frame: frame + shift, expression }, easing);
    keyValues(tx, mesh, mode === "in" ? home : away, { frame: frame + shift + duration }, null);
    const timer = makeHelper(tx, mesh, "stagger", `${sure(tx.made.get(mesh)).name} delay`);
    setValues(tx, timer, { minimum: 0, maximum: spread, strength: reverse ? 100 : -100 });
    plugInto(tx, { layer: timer, attr: "id" }, mesh, tx.attribute(mesh, "shapeTimeOffset"));
    tx.note(`The ${unit}s of ${id} move ${mode} from frame ${frame} to ${frame + duration + Math.ceil(spread)}.`);
  };
}
