// Takes requests from the mailbox and answers them. The resident script and the doorbell both
// run this, on Cavalry's one thread.

import { newLaunchId, SceneIdentity } from "./identity.js";
import { Mailbox, readJson, toJsonText } from "./mailbox.js";
import { Memory } from "./memory.js";
import { Turns } from "./turns.js";

/** @import { Entry } from "./mailbox.js" */
/** @import { Answer, Config, Descriptor, ExecutionState, Notes, Request, Scene, Steps, Toolbox } from "./messages.js" */

/**
 * @typedef {object} Turn One `run`, between two turns of the app's event loop.
 * @property {Set<string>} blockedLanes Those whose oldest request cannot be taken just now.
 * @property {boolean} edited
 * @property {boolean} over
 */

/** @typedef {{entry: Entry, startedMs: number, steps: Steps<Answer>}} Job */

const UNREADABLE_FOR_MS = 1000;
const BUILDS_KEPT = 4;

/** @param {Request} request */
function isWellFormed(request) {
  /** @param {unknown} value */
  const isText = (value) => typeof value === "string" && value !== "";
  const { tool, args, deadline_ms: deadline, result_limit: limit, launch, scene_id: sceneId, expect } = request;
  const hasArguments = typeof args === "object" && args !== null && !Array.isArray(args);
  const targets = [launch, sceneId, expect === undefined ? undefined : (expect?.scene_id ?? null)];
  const hasTargets = targets.every((target) => target === undefined || isText(target));
  const hasLimit = limit === undefined || (Number.isInteger(limit) && limit > 0);
  return isText(tool) && hasArguments && Number.isInteger(deadline) && hasTargets && hasLimit;
}

/**
 * @param {ExecutionState} state @param {string} code @param {string} message @param {object} [details]
 * @returns {Answer}
 */
function errorAnswer(state, code, message, details) {
  return { state, error: { code, message, details: details ?? {} } };
}

/** @param {string} code @param {string} message @param {object} [details] */
function notStarted(code, message, details) {
  return errorAnswer("not_started", code, message, details);
}

/**
 * An edit that begins by making or picking a comp does not depend on which one is active.
 * @param {Record<string, any>} args
 */
function namesComp({ comp, ops }) {
  const first = ops?.[0]?.op === "comp" ? ops[0] : {};
  return (comp ?? first.comp ?? first.name) !== undefined;
}

export class Drain {
  /**
   * `adopted` is the descriptor of a launch that began before this object did.
   * @param {Config} config @param {Descriptor["route"]} route @param {Descriptor | null} [adopted]
   */
  constructor(config, route, adopted) {
    this.mailbox = new Mailbox(config);
    this.route = route;
    this.build = config.build;
    // A doorbell replaces a drain of version 0.1, which lacks this.
    this.namesCallers = true;
    this.oldestCavalry = config.oldestCavalry;
    /** @type {string | undefined} As `announce` last found it. */
    this.unsupportedVersion = undefined;
    /** @type {string | null} Null once the window has closed. */
    this.launch = adopted?.launch ?? newLaunchId();
    this.identity = new SceneIdentity(adopted?.notes.epoch ?? this.launch, adopted?.notes.saved_as);
    this.turns = new Turns(this.mailbox);
    this.memory = new Memory(this.mailbox, !adopted);
    /** @type {Notes} */
    this.notes = {};
    this.simulated = globalThis.__simulated__ === true;
    /** @type {Map<string, Toolbox>} */
    this.builds = new Map();
    /** @type {Map<string, number>} */
    this.unreadableSince = new Map();
    /** @type {{beforeHandover?: () => void, chore?: import("./messages.js").Chore}} */
    this.toolState = {};
    // The request that has begun and not yet been answered.
    /** @type {Job | null} */
    this.job = null;
    // What it has left for the end of this turn.
    /** @type {(() => void)[]} */
    this.leftOver = [];
    this.busy = false;
    // False where this object is lost when its script returns, so that no handler can be resumed.
    this.survivesTheTurn = true;
    // For a doorbell: it has served since it last saw a resident script's descriptor.
    this.isInCharge = false;
    /** @type {Scene | null} */
    this.announcedScene = null;
    this.served = 0;
    this.lastTool = "";
  }

  announce() {
    // While a request runs, the scene may be half-way through a change.
    if (!this.busy || !this.announcedScene) this.announcedScene = this.identity.current();
    this.unsupportedVersion = cavalry.versionLessThan(this.oldestCavalry) ? api.getCavalryVersion() : undefined;
    const notes = {
      ...this.notes,
      epoch: this.identity.epoch,
      saved_as: this.identity.savedAs,
      unsupported_version: this.unsupportedVersion,
    };
    const { launch, route, build, simulated } = this;
    const scenes = [this.announcedScene];
    return this.mailbox.announce({ launch, route, build, simulated, scenes, beat_ms: Date.now(), notes });
  }

  /**
   * `api.render` and `api.processEvents` fire timers and posts in the middle of a request.
   * @param {number} budgetMs
   */
  run(budgetMs) {
    if (this.busy || this.unsupportedVersion) return;
    this.busy = true;
    try {
      const until = Date.now() + budgetMs;
      const turn = { blockedLanes: new Set(), edited: false, over: false };
      if (this.job) this.advance(this.job, turn);
      while (!this.job && !turn.over) {
        const entry = this.turns.next(turn.blockedLanes);
        if (!entry) break;
        this.serve(entry, turn);
        if (Date.now() >= until) break;
      }
    } finally {
      this.busy = false;
    }
  }

  /** @param {Entry} entry @param {Turn} turn */
  serve(entry, turn) {
    const request = readJson(entry.path);
    const tools = entry.kind === "recall" || !request ? null : this.toolsOf(request.build);
    const usable = request && (tools || entry.kind === "recall");
    if (!usable && !this.givesUpReading(entry, turn)) return;
    if (entry.kind === "recall") {
      this.turns.take(entry);
      if (request) this.mailbox.deliver(entry.attempt, "recalled", this.recall(entry.attempt, request));
    } else if (turn.edited && tools?.needsFreshTurn(request.tool)) {
      turn.over = true;
    } else if (entry.kind === "read" || this.claim(entry, turn)) {
      if (entry.kind === "read") this.turns.take(entry);
      this.job = { entry, startedMs: Date.now(), steps: this.perform(entry, request, tools) };
      this.advance(this.job, turn);
    }
  }

  /**
   * A file that another process has open reads as empty on Windows, so give it some time.
   * @param {Entry} entry @param {Turn} turn
   */
  givesUpReading(entry, turn) {
    if (!api.filePathExists(entry.path)) return false;
    let sinceMs = this.unreadableSince.get(entry.name);
    if (sinceMs === undefined) {
      if (this.unreadableSince.size > 1024) this.unreadableSince.clear();
      sinceMs = Date.now();
      this.unreadableSince.set(entry.name, sinceMs);
    }
    if (Math.abs(Date.now() - sinceMs) > UNREADABLE_FOR_MS) return true;
    turn.blockedLanes.add(entry.lane);
    return false;
  }

  /**
   * The tools come from the broker that sent the request, so an upgrade needs no restart here.
   * @param {string} build @returns {Toolbox | null}
   */
  toolsOf(build) {
    if (!this.builds.has(build) && typeof build === "string" && /^[0-9a-f]{64}$/.test(build)) {
      const source = api.readFromFile(`${this.mailbox.folder}/tools-${build}.js`);
      try {
        const tools = new Function(source)();
        if (this.builds.size >= BUILDS_KEPT) this.builds.clear();
        if (tools) this.builds.set(build, tools);
      } catch {
        return null;
      }
    }
    return this.builds.get(build) ?? null;
  }

  /**
   * The host's half of the fence: mark, then look for a withdrawal, then for the request.
   * @param {Entry} entry @param {Turn} turn
   */
  claim(entry, turn) {
    const started = this.mailbox.mark(entry.attempt, "started");
    if (this.memory.answers.has(entry.attempt) || api.filePathExists(started)) {
      this.turns.take(entry);
      return false;
    }
    // On a full disk the mark is made, though its text is not, and the mark is what counts.
    if (!this.mailbox.write(started, this.launch ?? "", false) && !this.madeEmptyMark(started)) {
      turn.blockedLanes.add(entry.lane);
      return false;
    }
    const withdrawn = api.filePathExists(this.mailbox.mark(entry.attempt, "withdrawn"));
    const cleared = !api.filePathExists(entry.path);
    this.turns.take(entry);
    if (!withdrawn && !cleared) return true;
    const declined = this.encode(notStarted("BRIDGE_TIMEOUT", "Timeout: it was withdrawn before it began."));
    this.memory.keep(entry.attempt, declined);
    if (cleared) api.deleteFilePath(started);
    else this.mailbox.deliver(entry.attempt, "json", declined);
    return false;
  }

  /** @param {string} path */
  madeEmptyMark(path) {
    return api.filePathExists(path) && api.readFromFile(path) === "";
  }

  /** @param {string} attempt @param {{launch?: string | null}} asked */
  recall(attempt, asked) {
    if (asked.launch === this.launch && this.memory.neverSaw(attempt)) {
      const lost = notStarted("INVALID_REQUEST", "Its mailbox file vanished before Cavalry took it. Call again.");
      this.memory.keep(attempt, this.encode(lost));
    }
    const reason = "Cavalry has no record of how it ended: the app was restarted, or the mailbox was deleted.";
    return (
      this.memory.answers.get(attempt) ?? this.encode(errorAnswer("outcome_unknown", "WRITE_OUTCOME_UNKNOWN", reason))
    );
  }

  /** @param {Entry} entry @param {Request | null} request @param {Toolbox | null} tools @returns {Steps<Answer>} */
  *perform(entry, request, tools) {
    if (!request || !tools || !isWellFormed(request)) {
      return notStarted("INVALID_REQUEST", "Its mailbox file was damaged. Call again.");
    }
    const writes = entry.kind === "write";
    if (Date.now() > request.deadline_ms) {
      return errorAnswer(writes ? "not_started" : "read_failed", "BRIDGE_TIMEOUT", "Timeout: its deadline had passed.");
    }
    const sceneId = this.identity.current().scene_id;
    if (request.tool === "hello") {
      this.announcedScene = null;
      return { state: "completed" };
    }
    const objection = this.objectionTo(request, entry, sceneId);
    if (objection) return objection;
    this.served++;
    this.lastTool = request.tool;
    const setting = {
      writes,
      attempt: entry.attempt,
      agent: request.agent,
      requestId: request.request_id,
      viewer: request.viewer,
      unheard: request.unheard,
      isResident: this.route === "mailbox",
      afterReply: (/** @type {() => void} */ work) => void this.leftOver.push(work),
      sceneId,
      launch: this.launch ?? undefined,
      home: this.mailbox.home,
      hostFolder: this.mailbox.folder,
      state: this.toolState,
      resultLimit: request.result_limit,
      // Settled at once: after another turn, the reply could name a scene that the artist has opened.
      noteSaved: () => {
        this.identity.noteSaved();
        this.identity.current();
      },
    };
    const { usedComp, ...answer } = yield* tools.perform(request.tool, request.args, setting);
    // Saved or loaded? The callback that tells may come only after the turn.
    if (writes && this.identity.seesLoads && this.identity.hasMoved()) yield;
    if (answer.state !== "not_started" && answer.state !== "read_failed" && usedComp !== null) {
      const after = writes ? this.identity.current().scene_id : sceneId;
      const keptPart = request.whole_scene && request.expect?.scene_id === after ? request.expect.part : undefined;
      answer.focus = { scene_id: after, part: keptPart ?? usedComp ?? api.getActiveComp() };
    }
    return { ...answer, scene_id: sceneId };
  }

  /** @param {Request} request @param {Entry} entry @param {string} sceneId */
  objectionTo(request, entry, sceneId) {
    /** @param {string} what */
    const mismatch = (what) =>
      notStarted("SCENE_MISMATCH", `${what} Read the scene with cavalry_get_scene, then call again.`);
    if (request.scene_id && request.scene_id !== sceneId) return mismatch("That scene_id is not the open scene.");
    if (entry.kind !== "write") return null;
    if (request.launch && request.launch !== this.launch) return mismatch("Cavalry or its script was restarted.");
    const { expect } = request;
    if (expect && expect.scene_id !== sceneId && !request.scene_id) {
      return mismatch("Cavalry has another scene open than the one you last used.");
    }
    if (expect && !namesComp(request.args) && !request.whole_scene) {
      // A scene_id names no comp, so in a scene that the agent has not read, only one will do.
      const isMeant = expect.scene_id === sceneId ? expect.part === api.getActiveComp() : api.getComps().length === 1;
      const problem = "The active comp is not the one you last used, and the call has no `comp`.";
      if (!isMeant) return notStarted("SCENE_MISMATCH", `${problem} Pass it, or read again with cavalry_get_scene.`);
    }
    const lease = this.mailbox.rivalLease(sceneId, entry.lane);
    if (!lease) return null;
    const { holder, leftS } = lease;
    const leased = `The scene is leased to ${holder} for another ${leftS} s.`;
    return notStarted("SCENE_LEASED", `${leased} If that is you, pass it as agent; if not, wait.`, { holder });
  }

  /** @param {Job} job @param {Turn} turn */
  advance(job, turn) {
    try {
      this.answerOrPause(job, turn);
    } finally {
      for (const work of this.leftOver.splice(0)) {
        try {
          work();
        } catch (error) {
          // An exception that escapes a callback opens a dialog.
          console.error(`motion-broker: ${error}`);
        }
      }
    }
  }

  /**
   * A handler that yields gets a later turn, and nothing else runs in between.
   * @param {Job} job @param {Turn} turn
   */
  answerOrPause({ entry, steps, startedMs }, turn) {
    const writes = entry.kind === "write";
    let text;
    try {
      let step = steps.next();
      while (!step.done && !this.survivesTheTurn) step = steps.next();
      if (!step.done) return;
      text = this.encode({ ...step.value, started_ms: startedMs, host_ms: Date.now() - startedMs });
    } catch (error) {
      text = this.encode(errorAnswer(writes ? "recovery_required" : "read_failed", "HOST_ERROR", String(error)));
    }
    this.job = null;
    turn.edited ||= writes;
    if (writes) this.memory.keep(entry.attempt, text);
    // Announced first, so that a scene_id in the answer can be routed at once.
    if (this.announcedScene !== this.identity.scene) {
      this.announcedScene = this.identity.scene;
      this.announce();
    }
    this.mailbox.deliver(entry.attempt, "json", text);
  }

  /** @param {Answer} answer */
  encode(answer) {
    return toJsonText({ ...answer, launch: this.launch, simulated: this.simulated });
  }
}
