// What is done about each call that a script makes. A call with no rule is only passed on.

import { crashOnDeleting, crashOnMaking, crashOnWriting } from "../crashes.js";
import { Failure } from "../failures.js";
import { typeOf, withDescendants } from "../layers.js";
import { isSamePath } from "../paths.js";
import { saveSceneFile } from "../saving.js";
import { checkDisconnectInput, guideConnect, isOccupied, warnOfStaleResult } from "./connection_checks.js";
import {
  checkEasing,
  checkKeyChanges,
  checkKeyExists,
  checkKeyframe,
  checkLeaf,
  forgetMovedKeys,
  landsOnKey,
} from "./key_checks.js";
import { checkCreate, checkGenerator, checkPlace, checkPrimitive, noteParenting } from "./layer_checks.js";
import { checkLayer, checkReset, checkSet, withholdMissingRead } from "./value_checks.js";

/** @import { Rule, Step, Watch } from "./watch.js" */

const PATH_KEYS = "has crashed Cavalry. Key inputPath with a path object, which needs no resync.";
const STOPS_AGENTS = "which stops every agent until a person answers.";

const always = () => true;
/** @type {Step<boolean>} */
const unlessOwnLayer = ({ known }, [id]) => !known.made.has(id);
/** @type {Step<void>} */
const forgetLayer = ({ known }, [id]) => void known.layers.delete(id);
/** @type {Step<void>} */
const forgetLayers = ({ known }) => known.forgetLayers();

/** @type {Step<void>} */
function expectNewScene(watch) {
  watch.known.forgetLayers();
  watch.mayHaveNewScene = true;
  watch.isOpening = watch.calling === "api.openScene" || (watch.isOpening && watch.calling !== "api.newScene");
}

/** @param {string} id @param {object} values */
function crashOnValues(id, values) {
  for (const path in values) {
    const cause = crashOnWriting(id, path);
    if (cause) return cause;
  }
  return null;
}

/** @type {Step<string | null>} */
function crashOnKeying(_watch, args) {
  const isPathKey = "path" in args[2] && typeOf(args[0]) === "editableShape";
  return isPathKey ? `Keying \`path\` on an editable shape ${PATH_KEYS}` : crashOnValues(args[0], args[2]);
}

/** @type {Step<void>} */
function checkFrame(watch, [frame]) {
  watch.known.hasMovedPlayhead = true;
  const reached = api.getFrame();
  if (Math.abs(reached - frame) < 1) return;
  watch.warn("frame", () => `The playhead stopped at ${reached}, not ${frame}. Widen startFrame and endFrame first.`);
}

/** @type {Step<void>} */
function checkRender(watch) {
  if (watch.known.connected.size > 0) warnOfStaleResult(watch);
}

/** @type {Step<void>} */
function checkFrameRender(watch, args) {
  const percent = args[1];
  if (percent <= 1)
    watch.warn("percent", () => `The scale is a percentage. For ${percent} times, give ${percent * 100}.`);
  checkRender(watch, args, undefined);
}

/** @type {Step<void>} */
function noteNewPaint(watch, [id]) {
  const parts = watch.known.layers.get(id)?.parts;
  if (parts) delete parts[watch.calling === "api.setFill" ? "material" : "stroke"];
  else checkLayer(watch, id);
}

/** @type {Step<void>} */
function noteListed({ known }, _args, ids) {
  // One long list is enough, and a script may ask for it again in a loop.
  if (ids.length > known.listed.size) known.listed = new Set(ids);
}

/**
 * Saves as cavalry_save_scene does, except that a script may replace any file but someone else's version of its own.
 * @param {Watch} watch @param {string | undefined} path
 */
function saveGuarded(watch, path) {
  const { context } = watch;
  const overwrite = path !== undefined && !isSamePath(path, api.getSceneFilePath());
  const note = `${context.hostFolder}/marks/${context.attempt}.files`;
  watch.hasChanged = true;
  try {
    const saved = saveSceneFile({ path, overwrite, note }, context);
    if (saved.note) watch.warn("kept copy", () => `${saved.note}`);
    return { result: true };
  } catch (error) {
    const cause = error instanceof Failure ? error.answer.error.message : error;
    watch.warn("save", () => `Nothing was saved. ${cause}`);
    return { result: false };
  }
}

/** @type {[string, Rule][]} Names are members of `api`, unless they say otherwise. */
const RULE_ROWS = [
  // Values and keys
  ["get", { before: withholdMissingRead }],
  ["set", { refuse: (_, args) => crashOnValues(args[0], args[1]), after: checkSet }],
  [
    "resetAttribute",
    { refuse: (_, [id, path]) => crashOnWriting(id, path), destroys: unlessOwnLayer, after: checkReset },
  ],
  ["keyframe", { refuse: crashOnKeying, after: checkKeyframe }],
  ["resyncPathKeyframes", { refuse: () => `Resyncing a path's keys ${PATH_KEYS}` }],
  ["magicEasing", { after: checkEasing }],
  ["modifyKeyframe", { destroys: landsOnKey, before: checkKeyChanges, after: forgetMovedKeys }],
  ["modifyKeyframeTangent setKeyframeVelocity clearKeyframeVelocity", { after: checkKeyChanges }],
  [
    "getKeyframeTimes getKeyframeIdsForAttribute",
    { after: (watch, args, keys) => keys.length || checkLeaf(watch, args) },
  ],
  [
    "deleteKeyframe",
    { destroys: always, before: (watch, [id, leaf, at]) => checkKeyExists(watch, id, leaf, at), after: forgetLayer },
  ],
  ["deleteAnimation", { destroys: always, before: (watch, args) => void checkLeaf(watch, args), after: forgetLayer }],
  ["offsetLayerTime", { after: forgetLayers }],
  ["setFrame", { after: checkFrame }],

  // Layers
  ["getCompLayers getCompLayersOfType getAllSceneLayers getChildren getSelection", { after: noteListed }],
  ["create", { refuse: (_, args) => crashOnMaking(args[0]), after: checkCreate }],
  ["primitive", { after: checkPrimitive }],
  ["createEditable", { after: (watch, _, id) => id && checkPlace(watch, id) }],
  ["addRenderQueueItem", { after: ({ known }, _, id) => known.noteMade(id, {}) }],
  ["duplicate", { refuse: (_, [id]) => withDescendants(id).map(typeOf).map(crashOnMaking).find(Boolean) }],
  ["parent unParent reorder", { after: noteParenting }],
  ["rename setInFrame setOutFrame", { after: (watch, [id]) => checkLayer(watch, id) }],
  [
    "deleteLayer",
    {
      refuse: (_, [id]) => /^(asset|compNode)#/.test(id) && crashOnDeleting(id, api.getActiveComp()),
      destroys: always,
      // A layer may have gone with its parent, but a name is never right.
      before: (watch, [id]) => void (id.includes("#") || checkLayer(watch, id)),
      after: forgetLayers,
    },
  ],
  ["setGenerator", { destroys: unlessOwnLayer, after: checkGenerator }],
  ["setFill setStroke", { destroys: ({ known }, [id, on]) => !on && !known.made.has(id), after: noteNewPaint }],
  ["makeEditable", { destroys: ({ known }, [id, copies]) => !copies && !known.made.has(id), after: forgetLayer }],
  [
    "setEditablePath",
    {
      refuse: (_, [id]) =>
        typeOf(id) === "basicShape" && "On a primitive, it has crashed Cavalry. Use the id from api.makeEditable.",
      destroys: unlessOwnLayer,
    },
  ],
  ["resetLayerAttributes resetTransform freezeTransform setGradientFromColors", { destroys: unlessOwnLayer }],
  [
    "removeTimeMarker deleteGuide clearGuides removePreCompOverride replaceAsset replaceGoogleSheet",
    { destroys: always },
  ],

  // Connections
  [
    "connect",
    {
      refuse: (_, args) => crashOnWriting(args[2], args[3]),
      destroys: (watch, [, , to, path, force]) =>
        Boolean(force) && !watch.known.made.has(to) && isOccupied(watch, to, path),
      before: guideConnect,
    },
  ],
  ["disconnectInput", { destroys: always, before: checkDisconnectInput, after: forgetLayer }],
  ["disconnect disconnectOutputs removeArrayIndex", { destroys: always, after: forgetLayers }],

  // Measuring and rendering
  ["getBoundingBox", { after: (watch, args) => watch.known.connected.has(args[0]) && warnOfStaleResult(watch) }],
  ["renderPNGFrame renderSVGFrame", { after: checkFrameRender }],
  ["render renderAll", { after: checkRender }],
  ["cancelRender", { refuse: () => "It can leave the Render Manager unusable. Let the render end." }],
  ["play", { refuse: () => "Playback can block every agent. See the motion with cavalry_contact_sheet." }],

  // Scenes and dialogs
  ["newScene", { destroys: always, after: expectNewScene }],
  [
    "openScene",
    {
      refuse: (_, [, force]) =>
        !force &&
        api.sceneHasUnsavedChanges() &&
        `With unsaved changes it opens a dialog, ${STOPS_AGENTS} Save first, or use cavalry_open_scene.`,
      destroys: always,
      after: expectNewScene,
    },
  ],
  [
    "saveScene",
    {
      refuse: () =>
        !api.getSceneFilePath() &&
        `On an untitled scene it opens a dialog, ${STOPS_AGENTS} Use cavalry_save_scene with a path.`,
      before: (watch) => saveGuarded(watch, undefined),
    },
  ],
  ["saveSceneAs", { before: (watch, [path]) => saveGuarded(watch, /\.cv$/i.test(path) ? path : path.concat(".cv")) }],
  ["runProcess", { refuse: () => `It opens a dialog, ${STOPS_AGENTS} Run the program outside Cavalry.` }],
  [
    `presentOpenFile presentSaveFile presentChooseFolder ui.Modal
     ui.chooseFileToOpen ui.chooseFileToSave ui.chooseFolderPath ui.openSceneDialog`,
    { refuse: () => `It is for a dialog, ${STOPS_AGENTS} Ask the user yourself, and put the answer in the script.` },
  ],

  // Code that may run where, or when, it cannot be watched
  ["exec load", { destroys: always, runsCodeHere: true, after: expectNewScene }],
  ["ui.runFileScript", { destroys: always, after: expectNewScene }],
  ["Timer WebServer ui.addCallbackObject", { destroys: always }],
  // It is wrapped to count as a change: it can make one elsewhere.
  ["WebClient", {}],
];

export const CALL_RULES = new Map(
  RULE_ROWS.flatMap(([names, rule]) =>
    names.split(/\s+/).map((name) => [name.includes(".") ? name : `api.${name}`, rule]),
  ),
);
