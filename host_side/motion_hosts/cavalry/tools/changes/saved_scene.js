// A whole scene as Cavalry saves it. Only the layers that differ from another such scene are parsed.

import { typeOf } from "../layers.js";
import { remembered } from "../maps.js";
import { RESTING_VALUES } from "../scene_facts.js";
import { identical, isVector } from "../snapshots/snapshot.js";
import { cutScene, FIRST_CONNECTION_FIELD, LAST_NODE_FIELD, SavedEntries } from "./saved_entries.js";

/** @import { Look } from "./looks.js" */
/** @import { NodeMeta } from "./saved_entries.js" */

/**
 * @typedef {object} Comparison Of the layers that may differ, those that each scene has.
 * @property {Set<string>} layers
 * @property {Map<string, Look>} before
 * @property {Map<string, Look>} after
 * @property {Map<string, [before: string[], after: string[]]>} stacks
 */

export class SavedScene {
  /** @param {string} text @param {string[]} layers The ids of its layers. */
  constructor(text, layers) {
    this.layers = new Set(layers);
    const { nodes, connections, nodeMeta } = cutScene(text);
    this.nodes = new SavedEntries(nodes, (piece) => piece.slice(piece.indexOf("{")));
    this.connections = new SavedEntries(connections, (piece) => piece.slice(0, piece.indexOf("}") + 1));
    /** @type {Map<string, string[]>} */
    this.children = new Map();
    for (const { nodeId, children = [] } of nodeMeta) this.children.set(nodeId, children);
    // Made when first needed.
    /** @type {Map<string, string> | undefined} */
    this.parents = undefined;
  }

  /** The lists of children that are otherwise in a later scene. @param {NodeMeta[]} nodeMeta */
  childrenChangedIn(nodeMeta) {
    /** @type {Map<string, string[]>} */
    const changed = new Map();
    let found = 0;
    for (const { nodeId, children = [] } of nodeMeta) {
      const known = this.children.get(nodeId);
      if (known) found++;
      if (known?.join() !== children.join()) changed.set(nodeId, children);
    }
    if (found === this.children.size) return changed;
    const present = new Set(nodeMeta.map(({ nodeId }) => nodeId));
    for (const id of this.children.keys()) if (!present.has(id)) changed.set(id, []);
    return changed;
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
   * @param {string} id @param {string} later Its node's piece.
   */
  onlyFollowsPlayhead(id, later) {
    const [was, is] = [this.nodes.textOf(id), this.nodes.trim(later)].map((node) => node && JSON.parse(`${node}"":0}`));
    if (!was || !is || !identical(was.expressions, is.expressions)) return false;
    for (const name in { ...was.attributes, ...is.attributes }) {
      const [before, after] = [was.attributes?.[name], is.attributes?.[name]];
      if (this.connections.places.has(`${id}.${name}`) || identical(before, after)) continue;
      if (!isVector((before ?? after).value)) return false;
      for (const channel in (before ?? after).value) {
        const [one, other] = [before, after].map((saved) => saved?.value?.[channel] ?? RESTING_VALUES.get(name));
        if (one !== other && !this.connections.places.has(`${id}.${name}.${channel}`)) return false;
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
    const rest = cutScene(text);
    const nodes = this.nodes.patchFor(rest.nodes);
    const sources = this.connections.patchFor(rest.connections);
    const children = this.childrenChangedIn(rest.nodeMeta);
    const rewired = Array.from(sources.keys(), (plug) => plug.slice(0, plug.indexOf(".")));
    const arrived = [...children].flatMap(([parent, list]) => list.filter((id) => this.parentOf(id) !== parent));
    const edited = [...nodes].filter(([id, node]) => !this.onlyFollowsPlayhead(id, node)).map(([id]) => id);
    // A new node belongs to a new layer, or has changed the children of an older node.
    const owners = [...edited, ...rewired, ...children.keys(), ...arrived].flatMap((node) => this.ownerOf(node) ?? []);
    const later = new Set(present);
    const layers = new Set([...wanted, ...owners, ...present.filter((id) => !this.layers.has(id))]);
    for (const id of this.layers) if (!later.has(id)) layers.add(id);
    const before = this.looksAt(layers);
    const earlierStacks = new Map(Array.from(layers, (id) => [id, this.stackOf(id)]));

    this.layers = later;
    this.nodes.apply(nodes);
    this.connections.apply(sources);
    for (const [parent, list] of children) {
      this.children.set(parent, list);
      for (const id of list) this.parents?.set(id, parent);
    }
    /** @type {Comparison["stacks"]} */
    const stacks = new Map();
    for (const [id, stack] of earlierStacks) if (later.has(id)) stacks.set(id, [stack, this.stackOf(id)]);
    return { layers, before, after: this.looksAt(layers), stacks };
  }

  /** Of those that it has. @param {Iterable<string>} ids @returns {Map<string, Look>} */
  looksAt(ids) {
    const families = [...ids].filter((id) => this.layers.has(id)).map((id) => this.familyOf(id));
    /** @type {Map<string, string[]>} */
    const inputs = new Map();
    const wanted = new Set(families.flat());
    for (const plug of wanted.size > 0 ? this.connections.places.keys() : []) {
      const node = plug.slice(0, plug.indexOf("."));
      if (wanted.has(node))
        remembered(inputs, node, () => []).push(`{${FIRST_CONNECTION_FIELD}${this.connections.textOf(plug)}`);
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

  /** @param {string[]} family @param {Map<string, string[]>} inputs @returns {Look} */
  lookOf(family, inputs) {
    const nodes = family
      .filter((node) => this.nodes.places.has(node))
      .map((node) => `${this.nodes.textOf(node)}${LAST_NODE_FIELD}"${typeOf(node)}"}`);
    const connections = family.flatMap((node) => inputs.get(node) ?? []).join();
    const holders = family.filter((node) => this.children.has(node));
    const meta = JSON.stringify(holders.map((nodeId) => ({ nodeId, children: this.children.get(nodeId) })));
    const parent = this.parentOf(family[0]) ?? "";
    return {
      uuid: this.nodes.places.has(family[0]) ? (JSON.parse(nodes[0]).attributes?.uuid?.value ?? "") : "",
      holder: this.layers.has(parent) && typeOf(parent) !== "asset" ? parent : "",
      text: `{"connections":[${connections}],"nodeMeta":${meta},"nodes":[${nodes.join()}]}`,
    };
  }
}
