// Keeps a restore from setting aside what others have done, unseen, since its checkpoint.

import { Deed } from "./deed.js";
import { factsIn, realChanges } from "./facts.js";
import { StaleGuard } from "./guard.js";
import { lookAt } from "./looks.js";
import { copyScene, readCopy } from "./scene_copies.js";
import { withWitness } from "./viewers.js";

/** @import { Context } from "../context.js" */

/** @param {Context} context @param {string} path The checkpoint's file. */
export function refuseStaleRestore(context, path) {
  const refusal = withWitness(context, (witness) => {
    const copy = copyScene(witness);
    if (!copy) return undefined;
    const [scene, earlier] = [readCopy(copy), readCopy({ path, layers: copy.layers })];
    api.deleteFilePath(copy.path);
    if (!scene || !earlier) return undefined;
    const { layers } = scene.differencesFrom(earlier);
    const kept = earlier.looksAt(layers);
    const guard = new StaleGuard(witness, new Deed());
    for (const [id, saved] of scene.looksAt(layers)) {
      const before = kept.get(id);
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
