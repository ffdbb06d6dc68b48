// What every file in tools/ builds on. They are joined, after this one, into a single scope.

const RESULT_CHARACTERS = 22000;
const handlers = new Map();

// `handler(args, call)` returns the result; a generator gets a later turn at each yield.
// With `freshTurn` it never shares a turn with an earlier edit: Cavalry evaluates new
// connections only after a script has returned. A write is preceded by a checkpoint when one
// is due, unless `ownCheckpoints` leaves that to the handler.
function tool(name, handler, { freshTurn = false, ownCheckpoints = false } = {}) {
  handlers.set(name, { handler, freshTurn, ownCheckpoints });
}

// A failure whose effect on the scene is known.
class Failure {
  constructor(state, code, message, details = {}) {
    this.answer = { state, error: { code, message, details } };
  }
}

// Thrown before anything has changed.
class Refusal extends Failure {
  constructor(code, message, details) {
    super("not_started", code, message, details);
  }
}

function remembered(map, key, read) {
  if (!map.has(key)) map.set(key, read());
  return map.get(key);
}

const toolbox = {
  needsFreshTurn: (name) => handlers.get(name)?.freshTurn ?? false,

  *perform(name, args, call) {
    try {
      if (!handlers.has(name)) throw new Refusal("UNKNOWN_METHOD", `Cavalry's side has no tool ${name}.`);
      const { handler, ownCheckpoints } = handlers.get(name);
      if (call.writes && !ownCheckpoints) checkpointIfDue(call);
      const result = handler(args, call);
      return { state: "completed", result: typeof result.next === "function" ? yield* result : result };
    } catch (error) {
      if (error instanceof Failure) return error.answer;
      if (!call.writes) throw error;
      return recoveryFailure(call, "HOST_ERROR", `Cavalry failed part-way: ${shorten(String(error), 2000)}.`).answer;
    }
  },
};
