// The script that stays open in Cavalry: a status window, and a timer that drains the mailbox.

import { runChore } from "./chores.js";
import { Drain } from "./drain.js";
import { ageMs, stateOf } from "./presence.js";

/** @import { Config } from "./messages.js" */

// The timer's interval, up to each time since the last call. Every tick costs CPU, and an agent's next
// call comes at once, or after it has thought for some seconds.
const PACES = [
  { untilMs: 1000, intervalMs: 1 },
  { untilMs: 32000, intervalMs: 2 },
  { untilMs: 60000, intervalMs: 16 },
];
const IDLE_MS = 50;
const SLICE_MS = 8;
const BEAT_MS = 500;
const STATUS_MS = 250;
const HANDOVER_MS = 5000;

class Resident {
  /** @param {Config} config */
  constructor(config) {
    this.drain = new Drain(config, "mailbox");
    this.drain.notes.via_stallion = config.viaStallion;
    this.rules = config.presence;
    this.openedMs = Date.now();
    this.serving = false;
    /** @type {number | null} */
    this.rivalBeatMs = null;
    // When it last announced itself, updated the window, and served a request.
    this.beatMs = 0;
    this.statusMs = 0;
    this.servedMs = 0;
    this.served = 0;
    this.shownServed = 0;
    this.intervalMs = PACES[0].intervalMs;

    this.status = new ui.Label("Starting");
    ui.setTitle("motion-broker");
    ui.add(new ui.Label("Agents can edit this scene. Keep this window open for quick answers."));
    ui.add(this.status);
    // Cavalry looks for callbacks among own properties, and does not keep their objects alive.
    this.sceneCallbacks = { onSceneChanged: () => this.drain.identity.noteSceneChange() };
    this.timerCallbacks = { onTimeout: () => this.tickSafely() };
    ui.addCallbackObject(this.sceneCallbacks);
    this.drain.identity.seesLoads = true;
    ui.onClose = () => this.close();
    this.timer = new api.Timer(this.timerCallbacks);
    this.timer.setInterval(this.intervalMs);
    this.timer.start();
    ui.show();
    // The doorbell that follows may fire before our first tick, and should leave the calls to us.
    if (!this.drain.mailbox.hasDescriptorFile()) {
      const notes = { resident_starting: true };
      this.drain.mailbox.announce({ launch: null, route: "stallion", scenes: [], beat_ms: Date.now(), notes });
    }
  }

  // An exception that escapes a callback opens a dialog, on every tick.
  tickSafely() {
    try {
      this.tick(Date.now());
    } catch (error) {
      this.status.setText(`Last error: ${error}`);
    }
  }

  /** @param {number} now */
  tick(now) {
    // No launch is announced before the first tick, which proves that this script stays up.
    if (!this.serving || ageMs(this.beatMs, now) >= BEAT_MS) {
      if (!this.takesTheMailbox(now)) return;
      if (this.drain.announce()) this.beatMs = now;
      this.drain.mailbox.silenceBell();
      const { unsupportedVersion: version, oldestCavalry: oldest } = this.drain;
      if (version) this.status.setText(`This is Cavalry ${version}. Install ${oldest} or later.`);
    }
    this.drain.run(SLICE_MS);
    runChore(this.drain, false);
    if (this.drain.served !== this.served) {
      this.served = this.drain.served;
      this.servedMs = Date.now();
    }
    if (this.served !== this.shownServed && ageMs(this.statusMs, now) >= STATUS_MS) {
      this.shownServed = this.served;
      this.statusMs = now;
      this.status.setText(`Calls served: ${this.served}. Last: ${this.drain.lastTool}`);
    }
    const quietMs = ageMs(this.servedMs, Date.now());
    const intervalMs = PACES.find(({ untilMs }) => quietMs < untilMs)?.intervalMs ?? IDLE_MS;
    if (intervalMs !== this.intervalMs) {
      this.intervalMs = intervalMs;
      this.timer.setInterval(intervalMs);
    }
  }

  /**
   * Takes the window's step in the presence table, and says whether that is to serve.
   * @param {number} now
   */
  takesTheMailbox(now) {
    const { mailbox } = this.drain;
    const announced = mailbox.descriptor();
    const state = stateOf(announced, Boolean(announced) || mailbox.hasDescriptorFile(), now, this.rules);
    const step = this.rules.steps[state].window;
    if (announced?.route === "mailbox" && announced.launch && announced.launch !== this.drain.launch) {
      if (this.stopsForRival(announced.beat_ms) || step === "wait") return false;
    }
    if (!this.serving) {
      const mayWait = step === "serve_when_answered" && ageMs(this.openedMs, now) < HANDOVER_MS;
      // A damaged answer can be recalled only from the doorbell's memory, while it is in charge.
      if (mayWait && (!announced?.launch || mailbox.hasStartMarkBy(announced.launch))) return false;
      this.status.setText("Ready");
      // A doorbell of this very app got in first, and agents may hold the scene id that it gave.
      if (this.drain.notes.via_stallion && announced?.route === "stallion" && announced.notes.epoch) {
        this.drain.identity.epoch = announced.notes.epoch;
        this.drain.identity.savedAs = announced.notes.saved_as;
      }
    }
    this.rivalBeatMs = null;
    this.serving = true;
    return true;
  }

  /**
   * Another window's descriptor may be left from a crash, so only a new beat proves that it runs.
   * @param {number} beatMs
   */
  stopsForRival(beatMs) {
    this.rivalBeatMs ??= beatMs;
    if (beatMs === this.rivalBeatMs) return false;
    this.serving = false;
    this.timer.stop();
    this.status.setText("Already running in another window. You can close this one.");
    return true;
  }

  // Hands over to the doorbell, with the scene's id unchanged.
  close() {
    this.timer.stop();
    if (!this.serving) return;
    this.drain.toolState.beforeHandover?.();
    this.drain.route = "stallion";
    this.drain.launch = null;
    this.drain.notes = { keeps_globals: true };
    this.drain.announce();
    runChore(this.drain, true);
  }
}

/** @param {Config} config */
export function main(config) {
  globalThis.motionBrokerResident = new Resident(config);
}
