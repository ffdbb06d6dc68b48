// The exceptions that end a request with a known execution state.

/** @import { ExecutionState } from "../messages.js" */

export class Failure {
  /** @param {ExecutionState} state @param {string} code @param {string} message @param {object} [details] */
  constructor(state, code, message, details = {}) {
    this.answer = { state, error: { code, message, details } };
  }
}

// The Failure before anything has changed. In an edit, that means by the operation that throws
// it: `runEdit` undoes the earlier ones, and restates it.
export class Refusal extends Failure {
  /** @param {string} code @param {string} message @param {object} [details] */
  constructor(code, message, details) {
    super("not_started", code, message, details);
  }
}

/**
 * For a change that Cavalry took without a word, but that does not read back.
 * @param {string} message
 */
export function notApplied(message) {
  return new Failure("failed", "READBACK_MISMATCH", message);
}
