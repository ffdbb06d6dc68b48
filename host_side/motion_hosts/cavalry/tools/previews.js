// Previews. They leave the playhead, the active comp and the selection as they were.

import { spreadOver } from "./check/spans.js";
import { Failure, Refusal } from "./failures.js";
import { atFrame, compOrActive, frameRangeOf, resolveLayer } from "./layers.js";
import { watchLeftOut } from "./left_out.js";
import { blameLicence } from "./licence.js";
import { tool } from "./registry.js";
import { whileSoloed } from "./solo.js";

/** @import { Context } from "./context.js" */

const SHEET_PIXELS = 1600;
const ONION_PIXELS = 960;

/**
 * The scale is in percent. `path` has no suffix, as sources differ on whether Cavalry doubles one.
 * @param {string} path @param {number} percent
 */
function renderStill(path, percent) {
  api.renderPNGFrame(path, percent);
  if (!api.filePathExists(`${path}.png`)) {
    blameLicence("read_failed", "Render failed.");
    throw new Failure("read_failed", "RENDER_FAILED", "Render failed: Cavalry wrote no picture. See its log window.");
  }
  return { path: `${path}.png`, frame: api.getFrame() };
}

/** @param {string} layer @param {string | undefined} comp */
function compShowing(layer, comp) {
  const own = api.getParentComp(layer);
  if (!own || (!api.isShape(layer) && api.getChildren(layer).length === 0)) {
    throw new Refusal("INVALID_VALUE", `${layer} draws nothing by itself. Give a shape, a text or a group.`);
  }
  if (comp !== undefined && comp !== own) {
    throw new Refusal("INVALID_VALUE", `${layer} is in ${own}, not in ${comp}. Leave \`comp\` out.`);
  }
  return own;
}

/** @param {{scale: number, path: string, comp?: string, frame?: number, layer?: string}} args @param {Context} context */
function renderFrame({ scale, path, comp, frame, layer }, context) {
  const shown = layer && resolveLayer(layer, "layer", comp);
  const id = shown ? compShowing(shown, comp) : compOrActive(comp);
  context.layerComp = id;
  const leftOut = watchLeftOut();
  const still = () => renderStill(path, scale * 100);
  /** @param {string} only */
  const alone = (only) => ({
    layer: only,
    ...(!api.isVisible(only, true) && { warning: "It is hidden, or outside its in and out frames." }),
    ...whileSoloed(only, `${path}-view`, still),
  });
  return { comp: id, ...atFrame(id, frame, () => (shown ? alone(shown) : still())), ...leftOut() };
}

/** @param {{path: string, comp?: string, frames?: number[], count: number, onion: boolean}} args */
function renderSheetTiles({ path, comp, frames, count, onion }) {
  const id = compOrActive(comp);
  const chosen = frames ?? spreadOver(frameRangeOf(id), count);
  const columns = onion ? 1 : Math.ceil(Math.sqrt(chosen.length));
  const { x, y } = api.get(id, "resolution");
  const percent = Math.min(100, (100 * (onion ? ONION_PIXELS : SHEET_PIXELS)) / columns / Math.max(x, y));
  /** @param {number} frame @param {number} index */
  const tile = (frame, index) => atFrame(id, frame, () => renderStill(`${path}-${index}`, percent).path);
  const leftOut = watchLeftOut();
  const tiles = atFrame(id, null, () => chosen.map(tile));
  return { comp: id, frames: chosen, columns, path: `${path}.png`, tiles, ...leftOut() };
}

tool("cavalry_render_frame", renderFrame, { freshTurn: true });
tool("cavalry_contact_sheet", renderSheetTiles, { freshTurn: true });
