// Which layers each call of a script can change, so that they count as its agent's own work.

import { deedOf } from "../changes/deed.js";
import { feedsOf } from "../inputs.js";
import { looksLikeId, typeOf, withDescendants } from "../layers.js";
import { layerOf } from "../parts.js";

/** @import { Context } from "../context.js" */

/** @param {string} names */
function apiNames(names) {
  return new Set(names.split(/\s+/).map((name) => `api.${name}`));
}

const CHANGES_NO_LAYER = apiNames(`select invertSelection selectAttribute deselectAttribute setSelectedKeyframeIds
  setFrame setActiveComp stop processEvents render renderAll backgroundRender backgroundRenderAll renderPNGFrame
  renderSVGFrame saveScene saveSceneAs exportSceneAs exportSelected writeToFile writeEncodedToBinaryFile makeFolder
  deleteFilePath copyFilePath encodeBinary toNativeFilePath framesToTimecode timecodeToFrames compareVersions
  sortLayerIdsByHierarchy jsonFromAsset textFromAsset setClipboardText setPreference setPreferenceObject
  showInAttributeEditor clearAttributeEditor WebClient WebServer Timer`);
const GIVES_NEW_LAYER = apiNames("create primitive createEditable createComp createCompReference addRenderQueueItem");
const MAKES_LAYERS = apiNames(`duplicate deserialise importScene convertSVGToLayers loadAsset addAssetToComp
  loadGoogleSheet loadSmartFolderAsset createAssetGroup makeEditable`);
const LOADS_SCENE = apiNames("newScene openScene");
const MOVES_LAYERS = apiNames("parent unParent reorder deleteLayer makeEditable");
const REACHES_CHILDREN = apiNames("deleteLayer offsetLayerTime freezeTransform centrePivot");
const REACHES_FED = apiNames(`deleteLayer makeEditable disconnectOutputs disconnect disconnectInput removeArrayIndex
  reorderArrayAttr setGenerator setFill setStroke`);
const PART_PATH = /^(generator|material|stroke)\./;
// From a key to its curve, to a part, to that part's layer, with one to spare.
const LINKS_TO_LAYER = 4;

export class ScriptReach {
  /** @param {Context} context */
  constructor(context) {
    this.context = context;
    /** @type {Map<string, string>} */
    this.owners = new Map();
  }

  /** The layer that a key, curve or part feeds. @param {string} node */
  layerServedBy(node) {
    if (typeOf(node) === "timeMarker" && api.getTimeMarkers().includes(node)) return api.getActiveComp();
    /** @type {string | undefined} */
    let id = node;
    for (let link = 0; id && link <= LINKS_TO_LAYER; link++) {
      if (api.getParentComp(id) || /^(compNode|asset|renderQueueItem)$/.test(typeOf(id))) return id;
      id = feedsOf(id)[0]?.[1].layer;
    }
    const owner = layerOf(node, this.owners);
    return api.getParentComp(owner) ? owner : "";
  }

  /** Before a call that is no mere read. @param {string} name @param {unknown[]} args */
  before(name, args) {
    if (!(name.startsWith("api.") || name === "ui.runFileScript") || CHANGES_NO_LAYER.has(name)) return;
    const deed = deedOf(this.context);
    deed.loadsScene ||= LOADS_SCENE.has(name);
    if (deed.loadsScene || deed.hasReachedAll) return;
    // A new camera connects itself to its comp.
    if (/camera/i.test(`${args[0]}`) && name === "api.create") deed.reach(api.getActiveComp());
    if (name === "api.createTimeMarker") deed.reach(api.getActiveComp());
    if (GIVES_NEW_LAYER.has(name) || name === "api.createTimeMarker") return;
    if (MAKES_LAYERS.has(name)) deed.mayMakeLayers();
    let isNamed = MAKES_LAYERS.has(name);
    for (const id of args) {
      if (typeof id !== "string" || !(deed.made.has(id) || deed.before.has(id) || looksLikeId(id))) continue;
      isNamed = true;
      if (name !== "api.duplicate") this.reachNamed(name, id, args);
    }
    // One that names no layer may work on the selection, or on anything.
    if (!isNamed && !(name === "api.set" || name === "api.keyframe")) deed.reachAll();
  }

  /** @param {string} name @param {string} node @param {unknown[]} args */
  reachNamed(name, node, args) {
    const deed = deedOf(this.context);
    const isReached = deed.made.has(node) || deed.before.has(node);
    if (!isReached && !api.layerExists(node) && !/^(keyframe|animation\w+|timeMarker)#/.test(node)) return;
    const id = isReached ? node : this.layerServedBy(node);
    if (!id) {
      deed.reachAll();
      return;
    }
    const family = REACHES_CHILDREN.has(name) ? withDescendants(id) : [id];
    for (const member of family) if (!deed.made.has(member)) deed.reach(member);
    if (MOVES_LAYERS.has(name) && !deed.made.has(id)) deed.reachStack(deed.reach(id).holder);
    if (REACHES_FED.has(name)) deed.reachFed(family, (fed) => this.layerServedBy(fed));
    this.reachSharedParts(id, args.at(-1));
  }

  /** A write to a part lands on the layer that stands in for it, if one does. @param {string} id @param {unknown} values */
  reachSharedParts(id, values) {
    const deed = deedOf(this.context);
    if (typeof values !== "object" || deed.made.has(id)) return;
    for (const path in values) {
      const slot = PART_PATH.exec(path)?.[1];
      const source = slot && api.getInConnection(id, slot).split(".")[0];
      if (source && !deed.made.has(source) && api.getParentComp(source)) deed.reach(source);
    }
  }

  /** @param {string} name @param {unknown} result */
  after(name, result) {
    if (GIVES_NEW_LAYER.has(name) && typeof result === "string" && result) deedOf(this.context).made.add(result);
  }
}
