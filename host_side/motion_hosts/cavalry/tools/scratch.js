// The scratch scene of `motion-broker selfcheck`. This handler is not offered as an MCP tool.

import { recoveryFailure } from "./checkpoints.js";
import { tool } from "./registry.js";
import { awaitSceneChanged, isBlankScene, keepBeforeLeaving } from "./scene_files.js";

/** @import { Context } from "./context.js" */

/**
 * Made and saved in one turn, as nothing would tell an untitled one from the artist's.
 * @param {{path: string}} args @param {Context} context
 */
function* openScratchScene({ path }, context) {
  keepBeforeLeaving(context, false, "before selfcheck");
  api.newScene();
  if (!isBlankScene() || !api.saveSceneAs(path)) {
    throw recoveryFailure(context, "HOST_ERROR", `Cavalry did not start a new scene at ${path}.`);
  }
  yield* awaitSceneChanged();
  return {};
}

tool("cavalry_open_scratch", openScratchScene, { ownCheckpoints: true });
