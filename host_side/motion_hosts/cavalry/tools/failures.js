// The exceptions that end a request with a known execution state.

export class Failure {
  constructor(state, code, message, details = {}) {
    this.answer = { state, error: { code, message, details } };
  }
}

// The Failure before anything has changed. In an edit, that means by the operation that throws
// it: `runEdit` undoes the earlier ones, and restates it.
export class Refusal extends Failure {
  constructor(code, message, details) {
    super("not_started", code, message, details);
  }
}

// For a change that Cavalry took without a word, but that does not read back.
export function notApplied(message) {
  return new Failure("failed", "READBACK_MISMATCH", message);
}
