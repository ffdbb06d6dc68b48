// A comp's time markers. They have no uuid, so a snapshot knows each by its frame and label.

import { atFrame } from "./layers.js";
import { remembered } from "./maps.js";

/** @import { Change } from "./snapshots/snapshot.js" */

/** @typedef {{id: string, frame: number, name: string}} Marker */

/** @param {string} id @returns {Marker} */
export function markerOf(id) {
  return { id, frame: api.get(id, "absTime"), name: api.get(id, "label") };
}

/**
 * Cavalry lists only the active comp's.
 * @param {string} comp
 */
export function markersOf(comp) {
  return atFrame(comp, null, () => api.getTimeMarkers().map(markerOf)).sort((a, b) => a.frame - b.frame);
}

/**
 * A snapshot's section: the labels on each frame.
 * @param {{frame: number, name: string}[]} markers @returns {Record<string, string[]>}
 */
export function markerFacts(markers) {
  /** @type {Map<string, string[]>} */
  const labels = new Map();
  for (const { frame, name } of markers) remembered(labels, `marker@${frame}`, () => []).push(name);
  return Object.fromEntries([...labels].map(([path, names]) => [path, names.sort()]));
}

/**
 * A marker may drive keys, so one that is there is moved or renamed rather than made anew.
 * @param {string} comp @param {Change[]} changes
 */
export function restoreMarkers(comp, changes) {
  const wanted = new Map(changes.map(({ path, before = [] }) => [Number(path.split("@")[1]), before]));
  let spare = markersOf(comp).filter(({ frame }) => wanted.has(frame));
  let missing = [...wanted].flatMap(([frame, names]) => names.map((/** @type {string} */ name) => ({ frame, name })));
  /** @type {((marker: {frame: number, name: string}) => unknown)[]} */
  const likenesses = [({ frame, name }) => `${frame} ${name}`, ({ name }) => name, ({ frame }) => frame];
  for (const likeness of likenesses) {
    /** @type {Map<unknown, Marker[]>} */
    const alike = new Map();
    for (const marker of spare) remembered(alike, likeness(marker), () => []).push(marker);
    missing = missing.filter((lost) => {
      const found = alike.get(likeness(lost))?.pop();
      if (found && found.frame !== lost.frame) api.set(found.id, { absTime: lost.frame });
      if (found && found.name !== lost.name) api.set(found.id, { label: lost.name });
      return !found;
    });
    spare = [...alike.values()].flat();
  }
  atFrame(comp, null, () => {
    for (const { id } of spare) api.removeTimeMarker(id);
    for (const { frame, name } of missing) api.set(api.createTimeMarker(frame), { label: name });
  });
}
