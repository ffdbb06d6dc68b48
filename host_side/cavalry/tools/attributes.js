// What an attribute is, and what keys or drives it. Reading one that does not exist has been
// seen to crash Cavalry, so every path goes through `attributeOf` first.

const ATTRIBUTE_CHANNELS = new Map([
  ["double2", ["x", "y"]],
  ["int2", ["x", "y"]],
  ["double3", ["x", "y", "z"]],
  ["color", ["r", "g", "b", "a"]],
]);
const NUMBER_TYPES = new Set(["double", "int", "enum", "bool"]);
const LIST_ENTRY = /^(.+?)\.(\d+)(?=\.|$)/;
// A mask's mode is a plain int, for which Cavalry has no labels.
const MASK_MODE = /^masks\.\d+\.mode$/;
const MASK_MODES = ["Union", "Subtract", "Intersect"];
// Names from other programs, which look nothing like Cavalry's, and the paths that they may mean.
const COMMON_GUESSES = [
  [/^(fill\.?|font|text|material\.)?colou?r$/i, ["material.materialColor", "backgroundColor"]],
  [/^(generator\.)?(size|width|height)$/i, ["generator.dimensions", "generator.size", "generator.radius", "fontSize", "resolution"]],
  [/^[xy]$/i, ["position"]],
  [/^(visible|visibility)$/i, ["hidden"]],
  [/^(duration|length)$/i, ["endFrame"]],
  [/^frame_?rate$/i, ["fps"]],
];

function isUnder(path, prefix) {
  return path === prefix || path.startsWith(`${prefix}.`);
}

function missingAttribute(id, path, lead = "attribute not found") {
  const known = api.getAttributes(id);
  const parent = path.slice(0, Math.max(path.lastIndexOf("."), 0));
  if (parent && api.hasAttribute(id, parent)) known.push(...partsOf(id, attributeOf(id, parent)));
  const meant = COMMON_GUESSES.find(([guess]) => guess.test(path))?.[1].filter((other) => known.includes(other));
  const close = meant?.length ? meant : nearest(path, known);
  const hint = close.length ? ` Did you mean ${close.map(quoted).join(" or ")}?` : "";
  const message = `${lead}: ${id}.${shorten(path, 200)}.${hint} cavalry_describe_layer lists them all.`;
  return new Refusal("ATTRIBUTE_NOT_FOUND", message, { candidates: close });
}

function attributeOf(id, path) {
  if (!api.hasAttribute(id, path)) throw missingAttribute(id, path);
  const definition = api.getAttributeDefinition(id, path) ?? {};
  const type = definition.type ?? api.getAttrType(id, path);
  const { isBound, hardMin, hardMax } = definition.numericInfo ?? {};
  return {
    path,
    type,
    channels: ATTRIBUTE_CHANNELS.get(type),
    isList: Boolean(definition.isArray) || type === "list" || type === "dynamic",
    isDynamic: Boolean(definition.isDynamic) || type === "dynamic",
    readOnly: Boolean(definition.isAttrReadOnly),
    min: isBound ? hardMin : undefined,
    max: isBound ? hardMax : undefined,
    choices: MASK_MODE.test(path) ? [...MASK_MODES.keys()] : (definition.enumValues ?? []),
    initial: definition.default,
  };
}

// The paths one level below an attribute.
function partsOf(id, { path, type, channels, isList }) {
  if (channels) return channels.map((channel) => `${path}.${channel}`);
  if (isList) return Array.from({ length: api.getArrayCount(id, path) }, (_, index) => `${path}.${index}`);
  if (type !== "compound") return [];
  const children = api.getAttrChildren(id, path).map((child) => (isUnder(child, path) ? child : `${path}.${child}`));
  return children.filter((child) => child !== `${path}.id` && api.hasAttribute(id, child));
}

// The paths at which an attribute can take an input.
function plugsOf(id, attr) {
  return attr.isList ? partsOf(id, attr) : [attr.path, ...(attr.channels ? partsOf(id, attr) : [])];
}

// The single numbers at or below a path. Cavalry finds no keys on anything else.
function numbersUnder(id, path) {
  const attr = attributeOf(id, path);
  if (NUMBER_TYPES.has(attr.type)) return [path];
  if (attr.channels) return partsOf(id, attr);
  const inside = attr.type === "nodeId" ? api.getAttributes(id).filter((other) => other.startsWith(`${path}.`)) : partsOf(id, attr);
  return [...new Set(inside.flatMap((part) => numbersUnder(id, part)))];
}

// Value to label. A control drawn as icons has empty labels.
function labelsOf(id, { path, choices }) {
  if (MASK_MODE.test(path)) return new Map(MASK_MODES.entries());
  return new Map(choices.map((value) => [value, api.getDropdownNiceName(id, path, value)]));
}

// A main output is reported as `id` by some and as `out` by others.
function plugOf(text) {
  const dot = text.indexOf(".");
  const attr = text.slice(dot + 1);
  return { layer: text.slice(0, dot), attr: attr === "out" ? "id" : attr };
}

function plugText({ layer, attr }) {
  return `${layer}.${attr}`;
}

// `masks.0` and `masks.0.id` are one input.
function inputPath(path) {
  return path.replace(/(\.\d+)\.id$/, "$1");
}

function pathsFedBy(source, id) {
  const targets = api.getOutConnections(source.layer, source.attr).filter((target) => target.startsWith(`${id}.`));
  return targets.map((target) => inputPath(target.slice(id.length + 1)));
}

// The input that Cavalry names for an attribute, or null. It is undefined for a list's slot that
// reports none, as such a slot can still have one, which only its source knows.
function reportedInput(id, path) {
  const reported = api.getInConnection(id, path);
  // Keys can show up as an input from their curve.
  if (reported) return reported.startsWith("animationCurve#") ? null : plugOf(reported);
  return /\.\d+$/.test(inputPath(path)) ? undefined : null;
}

function sameSource(a, b) {
  return Boolean(a) && a.layer === b.layer && a.attr === b.attr;
}

function isFedBy(source, id, path) {
  const input = reportedInput(id, path);
  return input === undefined ? pathsFedBy(source, id).includes(inputPath(path)) : sameSource(input, source);
}

function outputsOf(layer) {
  return api.getOutConnectedAttributes(layer).map((attr) => plugOf(`${layer}.${attr}`));
}

// The layer that fed each plug when the scene was last searched. These are only hints.
let lastFeeders = new Map();

function hintedInput(id, slot) {
  const layer = lastFeeders.get(`${id}.${slot}`);
  if (!layer || !api.layerExists(layer)) return null;
  return outputsOf(layer).find((source) => pathsFedBy(source, id).includes(slot)) ?? null;
}

function searchForInput(id, slot) {
  const feedsOf = ({ layer, attr }) => api.getOutConnections(layer, attr).map((target) => [inputPath(target), layer]);
  lastFeeders = new Map(api.getAllSceneLayers().flatMap(outputsOf).flatMap(feedsOf));
  return hintedInput(id, slot);
}

// Gives a function that says what drives a path, or null. It holds until the next change.
// `suspect` spares a search of the scene if it is the one.
function inputFinder(id) {
  let connected;
  return (path, suspect) => {
    const input = reportedInput(id, path);
    if (input !== undefined) return input;
    const slot = inputPath(path);
    if (suspect && pathsFedBy(suspect, id).includes(slot)) return suspect;
    const hinted = hintedInput(id, slot);
    if (hinted) return hinted;
    connected ??= new Set(api.getInConnectedAttributes(id).map(inputPath));
    return connected.has(slot) ? searchForInput(id, slot) : null;
  };
}

function inputOf(id, path, suspect) {
  return inputFinder(id)(path, suspect);
}

// `data` is null where Cavalry does not give a key's data; the value is then read at its frame.
function keyAt(id, leaf, keyId, frame) {
  const data = api.get(keyId, "data") ?? null;
  if (data) return { frame, value: data.numValue, data };
  try {
    return { frame, value: Number(atFrame(compOf(id), frame, () => api.get(id, leaf))), data };
  } catch (error) {
    if (error instanceof Refusal) return { frame, value: null, data };
    throw error;
  }
}

function keysOf(id, leaf) {
  const frames = api.getKeyframeTimes(id, leaf);
  if (frames.length === 0) return [];
  return api.getKeyframeIdsForAttribute(id, leaf).map((keyId, index) => keyAt(id, leaf, keyId, frames[index]));
}

function keyIdsByFrame(id, leaf) {
  const frames = api.getKeyframeTimes(id, leaf);
  const ids = frames.length > 0 ? api.getKeyframeIdsForAttribute(id, leaf) : [];
  return new Map(frames.map((frame, index) => [frame, ids[index]]));
}
