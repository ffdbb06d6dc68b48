// Deletes cannot be undone, so they wait until everything else has been read back.

// Why deleting this would crash Cavalry or break a layer, or null.
function undeletable(id, activeComps) {
  const type = api.getLayerType(id);
  if (activeComps.includes(id)) return "Deleting the active comp crashes Cavalry. Make another one active first.";
  if (type === "asset") return "Deleting an asset by script crashes Cavalry. Ask the artist to.";
  return type === "renderQueueItem" || compOf(id) ? null : "It is neither a layer in a comp, a comp nor a render item.";
}

function refuseUndeletable(id, activeComps) {
  const why = undeletable(id, activeComps);
  if (why) throw new Refusal("UNSAFE_CALL", `${id} cannot be deleted. ${why}`);
}

function planDelete(op, plan) {
  const layer = plan.layer(op.layer);
  if (layer.id) refuseUndeletable(layer.id, plan.lastComp ? [plan.lastComp.id] : [api.getActiveComp()]);
  plan.doomed.set(layer, plan.index);
  plan.discards ||= Boolean(layer.id);
  return () => {
    layer.family = new Set(withDescendants(layer.id));
  };
}

function noteOrphans(tx, gone) {
  for (const id of gone) {
    const targets = api.getOutConnectedAttributes(id).flatMap((path) => api.getOutConnections(id, path));
    const orphans = targets.filter((target) => !gone.has(plugOf(target).layer));
    if (orphans.length) tx.note(`Deleted ${id} fed ${listed(orphans, 5)}. A value that it drove stays as it last was.`);
  }
}

function removeLayer(id) {
  if (api.layerExists(id)) api.deleteLayer(id);
  if (api.layerExists(id)) throw notApplied(`${id} is still there after it was deleted.`);
}

// Gives the ids of all that went, children included. `enter(index)` says whose turn it is.
function deleteDoomed(tx, doomed, enter) {
  const gone = new Set();
  for (const [{ id, family }, index] of doomed) {
    enter(index);
    refuseUndeletable(id, [api.getActiveComp()]);
    for (const member of withDescendants(id)) {
      if (!family.has(member)) throw new Refusal("INVALID_VALUE", `A later operation puts ${member} inside ${id}, which is deleted.`);
      gone.add(member);
    }
  }
  noteOrphans(tx, gone);
  const deleted = [];
  for (const [{ id }, index] of doomed) {
    enter(index);
    try {
      removeLayer(id);
    } catch (error) {
      if (deleted.length === 0 && api.layerExists(id)) throw error;
      // There is no way back now, so finishing is worth a second try.
      tx.unverifiable = `the deleted ${listed(deleted)}`;
      removeLayer(id);
    }
    deleted.push(id);
  }
  return [...gone];
}
