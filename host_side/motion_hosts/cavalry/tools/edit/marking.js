// Putting a marker on a comp's timeline, or taking one off.

import { notApplied, Refusal } from "../failures.js";
import { remembered } from "../maps.js";
import { markerOf, markersOf } from "../markers.js";
import { listed, quoted } from "../text.js";

/** @import { Operation } from "./operations.js" */
/** @import { Apply, Plan } from "./plan.js" */
/** @import { Transaction } from "./transaction.js" */

// A snapshot holds only a marker's frame and label, so one with more could not be put back.
const STOCK_SETTINGS = { drawColorId: 5, showRegion: false, useRelPlacement: false };

/** @param {string} id @param {number} frame */
function refuseUnlessPlain(id, frame) {
  if (api.get(id, "locked")) {
    throw new Refusal("LAYER_LOCKED", `The marker at frame ${frame} is locked. Ask the user to unlock it.`, {
      layer: id,
    });
  }
  const own = Object.entries(STOCK_SETTINGS).flatMap(([path, stock]) => (api.get(id, path) === stock ? [] : path));
  if (api.getOutConnectedAttributes(id).includes("out")) own.push("connections");
  if (own.length === 0) return;
  const problem = `The marker at frame ${frame} has its own ${listed(own)}, which an undo could not bring back.`;
  throw new Refusal("UNSAFE_CALL", `${problem} If it must go, use api.removeTimeMarker("${id}") in a script.`);
}

/** @param {Transaction} tx @param {string} comp @param {number} frame */
function removeMarkers(tx, comp, frame) {
  const markers = markersOf(comp);
  const going = markers.filter((marker) => marker.frame === frame);
  if (going.length === 0) {
    const others =
      markers.length > 0 ? `Its markers are at ${listed(markers.map((one) => `${one.frame}`))}.` : "It has none.";
    throw new Refusal("INVALID_VALUE", `${comp} has no marker at frame ${frame}. ${others}`);
  }
  for (const { id } of going) refuseUnlessPlain(id, frame);
  const path = `marker@${frame}`;
  tx.touch(comp);
  tx.claims.expect(comp, path);
  tx.markers.get(comp)?.delete(frame);
  for (const { id } of going) api.removeTimeMarker(id);
  if (markersOf(comp).some((marker) => marker.frame === frame)) throw notApplied(`Frame ${frame} still has a marker.`);
  tx.claims.drop(comp, path, "marker");
}

/** @param {Operation<"frame">} op @param {Plan} plan @returns {Apply} */
export function planMarker({ frame, name }, plan) {
  const comp = plan.lastComp ?? plan.existing(plan.firstComp);
  const path = `marker@${frame}`;
  plan.overwrites(comp, path);
  if (name === undefined) return (tx) => removeMarkers(tx, comp.id, frame);
  return (tx) => {
    const ids = remembered(tx.markers, comp.id, () => new Map(markersOf(comp.id).map((one) => [one.frame, one.id])));
    tx.touch(comp.id);
    tx.claims.expect(comp.id, path);
    const id = remembered(ids, frame, () => api.createTimeMarker(frame));
    if (!id) throw notApplied(`Cavalry made no marker at frame ${frame}.`);
    api.set(id, { label: name });
    const problem = () => {
      const found = markerOf(id);
      return (found.frame !== frame || found.name !== name) && `frame ${frame} has no marker ${quoted(name)}.`;
    };
    tx.claims.add(comp.id, path, "marker", { problem });
  };
}
