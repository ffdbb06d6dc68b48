// What others have changed on one layer since an agent saw it, and who they were.

import { remembered } from "../maps.js";
import { identical } from "../snapshots/snapshot.js";
import { factHolds, factsIn, isAbout, realChanges, withFacts } from "./facts.js";
import { isSameText, lookAt } from "./looks.js";
import { layerRecord, readWrites, recordToEdit } from "./records.js";

/** @import { Change, Snapshot } from "../snapshots/snapshot.js" */
/** @import { Look } from "./looks.js" */
/** @import { Sighting, Trace } from "./records.js" */
/** @import { Witness } from "./viewers.js" */

/** @typedef {Change & {by?: string, expected: Snapshot, present: Snapshot}} Unseen `by` is absent for the artist. */

/**
 * A key's value and its easing are written apart.
 * @param {Change} change @returns {Change[]}
 */
function splitKeyChange(change) {
  const { section, path, before, after } = change;
  if (section !== "keys" || !before || !after) return [change];
  const [was, is] = [before, after].map(({ numValue, pathValue, ...easing }) => [{ numValue, pathValue }, easing]);
  return ["value", "easing"]
    .filter((_, index) => !identical(was[index], is[index]))
    .map((part) => ({ ...change, path: `${path}.${part}` }));
}

/**
 * The agent that lengthened the comp, if a layer's out frame has only followed its end.
 * @param {Witness} witness @param {string} id @param {Change} change @param {number} since
 */
function stretcherOf(witness, id, { path, before, after }, since) {
  if (path !== "outFrame") return undefined;
  const stretches = layerRecord(witness, api.getParentComp(id))
    .traces.flatMap((trace) => (trace.stretches ?? []).map((stretch) => ({ ...stretch, trace })))
    .filter(({ at }) => at > since);
  return stretches.some(({ from }) => from === before)
    ? stretches.findLast(({ to }) => to === after)?.trace
    : undefined;
}

/**
 * Whether the texts show, unparsed, that the layer is just as it was seen, or as the agent's one write left it.
 * @param {Sighting} seen @param {Trace | undefined} own @param {Look} now
 */
function isAsLeft(seen, own, now) {
  if (!own) return isSameText(seen.look, now);
  const [write, ...later] = own.unread.filter(({ at }) => at > seen.at);
  if (!write || later.length > 0 || Object.values(own.facts).some(({ at }) => at > seen.at)) return false;
  return (seen.look === now || isSameText(seen.look, write.before)) && isSameText(write.after, now);
}

/**
 * `now` is the layer at present. If it was not read in the same way as what was seen, it is read again.
 * @param {Witness} witness @param {string} id @param {Sighting} seen @param {Look} now @returns {Unseen[]}
 */
export function unseenChanges(witness, id, seen, now) {
  const traces = layerRecord(witness, id).traces.filter(
    ({ uuid, lastAt = 0 }) => uuid === now.uuid && lastAt > seen.at,
  );
  const own = traces.find(({ key }) => key === witness.key);
  if (isAsLeft(seen, own, now)) return [];
  /** @type {Map<boolean, Snapshot>} */
  const readings = new Map();
  const presentAs = (isQueried = false) =>
    remembered(readings, isQueried, () =>
      factsIn(id, isQueried === Boolean(now.isQueried) ? now : lookAt(id, isQueried)),
    );
  /** @param {Trace | undefined} trace */
  const factsOf = (trace) => {
    if (!trace) return [];
    if (trace.unread.length > 0) recordToEdit(witness, id);
    readWrites(id, trace);
    return Object.values(trace.facts).filter(({ at }) => at > seen.at);
  };
  const ownFacts = factsOf(own);
  const [expected, present] = [withFacts(id, factsIn(id, seen.look), ownFacts), presentAs(seen.look.isQueried)];
  const changes = realChanges(id, expected, present);
  if (changes.length === 0) return [];
  const written = traces.map((trace) => ({ trace, facts: trace === own ? ownFacts : factsOf(trace) }));

  /** The agent whose writes there are the latest that still hold. @param {Change} change */
  const authorOf = (change) => {
    let [author, latest] = [stretcherOf(witness, id, change, seen.at), 0];
    for (const { trace, facts } of written) {
      const near = facts.filter((fact) => isAbout(fact, change, !fact.isQueried === !seen.look.isQueried));
      const at = Math.max(0, ...near.map((fact) => fact.at));
      if (at > latest && near.every((fact) => factHolds(id, fact, presentAs(fact.isQueried)))) {
        [author, latest] = [trace, at];
      }
    }
    return author;
  };
  return changes.flatMap((change) => {
    const author = authorOf(change);
    if (author?.key === witness.key) return [];
    return splitKeyChange(change).map((part) => ({ ...part, by: author?.name, expected, present }));
  });
}

/** @param {Witness} witness @param {string} id @param {string} uuid @param {number} since */
export function makerOf(witness, id, uuid, since) {
  return layerRecord(witness, id).traces.findLast((trace) => trace.uuid === uuid && (trace.made?.at ?? 0) > since)
    ?.name;
}

/** @param {Witness} witness @param {string} id @param {string} uuid @param {number} since */
export function deleterOf(witness, id, uuid, since) {
  return layerRecord(witness, id).traces.findLast((trace) => trace.uuid === uuid && (trace.deletedAt ?? 0) > since)
    ?.name;
}
