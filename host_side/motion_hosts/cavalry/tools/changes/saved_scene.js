// A whole scene as Cavalry saves it, cut into its nodes. Parsing every node would take longer than
// all the rest of a comparison, so only those of the layers that differ are parsed.

import { typeOf } from "../layers.js";
import { remembered } from "../maps.js";

/** @import { Look } from "./looks.js" */

// Cavalry writes a node's fields in this order: attributes, nodeId, nodeType. Inside a text, these quotes are escaped.
const LAST_NODE_FIELD = '"nodeType":';
const NODE_ENDING = /^\s*"[^"]*"\s*\}/;

/** @param {string} plug */
function nodeOfPlug(plug) {
  return plug.slice(0, plug.indexOf("."));
}

export class SavedScene {
  /** Throws if the text is not a whole scene. @param {string} text @param {string[]} layers The ids of its layers. */
  constructor(text, layers) {
    this.layers = new Set(layers);
    const pieces = text.split(LAST_NODE_FIELD);
    if (!NODE_ENDING.test(pieces[1].slice(0, 200))) throw new TypeError("its nodes are not laid out as usual");
    const tail = pieces.pop() ?? "";
    const start = pieces[0].indexOf("[", pieces[0].indexOf('"nodes":')) + 1;
    /** @type {{connections?: {from: string, to: string}[], nodeMeta?: {nodeId: string, children?: string[]}[]}} */
    const { connections = [], nodeMeta = [] } = JSON.parse(pieces[0].slice(0, start) + tail.replace(NODE_ENDING, ""));
    pieces[0] = pieces[0].slice(start);
    // Each node's text, up to its type.
    /** @type {Map<string, string>} */
    this.nodes = new Map();
    for (const piece of pieces) {
      const end = piece.lastIndexOf('"');
      this.nodes.set(piece.slice(piece.lastIndexOf('"', end - 1) + 1, end), piece.slice(piece.indexOf("{")));
    }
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
   * The layers that may be otherwise here than in `other`, and the holders whose children are.
   * @param {SavedScene} other
   */
  differencesFrom(other) {
    /** @type {string[]} */
    const nodes = [];
    /** @type {string[]} */
    const holders = [];
    this.nodes.forEach((text, id) => void (other.nodes.get(id) === text || nodes.push(id)));
    this.sources.forEach((from, to) => void (other.sources.get(to) === from || nodes.push(nodeOfPlug(to))));
    // One that is only in `other` went with a connection, so those alone are looked at from both sides.
    other.sources.forEach((_, to) => void (this.sources.has(to) || nodes.push(nodeOfPlug(to))));
    this.children.forEach((children, id) => {
      const earlier = other.children.get(id);
      if (!this.layers.has(id) || children.join() === earlier?.join()) return;
      holders.push(id);
      const known = new Set(earlier);
      for (const child of children) if (!known.has(child)) nodes.push(child);
    });
    const layers = new Set(nodes.flatMap((node) => this.ownerOf(node) ?? []));
    for (const id of this.layers) if (!other.layers.has(id)) layers.add(id);
    for (const id of other.layers) if (!this.layers.has(id)) layers.add(id);
    return { layers, holders };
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
