// Shifts or scales the time of a layer or a comp.

import { vectorAbove } from "../attributes.js";
import { layersFallingShort, outFrameOf, setLifetime } from "../edit/lengthening.js";
import { HANDLES, rewriteCurve, rewrittenPaths, wholeKeys } from "../edit/rekeying.js";
import { setLeaves } from "../edit/set.js";
import { Refusal } from "../failures.js";
import { compOf, frameRangeOf, typeOf, withDescendants } from "../layers.js";
import { hasLifetime } from "../lifetime.js";
import { markerOf, markersOf } from "../markers.js";
import { sure } from "../sure.js";
import { listed } from "../text.js";
import { movesByItself, retimeDrivers } from "./clocks.js";
import { isBorrowed, reachOf } from "./reach.js";
import { offsetSign, retimeReferences } from "./references.js";
import { layerOrComp, planRevision, refuseAfterPrecompose } from "./revision.js";
import { lastFrameAfter, stretchOver, timeMapOf } from "./time_maps.js";

/** @import { Operation } from "../edit/operations.js" */
/** @import { Apply, Plan } from "../edit/plan.js" */
/** @import { NewKey, WholeKey } from "../edit/rekeying.js" */
/** @import { Revision } from "./revision.js" */
/** @import { TimeMap } from "./time_maps.js" */

const REMARKS = {
  rounded: "Rounded to whole frames",
  left: "Not retimed, so check them",
  cut: "The range ends between keys, so these moves were stretched evenly",
  remapped: "Retimed by keys on timeRemapping, as their comps are also shown at another timing",
  outside: "Keys now lie outside the comp, on",
  ends: "New endFrame",
};
const REMARKED = 6;

export class Retiming {
  /** @param {Revision} revision @param {boolean} isInTurn */
  constructor(revision, isInTurn) {
    this.revision = revision;
    this.isInTurn = isInTurn;
    this.hasGuessed = false;
    /** @type {Map<keyof typeof REMARKS, Set<string>>} */
    this.remarks = new Map();
    /** @type {Map<string, boolean>} */
    this.spreads = new Map();
  }

  /**
   * Finding it out changes the scene, so while the edit is planned it is guessed.
   * @param {string} outer @param {string} inner
   */
  offsetSign(outer, inner) {
    this.hasGuessed = !this.isInTurn;
    return this.isInTurn ? offsetSign(this.revision.tx, outer, inner) : 1;
  }

  /** @param {keyof typeof REMARKS} kind @param {string} text */
  remark(kind, text) {
    this.remarks.set(kind, (this.remarks.get(kind) ?? new Set()).add(text));
  }

  /** @param {TimeMap} map @param {number} frame @param {string} what */
  wholeFrame(map, frame, what) {
    const exact = map.at(frame);
    if (exact === frame) return frame;
    if (!Number.isInteger(exact)) this.remark("rounded", `${what} ${frame} to ${Math.round(exact)}`);
    return Math.round(exact);
  }

  /** @param {string} id @param {string} problem */
  collision(id, problem) {
    this.revision.refuse(id, new Refusal("KEY_COLLISION", problem, { layer: id }));
  }
}

/**
 * Each handle is stretched as the move that it shapes is. The outer ones follow their neighbours.
 * @param {WholeKey[]} keys @param {number[]} frames @returns {NewKey[]}
 */
function keysOnFrames(keys, frames) {
  const stretches = keys.slice(1).map((key, i) => (frames[i + 1] - frames[i]) / (key.frame - keys[i].frame));
  return keys.map((old, index) => {
    const sides = [stretches[index - 1] ?? stretches[0] ?? 1, stretches[index] ?? stretches[index - 1] ?? 1];
    const data = { ...old.data };
    for (const [side, handle] of HANDLES.entries()) {
      if (data[handle]) data[handle] = { ...data[handle], x: data[handle].x * sides[side] };
    }
    // Joined handles would pull each other back into line.
    for (const lock of ["locked", "weightLocked"]) if (data[lock] && sides[0] !== sides[1]) data[lock] = false;
    return { frame: frames[index], data, old };
  });
}

/**
 * Gives the frames that its keys had.
 * @param {Retiming} retiming @param {string} id @param {string} leaf @param {TimeMap} map @param {number[][]} ranges
 */
function retimeCurve(retiming, id, leaf, map, [[start, end], [, newEnd]]) {
  const { revision } = retiming;
  const keys = wholeKeys(id, leaf);
  const place = `${id}.${vectorAbove(leaf) ?? leaf}`;
  if (keys.every(({ frame }) => map.at(frame) === frame) || revision.skips(id)) return keys;
  const frames = keys.map(({ frame }) => retiming.wholeFrame(map, frame, place));
  for (const [index, { frame, data }] of keys.entries()) {
    const [moved, next] = [frames[index], keys[index + 1]];
    if (frame >= start && frame <= end && (moved < start || moved > newEnd)) retiming.remark("outside", place);
    if (!next) break;
    if (frames[index + 1] <= moved) {
      const landing = `the keys of ${id}.${leaf} at frames ${frame} and ${next.frame} would go to ${moved} and ${frames[index + 1]}`;
      retiming.collision(id, `Keys would collide: ${landing}. Give another amount or range, or unkey one first.`);
      return keys;
    }
    const isCut = map.scale !== 1 && stretchOver(map, frame, next.frame) === null;
    if (isCut && (data.pathValue || data.numValue !== next.data.numValue)) retiming.remark("cut", place);
  }
  const wanted = keysOnFrames(keys, frames);
  revision.add(id, rewrittenPaths(leaf, wanted), () => rewriteCurve(revision.tx, id, leaf, wanted));
  return keys;
}

/**
 * A layer that ran to its comp's end still does.
 * @param {Retiming} retiming @param {string} id @param {TimeMap} map @param {number[][]} ranges
 */
function retimeLifetime(retiming, id, map, [[, end], [, newEnd]]) {
  const [first, last] = [api.getInFrame(id), outFrameOf(id)];
  const inFrame = Math.ceil(map.at(first));
  const mapped = Math.max(lastFrameAfter(map, last), last >= end ? newEnd : -Infinity);
  if (mapped < inFrame && first <= last && map.scale === 1) {
    const landing = `the inFrame of ${id} would go to ${inFrame}, past its outFrame at ${mapped}`;
    retiming.collision(id, `Frames would collide: ${landing}. Give another amount or range.`);
  }
  const outFrame = first <= last ? Math.max(mapped, inFrame) : mapped;
  /** @type {[string, number, number][]} */
  const ends = [
    ["inFrame", first, inFrame],
    ["outFrame", last, outFrame],
  ];
  // The two must not pass each other on the way.
  for (const [path, old, frame] of inFrame > first ? ends.reverse() : ends) {
    if (frame !== old) retiming.revision.add(id, [path], () => setLifetime(retiming.revision.tx, id, path, frame));
  }
}

/**
 * `ranges` are the comp's, before and after.
 * @param {Retiming} retiming @param {Set<string>} layers @param {TimeMap} map @param {number[][]} ranges
 */
function retimeLayers(retiming, layers, map, ranges) {
  const { tx } = retiming.revision;
  for (const id of layers) {
    const leaves = api.getAnimatedAttributes(id).filter((leaf) => !isBorrowed(tx, id, leaf));
    const keys = leaves.flatMap((leaf) => retimeCurve(retiming, id, leaf, map, ranges));
    if (typeOf(id) === "compNode") continue;
    if (hasLifetime(id)) retimeLifetime(retiming, id, map, ranges);
    retimeDrivers(retiming, id, map, keys, layers);
  }
  for (const [comp, inner] of retimeReferences(retiming, layers, map)) retimeComp(retiming, comp, inner);
}

/** @param {Retiming} retiming @param {string} comp @param {TimeMap} map */
function retimeMarkers(retiming, comp, map) {
  const { tx } = retiming.revision;
  for (const { id, frame: old, name } of markersOf(comp)) {
    const frame = retiming.wholeFrame(map, old, `the marker ${name}`.trim());
    const paths = frame === old ? [] : [`marker@${old}`, `marker@${frame}`];
    retiming.revision.add(comp, paths, () => {
      tx.touch(comp);
      tx.markers.delete(comp);
      tx.claims.drop(comp, paths[0], "marker");
      for (const path of paths) tx.claims.expect(comp, path);
      tx.change(
        comp,
        id,
        frame,
        () => markerOf(id).frame,
        (absTime) => api.set(id, { absTime }),
      );
    });
  }
}

/** @param {Retiming} retiming @param {string} comp @param {TimeMap} map */
function retimeComp(retiming, comp, map) {
  const { revision } = retiming;
  const [start, end] = frameRangeOf(comp);
  /** A key on the last frame stays inside. @param {number} frame */
  const lastAfter = (frame) => Math.max(lastFrameAfter(map, frame), Math.round(map.at(frame)));
  const newEnd = lastAfter(end);
  if (newEnd < Math.max(start, 1)) {
    const message = `${comp} would end at frame ${newEnd}, and so have no length. Give another amount.`;
    revision.refuse(comp, new Refusal("INVALID_VALUE", message));
  }
  const [from, to] = ["playbackStart", "playbackEnd"].map((path) => api.get(comp, path));
  const playbackEnd = Math.min(Math.max(lastAfter(to), start, 1), newEnd);
  const playbackStart = from === start ? from : Math.min(Math.max(Math.ceil(map.at(from)), start), playbackEnd);
  if (newEnd !== end) {
    revision.add(comp, ["endFrame"], () => {
      layersFallingShort(revision.tx, comp, newEnd);
      setLeaves(revision.tx, comp, new Map([["endFrame", newEnd]]));
    });
    if (!revision.skips(comp)) retiming.remark("ends", `${newEnd} in ${comp}`);
  }
  if (playbackStart !== from || playbackEnd !== to) {
    const playback = new Map(Object.entries({ playbackStart, playbackEnd }));
    revision.add(comp, [...playback.keys()], () => setLeaves(revision.tx, comp, playback));
  }
  retimeMarkers(retiming, comp, map);
  retimeLayers(retiming, new Set(withDescendants(comp)), map, [
    [start, end],
    [start, newEnd],
  ]);
}

/** @param {Retiming} retiming @param {string} id @param {Operation} op */
function retimeTarget(retiming, id, op) {
  const { tx } = retiming.revision;
  const comp = compOf(id);
  if (!comp) throw new Refusal("INVALID_VALUE", `${id} is neither a comp nor a layer in one.`);
  const range = frameRangeOf(comp);
  if (id === comp) return retimeComp(retiming, comp, timeMapOf(op, range[0]));
  const { members, shared } = reachOf(tx, id);
  const origin = hasLifetime(id) ? Math.max(api.getInFrame(id), range[0]) : range[0];
  retimeLayers(retiming, members, timeMapOf(op, origin), [range, range]);
  for (const source of shared) if (movesByItself(tx, source)) retiming.remark("left", `${source} (shared)`);
}

/** @param {Operation} op @param {Plan} plan @returns {Apply} */
export function planRetime(op, plan) {
  refuseAfterPrecompose(plan);
  const target = sure(layerOrComp(op, plan));
  const inTurn = planRevision(plan, target, (revision, isInTurn) => {
    const retiming = new Retiming(revision, isInTurn);
    retimeTarget(retiming, target.id, op);
    return retiming;
  });
  return (tx) => {
    const { revision, found } = inTurn((early) => early.hasGuessed);
    revision.run();
    if (revision.steps.length === 0) tx.note(`Nothing of ${target.id} was retimed.`);
    for (const [kind, texts] of found.remarks) tx.note(`${REMARKS[kind]}: ${listed([...texts], REMARKED)}.`);
  };
}
