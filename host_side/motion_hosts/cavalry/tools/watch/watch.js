// Takes one script's calls through their rules, and keeps what the reply has to say about them.

import { takeCheckpoint } from "../checkpoints.js";
import { Failure } from "../failures.js";
import { Findings } from "./findings.js";
import { Knowledge } from "./knowledge.js";
import { stackHere } from "./lines.js";
import { ScriptReach } from "./reach.js";

/** @import { Context } from "../context.js" */

/**
 * @template T
 * @typedef {(watch: Watch, args: any[], result: any) => T} Step
 */

/**
 * @typedef {object} Detour In place of the call as given: other `args`, or else no call and a `result`.
 * @property {unknown[]} [args]
 * @property {unknown} [result]
 * @property {Step<unknown>} [after]
 */

/**
 * @typedef {object} Rule Its steps, in the order in which they are taken.
 * @property {Step<string | null | undefined | false>} [refuse] Why the call must not run, and what to do instead.
 * @property {Step<boolean>} [destroys] Whether it needs a checkpoint.
 * @property {Step<Detour | undefined | void>} [before]
 * @property {Step<unknown>} [after]
 * @property {boolean} [runsCodeHere] The code that it runs may share our `api`, and is then watched too.
 */

/** @typedef {{name: string, rule: Rule | undefined, changes: boolean}} Member */
/** @typedef {{code: string, message: string, details?: object}} Objection */

export class Watch {
  /** @param {Context} context @param {string} code */
  constructor(context, code) {
    this.context = context;
    this.known = new Knowledge();
    this.reach = new ScriptReach(context);
    this.findings = new Findings(code);
    // True inside a call. What runs then is not the script: our checks, and the timers and posts
    // that Cavalry fires during `render`, `processEvents` or a dialog.
    this.isPaused = false;
    this.calling = "";
    this.hasChanged = false;
    this.isProtected = false;
    /** @type {Objection | null} */
    this.checkpointFailure = null;
    /** @type {{thrown: unknown, call: string, stack: string, refusal?: Objection} | null} The latest. */
    this.failedCall = null;
    this.mayHaveNewScene = false;
    this.isOpening = false;
  }

  /** @param {Member} member @param {Function} native @param {unknown} receiver @param {unknown[]} args */
  call({ name, rule, changes }, native, receiver, args) {
    this.isPaused = true;
    this.calling = name;
    try {
      const detour = rule && this.admit(rule, args);
      if (detour && !detour.args) return detour.result;
      this.hasChanged ||= changes;
      if (changes) this.consult(() => this.reach.before(name, args), args);
      this.isPaused = !rule?.runsCodeHere;
      const result = native.apply(receiver, detour?.args ?? args);
      this.isPaused = true;
      if (changes) this.reach.after(name, result);
      const after = detour?.after ?? rule?.after;
      if (after) this.consult(after, args, result);
      return result;
    } catch (thrown) {
      if (!this.failedCall?.refusal || this.failedCall.thrown !== thrown) {
        this.failedCall = { thrown, call: name, stack: stackHere() };
      }
      throw thrown;
    } finally {
      this.isPaused = false;
    }
  }

  /**
   * Throws if the call must not run.
   * @param {Rule} rule @param {unknown[]} args @returns {Detour | undefined}
   */
  admit(rule, args) {
    const cause = rule.refuse && this.consult(rule.refuse, args);
    if (cause) this.refuse({ code: "UNSAFE_CALL", message: cause });
    if (rule.destroys && !this.isProtected && this.consult(rule.destroys, args) !== false) {
      const failure = this.protect(this.calling);
      if (failure) this.refuse(failure);
    }
    return (rule.before && this.consult(rule.before, args)) || undefined;
  }

  /**
   * Arguments that a rule cannot read are left for Cavalry to reject, in its own words.
   * @template T
   * @param {Step<T>} step @param {unknown[]} args
   * @param {unknown} [result]
   */
  consult(step, args, result) {
    try {
      return step(this, args, result);
    } catch {
      return undefined;
    }
  }

  /** @param {Objection} refusal */
  refuse(refusal) {
    const thrown = new Error(`${this.calling} was refused. ${refusal.message}`);
    this.failedCall = { thrown, call: this.calling, stack: stackHere(), refusal };
    this.findings.addRefusal(thrown.message);
    throw thrown;
  }

  /**
   * Makes sure of a checkpoint of the scene as it is now, or gives the reason why there is none.
   * @param {string} danger
   */
  protect(danger) {
    const { context } = this;
    if (this.checkpointFailure) return this.checkpointFailure;
    const discards = /^api\.(new|open)Scene$/.test(danger) && api.sceneHasUnsavedChanges();
    try {
      takeCheckpoint(context, `before a script's ${danger}`, discards ? "discarded" : "script");
      this.isProtected = true;
    } catch (error) {
      const unexpected = { code: "CHECKPOINT_FAILED", message: `Cavalry could not write a checkpoint: ${error}` };
      this.checkpointFailure = error instanceof Failure ? error.answer.error : unexpected;
    }
    return this.checkpointFailure;
  }

  /**
   * Calls that share a `kind` share one warning, so `describe` is asked once.
   * @param {string} kind @param {() => string} describe
   */
  warn(kind, describe) {
    this.findings.add(kind, () => `${this.calling}: ${describe()}`);
  }
}
