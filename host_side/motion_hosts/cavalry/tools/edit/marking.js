// Putting a marker on a comp's timeline.

import { notApplied } from "../failures.js";
import { remembered } from "../maps.js";
import { markerOf, markersOf } from "../markers.js";
import { quoted } from "../text.js";

/** @import { Operation } from "./operations.js" */
/** @import { Apply, Plan } from "./plan.js" */

/** @param {Operation<"frame" | "name">} op @param {Plan} plan @returns {Apply} */
export function planMarker({ frame, name }, plan) {
  const comp = plan.lastComp ?? plan.existing(plan.firstComp);
  const path = `marker@${frame}`;
  plan.overwrites(comp, path);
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
