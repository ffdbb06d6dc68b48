// Setting values, and what any write to an attribute needs first.

const MOST_NEW_SLOTS = 256;
const PAINTS = new Map([
  ["fill", { slot: "material", colour: "material.materialColor" }],
  ["stroke", { slot: "stroke", colour: "stroke.strokeColor" }],
]);
// getOutFrame gives one more than setOutFrame took.
const LIFETIME = new Map([
  ["inFrame", { read: (id) => api.getInFrame(id), write: (id, frame) => api.setInFrame(id, frame) }],
  ["outFrame", { read: (id) => api.getOutFrame(id) - 1, write: (id, frame) => api.setOutFrame(id, frame) }],
]);

function lacksPaint(id, path) {
  const slot = /^(material|stroke)\./.exec(path)?.[1];
  return Boolean(slot) && !partType(id, slot) && api.isShape(id);
}

function changePart(tx, id, slot, type) {
  if (partType(id, slot) === type) return true;
  tx.preservePart(id, slot);
  putPart(id, slot, type);
  return partType(id, slot) === type;
}

function switchPaint(tx, id, slot, wanted) {
  if (!changePart(tx, id, slot, wanted)) throw notApplied(`The ${slot} of ${id} was not turned ${wanted ? "on" : "off"}.`);
}

// How many slots the first list in a path is short of.
function missingSlots(id, path) {
  const [entry, list, index] = LIST_ENTRY.exec(path);
  const lead = `could not create array slot ${shorten(entry, 200)}`;
  if (!api.hasAttribute(id, list)) throw missingAttribute(id, list, `${lead}; attribute not found`);
  if (!attributeOf(id, list).isList) throw missingAttribute(id, path, `${lead}, as ${list} is no list; attribute not found`);
  const missing = Math.max(Number(index) + 1 - api.getArrayCount(id, list), 0);
  if (missing <= MOST_NEW_SLOTS) return missing;
  throw new Refusal("INVALID_VALUE", `${lead}: at most ${MOST_NEW_SLOTS} are added at once. Use a lower index.`);
}

function preserveLength(tx, id, list) {
  const count = api.getArrayCount(id, list);
  if (!tx.made.has(id)) tx.record(`the length of ${id}.${list}`, () => resizeList(id, list, count));
  return count;
}

// Adds the stroke, fill or list slots that a path needs. Gives the number of new slots.
function makeRoomFor(tx, id, path) {
  if (lacksPaint(id, path)) switchPaint(tx, id, path.split(".")[0], true);
  const list = LIST_ENTRY.exec(path)?.[1];
  const missing = list ? missingSlots(id, path) : 0;
  if (missing && !resizeList(id, list, preserveLength(tx, id, list) + missing)) {
    throw notApplied(`could not create array slot ${id}.${path}.`);
  }
  return missing;
}

function writable(id, attr) {
  const refuse = (code, why) => {
    throw new Refusal(code, `${id}.${attr.path} ${why}`);
  };
  if (attr.readOnly) refuse("INVALID_VALUE", "is read-only.");
  if (attr.path === "cameraType") refuse("UNSAFE_CALL", "crashes Cavalry when a script changes it. Ask the artist to.");
  if (isUnder(attr.path, "frameRange") && /^(compNode|renderQueueItem)#/.test(id)) {
    refuse("INVALID_VALUE", "would be ignored. Set a comp's startFrame and endFrame, or give the frames when you render.");
  }
  return attr;
}

function refuseDriven(id, leaves) {
  for (const path of new Set([...leaves, ...leaves.map(vectorAbove)])) {
    const input = path && inputOf(id, path);
    if (input) {
      throw new Refusal("ATTRIBUTE_DRIVEN", `${id}.${path} is driven by ${plugText(input)}. Edit that, or disconnect it first.`);
    }
  }
}

// Spells out the short forms: a colour given to `fill` or `stroke`, and a list given whole.
function spelledOut(id, values, attributeAt) {
  return Object.entries(values).flatMap(([path, value]) => {
    if (PAINTS.has(path) && typeof value !== "boolean" && api.isShape(id)) return [[PAINTS.get(path).colour, value]];
    if (!Array.isArray(value) || !api.hasAttribute(id, path) || !attributeAt(path)?.isList) return [[path, value]];
    const count = api.getArrayCount(id, path);
    if (count > value.length) throw badValue(id, path, value, `at least the ${count} entries that it has; or name one, as ${path}.0`);
    return value.map((item, index) => [`${path}.${index}`, item]);
  });
}

function isPaintSwitch(id, path) {
  return PAINTS.has(path) && api.isShape(id);
}

function isLifetime(id, path) {
  return LIFETIME.has(path) && Boolean(api.getParentComp(id));
}

function checkValues(plan, layer, values) {
  const { id } = layer;
  if (!id) return;
  for (const [path, value] of spelledOut(id, values, (list) => plan.attribute(layer, list))) {
    if (isLifetime(id, path)) {
      toNumber(id, path, value, { whole: true });
    } else if (isPaintSwitch(id, path)) {
      const { slot } = PAINTS.get(path);
      plan.changesPart(layer, slot);
      plan.discards ||= !value && holdsWork(id, slot);
    } else {
      const attr = plan.attribute(layer, path);
      if (attr) toLeaves(id, writable(id, attr), value);
    }
  }
}

function setLifetime(tx, id, path, value) {
  const { read, write } = LIFETIME.get(path);
  tx.change(id, path, toNumber(id, path, value, { whole: true }), () => read(id), (frame) => write(id, frame));
}

function setValues(tx, id, values = {}) {
  const leaves = new Map();
  for (const [path, value] of spelledOut(id, values, (list) => tx.attribute(id, list))) {
    if (isLifetime(id, path)) {
      setLifetime(tx, id, path, value);
    } else if (isPaintSwitch(id, path)) {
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
  refuseDriven(id, paths);
  // `set` would put a key wherever the playhead happens to be.
  const keyed = paths.find((path) => api.isAnimatedAttribute(id, path));
  if (keyed) throw new Refusal("ATTRIBUTE_KEYED", `${id}.${keyed} has keys. Use the key operation, or unkey it first.`);
  for (const path of paths) tx.preserveOnce(id, path);
  api.set(id, Object.fromEntries(leaves));
  for (const [path, value] of leaves) {
    const read = api.get(id, path);
    const found = typeof value === "boolean" ? Boolean(read) : (read?.text ?? read);
    if (!sameValue(found, value)) throw notApplied(`${id}.${path} reads ${shown(found)} after it was set to ${shown(value)}.`);
  }
}

function planSet(op, plan) {
  const layer = plan.layer(op.layer);
  checkValues(plan, layer, op.values);
  return (tx) => setValues(tx, layer.id, op.values);
}
