// Records all there is to some attributes, so that it can be put back and compared.

function captureInto(entries, id, path, isDriven, inputAt) {
  const attr = attributeOf(id, path);
  const input = attr.isList ? null : inputAt(path);
  const expression = api.hasAttributeExpression(id, path) ? api.getAttributeExpression(id, path) : "";
  const entry = { path, input, expression };
  const parts = partsOf(id, attr);
  entries.push(entry);
  if (attr.isList) entry.size = parts.length;
  if (NUMBER_TYPES.has(attr.type)) entry.keys = keysOf(id, path);
  // A keyed or driven attribute shows a value that is not its own.
  const isHidden = input || isDriven || entry.keys?.length;
  if (!(isHidden || attr.readOnly || attr.isList || parts.length || attr.type === "nodeId")) entry.value = api.get(id, path);
  for (const part of parts) captureInto(entries, id, part, Boolean(input && attr.channels), inputAt);
}

function captureAttributes(id, paths) {
  const entries = [];
  const inputAt = inputFinder(id);
  for (const path of paths) {
    const vector = vectorAbove(path);
    captureInto(entries, id, path, Boolean(vector && inputAt(vector)), inputAt);
  }
  return entries;
}

function vectorAbove(path) {
  return /\.[xyzrgba]$/.test(path) ? path.slice(0, -2) : null;
}

function resizeList(id, path, size) {
  const { isDynamic } = attributeOf(id, path);
  const count = api.getArrayCount(id, path);
  for (let index = count - 1; index >= size; index--) api.removeArrayIndex(id, `${path}.${index}`);
  for (let index = count; index < size; index++) {
    if (isDynamic) api.addDynamic(id, path, "double");
    else api.addArrayIndex(id, path);
  }
  return api.getArrayCount(id, path) === size;
}

// For values that Cavalry has held before: not even the rounding of a re-parenting may stay.
function identical(a, b) {
  return sameValue(a, b, 1e-13);
}

function restoreKeys(id, leaf, keys) {
  const wanted = new Set(keys.map((key) => key.frame));
  const present = new Map(keysOf(id, leaf).map((key) => [key.frame, key]));
  for (const frame of present.keys()) {
    if (!wanted.has(frame)) api.deleteKeyframe(id, leaf, frame);
  }
  for (const { frame, value, data } of keys.filter((key) => !identical(present.get(key.frame), key))) {
    const keyId = api.keyframe(id, frame, { [leaf]: value });
    if (data && keyId && !sameValue(api.get(keyId, "data"), data)) api.set(keyId, { data });
  }
}

// Inputs go first and come back last, because a driven attribute takes neither keys nor a value.
function restoreAttributes(id, entries) {
  const toReconnect = [];
  let inputAt = inputFinder(id);
  for (const { path, size, input } of entries) {
    if (size !== undefined) {
      resizeList(id, path, size);
      inputAt = inputFinder(id);
    } else if (api.hasAttribute(id, path)) {
      const present = inputAt(path, input);
      if (sameValue(present, input)) continue;
      if (present) {
        api.disconnect(present.layer, present.attr, id, path);
        inputAt = inputFinder(id);
      }
      if (input) toReconnect.push([input, path]);
    }
  }
  for (const { path, keys, value, expression } of entries.filter((entry) => api.hasAttribute(id, entry.path))) {
    if (keys) restoreKeys(id, path, keys);
    if (value !== undefined && value !== null && !identical(api.get(id, path), value)) {
      api.set(id, { [path]: value.overrides?.length === 0 ? value.text : value });
    }
    if (expression || api.hasAttributeExpression(id, path)) api.setAttributeExpression(id, path, expression);
  }
  for (const [input, path] of toReconnect) api.connect(input.layer, input.attr, id, path, true);
}

// Gives a function that puts the attributes back as they are now, and says whether it did.
function attributeRestorer(id, paths) {
  const before = captureAttributes(id, paths);
  return () => {
    restoreAttributes(id, before);
    return identical(captureAttributes(id, paths), before);
  };
}

// A part is the generator, fill or stroke that is built into a layer.
function partType(id, slot) {
  if (slot === "generator") return api.getCurrentGeneratorType(id, slot);
  return slot === "stroke" ? api.hasStroke(id) : api.hasFill(id);
}

function putPart(id, slot, type) {
  if (slot === "generator") api.setGenerator(id, slot, type);
  else if (slot === "stroke") api.setStroke(id, type);
  else api.setFill(id, type);
}

function capturePart(id, slot) {
  const type = partType(id, slot);
  const inside = (path) => Boolean(type) && path.startsWith(`${slot}.`);
  const outputs = api.getOutConnectedAttributes(id).filter(inside).sort();
  return {
    type,
    entries: captureAttributes(id, api.getAttributes(id).filter(inside)),
    outputs: outputs.map((path) => [path, api.getOutConnections(id, path).sort()]),
  };
}

function restorePart(id, slot, { type, entries, outputs }) {
  if (partType(id, slot) !== type) putPart(id, slot, type);
  if (partType(id, slot) !== type) return;
  restoreAttributes(id, entries);
  for (const [path, targets] of outputs) {
    const present = api.getOutConnections(id, path);
    for (const { layer, attr } of targets.filter((target) => !present.includes(target)).map(plugOf)) {
      api.connect(id, path, layer, attr, true);
    }
  }
}
