// Retiming, and copying comps.

import { inThisComp } from "./drawing_probes.js";
import { fresh } from "./layers.js";

function boxReference() {
  api.select([fresh("rectangle")]);
  return api.preCompose("Probe");
}

export const revisionProbes = {
  keys_move() {
    const box = fresh("rectangle");
    api.keyframe(box, 3, { opacity: 40 });
    api.modifyKeyframe(box, { opacity: { frame: 3, newFrame: -2 } });
    return api.getKeyframeTimes(box, "opacity").join() === "-2";
  },
  only_drawables_have_in_frames() {
    const [box, filter] = [fresh("rectangle"), fresh("blurFilter")];
    for (const id of [box, filter]) api.setInFrame(id, 3);
    return [box, filter].every((id) => api.getSuperTypes(id).includes("drawable") === (api.getInFrame(id) === 3));
  },
  references_move_by_time_offset: () =>
    inThisComp(() => {
      const reference = boxReference();
      api.offsetLayerTime(reference, 1);
      return Math.abs(api.get(reference, "timeOffset")) === 1;
    }),
  comp_copies_keep_their_layers: () =>
    inThisComp(() => {
      const inner = api.getCompFromReference(boxReference());
      const before = api.getComps();
      api.select([]);
      api.duplicate(inner, false);
      const copies = api.getComps().filter((id) => !before.includes(id));
      const [names, ...others] = [inner, ...copies].map((id) => api.getChildren(id).map((one) => api.getNiceName(one)));
      return others.length === 1 && others[0].join() === names.join();
    }),
};
