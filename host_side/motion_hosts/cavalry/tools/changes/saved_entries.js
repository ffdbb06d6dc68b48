// The nodes and connections of a saved scene, as text. Parsing them all would take longer than the
// rest of a comparison, so the text is only cut, at field names. Inside a string, their quotes are escaped.

import { sure } from "../sure.js";

/** @typedef {{nodeId: string, children?: string[]}} NodeMeta */
/** @typedef {{nodes: string[], connections: string[], nodeMeta: NodeMeta[]}} CutScene */

// Cavalry writes a node as attributes, nodeId, nodeType, and a connection as from, to.
export const LAST_NODE_FIELD = '"nodeType":';
export const FIRST_CONNECTION_FIELD = '"from":';
const NODE_ID_LAST = /"nodeId":\s*"[^"]*",\s*$/;
const NODE_ENDING = /^\s*"[^"]*"\s*\}/;
const CONNECTION_PIECE = /^\s*"[^"]*",\s*"to":\s*"[^"]*"\s*\}/;

/** Where the entries of the list that is named there begin. @param {string} text @param {number} at */
function listStart(text, at) {
  return at < 0 ? 0 : text.indexOf("[", at) + 1;
}

/** Null if it is laid out otherwise than usual. @param {string} text @returns {CutScene | null} */
function cutAsUsual(text) {
  const nodes = text.split(LAST_NODE_FIELD);
  const [head, tail = ""] = [nodes[0], nodes.pop()];
  const [first, start] = [head.indexOf('"connections":'), head.lastIndexOf('"nodes":')].map((at) =>
    listStart(head, at),
  );
  if (!first || !start || !NODE_ID_LAST.test(head.slice(-200)) || !NODE_ENDING.test(tail.slice(0, 200))) return null;
  const last = head.indexOf("]", first);
  const connections = head.slice(first, last).split(FIRST_CONNECTION_FIELD).slice(1);
  if (connections.length > 0 && !CONNECTION_PIECE.test(connections[0])) return null;
  const { nodeMeta = [] } = JSON.parse(head.slice(0, first) + head.slice(last, start) + tail.replace(NODE_ENDING, ""));
  nodes[0] = head.slice(start);
  return { nodes, connections, nodeMeta };
}

/** Throws if the text is not a whole scene. @param {string} text */
export function cutScene(text) {
  const cut = cutAsUsual(text);
  if (cut) return cut;
  /** @type {{nodes: Record<string, unknown>[], connections?: Record<string, unknown>[], nodeMeta: unknown}} */
  const { nodes, connections = [], nodeMeta } = JSON.parse(text);
  const usual = {
    connections: connections.map(({ from, to }) => ({ from, to })),
    nodeMeta,
    nodes: nodes.map(({ nodeId, nodeType, ...rest }) => ({ ...rest, nodeId, nodeType })),
  };
  return sure(cutAsUsual(JSON.stringify(usual)));
}

/** A node's id, or the plug that a connection feeds. @param {string} piece */
function lastStringIn(piece) {
  const end = piece.lastIndexOf('"');
  return piece.slice(piece.lastIndexOf('"', end - 1) + 1, end);
}

export class SavedEntries {
  /** @param {string[]} pieces @param {(piece: string) => string} trim Drops what belongs to the neighbours. */
  constructor(pieces, trim) {
    this.pieces = pieces;
    this.trim = trim;
    /** @type {Map<string, number>} */
    this.places = new Map();
    for (let place = 0; place < pieces.length; place++) this.places.set(lastStringIn(pieces[place]), place);
  }

  /** "" if there is none. @param {string} name */
  textOf(name) {
    return this.trim(this.pieces[this.places.get(name) ?? -1] ?? "");
  }

  /**
   * What differs in a later scene's pieces, with "" for what has gone. Most follow the same piece as
   * before, and need not be looked up.
   * @param {string[]} later
   */
  patchFor(later) {
    const { pieces, places, trim } = this;
    /** @type {Map<string, string>} */
    const patch = new Map();
    const found = new Uint8Array(pieces.length);
    let place = -1;
    for (const piece of later) {
      if (piece !== pieces[++place]) {
        place = places.get(lastStringIn(piece)) ?? -1;
        if (place < 0 || trim(piece) !== trim(pieces[place])) patch.set(lastStringIn(piece), piece);
      }
      found[place] = 1;
    }
    for (let gone = found.indexOf(0); gone >= 0; gone = found.indexOf(0, gone + 1))
      patch.set(lastStringIn(pieces[gone]), "");
    return patch;
  }

  /** @param {Map<string, string>} patch */
  apply(patch) {
    for (const [name, piece] of patch) {
      if (piece) this.places.set(name, this.pieces.push(piece) - 1);
      else this.places.delete(name);
    }
  }
}
