// Makes a version of a comp in another size. Its layers go into a group that fits the old frame into the new one,
// so that keys, drivers and masks need no change. Each full-bleed layer gets a group that enlarges it again.

import { reparent } from "../edit/hierarchy.js";
import { finishNewLayer } from "../edit/making.js";
import { inPlace, rescaleLeaf, revalued, rewriteCurve, wholeKeys } from "../edit/rekeying.js";
import { setValues } from "../edit/set.js";
import { inverted, isNear, isUpright } from "../edit/transforms.js";
import { notApplied } from "../failures.js";
import { feedsOf, plugOf } from "../inputs.js";
import { atFrame, typeOf, withDescendants } from "../layers.js";
import { remembered } from "../maps.js";
import { layerOf, partType } from "../parts.js";
import { holderOf } from "../snapshots/stacking.js";
import { sure } from "../sure.js";
import { listed } from "../text.js";
import { copyComp, planCopy } from "./comp_copies.js";
import { AXES, layoutOf, parkedLayers, sizeOf } from "./layouts.js";

/** @import { Operation } from "../edit/operations.js" */
/** @import { Apply, Plan } from "../edit/plan.js" */
/** @import { Transaction } from "../edit/transaction.js" */
/** @import { Matrix } from "../edit/transforms.js" */
/** @import { Placed } from "./layouts.js" */

/**
 * Puts siblings into a new group, which scales them about the comp's centre.
 * @param {Transaction} tx @param {string[]} ids Top first. @param {string} name @param {Matrix} space @param {number[]} scale
 */
function scaleInGroup(tx, ids, name, space, scale) {
  if (ids.length === 0 || scale.every((factor) => isNear(factor, 1))) return;
  const group = tx.make("group", () => api.create("group", name));
  sure(tx.made.get(group)).isHelper = true;
  finishNewLayer(tx, group, { name }, null);
  reparent(tx, group, holderOf(ids[0]), true);
  api.reorder(group, ids[0]);
  for (const id of [...ids].reverse()) reparent(tx, id, group, false);
  const centre = inverted(space)
    .slice(4)
    .map((coordinate) => (Number.isFinite(coordinate) ? coordinate : 0));
  setValues(tx, group, { position: centre, pivot: centre, scale });
}

class Reframing {
  /** @param {Transaction} tx @param {string} comp @param {number[]} newSize @param {string} name */
  constructor(tx, comp, newSize, name) {
    this.tx = tx;
    this.name = name;
    const size = sizeOf(comp);
    this.fit = Math.min(newSize[0] / size[0], newSize[1] / size[1]);
    // How many times the new frame is as wide and as high as the fitted one. One of the two is 1.
    this.room = size.map((length, axis) => newSize[axis] / (length * this.fit));
    const axis = this.room[0] > this.room[1] ? 0 : 1;
    this.margin = (size[axis] * (this.room[axis] - 1)) / 2;
    this.layers = atFrame(comp, null, () => layoutOf(comp, size));
    this.parked = isNear(this.margin, 0) ? [] : atFrame(comp, null, () => parkedLayers(comp, this.layers, size, axis));
    this.sized = feedsOf(comp, (attr) => attr.startsWith("resolution"));
    /** @type {Map<string, string>} */
    this.nested = new Map();
    this.copies = copyComp(tx, comp, { name, values: { resolution: newSize } });
    this.comp = this.copyOf(comp);
  }

  /** @param {string} id */
  copyOf(id) {
    return sure(this.copies.get(id));
  }

  // What waited outside the old frame waits as far outside the new one.
  keepOutside() {
    for (const { layer, leaf, sides } of this.parked) {
      const id = this.copyOf(layer.id);
      const step = this.margin / layer.space[leaf.endsWith("x") ? 0 : 3];
      if (!Number.isFinite(step) || api.get(id, "locked")) continue;
      const keys = inPlace(wholeKeys(id, leaf));
      const values = keys.map(({ data }, index) => data.numValue + sides[index] * step);
      if (keys.length > 0) rewriteCurve(this.tx, id, leaf, revalued(keys, values));
      else rescaleLeaf(this.tx, id, leaf, 1, sides[0] * step);
    }
  }

  /** A nested comp that fills the frame holds content too, so it gets a version of its own. @param {string} id */
  reframeNested(id) {
    const inner = api.getCompFromReference(id);
    const version = remembered(this.nested, inner, () => {
      const size = sizeOf(inner).map((length, axis) => Math.ceil(length * this.room[axis] - 1e-6));
      const { comp } = new Reframing(this.tx, inner, size, `${this.name}: ${api.getNiceName(inner)}`).run();
      sure(this.tx.made.get(comp)).isHelper = true;
      return comp;
    });
    const { attr } = plugOf(api.getInConnection(id, "composition") || `${inner}.id`);
    this.tx.change(
      id,
      "composition",
      version,
      () => api.getCompFromReference(id),
      (comp) => api.connect(comp, attr, id, "composition", true),
    );
  }

  /** @param {Placed} layer @param {boolean} followsComp */
  keepFullBleed({ id: original, space, children }, followsComp) {
    const id = this.copyOf(original);
    if (typeOf(id) === "compositionReference") return isNear(this.margin, 0) || this.reframeNested(id);
    // A plain rectangle can be stretched. Anything else keeps its proportions, and is cropped.
    const isPlain = typeOf(id) === "basicShape" && partType(id, "generator") === "rectangleShape";
    const even = followsComp ? 1 / this.fit : Math.max(...this.room);
    const stretches = isPlain && !followsComp && children.length === 0 && isUpright(space);
    const name = api.getNiceName(id);
    const inside = children.map((child) => this.copyOf(child.id));
    scaleInGroup(this.tx, [id], `${name} (full bleed)`, space, stretches ? this.room : [even, even]);
    scaleInGroup(this.tx, inside, `${name} (content)`, children[0]?.space, [1 / even, 1 / even]);
  }

  /** A gradient in screen space is placed and sized by the comp, and not by its shape. @param {string} shader */
  fitGradient(shader) {
    if (!api.get(shader, "screenSpace") || api.get(shader, "locked")) return;
    const hasAxes = api.hasAttribute(shader, "generator.scale.x");
    const factors = [
      ...AXES.map((axis) => [`generator.offset.${axis}`, this.fit]),
      ...(hasAxes
        ? AXES.map((axis, i) => [`generator.scale.${axis}`, 1 / this.room[i]])
        : [["generator.scale", 1 / this.room[0]]]),
    ];
    for (const [leaf, factor] of /** @type {[string, number][]} */ (factors)) {
      if (api.hasAttribute(shader, leaf) && !this.tx.inputs.of(shader, leaf))
        rescaleLeaf(this.tx, shader, leaf, factor);
    }
  }

  // Groups must not have changed what is drawn over what.
  checkOrder() {
    const drawn = new Set(this.layers.map(({ id }) => this.copyOf(id)).filter((id) => typeOf(id) !== "planarCamera"));
    const [before, after] = [[...this.copies.values()], withDescendants(this.comp)].map((ids) =>
      ids.filter((id) => drawn.has(id)),
    );
    if (before.join() !== after.join()) throw notApplied(`The layers of ${this.comp} did not keep their order.`);
  }

  run() {
    const { tx, layers } = this;
    const bleeding = new Set(layers.filter(({ isBleed }) => isBleed).map(({ id }) => id));
    const wired = this.sized.filter(([, { attr }]) => attr !== "resolution");
    const following = new Set(wired.map(([, { layer }]) => layerOf(layer, tx.partOwners)));
    const stock = this.sized.map(([, { layer }]) => layer).filter((id) => this.copies.has(id));
    atFrame(this.comp, null, () => {
      this.keepOutside();
      const top = layers.filter(({ id, parent }) => !parent && typeOf(id) !== "planarCamera");
      scaleInGroup(
        tx,
        top.map(({ id }) => this.copyOf(id)),
        `${this.name} (fit)`,
        [1, 0, 0, 1, 0, 0],
        [this.fit, this.fit],
      );
      for (const layer of layers.filter(({ isBleed }) => isBleed)) {
        this.keepFullBleed(layer, following.has(layer.id) || typeOf(layer.id) === "backgroundShape");
      }
    });
    for (const id of stock.filter((layer) => typeOf(layer) === "gradientShader")) {
      if (!feedsOf(id).some(([, { layer }]) => bleeding.has(layer))) this.fitGradient(this.copyOf(id));
    }
    this.checkOrder();
    const tied = [...following, ...stock.filter((id) => /^(planarCamera|compConstraint)#/.test(id))];
    const unsure = tied.filter((id) => !bleeding.has(id) && this.copies.has(id)).map((id) => this.copyOf(id));
    if (unsure.length > 0) tx.note(`These follow the comp's size by themselves, so check them: ${listed(unsure, 6)}.`);
    const locked = layers.map(({ id }) => id).filter((id) => api.get(id, "locked"));
    if (locked.length > 0)
      tx.note(`Locked, and so fitted only by the groups around their copies: ${listed(locked, 6)}.`);
    const full =
      bleeding.size > 0
        ? ` Full-bleed: ${listed(
            [...bleeding].map((id) => this.copyOf(id)),
            6,
          )}.`
        : "";
    tx.note(`${this.comp} shows the old frame at ${Math.round(100 * this.fit)}%.${full}`);
    return this;
  }
}

/** @param {Operation<"resolution">} op @param {Plan} plan @returns {Apply} */
export function planReframe({ comp, resolution, name }, plan) {
  const original = comp === undefined ? (plan.lastComp ?? plan.existing(plan.firstComp)) : plan.layer(comp, "comp");
  return planCopy(plan, original, name, (tx) => {
    const title = name ?? `${api.getNiceName(original.id)} ${resolution.join("x")}`;
    return new Reframing(tx, original.id, resolution, title).run().copies;
  });
}
