// One edit's journal. Cavalry has no undo for scripts, so each change first records its inverse,
// which also checks that it worked. Values on a layer made by this edit need none.

const NOTES_KEPT = 20;

function notApplied(message) {
  return new Refusal("READBACK_MISMATCH", message);
}

class Transaction {
  constructor() {
    this.journal = [];
    this.made = new Map();
    this.known = null;
    this.preserved = new Set();
    this.definitions = new Map();
    this.curves = new Map();
    this.lastNumbers = new Map();
    this.notes = [];
    this.unverifiable = null;
    this.readsKeyData = false;
    this.easingUnread = false;
  }

  // `undo` gives whether it found the earlier state again.
  record(what, undo) {
    this.journal.push({ what, undo });
  }

  note(text) {
    if (this.notes.length < NOTES_KEPT) this.notes.push(shorten(text, 300));
    else this.notes[NOTES_KEPT] = "More notes were cut.";
  }

  // Layers of one type share their attributes, but for those in a generator, paint or list.
  attribute(id, path) {
    if (path.includes(".") && (path.startsWith("generator.") || LIST_ENTRY.test(path) || !api.hasAttribute(id, path))) {
      return attributeOf(id, path);
    }
    const key = `${id.slice(0, id.lastIndexOf("#"))} ${path}`;
    if (!this.definitions.has(key)) this.definitions.set(key, attributeOf(id, path));
    return this.definitions.get(key);
  }

  // Key ids by frame. Cavalry lists only whole curves, so a run of key and unkey operations
  // reads each once, and keeps it up to date.
  curve(id, leaf) {
    if (!this.curves.has(`${id}.${leaf}`)) this.curves.set(`${id}.${leaf}`, keyIdsByFrame(id, leaf));
    return this.curves.get(`${id}.${leaf}`);
  }

  preserve(id, paths) {
    if (!this.made.has(id) && paths.length > 0) this.record(`${id}.${paths[0]}`, attributeRestorer(id, paths));
  }

  // For a curve or a list, which an edit may change thousands of times.
  preserveOnce(id, path) {
    if (this.made.has(id) || this.preserved.has(`${id}.${path}`)) return;
    this.preserved.add(`${id}.${path}`);
    this.preserve(id, [path]);
  }

  // A new layer's part too: an earlier inverse may need a connection that goes with it.
  preservePart(id, slot) {
    const before = capturePart(id, slot);
    if (before.entries.some((entry) => entry.keys?.some((key) => !key.data))) this.losesKeyData(id, slot);
    this.record(`${id}.${slot}`, () => {
      restorePart(id, slot, before);
      return identical(capturePart(id, slot), before);
    });
  }

  // Changes a property that is no attribute, such as a name.
  change(id, what, value, read, write) {
    const before = read();
    if (before === value) return;
    if (!this.made.has(id)) {
      this.record(`the ${what} of ${id}`, () => {
        if (read() !== before) write(before);
        return read() === before;
      });
    }
    write(value);
    if (read() !== value) throw notApplied(`The ${what} of ${id} is ${shown(read())}, not ${shown(value)}.`);
  }

  losesKeyData(id, path) {
    if (!this.made.has(id)) this.unverifiable ??= `the keys of ${id}.${path}, whose details Cavalry does not report`;
  }

  // `create` gives the new layer's id. Whatever else it adds is removed with it on a rollback.
  make(type, create) {
    if (!this.known) {
      const before = new Set(api.getAllSceneLayers());
      this.known = new Set(before);
      this.record("the list of layers", () => removeAllBut(before));
    }
    // A new layer lands beside the selection, which may be inside a group.
    api.select([]);
    const id = create();
    if (!id || this.known.has(id) || !api.layerExists(id)) throw notApplied(`Cavalry made no ${type}.`);
    this.known.add(id);
    this.made.set(id, { id });
    this.lastNumbers.set(id.split("#")[0], Number(id.split("#")[1]));
    return id;
  }

  // Gives what could not be put back, or null. It stops there: removing a new group that still
  // holds an old layer would destroy that layer.
  rollBack() {
    for (const { what, undo } of this.journal.reverse()) {
      try {
        if (!undo()) return what;
      } catch (error) {
        return `${what} (${error instanceof Failure ? error.answer.error.message : error})`;
      }
    }
    return this.unverifiable;
  }
}

function removeAllBut(kept) {
  for (const id of api.getAllSceneLayers().reverse()) {
    if (!kept.has(id) && api.layerExists(id) && !undeletable(id, [api.getActiveComp()])) api.deleteLayer(id);
  }
  const left = api.getAllSceneLayers();
  return left.length === kept.size && left.every((id) => kept.has(id));
}
