// Checks an edit before anything changes. Each planner below refuses what it can already see to
// be wrong, and gives the function that applies its operation.

function plannerOf(name) {
  return {
    create: planCreate,
    set: planSet,
    key: planKey,
    unkey: planUnkey,
    connect: planConnect,
    disconnect: planDisconnect,
    parent: planParent,
    rename: planRename,
    duplicate: planDuplicate,
    delete: planDelete,
    expression: planExpression,
    generator: planGenerator,
    comp: planComp,
  }[name];
}

// A layer in a plan is `{id, type, name}`. One that the edit will make has no id yet.
class Plan {
  constructor(tx) {
    this.tx = tx;
    this.layers = new Map();
    this.givenNames = new Map();
    this.sceneNames = null;
    this.doomed = new Map();
    this.discards = false;
    this.lastComp = null;
    this.index = 0;
  }

  existing(id) {
    if (!this.layers.has(id)) this.layers.set(id, { id, type: api.getLayerType(id) });
    return this.layers.get(id);
  }

  future(type, name) {
    const layer = { id: null, type };
    if (name !== undefined) this.giveName(layer, name);
    return layer;
  }

  giveName(layer, name) {
    this.givenNames.get(layer.name)?.delete(layer);
    layer.name = name;
    this.givenNames.set(name, (this.givenNames.get(name) ?? new Set()).add(layer));
  }

  // A name given earlier in this edit goes before one that the scene already had.
  layer(text, role = "layer") {
    const layer = looksLikeId(text) && api.layerExists(text) ? this.existing(text) : this.named(text, role);
    if (this.doomed.has(layer)) {
      throw new Refusal("LAYER_NOT_FOUND", `${role} not found: ops[${this.doomed.get(layer)}] deletes ${quoted(text)}.`);
    }
    return layer;
  }

  named(name, role) {
    const given = [...(this.givenNames.get(name) ?? [])].filter((layer) => !this.doomed.has(layer));
    if (given.length === 1) return given[0];
    if (given.length > 1) {
      throw new Refusal("AMBIGUOUS_NAME", `This edit names ${given.length} layers ${quoted(name)}. Name them apart.`);
    }
    this.sceneNames ??= idsByName(api.getAllSceneLayers());
    const stillNamed = (this.sceneNames.get(name) ?? []).filter((id) => this.layers.get(id)?.name === undefined);
    const alive = stillNamed.filter((id) => !this.doomed.has(this.layers.get(id)));
    if (stillNamed.length) return this.existing(onlyNamed(name, new Map([[name, alive.length ? alive : stillNamed]]), role));
    const others = new Map([...[...this.givenNames.keys()].map((other) => [other, []]), ...this.sceneNames]);
    others.delete(name);
    return onlyNamed(name, others, role);
  }

  comp(text) {
    const given = [...(this.givenNames.get(text) ?? [])].filter((layer) => layer.type === "compNode");
    return this.layer(given.length ? text : resolveComp(text), "comp");
  }

  // The attribute, or null if that depends on a layer, part or slot that is yet to be made.
  attribute(layer, path) {
    const { id } = layer;
    const slot = path.split(".")[0];
    if (!id || (slot !== path && layer.changingParts?.has(slot)) || lacksPaint(id, path)) return null;
    const entry = LIST_ENTRY.exec(path);
    if (!entry || api.hasAttribute(id, path)) return this.tx.attribute(id, path);
    if (missingSlots(id, path) === 0) throw missingAttribute(id, path);
    return null;
  }

  changesPart(layer, slot) {
    (layer.changingParts ??= new Set()).add(slot);
  }
}
