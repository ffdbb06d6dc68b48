// Retimes nested comps. A reference is moved by its timeOffset. Its comp is stretched if nothing else shows it at
// another timing; otherwise the reference gets keys on timeRemapping.

import { rewriteCurve } from "../edit/rekeying.js";
import { setValues } from "../edit/set.js";
import { boundPaths } from "../edit/transforms.js";
import { notApplied } from "../failures.js";
import { atFrame, frameRangeOf } from "../layers.js";
import { nestedIn } from "./reach.js";
import { nestedMap, stretchOver } from "./time_maps.js";

/** @import { Transaction } from "../edit/transaction.js" */
/** @import { Revision } from "./revision.js" */
/** @import { TimeMap } from "./time_maps.js" */

/**
 * @typedef {object} Retiming What references need of the retime that is under way.
 * @property {Revision} revision
 * @property {(outer: string, inner: string) => number} offsetSign
 * @property {(kind: "left" | "remapped", text: string) => void} remark
 * @property {(map: TimeMap, frame: number, what: string) => number} wholeFrame
 */

/**
 * What timeOffset a reference gets from being moved one frame later: 1 or -1. Cavalry does not document it, so
 * a reference is made to find out.
 * @param {Transaction} tx @param {string} outer @param {string} inner
 */
export function offsetSign(tx, outer, inner) {
  if (tx.offsetSign) return tx.offsetSign;
  const id = atFrame(outer, null, () => tx.make("compositionReference", () => api.createCompReference(inner)));
  api.offsetLayerTime(id, 1);
  tx.offsetSign = api.get(id, "timeOffset");
  api.deleteLayer(id);
  if (api.layerExists(id)) throw notApplied(`${id} is still there after it was deleted.`);
  tx.fresh.delete(id);
  tx.made.delete(id);
  if (Math.abs(tx.offsetSign) !== 1) throw notApplied("Cavalry does not move a nested comp by its timeOffset.");
  return tx.offsetSign;
}

/**
 * Where the nested comp's frame 0 lies before and after, and the timeOffset that puts it there.
 * @param {Retiming} retiming @param {string} id @param {string} comp @param {TimeMap} map
 */
function timelinePlace(retiming, id, comp, map) {
  const [first, last] = frameRangeOf(comp);
  const offset = api.get(id, "timeOffset");
  const staysAtZero = offset === 0 && map.at(first) === first;
  const sign = staysAtZero ? 1 : retiming.offsetSign(api.getParentComp(id), comp);
  const start = offset * sign;
  const newStart = map.at(start + first) - first;
  const isShift = stretchOver(map, start + first, start + last) === 1;
  return { id, start, newStart, offset: newStart * sign, isShift };
}

/** @param {Retiming} retiming @param {string} id @param {number[]} span In the outer comp. @param {TimeMap} map */
function remap(retiming, id, [first, last], map) {
  const sides = map.cuts.flatMap((cut) => [Math.floor(cut), Math.ceil(cut)]);
  const frames = [...new Set([first, ...sides.filter((frame) => frame > first && frame < last), last])];
  const keys = frames.map((frame) => ({
    frame: retiming.wholeFrame(map, frame, `${id}.timeRemapping`),
    data: { numValue: (100 * (frame - first)) / (last - first) },
  }));
  if (keys.some(({ frame }, index) => frame <= keys[index - 1]?.frame)) return retiming.remark("left", id);
  retiming.revision.add(id, ["timeRemapping"], () => rewriteCurve(retiming.revision.tx, id, "timeRemapping", keys));
  retiming.remark("remapped", id);
}

/**
 * Gives the nested comps that are to be retimed in turn.
 * @param {Retiming} retiming @param {Set<string>} layers @param {TimeMap} map @returns {[string, TimeMap][]}
 */
export function retimeReferences(retiming, layers, map) {
  const { revision } = retiming;
  return nestedIn(layers).flatMap(({ comp, references, isShared }) => {
    const places = references.flatMap((id) => {
      const bound = boundPaths(id);
      // Its keys are retimed like any others.
      if (bound.includes("timeRemapping") || revision.skips(id)) return [];
      if (!bound.includes("timeOffset")) return [timelinePlace(retiming, id, comp, map)];
      retiming.remark("left", `${id}.timeOffset`);
      return [];
    });
    const isAlike = map.cuts.length === 0 || places.every(({ start }) => start === places[0].start);
    const isOwn = !isShared && isAlike && places.length === references.length;
    for (const { id, start, newStart, offset, isShift } of places) {
      const span = frameRangeOf(comp).map((frame) => frame + start);
      if (!isShift && !isOwn) remap(retiming, id, span, map);
      else if (newStart !== start)
        revision.add(id, ["timeOffset"], () => setValues(revision.tx, id, { timeOffset: offset }));
    }
    return isOwn && !places[0].isShift ? [[comp, nestedMap(map, places[0].start, places[0].newStart)]] : [];
  });
}
