// Runs a list of operations as one: all of it, or none.

import { pathsInside } from "../attributes.js";
import { noteWork } from "../bursts.js";
import { recoveryFailure, takeCheckpoint } from "../checkpoints.js";
import { Failure, Refusal } from "../failures.js";
import { resolveLayer, typeOf } from "../layers.js";
import { licenceWarning } from "../licence.js";
import { sameValue } from "../numbers.js";
import { tool } from "../registry.js";
import { planDuplicate } from "../revise/comp_copies.js";
import { planReframe } from "../revise/reframing.js";
import { planReplace } from "../revise/replacing.js";
import { planRetime } from "../revise/retiming.js";
import { listed, shorten, takeWhileFits } from "../text.js";
import { mayRecordLater, recordEdit } from "../undo/recording.js";
import { applyBeziers } from "./beziers.js";
import { activateComp, enterComp, planComp } from "./comps.js";
import { deleteDoomed, planDelete } from "./deleting.js";
import { planKey, planSet } from "./dressing.js";
import { planExpression } from "./expressions.js";
import { isDuplicator, planGenerator } from "./generators.js";
import { guardEdit, noteEdit } from "./guarding.js";
import { doomIdleHelpers } from "./helpers.js";
import { planParent } from "./hierarchy.js";
import { planUnkey } from "./keys.js";
import { keepLoops, planLoop } from "./loops.js";
import { planCreate, planRename } from "./making.js";
import { planMarker } from "./marking.js";
import { planMask } from "./masking.js";
import { matchMorphs } from "./morphs.js";
import { planOrder, settleOrder } from "./ordering.js";
import { Plan } from "./plan.js";
import { applyPrecomps, checkPrecomps, planPrecompose } from "./precomposing.js";
import { rollBack } from "./rollback.js";
import { noteSideEffects } from "./side_effects.js";
import { planStagger } from "./staggering.js";
import { Transaction } from "./transaction.js";
import { planConnect, planDisconnect } from "./wiring.js";

/** @import { ErrorInfo } from "../../messages.js" */
/** @import { Context } from "../context.js" */
/** @import { Operation } from "./operations.js" */
/** @import { Apply } from "./plan.js" */

const DIFFERENCES_NAMED = 10;

/** @type {Record<string, (op: any, plan: Plan) => Apply>} */
const PLANNERS = {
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
  order: planOrder,
  precompose: planPrecompose,
  mask: planMask,
  loop: planLoop,
  marker: planMarker,
  stagger: planStagger,
  retime: planRetime,
  replace: planReplace,
  reframe: planReframe,
};

/**
 * `label(index)` names an operation; `index` is null if none was under way.
 * @param {unknown} error @param {number | null} index @param {(index: number) => string} label @returns {ErrorInfo}
 */
export function errorOf(error, index, label) {
  const { code, message, details } =
    error instanceof Failure
      ? error.answer.error
      : { code: "NATIVE_ERROR", message: `Cavalry threw: ${shorten(String(error), 1000)}`, details: {} };
  if (index === null) return { code, message, details };
  return { code, message: `${label(index)}: ${message}`, details: { ...details, op_index: index } };
}

/** @param {Transaction} tx @param {ErrorInfo} error @param {Context} context */
export function failedEdit(tx, { code, message, details }, context) {
  if (!tx.hasBegun) return new Refusal(code, message, details);
  const final = Object.entries({ deleted: tx.deleted, precomposed: tx.precomposed }).filter(
    ([, ids]) => ids.length > 0,
  );
  const differences = final.length > 0 ? final.map(([what, ids]) => `${listed(ids)} had been ${what}`) : rollBack(tx);
  if (differences.length === 0) return new Failure("rolled_back", code, message, details);
  const named = differences.slice(0, DIFFERENCES_NAMED).map((text) => shorten(text, 400));
  const more = differences.length > named.length ? `; and ${differences.length - named.length} more` : "";
  const byHand = context.checkpoint
    ? ""
    : " Put that right with another edit: the last checkpoint may lack recent work.";
  const cause = `${message} The edit could not be undone in full: ${named.join("; ")}${more}.${byHand}`;
  return recoveryFailure(context, code, cause, { ...details, differences: named });
}

/**
 * In the comp in which the edit began, the artist gets their selection back.
 * @param {Transaction} tx @param {string} comp
 */
export function endIn({ compBefore, selectionBefore }, comp) {
  enterComp(comp);
  if (comp === compBefore && !sameValue(api.getSelection(), selectionBefore)) api.select(selectionBefore);
}

/**
 * What every typed write goes through: it is rolled back if `change` throws, and else leaves an undo record.
 * That may be made after the reply, so the handler must change nothing more.
 * @template T
 * @param {Context} context @param {(tx: Transaction) => T} change @param {(index: number) => string} label
 */
export function transact(context, change, label = String) {
  const tx = new Transaction();
  let isDone = false;
  try {
    const outcome = change(tx);
    const isLater = mayRecordLater(tx, context);
    const record = () => {
      recordEdit(tx, context, isLater);
      noteEdit(tx, context, true);
    };
    if (isLater) context.afterReply(record);
    else record();
    isDone = true;
    return { tx, outcome };
  } catch (error) {
    const failure = failedEdit(tx, errorOf(error, tx.claims.index, label), context);
    if (activateComp(tx.compBefore)) endIn(tx, tx.compBefore);
    noteEdit(tx, context, false);
    throw failure;
  } finally {
    // Also after a failure, which may have left something; and an undo record is to be pruned in time.
    if (tx.hasBegun || isDone) noteWork(context, isDone && tx.hasChanges);
  }
}

/**
 * Gives each operation's result, and the marks.
 * @param {Operation<"op">[]} ops @param {Context} context @param {(index: number) => string} label
 * @param {string} [comp]
 */
function runEdit(ops, context, label, comp) {
  /** @param {Transaction} tx */
  const apply = (tx) => {
    const activeComp = tx.compBefore;
    const plan = new Plan(tx, comp ?? activeComp, ops.length === 1);
    plan.isFirstCompGiven = comp !== undefined;
    if (plan.isFirstCompGiven) plan.existing(plan.firstComp);
    const steps = plan.eachOperation(ops, (op) => PLANNERS[op.op](op, plan));
    plan.takeBaseline();
    guardEdit(plan, context);
    const saved = plan.needsCheckpoint ? takeCheckpoint(context, "before delete") : null;
    if (plan.firstComp !== activeComp) enterComp(plan.firstComp);
    const results = plan.eachOperation(steps, (step) => step(tx));
    settleOrder(tx);
    matchMorphs(tx);
    applyBeziers(tx);
    keepLoops(tx);
    endIn(tx, plan.lastComp?.id ?? activeComp);
    tx.forgetReads();
    tx.claims.check();
    doomIdleHelpers(tx, plan);
    checkPrecomps(tx, plan);
    const gone = deleteDoomed(tx, plan);
    if (applyPrecomps(tx)) endIn(tx, api.getActiveComp());
    if (tx.hasBegun) noteSideEffects(tx, gone);
    return { results, saved };
  };
  const { tx, outcome } = transact(context, apply, label);
  const { results, saved } = outcome;
  return { results, deleted: [...tx.gone], created: [...tx.made.values()], marks: editMarks(tx, saved) };
}

/** @param {Transaction} tx @param {{checkpoint: string} | null} saved */
function editMarks(tx, saved) {
  for (const { id, hasStockKeys } of tx.made.values()) {
    if (hasStockKeys) tx.note(`${id} came with keys on progress, at frames 0 and 24.`);
  }
  if (tx.easingUnread) tx.notes.unshift("This Cavalry does not report easing, so that alone was not read back.");
  return { ...(saved && { checkpoint: saved.checkpoint }), ...(tx.notes.length > 0 && { notes: tx.notes }) };
}

/**
 * A list under `name`, cut to what a reply can hold.
 * @param {string} name @param {unknown[]} items @param {number} room
 */
export function boundedList(name, items, room) {
  const kept = takeWhileFits(items, room, (item) => item);
  if (kept.length === items.length) return { [name]: kept };
  const note = "A list was cut. Use names, or read the scene for the ids.";
  return { [name]: kept, [`${name}_total`]: items.length, note };
}

/** @param {string} toolName @param {Operation<"op">} op @param {Context} context */
function runOne(toolName, op, context) {
  const { results, marks } = runEdit([op], context, () => toolName);
  return { ok: true, ...results[0], ...marks };
}

/** @param {{ops: Operation<"op">[], comp?: string}} args @param {Context} context */
function editScene({ ops, comp }, context) {
  const { results, created, deleted, marks } = runEdit(
    ops,
    context,
    (index) => `ops[${index}] (${ops[index].op})`,
    comp,
  );
  const gone = new Set(deleted);
  // What was asked for comes first, so that it can be told by its place.
  created.sort((a, b) => Number(Boolean(a.isHelper)) - Number(Boolean(b.isHelper)));
  const made = created.filter(({ id }) => !gone.has(id)).map(({ id, name }) => ({ id, name: shorten(name) }));
  const hits = results.flatMap((result) => Object(result).hits ?? []);
  const replaces = ops.some(({ op }) => op === "replace");
  // Where there are both, the two lists share their room.
  const room = context.budget.created / (replaces && made.length > 0 ? 2 : 1);
  return {
    ...licenceWarning(),
    ok: true,
    applied: ops.length,
    ...boundedList("created", made, room),
    ...(replaces && boundedList("hits", hits, room)),
    ...(deleted.length > 0 && boundedList("deleted", deleted, context.budget.deleted)),
    ...marks,
  };
}

/** @param {Operation<"from" | "to" | "toAttr">} args @param {Context} context */
function connectLayers(args, context) {
  return runOne("cavalry_connect", { op: "connect", ...args }, context);
}

/** @param {{child: string, target?: string}} args @param {Context} context */
function parentLayer({ child, target }, context) {
  return runOne("cavalry_parent", { op: "parent", layer: child, parent: target }, context);
}

/** @param {{layer: string, type: string}} args @param {Context} context */
function setDistribution({ layer, type }, context) {
  const id = resolveLayer(layer);
  if (!isDuplicator(typeOf(id))) {
    throw new Refusal("INVALID_VALUE", `${id} is a ${typeOf(id)}, not a duplicator. Give a duplicator's id or name.`);
  }
  const result = runOne("cavalry_set_distribution", { op: "generator", layer, type }, context);
  const settings = pathsInside(id, "generator").map((path) => [path.slice("generator.".length), api.get(id, path)]);
  return { ...result, node: api.getCurrentGenerator(id, "generator"), attributes: Object.fromEntries(settings) };
}

tool("cavalry_edit", editScene);
tool("cavalry_connect", connectLayers);
tool("cavalry_parent", parentLayer);
tool("cavalry_set_distribution", setDistribution);
