// Making and picking comps, and putting one inside another.

function activateComp(id) {
  if (api.getActiveComp() !== id) api.setActiveComp(id);
  return api.getActiveComp() === id;
}

function enterComp(id) {
  if (!activateComp(id)) throw notApplied(`${id} did not become the active comp.`);
}

// The comps that a comp's references show.
function compsShownIn(tx, comp) {
  return remembered(tx.shownComps, comp, () => {
    const references = withDescendants(comp).filter((id) => typeOf(id) === "compositionReference");
    return new Set(references.map((id) => api.getCompFromReference(id)).filter(Boolean));
  });
}

// Notes that the active comp is to show `comp`, unless it would then contain itself.
function nestComp(tx, comp) {
  const outer = api.getActiveComp();
  const reached = new Set([comp]);
  for (const inner of reached) {
    if (inner === outer) throw new Refusal("INVALID_VALUE", `${outer} would contain itself.`);
    for (const next of compsShownIn(tx, inner)) reached.add(next);
  }
  tx.shownComps.get(outer)?.add(comp);
}

function planComp(op, plan) {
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
