// Faults in what layers are made of: texts, fonts, files and keys.

import { feedsOf } from "../inputs.js";
import { typeOf } from "../layers.js";
import { listed, quoted } from "../text.js";
import { loopsOf } from "../traits.js";
import { spanLength } from "./spans.js";

/** @import { Screen } from "./screen.js" */
/** @import { Fault, Member, Span, Survey } from "./survey.js" */
/** @import { Track } from "./tracks.js" */

// A line can break between any two ideographs.
const UNBROKEN_WORD = /[^\s\-\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef]+/g;
// In font sizes, and on the low side: the step from line to line, and the ink of one line.
const LEAST_LINE_STEP = 1.15;
const LEAST_LINE_INK = 0.7;
// Ink may stick out of a box by this share of the font's size, as italics and descenders do.
const INK_SLACK = 0.1;
const TEXT_SETTINGS = ["text", "fontSize", "textBoxSize", "letterSpacing", "lineSpacing"];

/** @param {Member} member @param {Screen} screen @returns {Fault[]} */
function fontFaults(member, screen) {
  const { font, style } = screen.value(member, "font") ?? {};
  if (!font || screen.ask(`font ${font} ${style}`, false, () => cavalry.fontExists(font, style))) return [];
  const problem = `uses the font ${quoted(`${font} ${style}`)}, which is not installed, so another is drawn. Install it, or set another font.`;
  return [{ kind: "missing_font", layer: member.id, frames: member.life, problem }];
}

/**
 * The least room that a text needs, from its letters alone. Bounds do not tell where a deformer moves
 * the letters, where a word is split, or if they are those of the box.
 * @param {Member} member @param {Screen} screen @param {number} width
 */
function neededRoom(member, screen, width) {
  const [text, font, size] = ["text", "font", "fontSize"].map((path) => screen.value(member, path));
  if (!text?.text || !font || !size) return { x: 0, y: 0 };
  /** @param {string} part */
  const widthOf = (part) => {
    const ink = screen.ask(`${font.font} ${font.style} ${size} ${part}`, false, () =>
      cavalry.measureText(part, font.font, font.style, size),
    );
    return ink.width + (part.length - 1) * screen.value(member, "letterSpacing");
  };
  /** @type {string[]} */
  const paragraphs = text.text.trim().split(/\r?\n/);
  const [longest = ""] = (text.text.match(UNBROKEN_WORD) ?? []).sort(
    (/** @type {string} */ a, /** @type {string} */ b) => b.length - a.length,
  );
  const lines = paragraphs.reduce((sum, line) => sum + (line ? Math.ceil(widthOf(line) / (width + size)) || 1 : 1), 0);
  const step = lines > 1 ? LEAST_LINE_STEP * size + screen.value(member, "lineSpacing") : 0;
  return { x: longest ? widthOf(longest) : 0, y: (lines - 1) * step + LEAST_LINE_INK * size };
}

/** @param {Member} member @param {Screen} screen */
function overflowOf(member, screen) {
  const box = screen.value(member, "textBoxSize");
  const room = {
    x: screen.value(member, "autoWidth") ? Infinity : box?.x,
    y: screen.value(member, "autoHeight") ? Infinity : box?.y,
  };
  if (Math.min(room.x, room.y) === Infinity) return "";
  const needed = neededRoom(member, screen, room.x);
  if (!member.holdsShapes && !member.varies("deformers")) {
    const { left, right, bottom, top } = screen.bounds(member, false);
    Object.assign(needed, { x: Math.max(needed.x, right - left), y: Math.max(needed.y, top - bottom) });
  }
  const slack = 1 + INK_SLACK * screen.value(member, "fontSize");
  const [axis] = /** @type {const} */ (["x", "y"]).filter((name) => needed[name] > room[name] + slack);
  if (!axis || screen.value(member, "autoScaleFontSize") || member.varies("textPath")) return "";
  const [measure, auto] = axis === "x" ? ["wide", "autoWidth"] : ["high", "autoHeight"];
  const fix = `Enlarge textBoxSize, lower fontSize, or set ${auto} or autoScaleFontSize.`;
  return `is at least ${Math.round(needed[axis])} px ${measure}, in a text box of ${Math.round(room[axis])}. ${fix}`;
}

/** @param {Track[]} tracks @param {Screen} screen */
export function textFaults(tracks, screen) {
  const texts = tracks.filter(({ member }) => member.type === "textShape");
  const faults = texts.flatMap(({ member }) => fontFaults(member, screen));
  /** @type {Map<Track, Span[]>} */
  const spans = new Map();
  for (const track of texts.filter(({ member }) => spanLength(member.life) > 0)) {
    const isSetAlike = !TEXT_SETTINGS.some((path) => track.member.varies(path));
    const held = track.rests().filter(({ span, sight }) => !sight.unseen && spanLength(span) > 1);
    spans.set(track, isSetAlike || held.length === 0 ? [track.member.life] : held.map(({ span }) => span));
  }
  screen.sweep(
    [...spans.keys()],
    (track) => spans.get(track)?.map(([, last]) => last) ?? [],
    (track, frame) => {
      const frames = spans.get(track)?.find(([, last]) => last === frame);
      const problem = frames && overflowOf(track.member, screen);
      if (!problem) return;
      faults.push({ kind: "text_overflow", layer: track.member.id, frames, problem });
      spans.delete(track);
    },
  );
  return faults;
}

/** A key just after the last frame closes a loop, and a looping curve may lie anywhere. @param {Survey} survey @returns {Fault[]} */
export function strayKeyFaults(survey) {
  const [first, last] = survey.range;
  /** @param {number} frame */
  const isStray = (frame) => frame < first || frame > last + 1;
  return survey.members.flatMap(({ id, keys }) => {
    const leaves = [...keys].filter(([, frames]) => frames.some(isStray));
    if (leaves.length === 0) return [];
    // One curve stands for the others on a layer, as reading them all would cost too much.
    survey.spent += 3;
    if ("loops" in loopsOf(id, [leaves[0][0]])) return [];
    const stray = [...new Set(leaves.flatMap(([, frames]) => frames.filter(isStray)))].sort((a, b) => a - b);
    const what = `has keys on ${listed(
      leaves.map(([leaf]) => leaf),
      4,
    )} at frames ${listed(stray, 4)}`;
    const problem = `${what}, outside the comp (${first} to ${last}). Retime them, or change the comp's range.`;
    return [{ kind: "keys_outside_comp", layer: id, frames: [stray[0], stray[stray.length - 1]], problem }];
  });
}

/** @param {Survey[]} surveys @returns {Fault[]} */
export function missingFileFaults(surveys) {
  const assets = api.getAssetWindowLayers(false).filter((id) => typeOf(id) === "asset");
  return assets.flatMap((asset) => {
    const path = api.getAssetFilePath(asset);
    if (!/^([a-z]:)?[\\/]/i.test(path) || api.filePathExists(path)) return [];
    const fed = feedsOf(asset).flatMap(([, { layer }]) => surveys.flatMap(({ byId }) => byId.get(layer) ?? []));
    // An image reaches its layer through a shader.
    const users = new Set(fed.map((member) => (!member.isShape && member.parent?.isDrawn ? member.parent : member)));
    const problem = `uses ${asset}, whose file is missing: ${quoted(path)}. Put the file back, or import another.`;
    return [...users].map(({ id, life }) => ({ kind: "missing_asset", layer: id, frames: life, problem }));
  });
}
