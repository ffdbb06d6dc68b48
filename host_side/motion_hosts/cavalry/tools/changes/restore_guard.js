// Keeps a restore from setting aside what others have done, unseen, since its checkpoint.

import { Deed } from "./deed.js";
import { factsIn, realChanges } from "./facts.js";
import { StaleGuard } from "./guard.js";
import { lookAt } from "./looks.js";
import { compareWithCopy, copyScene, readCopy } from "./scene_copies.js";
import { withWitness } from "./viewers.js";

/** @import { Context } from "../context.js" */

/** @param {Context} context @param {string} path The checkpoint's file. */
export function refuseStaleRestore(context, path) {
  const refusal = withWitness(context, (witness) => {
    const copy = copyScene(witness);
    if (!copy) return undefined;
    const earlier = readCopy({ path, layers: copy.layers });
    const comparison = earlier && compareWithCopy(earlier, copy);
    api.deleteFilePath(copy.path);
    if (!comparison) return undefined;
    const guard = new StaleGuard(witness, new Deed());
    for (const [id, saved] of comparison.after) {
      const before = comparison.before.get(id);
      if (before?.uuid !== saved.uuid) guard.checkLoss(id, lookAt(id));
      else
        guard.check(
          id,
          saved,
          realChanges(id, factsIn(id, before), factsIn(id, saved)).map(({ path: at }) => at),
        );
    }
    return guard.refusal();
  });
  if (refusal) throw refusal;
}
