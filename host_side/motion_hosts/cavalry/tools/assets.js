// Imports a file. Deleting an asset crashes Cavalry, so all that can be checked is checked first.

import { noteWork } from "./bursts.js";
import { deedOf } from "./changes/deed.js";
import { takeCheckpoint } from "./checkpoints.js";
import { Failure, Refusal } from "./failures.js";
import { atFrame, compOrActive } from "./layers.js";
import { requireFile } from "./paths.js";
import { tool } from "./registry.js";

/** @import { Context } from "./context.js" */

const SNIFFED_KB = 16 * 1024;
// How PNG, JPEG, GIF, WebP, Photoshop and OpenEXR files begin, in base64.
const IMAGE_SIGNATURE = /^(iVBORw0KGg|\/9j\/|R0lGOD|UklGR|OEJQU|di8xA)/;
const IMPORTED_LAYERS_SHOWN = 100;

/**
 * Scripts can only read a file whole, so a large one is taken on trust.
 * @param {string} path @param {string} kind
 */
function requireContent(path, kind) {
  if (api.getFileSize(path) > SNIFFED_KB) return;
  const isWrong =
    (kind === "image" && !IMAGE_SIGNATURE.test(api.encodeBinary(path))) ||
    (kind === "svg" && !/<(\w+:)?svg\b/.test(api.readFromFile(path).replaceAll("\0", "")));
  if (isWrong) throw new Refusal("UNREADABLE_FILE", `${path} holds no ${kind} that Cavalry reads. Export it again.`);
}

/**
 * New layers land beside the selection, which may be inside a group.
 * @param {string} comp @param {() => string[]} add
 */
function addAtTopLevel(comp, add) {
  return atFrame(comp, null, () => {
    const selection = api.getSelection();
    api.select([]);
    try {
      return add().filter((id) => id && api.layerExists(id));
    } finally {
      api.select(selection);
    }
  });
}

/** @param {string[]} layers */
function describeImported(layers) {
  return { layers: layers.slice(0, IMPORTED_LAYERS_SHOWN), layer_count: layers.length };
}

/** @param {string} path @param {string} comp */
function importSvgAsShapes(path, comp) {
  const layers = addAtTopLevel(comp, () => api.convertSVGToLayers(path));
  if (layers.length === 0) throw new Failure("failed", "IMPORT_FAILED", `Cavalry found no shapes in ${path}.`);
  return { type: "svg", comp, ...describeImported(layers) };
}

/** @typedef {{path: string, kind: string, comp?: string, mode: string, sequence: boolean, sheet?: object}} ImportArguments */

/** @param {ImportArguments} args */
function loadFile({ path, kind, comp, mode, sequence }) {
  const id = compOrActive(comp);
  if (mode === "shapes") return importSvgAsShapes(path, id);
  const known = api.getAssetWindowLayers(false);
  const asset = api.loadAsset(path, sequence);
  if (!asset || !api.layerExists(asset)) {
    throw new Failure("failed", "IMPORT_FAILED", `Cavalry did not load ${path}. See its log window.`);
  }
  // For a path that it knows, Cavalry gives the asset as it was when first read.
  const isKnown = known.includes(asset);
  if (isKnown) api.reloadAsset(asset);
  const loaded = { asset, type: api.getAssetType(asset), ...(isKnown && { reloaded: true }) };
  // A spreadsheet has no picture or sound to place.
  if (mode === "asset" || kind === "spreadsheet") return { ...loaded, ...describeImported([]) };
  const layers = addAtTopLevel(id, () => [api.addAssetToComp(asset)].flat());
  if (layers.length === 0) {
    const message = `Cavalry loaded ${path} as ${asset}, which stays in the scene, but did not add it to ${id}.`;
    throw new Failure("failed", "IMPORT_FAILED", message);
  }
  return { ...loaded, comp: id, ...describeImported(layers) };
}

/** @param {ImportArguments} args @param {Context} context */
function importFile(args, context) {
  requireFile(args.path);
  requireContent(args.path, args.kind);
  const { checkpoint } = takeCheckpoint(context, "before import");
  noteWork(context, false);
  deedOf(context).mayMakeLayers();
  return { ...loadFile(args), ...args.sheet, checkpoint };
}

tool("cavalry_import", importFile);
