// Making and picking comps.

import { notApplied } from "../failures.js";
import { finishNewLayer } from "./making.js";
import { checkValues, setValues } from "./set.js";

export function activateComp(id) {
  if (api.getActiveComp() !== id) api.setActiveComp(id);
  return api.getActiveComp() === id;
}

export function enterComp(id) {
  if (!activateComp(id)) throw notApplied(`${id} did not become the active comp.`);
}

export function planComp(op, plan) {
  if (op.comp !== undefined) plan.lastComp = plan.layer(op.comp, "comp");
  else if (op.name !== undefined) plan.lastComp = plan.future("compNode", op.name);
  const comp = plan.lastComp ?? plan.existing(plan.firstComp);
  checkValues(plan, comp, op.values);
  return (tx) => {
    const former = api.getActiveComp();
    if (op.name !== undefined) {
      comp.id = tx.make("comp", () => api.createComp(op.name));
      finishNewLayer(tx, comp.id, { name: op.name }, null);
    }
    if (comp.id !== former) {
      tx.record("the active comp", () => activateComp(former));
      enterComp(comp.id);
    }
    setValues(tx, comp.id, op.values);
  };
}
