// Connections, and the expressions that act on them.

const SHORT_LIST = 8;

// "out" names the main output even on a layer that lists no such attribute.
function sourceAttribute(path = "id") {
  return path === "out" ? "id" : path;
}

function notConnected(source, id, path, cause) {
  return `connection was not created: ${plugText(source)} -> ${id}.${path}. ${cause}`;
}

// Without `force`, an incompatible connection opens a dialog that blocks the app.
function link(source, id, path, slot = path) {
  api.connect(source.layer, source.attr, id, path, true);
  if (api.hasAttribute(id, slot) && isFedBy(source, id, slot)) return;
  const types = `${api.getLayerType(source.layer)} and ${api.getAttrType(id, path)}`;
  throw notApplied(notConnected(source, id, path, `Cavalry ignores one whose ends do not fit; these are ${types}.`));
}

// Not disconnectInput, which can delete keys. The source, which may feed thousands, is asked only
// if the slot did not name it before.
function unlink(source, id, path) {
  const wasNamed = Boolean(reportedInput(id, path));
  api.disconnect(source.layer, source.attr, id, path);
  if (!api.hasAttribute(id, path)) return;
  if (wasNamed ? sameSource(reportedInput(id, path), source) : isFedBy(source, id, path)) {
    throw notApplied(`${id}.${path} is still connected.`);
  }
}

// Gives [path, input] for each of `paths` that is connected, to the layer `from` if one is given.
function inputsAmong(id, paths, from, inputAt = inputFinder(id)) {
  const inputs = paths.map((path) => [path, inputAt(path, from && { layer: from, attr: "id" })]);
  return inputs.filter(([, input]) => input && (!from || input.layer === from));
}

// Asks whichever end is cheap: one layer may feed thousands of lists, or one list hold thousands.
function slotsFedBy(from, id, list) {
  if (api.getArrayCount(id, list.path) <= SHORT_LIST) return inputsAmong(id, partsOf(id, list), from);
  return outputsOf(from).flatMap((source) => pathsFedBy(source, id).filter((path) => isUnder(path, list.path)).map((path) => [path, source]));
}

function appendTo(tx, source, id, list) {
  const { path, isDynamic } = list;
  if (isDynamic) throw new Refusal("INVALID_VALUE", notConnected(source, id, path, `Name a slot, such as ${path}.0.`));
  if (slotsFedBy(source.layer, id, list).some(([, input]) => sameSource(input, source))) return null;
  link(source, id, path, `${path}.${preserveLength(tx, id, path)}`);
  return { replaced: null, addedSlots: 1 };
}

// A forced connection deletes keys, and one on a vector would fight one on its channel.
function refuseRivals(source, id, attr) {
  const { path, channels } = attr;
  if (api.isAnimatedAttribute(id, path)) {
    throw new Refusal("ATTRIBUTE_KEYED", notConnected(source, id, path, "It would delete the keys there. Unkey it first."));
  }
  const rival = (channels ? partsOf(id, attr) : [vectorAbove(path)]).find((other) => other && inputOf(id, other));
  if (rival) {
    const cause = `${rival} is already connected to ${plugText(inputOf(id, rival))}. Disconnect it first.`;
    throw new Refusal("ATTRIBUTE_DRIVEN", notConnected(source, id, path, cause));
  }
}

function plugInto(tx, source, id, attr, replace) {
  const { path } = attr;
  const earlier = inputOf(id, path, source);
  if (sameSource(earlier, source)) return null;
  if (earlier && !replace) {
    throw new Refusal("ATTRIBUTE_DRIVEN", `${id}.${path} is already connected to ${plugText(earlier)}. Pass replace: true.`);
  }
  dropStockKeys(tx, id, [path]);
  refuseRivals(source, id, attr);
  tx.preserve(id, [inputPath(path)]);
  link(source, id, path);
  return { replaced: earlier && plugText(earlier) };
}

// The replaced bridge answered a mistyped attribute with these words.
function connecting(check) {
  try {
    return check();
  } catch (error) {
    const fault = error instanceof Refusal && error.answer.error;
    if (fault.code !== "ATTRIBUTE_NOT_FOUND") throw error;
    throw new Refusal(fault.code, `connection was not created; ${fault.message}`, fault.details);
  }
}

function planConnect(op, plan) {
  const from = plan.layer(op.from, "source node");
  const to = plan.layer(op.to, "target node");
  const fromAttr = sourceAttribute(op.fromAttr);
  connecting(() => {
    if (fromAttr !== "id") plan.attribute(from, fromAttr);
    const attr = plan.attribute(to, op.toAttr);
    if (attr) writable(to.id, attr);
  });
  return (tx) => connecting(() => {
    const source = { layer: from.id, attr: fromAttr };
    if (fromAttr !== "id") tx.attribute(from.id, fromAttr);
    const addedSlots = makeRoomFor(tx, to.id, op.toAttr);
    const attr = writable(to.id, tx.attribute(to.id, op.toAttr));
    const made = attr.isList ? appendTo(tx, source, to.id, attr) : plugInto(tx, source, to.id, attr, op.replace ?? true);
    const connection = `${from.id}.${op.fromAttr ?? "id"} -> ${to.id}.${op.toAttr}`;
    return made ? { connection, addedSlots, ...made } : { note: "already connected", connection };
  });
}

function planDisconnect(op, plan) {
  const to = plan.layer(op.to, "target node");
  const from = op.from === undefined ? null : plan.layer(op.from, "source node");
  plan.attribute(to, op.toAttr);
  return (tx) => {
    const { id } = to;
    const attr = tx.attribute(id, op.toAttr);
    const inputs = attr.isList && from ? slotsFedBy(from.id, id, attr) : inputsAmong(id, plugsOf(id, attr), from?.id);
    if (inputs.length === 0) {
      const connected = api.getInConnectedAttributes(id);
      const problem = `${id} has no input${from ? ` from ${from.id}` : ""} on`;
      throw unknownName("NOT_CONNECTED", problem, op.toAttr, connected.filter((path) => path !== op.toAttr));
    }
    // A whole list, in case Cavalry closes the gap.
    const list = attr.isList ? attr.path : LIST_ENTRY.exec(attr.path)?.[1];
    if (list) tx.preserveOnce(id, list);
    else tx.preserve(id, [attr.path]);
    for (const [path, input] of inputs.reverse()) unlink(input, id, path);
  };
}

// Cavalry stores any text, and ignores a formula that it cannot work out.
function checkFormula(text) {
  const script = /\bMath\.|\bapi\.|===|!==|=>/.exec(text);
  if (script) {
    throw new Refusal("INVALID_VALUE", `${quoted(script[0])} is JavaScript. Write ExprTk, such as *2 or clamp(0, sin(value), 1).`);
  }
  let depth = 0;
  for (const character of text) {
    if (character === "(") depth++;
    else if (character === ")" && --depth < 0) break;
  }
  if (depth !== 0) throw new Refusal("INVALID_VALUE", `The brackets of ${quoted(text)} do not match.`);
}

function planExpression(op, plan) {
  const layer = plan.layer(op.layer);
  const { attr: path, expression } = op;
  plan.attribute(layer, path);
  checkFormula(expression);
  return (tx) => {
    const { id } = layer;
    writable(id, tx.attribute(id, path));
    if (expression && ![path, vectorAbove(path)].some((plug) => plug && inputOf(id, plug))) {
      throw new Refusal("NOT_CONNECTED", `An expression acts on an incoming value, and ${id}.${path} has none. Connect it first.`);
    }
    const read = () => (api.hasAttributeExpression(id, path) ? api.getAttributeExpression(id, path) : "");
    tx.change(id, `expression on ${path}`, expression, read, (text) => api.setAttributeExpression(id, path, text));
  };
}
