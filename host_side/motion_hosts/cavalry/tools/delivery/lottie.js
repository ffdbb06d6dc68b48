// What Cavalry's manual says that a Lottie file leaves out. The app itself gives no warning.

import { surveyNested } from "../check/survey.js";
import { remembered } from "../maps.js";
import { CANDIDATES_SHOWN, shorten } from "../text.js";
import { loopsOf } from "../traits.js";

/** @import { Member } from "../check/survey.js" */

/** @type {Record<string, {isIn: (member: Member) => unknown, message: string}>} */
const LOST_IN_LOTTIE = {
  filters: { isIn: (member) => member.varies("filters"), message: "Filters, such as blurs and shadows, are left out." },
  track_mattes: {
    isIn: (member) => member.varies("trackMattes"),
    message: "Track mattes are left out. A mask is kept.",
  },
  loops: {
    isIn: ({ id, keys }) => "loops" in loopsOf(id, [...keys.keys()]),
    message: "Looping keys play once. Key each repeat.",
  },
  dashes: {
    isIn: ({ id, isShape }) => isShape && api.hasStroke(id) && holdsOther(id, "stroke.dashPattern", ""),
    message: "Dashed strokes are drawn solid.",
  },
  skew: {
    isIn: (member) =>
      member.isTimed && (member.varies("skew") || Object.values(api.get(member.id, "skew")).some(Boolean)),
    message: "Skew is left out.",
  },
  opacity: {
    isIn: (member) => member.isShape && (member.varies("opacity") || holdsOther(member.id, "opacity", 100)),
    message: "A shape's opacity is left out. Fade material.alpha or stroke.alpha.",
  },
  editable_text: { isIn: ({ type }) => type === "textShape", message: "Text becomes outlines, which look the same." },
};

/** @param {string} id @param {string} path @param {unknown} usual */
function holdsOther(id, path, usual) {
  return api.hasAttribute(id, path) && api.get(id, path) !== usual;
}

/** @param {string} comp */
export function droppedByLottie(comp) {
  /** @type {Map<string, string[]>} */
  const hits = new Map();
  for (const member of surveyNested(comp).flatMap(({ survey }) => survey.members)) {
    const isUnused = member.feeds.length === 0 && !member.varies("hidden") && api.get(member.id, "hidden");
    for (const [what, { isIn }] of isUnused ? [] : Object.entries(LOST_IN_LOTTIE)) {
      if (isIn(member)) remembered(hits, what, () => []).push(member.id);
    }
  }
  return [...hits].map(([what, ids]) => ({
    what,
    layers: ids.slice(0, CANDIDATES_SHOWN).map((id) => ({ id, name: shorten(api.getNiceName(id), 60) })),
    ...(ids.length > CANDIDATES_SHOWN && { layer_count: ids.length }),
    message: LOST_IN_LOTTIE[what].message,
  }));
}
