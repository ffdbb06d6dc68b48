// Whether and where a layer shows on a frame. Each thing is asked of Cavalry once, and what has no
// keys or inputs only once for all frames.

import { Inputs } from "../inputs.js";
import { layersIn } from "../looks.js";
import { remembered } from "../maps.js";
import { spanHolds } from "./spans.js";

/** @import { Member, Survey } from "./survey.js" */

/** @typedef {{left: number, right: number, bottom: number, top: number}} Box */
/** @typedef {"absent" | "hidden" | "clear" | "unpainted" | "empty" | "masked" | "outside"} Absence */

/**
 * @typedef {object} Sight
 * @property {Absence} [unseen] Why it does not show.
 * @property {Member} [culprit] The layer that causes that, which may be one that it is in.
 * @property {Box} [box] What its masks leave of it, where that is known.
 * @property {number} opacity From 0 to 1.
 */

/** @type {(keyof Box)[]} */
export const BOX_SIDES = ["left", "right", "bottom", "top"];
export const PAINTED_TYPES = new Set(["basicShape", "editableShape", "textShape", "basicLine", "backgroundShape"]);
export const PICTURE_TYPES = new Set(["footageShape", "svgShape", "compositionReference"]);
const INTERSECTING_MASK = 2;
const ALPHA_MATTE = 4;

/** @param {Box} a @param {Box} b @returns {Box} */
function commonBox(a, b) {
  const [left, bottom] = [Math.max(a.left, b.left), Math.max(a.bottom, b.bottom)];
  return { left, bottom, right: Math.min(a.right, b.right), top: Math.min(a.top, b.top) };
}

/** @param {Box} box */
export function areaOf({ left, right, bottom, top }) {
  return (right - left) * (top - bottom);
}

/** A line counts, and a box that only touches the other does not. @param {Box} a @param {Box} b */
export function boxesMeet(a, b) {
  return a.left < b.right && b.left < a.right && a.bottom < b.top && b.bottom < a.top;
}

/** How far a box reaches past one side of another. @param {Box} box @param {Box} edge @param {keyof Box} side */
export function overhang(box, edge, side) {
  return (box[side] - edge[side]) * (side === "left" || side === "bottom" ? -1 : 1);
}

export class Screen {
  /**
   * The comp must be active. Without `isFramed`, what lies outside its edges can be seen too.
   * @param {Survey} survey @param {boolean} isFramed @param {number} allowance In native calls.
   */
  constructor(survey, isFramed, allowance) {
    this.survey = survey;
    this.allowance = allowance;
    const { x, y } = isFramed ? api.get(survey.comp, "resolution") : { x: Infinity, y: Infinity };
    /** @type {Box} */
    this.edge = { left: -x / 2, right: x / 2, bottom: -y / 2, top: y / 2 };
    this.fps = api.get(survey.comp, "fps");
    this.hasCamera = survey.members.some(({ type }) => /camera$/i.test(type));
    this.inputs = new Inputs();
    // The frame that is asked about. The playhead follows only when it must.
    this.frame = api.getFrame();
    this.playhead = this.frame;
    /** @type {Map<string, any>} */
    this.known = new Map();
  }

  callsLeft() {
    return Math.max(this.allowance - this.survey.spent, 0);
  }

  /** @template T @param {string} name @param {boolean} varies @param {() => T} read @returns {T} */
  ask(name, varies, read) {
    return remembered(this.known, varies ? `${name}@${this.frame}` : name, () => {
      if (varies && this.playhead !== this.frame) {
        api.setFrame(this.frame);
        this.playhead = this.frame;
        this.survey.spent++;
      }
      this.survey.spent++;
      return read();
    });
  }

  /** By one account, a driven number reads as null. @param {Member} member @param {string} path */
  value(member, path) {
    return this.ask(`${member.id}.${path}`, member.varies(path), () => api.get(member.id, path));
  }

  /** @param {Member} member @param {boolean} inWorld @returns {Box} */
  bounds({ id }, inWorld) {
    return this.ask(`${id} bounds ${inWorld}`, true, () => /** @type {Box} */ (api.getBoundingBox(id, inWorld)));
  }

  /** @param {Member} member */
  hasFill(member) {
    return (
      this.ask(`${member.id} fill`, false, () => api.hasFill(member.id)) &&
      this.value(member, "material.alpha") !== 0 &&
      (member.varies("material.colorShaders") || this.value(member, "material.materialColor.a") !== 0)
    );
  }

  /** @param {Member} member */
  hasStroke(member) {
    if (!this.ask(`${member.id} stroke`, false, () => api.hasStroke(member.id))) return member.varies("multiStroke");
    /** @param {string} name */
    const stroke = (name) => this.value(member, `stroke.${name}`);
    if (stroke("width") === 0 || stroke("alpha") === 0) return false;
    return !stroke("trim") || (stroke("trimStart") ?? 0) !== (stroke("trimEnd") ?? -1);
  }

  /** The shapes outside which nothing of a layer shows. @param {Member} member @returns {Member[]} */
  clips(member) {
    const { id } = member;
    /** @param {string} list @param {(slot: string) => boolean} confines */
    const sources = (list, confines) => {
      const slots = member.varies(list) ? layersIn(this.inputs, id, list) : [];
      this.survey.spent += 8 * slots.length;
      /** @param {string} slot */
      const isOn = (slot) => !api.hasAttribute(id, `${slot}.enabled`) || api.get(id, `${slot}.enabled`) !== false;
      const isPlain = slots.length === 1 && isOn(slots[0][0]) && confines(slots[0][0]);
      return (isPlain && this.survey.byId.get(slots[0][1].layer)) || [];
    };
    return remembered(this.known, `${id} clips`, () =>
      [
        sources("masks", (slot) => api.get(id, `${slot}.mode`) === INTERSECTING_MASK),
        sources("trackMattes", () => member.isDrawn && api.get(id, "matteMode") === ALPHA_MATTE),
      ].flat(),
    );
  }

  /** @param {Member} member @param {number} frame @returns {Sight} */
  sight(member, frame) {
    this.frame = frame;
    return remembered(this.known, `${member.id} sight@${frame}`, () => this.look(member));
  }

  /** @param {Member} member @returns {Sight} */
  look(member) {
    /** @param {Absence} unseen @returns {Sight} */
    const because = (unseen, culprit = member) => ({ unseen, culprit, opacity: 0 });
    if (!spanHolds(member.life, this.frame)) return because("absent");
    const line = member.lineage().filter(({ isTimed }) => isTimed);
    let opacity = 1;
    for (const holder of line.reverse()) {
      if (this.value(holder, "hidden")) return because("hidden", holder);
      opacity *= (this.value(holder, "opacity") ?? 100) / 100;
      if (opacity <= 0) return because("clear", holder);
    }
    const isPainted = PAINTED_TYPES.has(member.type);
    if (isPainted && !this.hasFill(member) && !this.hasStroke(member)) return because("unpainted");
    // Bounds take no account of a camera.
    if (this.hasCamera && line.some((holder) => this.value(holder, "is3d"))) return { opacity };
    const whole = this.bounds(member, true);
    const flat = [whole.right - whole.left, whole.top - whole.bottom].filter((size) => size < 1e-6).length;
    if (flat === 2 || (flat === 1 && !(isPainted && this.hasStroke(member)))) {
      // Of other kinds, such as particles, it is not known what no size means.
      const isShrunk = () => line.some((holder) => Object.values(this.value(holder, "scale") ?? {}).includes(0));
      const lacksShapes = member.type === "duplicator" && !member.varies("shapes");
      return isPainted || lacksShapes || isShrunk() ? because("empty") : { opacity };
    }
    let box = whole;
    for (const clip of line.flatMap((holder) => this.clips(holder))) {
      const opening = this.bounds(clip, true);
      if (!boxesMeet(box, opening)) return because("masked");
      box = commonBox(box, opening);
    }
    return boxesMeet(box, this.edge) ? { box, opacity } : { ...because("outside"), box };
  }

  /**
   * Goes through the frames in order, since moving the playhead costs most.
   * @template T
   * @param {T[]} items @param {(item: T) => Iterable<number>} framesOf @param {(item: T, frame: number) => unknown} visit
   */
  sweep(items, framesOf, visit) {
    /** @type {Map<number, T[]>} */
    const due = new Map();
    for (const item of items) for (const frame of framesOf(item)) remembered(due, frame, () => []).push(item);
    for (const [frame, visited] of [...due].sort(([a], [b]) => a - b)) {
      for (const item of visited) {
        this.frame = frame;
        visit(item, frame);
      }
    }
  }
}
