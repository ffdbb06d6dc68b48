// Types only: what a handler gets beside its arguments.

/** @import { Chore } from "../messages.js" */
/** @import { Budget } from "./budget.js" */

/** @typedef {{checkpoint: string, path: string, scene: string, takenMs: number, isWhole: boolean}} StoredCheckpoint */
/** @typedef {{items: Map<string, any>, changed: Set<string>, characters: number}} Held The shelf's part in memory. */

/**
 * @typedef {object} Burst The writes since the last checkpoint.
 * @property {string} sceneId
 * @property {number} firstMs
 * @property {number} lastMs
 * @property {boolean} hasChanges Whether it is known that they changed something.
 */

/**
 * @typedef {object} ToolState Kept from one request to the next.
 * @property {string} [describedIn] The scene that was saved when a type was last described.
 * @property {StoredCheckpoint} [checkpointed]
 * @property {Burst} [burst]
 * @property {Chore} [chore]
 * @property {string} [watchedFile]
 * @property {Held} [shelf]
 * @property {() => void} [beforeHandover]
 * @property {number} [lastRecord] The order of the latest undo record,
 * @property {boolean} [isLastRecordWritten] and whether the disk took it.
 * @property {{path: string, text: string}} [heldRecord] One that it refused after the edit's reply had gone.
 */

/**
 * @typedef {object} Context
 * @property {boolean} writes
 * @property {string} sceneId
 * @property {() => void} noteSaved Keeps the scene's id through a change of its path.
 * @property {string} [launch]
 * @property {string} home
 * @property {string} hostFolder This Cavalry's part of the mailbox.
 * @property {string} attempt
 * @property {string} [agent]
 * @property {string} [requestId]
 * @property {string} [viewer]
 * @property {string} [unheard]
 * @property {boolean} isResident Whether `state` is sure to last, and no other script to serve meanwhile.
 * @property {(work: () => void) => void} afterReply For work that the reply does not depend on. It is done in
 *   order and in the same turn, so before the artist or another request can act.
 * @property {Budget} budget
 * @property {ToolState} state
 * @property {string} [namedComp] The id of the call's `comp`.
 * @property {string} [layerRead] For a read of one layer: that layer,
 * @property {string} [layerComp] and the comp that it is in.
 * @property {{checkpoint: string, path: string}} [checkpoint] The one that this request has taken.
 */
