// Previews. They leave the playhead, the active comp and the selection as they were.

import { spreadOver } from "./check/spans.js";
import { Failure } from "./failures.js";
import { atFrame, compOrActive, frameRangeOf } from "./layers.js";
import { watchLeftOut } from "./left_out.js";
import { blameLicence } from "./licence.js";
import { tool } from "./registry.js";

const SHEET_PIXELS = 1600;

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

/** @param {{scale: number, path: string, comp?: string, frame?: number}} args */
function renderFrame({ scale, path, comp, frame }) {
  const id = compOrActive(comp);
  const leftOut = watchLeftOut();
  return { comp: id, ...atFrame(id, frame, () => renderStill(path, scale * 100)), ...leftOut() };
}

/** @param {{path: string, comp?: string, frames?: number[], count: number}} args */
function renderSheetTiles({ path, comp, frames, count }) {
  const id = compOrActive(comp);
  const chosen = frames ?? spreadOver(frameRangeOf(id), count);
  const columns = Math.ceil(Math.sqrt(chosen.length));
  const { x, y } = api.get(id, "resolution");
  const percent = Math.min(100, (100 * SHEET_PIXELS) / columns / Math.max(x, y));
  /** @param {number} frame @param {number} index */
  const tile = (frame, index) => atFrame(id, frame, () => renderStill(`${path}-${index}`, percent).path);
  const leftOut = watchLeftOut();
  const tiles = atFrame(id, null, () => chosen.map(tile));
  return { comp: id, frames: chosen, columns, path: `${path}.png`, tiles, ...leftOut() };
}

tool("cavalry_render_frame", renderFrame, { freshTurn: true });
tool("cavalry_contact_sheet", renderSheetTiles, { freshTurn: true });
