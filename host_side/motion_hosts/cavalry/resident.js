// The script that stays open in Cavalry: a status window, and a timer that drains the mailbox.

import { Drain } from "./drain.js";

const FAST_MS = 1;
const SLOW_MS = 50;
const STAY_FAST_MS = 60000;
const SLICE_MS = 8;
const BEAT_MS = 500;
const STATUS_MS = 250;
const HANDOVER_MS = 5000;

class Resident {
  constructor(config) {
    this.drain = new Drain(config, "mailbox");
    this.drain.notes.via_stallion = config.viaStallion;
    this.silenceMs = config.silenceMs;
    this.openedMs = Date.now();
    this.serving = false;
    this.rivalBeatMs = null;
    this.beatMs = this.statusMs = this.callMs = 0;
    this.calls = this.shownCalls = 0;
    this.intervalMs = FAST_MS;

    this.status = new ui.Label("Starting");
    ui.setTitle("motion-broker");
    ui.add(new ui.Label("Agents can edit this scene. Keep this window open for quick answers."));
    ui.add(this.status);
    // Cavalry looks for callbacks among own properties, and does not keep their objects alive.
    this.sceneCallbacks = { onSceneChanged: () => this.drain.identity.noteSceneChange() };
    this.timerCallbacks = { onTimeout: () => this.tickSafely() };
    ui.addCallbackObject(this.sceneCallbacks);
    ui.onClose = () => this.close();
    this.timer = new api.Timer(this.timerCallbacks);
    this.timer.setInterval(this.intervalMs);
    this.timer.start();
    ui.show();
    // The doorbell that follows may fire before our first tick, and should leave the calls to us.
    if (!api.filePathExists(this.drain.mailbox.descriptorPath)) {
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

  tick(now) {
    // No launch is announced before the first tick, which proves that this script stays up.
    if (!this.serving || Math.abs(now - this.beatMs) >= BEAT_MS) {
      if (!this.holdsTheMailbox(now)) return;
      if (this.drain.announce()) this.beatMs = now;
    }
    this.drain.run(SLICE_MS);
    if (this.drain.calls !== this.calls) {
      this.calls = this.drain.calls;
      this.callMs = now;
    }
    if (this.calls !== this.shownCalls && Math.abs(now - this.statusMs) >= STATUS_MS) {
      this.shownCalls = this.calls;
      this.statusMs = now;
      this.status.setText(`Calls served: ${this.calls}. Last: ${this.drain.lastTool}`);
    }
    const intervalMs = Math.abs(now - this.callMs) < STAY_FAST_MS ? FAST_MS : SLOW_MS;
    if (intervalMs !== this.intervalMs) {
      this.intervalMs = intervalMs;
      this.timer.setInterval(intervalMs);
    }
  }

  // Another copy's descriptor may be left from a crash, so only a new beat proves that it runs.
  holdsTheMailbox(now) {
    const other = this.drain.mailbox.descriptor();
    if (other?.route === "mailbox" && other.launch && other.launch !== this.drain.launch) {
      this.rivalBeatMs ??= other.beat_ms;
      if (other.beat_ms !== this.rivalBeatMs) {
        this.serving = false;
        this.timer.stop();
        this.status.setText("Already running in another window. You can close this one.");
        return false;
      }
      if (Math.abs(now - other.beat_ms) < this.silenceMs) return false;
    }
    if (!this.serving) {
      if (Math.abs(now - this.openedMs) < HANDOVER_MS && this.doorbellMayOweAnswers(other)) return false;
      this.status.setText("Ready");
      // A doorbell of this very app got in first, and agents may hold the id that it gave.
      if (this.drain.notes.via_stallion && other?.route === "stallion" && other.notes.epoch) {
        this.drain.identity.epoch = other.notes.epoch;
      }
    }
    this.rivalBeatMs = null;
    this.serving = true;
    return true;
  }

  // A damaged answer can be recalled only from the doorbell's memory, while it is in charge.
  doorbellMayOweAnswers(descriptor) {
    const { mailbox } = this.drain;
    if (!descriptor) return api.filePathExists(mailbox.descriptorPath);
    return descriptor.route === "stallion" && descriptor.launch && mailbox.hasStartMarkBy(descriptor.launch);
  }

  // Hands over to the doorbell, with the scene's id unchanged.
  close() {
    this.timer.stop();
    if (!this.serving) return;
    Object.assign(this.drain, { route: "stallion", launch: null, notes: { keeps_globals: true } });
    this.drain.announce();
  }
}

export function main(config) {
  globalThis.motionBrokerResident = new Resident(config);
}
