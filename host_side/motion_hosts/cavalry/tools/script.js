// Runs an agent's script once.

import { checkpointIfDue, takeCheckpoint } from "./checkpoints.js";
import { Failure, Refusal } from "./failures.js";
import { tool } from "./registry.js";
import { awaitSceneChanged, isSceneLoaded, OPEN_BEGINS_MS, waitUntil } from "./scene_files.js";
import { describeResult, describeThrown, describeValue } from "./script_output.js";
import { escapedLength } from "./text.js";

/** @import { Context } from "./context.js" */

const DELETES = /\b(deleteLayer|deleteAnimation|deleteKeyframe|removeArrayIndex|disconnectInput)\b/;
const REPLACES_SCENE = /\b(newScene|openScene)\b/;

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
  const needsFunction = Boolean(syntaxErrorIn(code));
  // That check comes before the script's first statement, where it hides a "use strict".
  if (!needsFunction && !code.includes("use strict")) return code;
  const asFunction = `(function () {${code}\n})`;
  // A script that closes its function early could pass as one, but not as a method too.
  const error = syntaxErrorIn(asFunction) ?? syntaxErrorIn(`({ body() {${code}\n} })`);
  if (error) {
    const message = `Error in script: ${describeValue(error, 500)}. Correct it and call again.`;
    throw new Refusal("SCRIPT_SYNTAX_ERROR", message);
  }
  return needsFunction ? `${asFunction}()` : code;
}

class Transcript {
  /** @param {number} room */
  constructor(room) {
    /** @type {string[]} */
    this.lines = [];
    this.room = room;
    this.dropped = 0;
    /** @type {(prefix: string) => (...values: unknown[]) => void} */
    const writer =
      (prefix) =>
      (...values) =>
        this.add(prefix, values);
    const log = writer("");
    this.console = { log, debug: log, info: writer("info: "), warn: writer("warn: "), error: writer("error: ") };
  }

  /** @param {string} prefix @param {unknown[]} values */
  add(prefix, values) {
    if (this.room <= 0) return void this.dropped++;
    const parts = [];
    for (const value of values) {
      const isFull = this.room <= 0;
      parts.push(isFull ? "[cut]" : describeValue(typeof value === "number" ? `${value}` : value, this.room));
      this.room -= escapedLength(parts[parts.length - 1]) + 1;
      if (isFull) break;
    }
    this.room -= prefix.length + 3;
    this.lines.push(prefix + parts.join(" "));
  }

  entries() {
    return this.dropped ? [...this.lines, `[cut ${this.dropped} more entries]`] : this.lines;
  }
}

/** @param {string} source @param {Context} context */
function runScript(source, context) {
  const transcript = new Transcript(context.budget.console);
  let value;
  try {
    value = evaluate(transcript.console, source);
  } catch (thrown) {
    const log = transcript.lines.length ? `\n\n[console]\n${transcript.entries().join("\n")}` : "";
    const message = `Error in script: ${describeThrown(thrown, context.budget.thrown, runScript.name)}${log}`;
    throw new Failure("failed", "SCRIPT_ERROR", message, {
      recovery_snapshot_id: context.checkpoint?.checkpoint ?? null,
    });
  }
  // A copy, because describing the value can run getters that log.
  const console = [...transcript.entries()];
  const room = context.budget.result - JSON.stringify(console).length;
  const text = value === undefined ? null : describeResult(value, room);
  return { value: text, console, checkpoint: context.checkpoint?.checkpoint };
}

/** @param {{code: string}} args @param {Context} context */
function* executeScript({ code }, context) {
  const source = compileScript(code);
  const replacesScene = REPLACES_SCENE.test(code);
  if (replacesScene || DELETES.test(code)) takeCheckpoint(context, "before a script that deletes");
  else checkpointIfDue(context);
  try {
    return runScript(source, context);
  } finally {
    if (replacesScene && /\bopenScene\b/.test(code)) yield* waitUntil(isSceneLoaded, OPEN_BEGINS_MS);
    if (replacesScene) yield* awaitSceneChanged();
  }
}

tool("cavalry_execute_script", executeScript, { ownCheckpoints: true });
