// The tools' handlers by name. Each file in this folder adds its own, and is found by itself.

/** @import { Context } from "./context.js" */

/** @typedef {(args: any, context: Context) => any} Handler */

/** @type {Map<string, {handler: Handler, freshTurn: boolean, ownCheckpoints: boolean}>} */
export const handlers = new Map();

/**
 * `handler(args, context)` returns the result; a generator gets a later turn at each yield.
 * Its `comp` argument is already an id.
 * With `freshTurn` it never shares a turn with an earlier edit: Cavalry evaluates new
 * connections only after a script has returned. A write is preceded by a checkpoint when one
 * is due, unless `ownCheckpoints` leaves that to the handler.
 * @param {string} name @param {Handler} handler @param {{freshTurn?: boolean, ownCheckpoints?: boolean}} [options]
 */
export function tool(name, handler, { freshTurn = false, ownCheckpoints = false } = {}) {
  handlers.set(name, { handler, freshTurn, ownCheckpoints });
}
