// The tools as a drain sees them. A window keeps the drain that it was opened with and gets its
// tools from the broker, so the two may be of different versions.

import { budgetOf } from "./tools/budget.js";
import { closeRecord } from "./tools/changes/deed.js";
import { noteRead } from "./tools/changes/records.js";
import { checkpointIfDue, recoveryFailure } from "./tools/checkpoints.js";
import { Failure, Refusal } from "./tools/failures.js";
import { watchSceneFile } from "./tools/file_watch.js";
import { resolveComp } from "./tools/layers.js";
import { handlers } from "./tools/registry.js";
import { shorten } from "./tools/text.js";

/** @import { Answer, Steps, Toolbox } from "./messages.js" */
/** @import { Context } from "./tools/context.js" */

const OUTDATED_WINDOW =
  "Cavalry's motion-broker window was opened by an earlier version, which cannot protect the artist's work. Have " +
  "the user close it; the scene stays as it is. If they open it from the Scripts menu, run `motion-broker " +
  "install-host cavalry --apply` before opening it again.";

/**
 * `usualLimit` is this broker's result limit, for a request that states none.
 * @param {number} usualLimit @returns {Toolbox}
 */
export function openToolbox(usualLimit) {
  return {
    needsFreshTurn: (name) => handlers.get(name)?.freshTurn ?? false,
    *perform(name, args, setting) {
      // Such a drain does not say who calls. Reads too would go on the wrong agent's record.
      if (!setting.attempt) return new Refusal("WINDOW_OUTDATED", OUTDATED_WINDOW).answer;
      return yield* perform(name, args, { ...setting, budget: budgetOf(setting.resultLimit ?? usualLimit) });
    },
  };
}

/** @param {string} name @param {{comp?: string}} args @param {Context} context @returns {Steps<Answer>} */
function* perform(name, args, context) {
  const wasActive = api.getActiveComp();
  const answer = yield* runHandler(name, args, context);
  const { namedComp, layerComp } = context;
  // A call that changes the active comp goes on in the new one.
  if (namedComp && api.getActiveComp() === wasActive) return { ...answer, usedComp: namedComp };
  return layerComp && layerComp !== wasActive ? { ...answer, usedComp: null } : answer;
}

/** @param {string} name @param {{comp?: string}} args @param {Context} context @returns {Steps<Answer>} */
function* runHandler(name, args, context) {
  try {
    const found = handlers.get(name);
    if (!found) throw new Refusal("UNKNOWN_METHOD", `Cavalry's side has no tool ${name}.`);
    watchSceneFile(context);
    if (args.comp !== undefined) context.namedComp = resolveComp(args.comp);
    if (context.writes && !found.ownCheckpoints) checkpointIfDue(context);
    const result = found.handler({ ...args, comp: context.namedComp }, context);
    if (context.layerRead) noteRead(context, [context.layerRead]);
    return { state: "completed", result: typeof result.next === "function" ? yield* result : result };
  } catch (error) {
    if (error instanceof Failure) return error.answer;
    if (!context.writes) throw error;
    return recoveryFailure(context, "HOST_ERROR", `Cavalry failed part-way: ${shorten(String(error), 2000)}.`).answer;
  } finally {
    context.afterReply(() => closeRecord(context));
  }
}
