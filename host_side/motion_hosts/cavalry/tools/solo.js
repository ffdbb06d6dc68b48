// Shows one layer alone. Soloing is the one way that edits nothing, but no call tells what the artist
// has soloed. So small pictures show whether they had, and which layers give their view back.

import { withDescendants } from "./layers.js";

const FAINT_CONTRAST = 48;
const THUMBNAIL_PIXELS = 256;
const MOST_SOLOS_TRIED = 16;

/**
 * A layer of the comp's own colour could not be seen alone. It gets the rearmost shape behind it.
 * @param {string} layer
 */
function backdropFor(layer) {
  const comp = api.getActiveComp();
  const family = withDescendants(layer);
  const painted = family.find((id) => api.isShape(id) && api.hasFill(id));
  const [fill, background] = [painted && api.get(painted, "material.materialColor"), api.get(comp, "backgroundColor")];
  if (!fill || background.a === 0 || [..."rgb"].some((c) => Math.abs(fill[c] - background[c]) > FAINT_CONTRAST))
    return undefined;
  const rearmost = api
    .getCompLayers(false)
    .findLast((id) => api.isShape(id) && api.hasFill(id) && api.isVisible(id, true));
  return rearmost && !family.includes(rearmost) ? rearmost : undefined;
}

/**
 * For the active comp. Gives the action's result, and a note if the artist's solo was lost.
 * @template T
 * @param {string} layer @param {string} scratch A free path, without a suffix. @param {() => T} action
 */
export function whileSoloed(layer, scratch, action) {
  const { x, y } = api.get(api.getActiveComp(), "resolution");
  const view = () => {
    api.renderPNGFrame(scratch, Math.min(100, (100 * THUMBNAIL_PIXELS) / Math.max(x, y)));
    const picture = api.filePathExists(`${scratch}.png`) ? api.encodeBinary(`${scratch}.png`) : "";
    api.deleteFilePath(`${scratch}.png`);
    return picture;
  };
  const before = view();
  /** @param {string[]} layers */
  const givesViewBack = (layers) => {
    api.soloLayers(layers);
    return view() === before;
  };
  const behind = backdropFor(layer);
  let result;
  try {
    api.soloLayers(behind ? [layer, behind] : [layer]);
    result = { ...action(), ...(behind && { shown_on: behind }) };
  } finally {
    api.soloLayers([]);
  }
  if (view() === before) return result;
  const singles = [layer, ...api.getCompLayers(false).filter((id) => api.isShape(id))].map((id) => [id]);
  if ([api.getSelection(), ...singles].slice(0, MOST_SOLOS_TRIED).some(givesViewBack)) return result;
  api.soloLayers([]);
  return { ...result, note: "The user had soloed layers, and this has ended that. Tell them." };
}
