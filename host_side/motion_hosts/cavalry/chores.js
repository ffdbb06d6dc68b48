// Work that the tools leave for when no request runs, such as the checkpoint that ends a burst of writes.

/** @import { Drain } from "./drain.js" */
/** @import { Chore } from "./messages.js" */

const FIRST_LOOK_MS = 1;
const LOOK_EVERY_MS = 250;

/** @param {Drain} drain @returns {{chore?: Chore, choreTimer?: ChoreTimer, beforeHandover?: () => void}} */
function choresOf(drain) {
  return drain.toolState;
}

/**
 * `isLastChance` says that this script may not run again.
 * @param {Drain} drain @param {boolean} isLastChance
 */
export function runChore(drain, isLastChance) {
  const chores = choresOf(drain);
  const { chore } = chores;
  if (!chore || drain.busy || drain.job || !(isLastChance || chore.isDue())) return;
  chores.chore = undefined;
  drain.busy = true;
  try {
    chore.run(drain.identity.current().scene_id);
  } catch (error) {
    // An exception that escapes a callback opens a dialog.
    console.error(`motion-broker: ${error}`);
  } finally {
    drain.busy = false;
  }
}

class ChoreTimer {
  /** @param {Drain} drain */
  constructor(drain) {
    this.hasFired = false;
    // Cavalry looks for callbacks among own properties, and does not keep their objects alive.
    this.callbacks = {
      onTimeout: () => {
        if (!this.hasFired) this.timer.setInterval(LOOK_EVERY_MS);
        this.hasFired = true;
        runChore(drain, false);
        if (!choresOf(drain).chore && !drain.busy) this.timer.stop();
      },
    };
    this.timer = new api.Timer(this.callbacks);
    this.timer.setInterval(FIRST_LOOK_MS);
    this.timer.start();
  }
}

/**
 * Nothing calls a doorbell back, so it starts a timer in Stallion's scope. That such a timer fires is
 * unconfirmed: until it has, and where the scope ends with each post, a chore is done at once.
 * @param {Drain} drain
 */
export function leaveChoreToTimer(drain) {
  const chores = choresOf(drain);
  runChore(drain, !chores.choreTimer?.hasFired);
  if (drain.survivesTheTurn) chores.choreTimer ??= new ChoreTimer(drain);
  if (chores.chore) chores.choreTimer?.timer.start();
}
