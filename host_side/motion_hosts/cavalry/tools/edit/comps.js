// Making and picking comps.

import { notApplied } from "../failures.js";
import { finishNewLayer } from "./making.js";
import { checkValues, setValues } from "./set.js";

/** @import { Operation } from "./operations.js" */
/** @import { Apply, Plan } from "./plan.js" */

/** @param {string} id */
export function activateComp(id) {
  if (api.getActiveComp() !== id) api.setActiveComp(id);
  return api.getActiveComp() === id;
}

/** @param {string} id */
export function enterComp(id) {
  if (!activateComp(id)) throw notApplied(`${id} did not become the active comp.`);
}

/** @param {Operation} op @param {Plan} plan @returns {Apply} */
export function planComp(op, plan) {
  if (op.comp !== undefined) plan.lastComp = plan.layer(op.comp, "comp");
  else if (op.name !== undefined) plan.lastComp = plan.future("compNode", op.name);
  const comp = plan.lastComp ?? plan.existing(plan.firstComp);
  checkValues(plan, comp, op.values);
  return (tx) => {
    const { name } = op;
    if (name !== undefined) {
      comp.id = tx.make("comp", () => api.createComp(name));
      finishNewLayer(tx, comp.id, { name }, null);
    }
    if (comp.id !== api.getActiveComp()) {
      tx.touch(comp.id);
      enterComp(comp.id);
    }
    setValues(tx, comp.id, op.values);
  };
}
