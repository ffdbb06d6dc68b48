// Setting values, and what any write to an attribute needs first.

// getOutFrame gives one more than setOutFrame took.
const LIFETIME = new Map([
  ["inFrame", { read: (id) => api.getInFrame(id), write: (id, frame) => api.setInFrame(id, frame) }],
  ["outFrame", { read: (id) => api.getOutFrame(id) - 1, write: (id, frame) => api.setOutFrame(id, frame) }],
]);

function writable(id, attr) {
  const refuse = (code, why) => {
    throw new Refusal(code, `${id}.${attr.path} ${why}`);
  };
  if (attr.readOnly) refuse("INVALID_VALUE", "is read-only.");
  if (attr.path === "cameraType") refuse("UNSAFE_CALL", "crashes Cavalry when a script changes it. Ask the artist to.");
  if (isUnder(attr.path, "frameRange") && /^(compNode|renderQueueItem)#/.test(id)) {
    const advice = "Set a comp's startFrame and endFrame, or give the frames when you render.";
    refuse("INVALID_VALUE", `would be ignored. ${advice}`);
  }
  return attr;
}

function refuseDriven(tx, id, leaves) {
  for (const path of new Set([...leaves, ...leaves.map(vectorAbove)])) {
    const input = path && tx.inputs.of(id, path);
    if (!input) continue;
    const message = `${id}.${path} is driven by ${plugText(input)}. Edit that, or disconnect it first.`;
    throw new Refusal("ATTRIBUTE_DRIVEN", message);
  }
}

// Spells out the short forms: a colour given to `fill` or `stroke`, and a list given whole.
function spelledOut(id, values, attributeAt) {
  return Object.entries(values).flatMap(([path, value]) => {
    if (typeof value !== "boolean" && isPaint(id, path)) return [[PAINTS.get(path).colour, value]];
    if (!Array.isArray(value) || !api.hasAttribute(id, path) || !attributeAt(path)?.isList) return [[path, value]];
    const count = api.getArrayCount(id, path);
    if (count > value.length) {
      throw badValue(id, path, value, `at least the ${count} entries that it has; or name one, as ${path}.0`);
    }
    return value.map((item, index) => [`${path}.${index}`, item]);
  });
}

function isLifetime(id, path) {
  return LIFETIME.has(path) && Boolean(api.getParentComp(id));
}

function checkValues(plan, layer, values = {}) {
  const { id } = layer;
  if (!id) return;
  for (const [path, value] of spelledOut(id, values, (list) => plan.attribute(layer, list))) {
    if (isLifetime(id, path)) {
      toNumber(id, path, value, { whole: true });
    } else if (isPaint(id, path)) {
      const { slot } = PAINTS.get(path);
      layer.changingParts.add(slot);
      plan.needsCheckpoint ||= !value && holdsWork(id, slot);
    } else {
      const attr = plan.attribute(layer, path);
      if (attr) toLeaves(id, writable(id, attr), value);
    }
  }
}

function setLifetime(tx, id, path, value) {
  const { read, write } = LIFETIME.get(path);
  tx.change(
    id,
    path,
    toNumber(id, path, value, { whole: true }),
    () => read(id),
    (frame) => write(id, frame),
  );
}

function setValues(tx, id, values = {}) {
  const leaves = new Map();
  for (const [path, value] of spelledOut(id, values, (list) => tx.attribute(id, list))) {
    if (isLifetime(id, path)) {
      setLifetime(tx, id, path, value);
    } else if (isPaint(id, path)) {
      const { slot } = PAINTS.get(path);
      const clash = !value && Object.keys(values).find((other) => other.startsWith(`${slot}.`));
      if (clash) throw new Refusal("INVALID_VALUE", `${id}.${clash} cannot be set while ${path} is false.`);
      switchPaint(tx, id, slot, value);
    } else {
      makeRoomFor(tx, id, path);
      for (const leaf of toLeaves(id, writable(id, tx.attribute(id, path)), value)) leaves.set(...leaf);
    }
  }
  if (("inFrame" in values || "outFrame" in values) && api.getInFrame(id) >= api.getOutFrame(id)) {
    throw new Refusal("INVALID_VALUE", `${id} would never show: its inFrame comes after its outFrame.`);
  }
  if (leaves.size) setLeaves(tx, id, leaves);
}

function setLeaves(tx, id, leaves) {
  const paths = [...leaves.keys()];
  dropStockKeys(tx, id, paths);
  refuseDriven(tx, id, paths);
  // `set` would put a key wherever the playhead happens to be.
  const keyed = paths.find((path) => api.isAnimatedAttribute(id, path));
  if (keyed) {
    throw new Refusal("ATTRIBUTE_KEYED", `${id}.${keyed} has keys. Use the key operation, or unkey it first.`);
  }
  for (const path of paths) tx.preserveOnce(id, path);
  api.set(id, Object.fromEntries(leaves));
  for (const [path, value] of leaves) {
    const read = api.get(id, path);
    const found = typeof value === "boolean" ? Boolean(read) : (read?.text ?? read);
    if (sameValue(found, value)) continue;
    throw notApplied(`${id}.${path} reads ${shown(found)} after it was set to ${shown(value)}.`);
  }
}

function planSet(op, plan) {
  const layer = plan.layer(op.layer);
  checkValues(plan, layer, op.values);
  return (tx) => setValues(tx, layer.id, op.values);
}
