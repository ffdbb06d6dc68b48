// Loops. A curve goes with its last key, and so do its loops and its inputs, such as a rig control. An
// edit that keys the attribute again gives the new curve those of the old one.

import { pathOn } from "../aliases.js";
import { isUnder } from "../attributes.js";
import { curveOf } from "../curves.js";
import { notApplied, Refusal } from "../failures.js";
import { isStockInput, plugOf } from "../inputs.js";
import { restoreTowards } from "../snapshots/restoring.js";
import { describeChange } from "../snapshots/snapshot.js";
import { unknownName } from "../suggestions.js";
import { LOOPS } from "../traits.js";
import { keyedUnder } from "./keys.js";
import { touchSharedPart } from "./parts.js";
import { plainWord } from "./values.js";

/** @import { Snapshot } from "../snapshots/snapshot.js" */
/** @import { Operation } from "./operations.js" */
/** @import { Apply, Plan } from "./plan.js" */
/** @import { Transaction } from "./transaction.js" */

const LOOP_SYNONYMS = new Map([
  ["cycle", "loop"],
  ["pingpong", "oscillate"],
  ["offset", "loopwithoffset"],
  ["none", "hold"],
]);

/** @param {string} mode */
function loopNumber(mode) {
  const modes = new Map([[0, "Hold"], ...LOOPS]);
  const word = LOOP_SYNONYMS.get(plainWord(mode)) ?? plainWord(mode);
  for (const [number, name] of modes) if (plainWord(name) === word) return number;
  const names = [...modes.values()];
  throw unknownName("INVALID_VALUE", "loop mode not found", mode, names, `The modes are ${names.join(", ")}.`);
}

/** @param {Transaction} tx @param {string} id @param {string} leaf @param {string} side @param {number} number */
function setLoop(tx, id, leaf, side, number) {
  const problem = () => {
    const curve = curveOf(id, leaf);
    if (!curve) return `Cavalry names no curve for ${id}.${leaf}, so it cannot be looped.`;
    return api.get(curve, side) !== number && `${id}.${leaf} did not take its loop.`;
  };
  const again = () => {
    const curve = curveOf(id, leaf);
    if (!curve) return;
    tx.touch(id);
    api.set(curve, { [side]: number });
  };
  touchSharedPart(tx, id, leaf);
  tx.claims.expect(id, `${leaf}@${side}`);
  tx.claims.add(id, leaf, side, { problem, again });
  again();
  const failure = problem();
  if (failure) throw notApplied(failure);
}

/** @param {Operation<"layer">} op @param {Plan} plan @returns {Apply} */
export function planLoop({ layer: name, attr, before, mode = before ? undefined : "Loop" }, plan) {
  const layer = plan.layer(name);
  const sides = Object.entries({ preInfinity: before, postInfinity: mode }).flatMap(([side, given]) =>
    given === undefined ? [] : [{ side, number: loopNumber(given) }],
  );
  const root = layer.id && attr !== undefined ? pathOn(layer.id, attr) : null;
  const keyed = layer.id ? api.getAnimatedAttributes(layer.id).filter((leaf) => !root || isUnder(leaf, root)) : [];
  if (root) plan.attribute(layer, root);
  plan.overwrites(layer, ...keyed.flatMap((leaf) => sides.map(({ side }) => `${leaf}@${side}`)));
  return (tx) => {
    const { id } = layer;
    const leaves = attr === undefined ? api.getAnimatedAttributes(id) : keyedUnder(tx, id, pathOn(id, attr));
    if (leaves.length === 0) {
      throw new Refusal("KEY_NOT_FOUND", `${attr ? `${id}.${attr}` : id} has no keys to loop. Key it first.`);
    }
    for (const leaf of leaves) for (const { side, number } of sides) setLoop(tx, id, leaf, side, number);
  };
}

/** @param {Snapshot} snapshot @param {string} leaf */
function hasSettings({ values, inputs }, leaf) {
  const rigged = Object.entries(inputs).some(
    ([path, source]) => path.startsWith(`${leaf}@`) && !isStockInput(plugOf(source), path.slice(leaf.length + 1)),
  );
  return rigged || values[`${leaf}@preInfinity`] || values[`${leaf}@postInfinity`];
}

/** @param {Transaction} tx @param {string} id @param {string[]} leaves */
function carrySettings(tx, id, leaves) {
  tx.baseline.readAll();
  for (let tries = 0; ; tries++) {
    const [{ before, after, changes }] = tx.baseline.compare([id]);
    const lost = changes.filter(({ path }) => leaves.includes(/^(.+)@[a-z]/i.exec(path)?.[1] ?? ""));
    if (lost.length === 0) return;
    if (tries === 2) throw notApplied(`New keys lost a setting of the old ones: ${describeChange(id, lost[0])}.`);
    restoreTowards(tx, id, lost, before, after);
  }
}

/** @param {Transaction} tx */
export function keepLoops(tx) {
  for (const [id, leaves] of tx.emptiedCurves) {
    const keyedAgain = [...leaves].filter((leaf) => tx.curve(id, leaf).size > 0);
    if (keyedAgain.length > 0) carrySettings(tx, id, keyedAgain);
    const before = tx.baseline.snapshots.get(id);
    for (const leaf of leaves) {
      if (!before || keyedAgain.includes(leaf) || !hasSettings(before, leaf)) continue;
      tx.note(`The loop or rig control of ${id}.${leaf} went with its last key.`);
    }
  }
}
