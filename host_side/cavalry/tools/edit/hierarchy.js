// Moving a layer to another parent.

const LOCAL_TRANSFORM = ["position", "rotation", "scale", "skew"];

function ancestorsOf(id) {
  const ancestors = [];
  for (let parent = api.getParent(id); parent; parent = api.getParent(parent)) ancestors.push(parent);
  return ancestors;
}

function withDescendants(id) {
  const family = [id];
  for (const member of family) {
    for (const child of api.getChildren(member)) family.push(child);
  }
  return family;
}

// "" is the top level, and unParent goes up only one.
function moveUnder(id, parent) {
  if (parent) api.parent(id, parent);
  else ancestorsOf(id).forEach(() => api.unParent(id));
  return api.getParent(id) === parent;
}

// Once for each parent: only the first loss of a child sees the order that is to come back.
function preserveOrder(tx, holder) {
  if (tx.made.has(holder) || tx.preserved.has(holder)) return;
  tx.preserved.add(holder);
  const order = () => api.getChildren(holder).filter((id) => !tx.made.has(id));
  const before = order();
  tx.record(`the order of the layers in ${holder}`, () => {
    if (sameValue(order(), before)) return true;
    before.slice(1).forEach((id, index) => api.reorder(id, before[index]));
    return sameValue(order(), before);
  });
}

function checkMove(id, parent) {
  const refuse = (why) => {
    throw new Refusal("INVALID_VALUE", `The hierarchy was not updated: ${why}.`);
  };
  const comp = api.getParentComp(id);
  if (!comp) refuse(`${id} is not a layer in a comp`);
  if (parent && api.getParentComp(parent) !== comp) refuse(`${parent} is not a layer in ${comp}, as ${id} is`);
  if (parent && [parent, ...ancestorsOf(parent)].includes(id)) refuse(`${id} cannot go inside itself`);
}

function keyedOrDriven(id, paths) {
  const roots = [...api.getAnimatedAttributes(id), ...api.getInConnectedAttributes(id)].map((path) => path.split(".")[0]);
  return paths.filter((path) => roots.includes(path));
}

// A full record takes ten times the calls, and only keys and inputs need one.
function localRestorer(id, paths, values) {
  const touched = keyedOrDriven(id, paths);
  const restoreTouched = attributeRestorer(id, touched);
  const plain = paths.map((path, index) => [path, values[index]]).filter(([path]) => !touched.includes(path));
  const moved = () => plain.filter(([path, value]) => !identical(api.get(id, path), value));
  return () => {
    const changes = moved();
    if (changes.length > 0) api.set(id, Object.fromEntries(changes));
    return restoreTouched() && moved().length === 0 && sameValue(keyedOrDriven(id, paths), touched);
  };
}

// Cavalry keeps the layer where it is on screen, by rewriting its local values. Gives those.
function reparent(tx, id, target, keepLocal) {
  const parent = target === api.getParentComp(id) ? "" : target;
  checkMove(id, parent);
  const former = api.getParent(id);
  if (former === parent) return {};
  const paths = LOCAL_TRANSFORM.filter((path) => api.hasAttribute(id, path));
  const before = paths.map((path) => api.get(id, path));
  const restoreLocal = (keepLocal || !tx.made.has(id)) && localRestorer(id, paths, before);
  if (!tx.made.has(id)) {
    tx.record(`the transform of ${id}`, restoreLocal);
    preserveOrder(tx, former || api.getParentComp(id));
  }
  tx.record(`the parent of ${id}`, () => api.getParent(id) === former || moveUnder(id, former));
  if (!moveUnder(id, parent)) throw notApplied(`The hierarchy was not updated: the parent of ${id} is ${quoted(api.getParent(id))}.`);
  const after = paths.map((path) => [path, api.get(id, path)]);
  const rewritten = after.filter(([, value], index) => !identical(value, before[index]));
  if (!keepLocal) return Object.fromEntries(rewritten);
  if (rewritten.length && !restoreLocal()) throw notApplied(`${id} did not keep its local values.`);
  return {};
}

function planParent(op, plan) {
  const child = plan.layer(op.layer, "child");
  const target = op.parent ? plan.layer(op.parent, "target") : null;
  return (tx) => {
    const { id } = child;
    const rewritten = reparent(tx, id, target?.id ?? "", op.keepLocal);
    if (Object.keys(rewritten).length) tx.note(`To stay in place on screen, ${id} now has ${JSON.stringify(rewritten)}.`);
    return { parent: api.getParent(id) || null };
  };
}
