// Runs a list of operations as one: all of it, or none.

const CREATED_CHARACTERS = 12000;
const DELETED_CHARACTERS = 2000;
const KEY_OPERATIONS = new Set(["key", "unkey"]);

function faultOf(error) {
  if (error instanceof Failure) return error.answer.error;
  return { code: "NATIVE_ERROR", message: `Cavalry threw: ${shorten(String(error), 1000)}`, details: {} };
}

function failedEdit(tx, { code, message, details }, call) {
  if (tx.journal.length === 0 && !tx.unverifiable) return new Refusal(code, message, details);
  const lost = tx.rollBack();
  if (!lost) return new Failure("rolled_back", code, message, details);
  const failure = recoveryFailure(call, code, `${message} Undoing the edit failed at ${lost}.`);
  Object.assign(failure.answer.error.details, details);
  return failure;
}

// `label(index)` names an operation in a failure. Gives each operation's result, and the marks.
function runEdit(ops, call, label, comp) {
  const tx = new Transaction();
  const plan = new Plan(tx);
  const activeComp = api.getActiveComp();
  const selection = api.getSelection();
  const workingComp = comp === undefined ? activeComp : resolveComp(comp);
  const enter = (index) => (plan.index = index);
  const returnTo = (id) => {
    if (!activateComp(id)) throw notApplied(`${id} did not become the active comp.`);
    if (id === activeComp && !sameValue(api.getSelection(), selection)) api.select(selection);
  };
  try {
    const steps = ops.map((op, index) => {
      enter(index);
      return plannerOf(op.op)(op, plan);
    });
    enter(null);
    const saved = plan.discards ? takeCheckpoint(call, "before delete") : null;
    if (workingComp !== activeComp) returnTo(workingComp);
    const results = steps.map((step, index) => {
      enter(index);
      if (!KEY_OPERATIONS.has(ops[index].op)) tx.curves.clear();
      return step(tx);
    });
    enter(null);
    returnTo(plan.lastComp?.id ?? activeComp);
    const deleted = deleteDoomed(tx, plan.doomed, enter);
    return { results, deleted, created: [...tx.made.values()], marks: editMarks(tx, saved) };
  } catch (error) {
    const { code, message, details } = faultOf(error);
    const fault = plan.index === null
      ? { code, message, details }
      : { code, message: `${label(plan.index)}: ${message}`, details: { ...details, op_index: plan.index } };
    const failure = failedEdit(tx, fault, call);
    if (activateComp(activeComp)) returnTo(activeComp);
    throw failure;
  }
}

function editMarks(tx, saved) {
  for (const { id, hasStockKeys } of tx.made.values()) {
    if (hasStockKeys) tx.note(`${id} came with keys on progress, at frames 0 and 24.`);
  }
  if (tx.easingUnread) tx.notes.unshift("This Cavalry does not report easing, so that alone was not read back.");
  return { ...(saved && { checkpoint: saved.checkpoint }), ...(tx.notes.length > 0 && { notes: tx.notes }) };
}

// A list under `name`, cut to what a reply can hold.
function boundedList(name, items, room) {
  const kept = takeWhileFits(items.length, (index) => items[index], room);
  if (kept.length === items.length) return { [name]: kept };
  return { [name]: kept, [`${name}_total`]: items.length, note: "A list was cut. Use names, or read the scene for the ids." };
}

function runOne(toolName, op, call) {
  const { results, marks } = runEdit([op], call, () => toolName);
  return { ok: true, ...results[0], ...marks };
}

tool("cavalry_edit", ({ ops, comp }, call) => {
  const { created, deleted, marks } = runEdit(ops, call, (index) => `ops[${index}] (${ops[index].op})`, comp);
  const gone = new Set(deleted);
  const made = created.filter(({ id }) => !gone.has(id)).map(({ id, name }) => ({ id, name: shorten(name, 200) }));
  return {
    ok: true,
    applied: ops.length,
    ...boundedList("created", made, CREATED_CHARACTERS),
    ...(deleted.length > 0 && boundedList("deleted", deleted, DELETED_CHARACTERS)),
    ...marks,
  };
});

tool("cavalry_connect", (args, call) => runOne("cavalry_connect", { op: "connect", ...args }, call));

tool("cavalry_parent", ({ child, target }, call) => runOne("cavalry_parent", { op: "parent", layer: child, parent: target }, call));

tool("cavalry_set_distribution", ({ layer, type }, call) => {
  const id = resolveLayer(layer);
  if (!isDuplicator(api.getLayerType(id))) {
    throw new Refusal("INVALID_VALUE", `${id} is a ${api.getLayerType(id)}, not a duplicator. Give a duplicator's id or name.`);
  }
  const result = runOne("cavalry_set_distribution", { op: "generator", layer: id, type }, call);
  const paths = api.getAttributes(id).filter((path) => path.startsWith("generator."));
  const attributes = Object.fromEntries(paths.map((path) => [path.slice("generator.".length), api.get(id, path)]));
  return { ...result, node: api.getCurrentGenerator(id, "generator"), attributes };
});
