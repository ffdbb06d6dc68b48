// Reads the scene a page at a time.

function describeLayer(id) {
  const layer = { id, name: api.getNiceName(id), type: api.getLayerType(id) };
  const nonDefault = {};
  const expressions = {};
  const connectionsIn = {};
  const connectionsOut = {};
  for (const attr of api.getAttributes(id)) {
    if (api.isAttrDefault(id, attr)) continue;
    // Lists and node slots read as null, even when connected.
    const value = api.get(id, attr);
    if (value !== null && value !== undefined) nonDefault[attr] = value;
  }
  for (const attr of api.getInConnectedAttributes(id)) {
    connectionsIn[attr] = api.getInConnection(id, attr);
    // An expression acts only on a connected attribute.
    if (api.hasAttributeExpression(id, attr)) expressions[attr] = api.getAttributeExpression(id, attr);
  }
  for (const attr of api.getOutConnectedAttributes(id)) connectionsOut[attr] = api.getOutConnections(id, attr);
  const details = {
    parent: api.getParent(id),
    children: api.getChildren(id),
    nonDefault,
    expressions,
    animated: api.getAnimatedAttributes(id),
    connectionsIn,
    connectionsOut,
  };
  for (const [key, value] of Object.entries(details)) {
    if (value && Object.keys(value).length > 0) layer[key] = value;
  }
  return layer;
}

// Cuts the long lists and texts of a layer that would fill a page by itself.
function abridge(value) {
  if (typeof value === "string") return shorten(value, 200);
  if (typeof value !== "object" || value === null) return value;
  if (!Array.isArray(value)) return Object.fromEntries(Object.entries(value).map(([k, v]) => [k, abridge(v)]));
  return value.length <= 50 ? value : [...value.slice(0, 50), `[cut ${value.length - 50} more]`];
}

tool("cavalry_get_scene", ({ offset }) => {
  const comp = api.getActiveComp();
  const ids = api.getAllSceneLayers();
  const page = {
    comp: comp ? { id: comp, name: shorten(api.getNiceName(comp), 200) } : null,
    frame: api.getFrame(),
    selection: abridge(api.getSelection()),
    total: ids.length,
    layers: [],
  };
  let room = RESULT_CHARACTERS - JSON.stringify(page).length;
  for (let index = offset; index < ids.length; index++) {
    let layer = describeLayer(ids[index]);
    if (JSON.stringify(layer).length > RESULT_CHARACTERS / 2) layer = abridge(layer);
    room -= JSON.stringify(layer).length + 1;
    if (room < 0 && page.layers.length > 0) {
      return { ...page, next_offset: index, note: `Call again with offset ${index} for the rest.` };
    }
    page.layers.push(layer);
  }
  return page;
});
