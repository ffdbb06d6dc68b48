// Runs an agent's script once, under a watch.

import { noteWork } from "./bursts.js";
import { deedOf } from "./changes/deed.js";
import { checkpointIfDue, takeCheckpoint } from "./checkpoints.js";
import { Failure, Refusal } from "./failures.js";
import { tool } from "./registry.js";
import { awaitSceneChanged, isSceneLoaded, OPEN_BEGINS_MS, waitUntil } from "./scene_files.js";
import { describeResult, describeThrown, describeValue, stackOf, Transcript } from "./script_output.js";
import { escapedLength } from "./text.js";
import { lineInStack, lineOfSyntaxError, linesThatThrow, SOURCE_NAME_COMMENT, withLongStacks } from "./watch/lines.js";
import { Watch } from "./watch/watch.js";
import { whileWatching } from "./watch/wrappers.js";

/** @import { Context } from "./context.js" */

// What follows an `await` runs after the watch has ended, and no call shows that it is coming.
const DEFERS_WORK = /\b(async|Promise)\b/;
const UNWATCHED = "This Cavalry does not let `api` be watched, so the script's calls were not checked.";

// Made by `Function`, so that a script sees the globals and none of the names in this bundle.
const evaluate = new Function("console", "return eval(arguments[1]);");

/**
 * Compiles the source and leaves it before its first statement.
 * @param {string} source
 */
function syntaxErrorIn(source) {
  try {
    evaluate(null, `throw null;\n${source}`);
  } catch (thrown) {
    return thrown;
  }
}

/**
 * Gives the source to evaluate. A top-level return is legal only inside a function.
 * @param {string} code
 */
function compileScript(code) {
  const plainError = syntaxErrorIn(code);
  // That check comes before the script's first statement, where it hides a "use strict".
  if (!plainError && !code.includes("use strict")) return code;
  const asFunction = `(function () {${code}\n})`;
  // A script that closes its function early could pass as one, but not as a method too.
  const error = syntaxErrorIn(asFunction) ?? syntaxErrorIn(`({ body() {${code}\n} })`);
  if (error) {
    const opening = plainError && !String(plainError).includes("return") ? "" : "(function () {";
    const line = lineOfSyntaxError(code, (start) => syntaxErrorIn(opening + start));
    const message = `Error in script: ${describeValue(error, 500)} (line ${line}). Correct it and call again.`;
    throw new Refusal("SCRIPT_SYNTAX_ERROR", message, { line });
  }
  return plainError ? `${asFunction}()` : code;
}

/** @param {string} title @param {string[]} lines */
function messageSection(title, lines) {
  return lines.length > 0 ? `\n\n[${title}]\n${lines.join("\n")}` : "";
}

/** @param {unknown} thrown @param {string} code @param {Watch} watch @param {Transcript} transcript */
function scriptFailure(thrown, code, watch, transcript) {
  const { budget, checkpoint } = watch.context;
  const failed = watch.failedCall && watch.failedCall.thrown === thrown ? watch.failedCall : null;
  const stack = failed?.stack ?? stackOf(thrown);
  const lines = stack
    ? [lineInStack(stack, code) ?? []].flat()
    : linesThatThrow(thrown, code, (text) => !syntaxErrorIn(`(function () {${text}\n})`));
  const where = [failed && !failed.refusal && failed.call, lines.length > 0 && `line ${lines.join(" or ")}`];
  const place = where.some(Boolean) ? ` (${where.filter(Boolean).join(", ")})` : "";
  const refused = failed?.refusal && `${failed.call} was refused. ${failed.refusal.message}`;
  if (refused) watch.findings.withdraw(refused);
  const cause = describeThrown(refused ?? thrown, place, budget.thrown, runScript.name);
  const warnings = watch.findings.warnings(budget.warnings);
  const rest = messageSection("warnings", warnings) + messageSection("console", transcript.entries());
  const state = refused && !watch.hasChanged ? "not_started" : "failed";
  return new Failure(state, failed?.refusal?.code ?? "SCRIPT_ERROR", `Error in script: ${cause}${rest}`, {
    ...failed?.refusal?.details,
    recovery_snapshot_id: checkpoint?.checkpoint ?? null,
    only_read: !watch.hasChanged || undefined,
    line: lines.length === 1 ? lines[0] : undefined,
    call: failed?.call,
    warnings: warnings.length > 0 ? warnings : undefined,
  });
}

/** @param {string} code @param {string} source @param {Watch} watch */
function runScript(code, source, watch) {
  const { context, findings } = watch;
  const transcript = new Transcript(context.budget.console);
  let value;
  try {
    value = evaluate(transcript.console, source + SOURCE_NAME_COMMENT);
  } catch (thrown) {
    throw scriptFailure(thrown, code, watch, transcript);
  }
  // Taken first, because describing the value can run getters that log or make calls.
  const console = [...transcript.entries()];
  const warnings = findings.warnings(context.budget.warnings);
  const room = context.budget.result - JSON.stringify(console).length - escapedLength(warnings.join('", "'));
  const text = value === undefined ? null : describeResult(value, room);
  return {
    value: text,
    console,
    ...(warnings.length > 0 && { warnings }),
    checkpoint: context.checkpoint?.checkpoint,
    only_read: !watch.hasChanged || undefined,
  };
}

/** @param {string} code @param {string} source @param {Watch} watch */
function runWatched(code, source, watch) {
  const { context } = watch;
  const defers = DEFERS_WORK.test(code);
  watch.hasChanged = defers;
  if (defers) takeCheckpoint(context, "before a script with deferred work", "script");
  else checkpointIfDue(context);
  if (defers) deedOf(context).reachAll();
  return whileWatching(watch, code.includes("cavalry"), (seesAll) => {
    if (seesAll) return runScript(code, source, watch);
    watch.isPaused = watch.hasChanged = watch.mayHaveNewScene = true;
    takeCheckpoint(context, "before a script that cannot be watched", "script");
    deedOf(context).reachAll();
    const result = runScript(code, source, watch);
    return { ...result, warnings: [UNWATCHED] };
  });
}

/** @param {{code: string}} args @param {Context} context */
function* executeScript({ code }, context) {
  const source = compileScript(code);
  const watch = new Watch(context, code);
  try {
    return withLongStacks(() => runWatched(code, source, watch));
  } finally {
    if (watch.hasChanged || DEFERS_WORK.test(code)) noteWork(context, false);
    if (watch.isOpening) yield* waitUntil(isSceneLoaded, OPEN_BEGINS_MS);
    if (watch.mayHaveNewScene || DEFERS_WORK.test(code)) yield* awaitSceneChanged();
  }
}

tool("cavalry_execute_script", executeScript, { ownCheckpoints: true });
