// Types only: what a drain exchanges with the broker and with the tools. docs/mailbox.md defines
// the messages, and motion_cavalry/presence.py the notes, states and steps.

/**
 * @typedef {object} Config What the broker writes into a script.
 * @property {string} home
 * @property {string} host
 * @property {string} build
 * @property {PresenceRules} presence
 * @property {string} oldestCavalry
 * @property {boolean} [viaStallion]
 */

/**
 * @typedef {"unannounced" | "unreadable" | "starting" | "beating" | "silent" | "doubted" | "gone"
 *   | "vacant" | "doorbell"} PresenceState
 * @typedef {"serve" | "leave" | "leave_once" | "doubt" | "replace"} DoorbellStep
 * @typedef {"serve" | "wait" | "serve_when_answered"} WindowStep
 */

/**
 * @typedef {object} PresenceRules
 * @property {number} silenceMs
 * @property {number} doubtMs
 * @property {number} startMs
 * @property {Record<PresenceState, {doorbell: DoorbellStep, window: WindowStep}>} steps
 */

/** @typedef {{first: string, now: string}} SavedAs A scene's path when it got its id, and since. */

/**
 * @typedef {object} Notes
 * @property {string} [epoch]
 * @property {SavedAs} [saved_as]
 * @property {boolean} [via_stallion]
 * @property {boolean} [resident_starting]
 * @property {boolean} [waited_for]
 * @property {number} [doubted_ms]
 * @property {boolean} [keeps_globals]
 * @property {boolean} [draining]
 * @property {string} [unsupported_version]
 */

/** @typedef {{scene_id: string, name: string, path: string, active: boolean}} Scene */
/** @typedef {{scene_id: string, part?: string}} Focus */

/**
 * @typedef {object} Descriptor
 * @property {string | null} launch
 * @property {"mailbox" | "stallion"} route
 * @property {Scene[]} scenes
 * @property {number} beat_ms
 * @property {Notes} notes
 * @property {string} [build]
 * @property {boolean} [simulated]
 */

/**
 * @typedef {object} Request
 * @property {string} tool
 * @property {Record<string, unknown>} args
 * @property {number} deadline_ms
 * @property {string} build
 * @property {number} [result_limit]
 * @property {string} [agent]
 * @property {string} [request_id]
 * @property {string} [launch]
 * @property {string} [scene_id]
 * @property {Focus} [expect]
 * @property {boolean} [whole_scene]
 * @property {string} [viewer]
 * @property {string} [unheard]
 */

/**
 * @typedef {"completed" | "not_started" | "read_failed" | "failed" | "rolled_back"
 *   | "recovery_required" | "outcome_unknown"} ExecutionState
 * @typedef {{code: string, message: string, details: object}} ErrorInfo
 */

/**
 * @typedef {object} Answer
 * @property {ExecutionState} state
 * @property {object} [result]
 * @property {ErrorInfo} [error]
 * @property {string} [scene_id]
 * @property {Focus} [focus]
 * @property {string | null} [usedComp] From the tools to the drain, if it was not the active one. Null leaves the
 *   agent's record as it is.
 * @property {number} [started_ms]
 * @property {number} [host_ms]
 */

/**
 * Work that gets a later turn of the app's event loop at each yield.
 * @template T
 * @typedef {Generator<undefined, T, void>} Steps
 */

/**
 * @typedef {object} Setting What a drain tells the tools about a request.
 * @property {boolean} writes
 * @property {string} sceneId
 * @property {() => void} noteSaved
 * @property {string} home
 * @property {string} hostFolder
 * @property {string} attempt A window opened by version 0.1 gives none.
 * @property {string} [agent]
 * @property {string} [requestId]
 * @property {string} [viewer]
 * @property {string} [unheard]
 * @property {boolean} isResident
 * @property {(work: () => void) => void} afterReply
 * @property {object} state The tools' own, kept from one request to the next.
 * @property {number} [resultLimit]
 * @property {string} [launch]
 */

/** @typedef {{isDue: () => boolean, run: (sceneId: string) => void}} Chore What the tools leave in `state.chore`. */

/**
 * @typedef {object} Toolbox
 * @property {(name: string) => boolean} needsFreshTurn
 * @property {(name: string, args: object, setting: Setting) => Steps<Answer>} perform
 */
