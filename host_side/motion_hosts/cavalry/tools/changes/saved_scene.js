// A whole scene as Cavalry saves it, cut into its nodes. Parsing every node would take longer than
// all the rest of a comparison, so only those of the layers that differ are parsed.

import { typeOf } from "../layers.js";
import { remembered } from "../maps.js";
import { RESTING_VALUES } from "../scene_facts.js";
import { identical, isVector } from "../snapshots/snapshot.js";

/** @import { Look } from "./looks.js" */

// Cavalry writes a node's fields in this order: attributes, nodeId, nodeType. Inside a text, these quotes are escaped.
const LAST_NODE_FIELD = '"nodeType":';
const NODE_ENDING = /^\s*"[^"]*"\s*\}/;

/** @typedef {{from: string, to: string}} Connection */

/**
 * @typedef {object} Comparison Of the layers that may differ, those that each scene has.
 * @property {Set<string>} layers
 * @property {Map<string, Look>} before
 * @property {Map<string, Look>} after
 * @property {Map<string, [before: string[], after: string[]]>} stacks
 */

/**
 * Throws if the text is not a whole scene. `take` gets each node's id, and its text up to its type.
 * @param {string} text @param {(id: string, node: string) => unknown} take
 * @returns {{connections?: Connection[], nodeMeta?: {nodeId: string, children?: string[]}[]}}
 */
function cutScene(text, take) {
  const pieces = text.split(LAST_NODE_FIELD);
  if (!NODE_ENDING.test(pieces[1].slice(0, 200))) throw new TypeError("its nodes are not laid out as usual");
  const tail = pieces.pop() ?? "";
  const start = pieces[0].indexOf("[", pieces[0].indexOf('"nodes":')) + 1;
  const rest = JSON.parse(pieces[0].slice(0, start) + tail.replace(NODE_ENDING, ""));
  pieces[0] = pieces[0].slice(start);
  for (const piece of pieces) {
    const end = piece.lastIndexOf('"');
    take(piece.slice(piece.lastIndexOf('"', end - 1) + 1, end), piece.slice(piece.indexOf("{")));
  }
  return rest;
}

/**
 * What would make `table` hold just these entries; undefined removes one.
 * @template {string | string[]} T
 * @param {Map<string, T>} table @param {any[]} entries @param {string} key @param {string} field
 */
function patchFor(table, entries, key, field) {
  /** @type {Map<string, T | undefined>} */
  const patch = new Map();
  let found = 0;
  for (const entry of entries) {
    const known = table.get(entry[key]);
    if (known !== undefined) found++;
    if (known !== entry[field] && `${known}` !== `${entry[field]}`) patch.set(entry[key], entry[field]);
  }
  if (found !== table.size) {
    const present = new Set(entries.map((entry) => entry[key]));
    for (const name of table.keys()) if (!present.has(name)) patch.set(name, undefined);
  }
  return patch;
}

/** @template T @param {Map<string, T>} table @param {Map<string, T | undefined>} patch */
function applyPatch(table, patch) {
  for (const [name, value] of patch) {
    if (value === undefined) table.delete(name);
    else table.set(name, value);
  }
}

export class SavedScene {
  /** @param {string} text @param {string[]} layers The ids of its layers. */
  constructor(text, layers) {
    this.layers = new Set(layers);
    /** @type {Map<string, string>} */
    this.nodes = new Map();
    const { connections = [], nodeMeta = [] } = cutScene(text, this.nodes.set.bind(this.nodes));
    /** @type {Map<string, string>} */
    this.sources = new Map();
    for (const { from, to } of connections) this.sources.set(to, from);
    /** @type {Map<string, string[]>} */
    this.children = new Map();
    for (const { nodeId, children = [] } of nodeMeta) this.children.set(nodeId, children);
    // Made when first needed.
    /** @type {Map<string, string> | undefined} */
    this.parents = undefined;
  }

  /** @param {string} node */
  parentOf(node) {
    if (!this.parents) {
      this.parents = new Map();
      for (const [parent, children] of this.children) for (const child of children) this.parents.set(child, parent);
    }
    return this.parents.get(node);
  }

  /** The layer that a node is, or serves. @param {string | undefined} node */
  ownerOf(node) {
    let owner = node;
    while (owner !== undefined && !this.layers.has(owner)) owner = this.parentOf(owner);
    return owner;
  }

  /** @param {string} id */
  stackOf(id) {
    return (this.children.get(id) ?? []).filter((child) => this.layers.has(child));
  }

  /**
   * A keyed or driven attribute is saved with its value at the playhead.
   * @param {string} id @param {string} later Its node's text.
   */
  onlyFollowsPlayhead(id, later) {
    const [was, is] = [this.nodes.get(id), later].map((node) => node && JSON.parse(`${node}"":0}`));
    if (!was || !identical(was.expressions, is.expressions)) return false;
    for (const name in { ...was.attributes, ...is.attributes }) {
      const [before, after] = [was.attributes?.[name], is.attributes?.[name]];
      if (this.sources.has(`${id}.${name}`) || identical(before, after)) continue;
      if (!isVector((before ?? after).value)) return false;
      for (const channel in (before ?? after).value) {
        const [one, other] = [before, after].map((saved) => saved?.value?.[channel] ?? RESTING_VALUES.get(name));
        if (one !== other && !this.sources.has(`${id}.${name}.${channel}`)) return false;
      }
    }
    return true;
  }

  /**
   * Becomes a later scene. One index serves both, as making it is most of the work.
   * @param {string} text @param {string[]} present The later scene's layers.
   * @param {string[]} wanted Layers to compare even if the two have them alike. @returns {Comparison}
   */
  advanceTo(text, present, wanted) {
    /** @type {Map<string, string>} */
    const nodes = new Map();
    const rest = cutScene(text, (id, node) => this.nodes.get(id) === node || nodes.set(id, node));
    const sources = patchFor(this.sources, rest.connections ?? [], "to", "from");
    const children = patchFor(this.children, rest.nodeMeta ?? [], "nodeId", "children");
    const rewired = Array.from(sources.keys(), (plug) => plug.slice(0, plug.indexOf(".")));
    const arrived = [...children].flatMap(([parent, list = []]) => list.filter((id) => this.parentOf(id) !== parent));
    const edited = [...nodes].filter(([id, node]) => !this.onlyFollowsPlayhead(id, node)).map(([id]) => id);
    // A new node belongs to a new layer, or has changed the children of an older node.
    const owners = [...edited, ...rewired, ...children.keys(), ...arrived].flatMap((node) => this.ownerOf(node) ?? []);
    const later = new Set(present);
    const layers = new Set([...wanted, ...owners, ...present.filter((id) => !this.layers.has(id))]);
    for (const id of this.layers) if (!later.has(id)) layers.add(id);
    const before = this.looksAt(layers);
    const earlierStacks = new Map(Array.from(layers, (id) => [id, this.stackOf(id)]));

    this.layers = later;
    applyPatch(this.nodes, nodes);
    applyPatch(this.sources, sources);
    applyPatch(this.children, children);
    for (const [parent, list = []] of children) for (const id of list) this.parents?.set(id, parent);
    /** @type {Comparison["stacks"]} */
    const stacks = new Map();
    for (const [id, stack] of earlierStacks) if (later.has(id)) stacks.set(id, [stack, this.stackOf(id)]);
    return { layers, before, after: this.looksAt(layers), stacks };
  }

  /** Of those that it has. @param {Iterable<string>} ids @returns {Map<string, Look>} */
  looksAt(ids) {
    const families = [...ids].filter((id) => this.layers.has(id)).map((id) => this.familyOf(id));
    /** @type {Map<string, {from: string, to: string}[]>} */
    const inputs = new Map();
    const wanted = new Set(families.flat());
    if (wanted.size > 0) {
      this.sources.forEach((from, to) => {
        const node = to.slice(0, to.indexOf("."));
        if (wanted.has(node)) remembered(inputs, node, () => []).push({ from, to });
      });
    }
    return new Map(families.map((family) => [family[0], this.lookOf(family, inputs)]));
  }

  /** A layer, then the nodes that serve it. @param {string} id */
  familyOf(id) {
    const family = [id];
    for (const node of family)
      for (const child of this.children.get(node) ?? []) if (!this.layers.has(child)) family.push(child);
    return family;
  }

  /** @param {string[]} family @param {Map<string, object[]>} inputs @returns {Look} */
  lookOf(family, inputs) {
    const nodes = family
      .filter((node) => this.nodes.has(node))
      .map((node) => `${this.nodes.get(node)}${LAST_NODE_FIELD}"${typeOf(node)}"}`);
    const connections = JSON.stringify(family.flatMap((node) => inputs.get(node) ?? []));
    const holders = family.filter((node) => this.children.has(node));
    const meta = JSON.stringify(holders.map((nodeId) => ({ nodeId, children: this.children.get(nodeId) })));
    const parent = this.parentOf(family[0]) ?? "";
    return {
      uuid: this.nodes.has(family[0]) ? (JSON.parse(nodes[0]).attributes?.uuid?.value ?? "") : "",
      holder: this.layers.has(parent) && typeOf(parent) !== "asset" ? parent : "",
      text: `{"connections":${connections},"nodeMeta":${meta},"nodes":[${nodes.join()}]}`,
    };
  }
}
