// What a Stallion post runs: one drain of the mailbox, unless the resident script does that.
//
// Stallion's global scope should last from one post to the next, which lets a doorbell tell a
// restart by finding it empty. That is unconfirmed, so the descriptor records whether it has
// been seen to last; until then, a doorbell that finds no globals carries on the announced launch.
//
// The Drain kept in those globals may have been made by an earlier version of this script.

import { leaveChoreToTimer } from "./chores.js";
import { Drain } from "./drain.js";
import { Mailbox } from "./mailbox.js";
import { ageMs, stateOf } from "./presence.js";

/** @import { Config, Descriptor, Notes } from "./messages.js" */

const DOORBELL_BUDGET_MS = 500;
const FIRST_TICK_MS = 2;
const LONGEST_DRAIN_MS = 600000;

/** @param {Config} config */
export function main(config) {
  globalThis.motionBrokerDoorbells ??= {};
  const drains = globalThis.motionBrokerDoorbells;
  const key = `${config.home}|${config.host}`;
  if (drains[key]?.busy) return;
  const mailbox = new Mailbox(config);
  const foundGlobals = key in drains;
  const kept = drains[key];
  // One that does not tell the tools who calls is replaced, once it has no request in hand.
  drains[key] = kept?.namesCallers || kept?.job ? kept : null;
  // Cavalry asks about trust at a script's first write, so none is made beside a living window.
  if (isWindowServing(config, mailbox, drains[key])) return;
  try {
    const announced = mailbox.descriptor();
    if (leavesTheMailbox(config, mailbox, announced, drains[key])) return;
    if (!foundGlobals && announced?.notes.keeps_globals) {
      // The app has restarted. With no descriptor, the broker tries the resident script afresh.
      api.deleteFilePath(mailbox.descriptorPath);
      return;
    }
    drains[key] ??= new Drain(config, "stallion", announced?.launch ? announced : null);
    const drain = drains[key];
    if (announced?.launch === null && announced.notes.epoch) {
      drain.identity.epoch = announced.notes.epoch;
      drain.identity.savedAs = announced.notes.saved_as;
    }
    if (!foundGlobals && isInsideAnotherDoorbell(announced, drain)) delete drains[key];
    else drainOnce(drain, foundGlobals);
  } finally {
    mailbox.silenceBell();
  }
}

/**
 * A window that has just opened, or was held up by a busy app, first gets the tick that it is due.
 * @param {Config} config @param {Mailbox} mailbox @param {Drain | null} drain
 */
function isWindowServing({ presence }, mailbox, drain) {
  const announced = mailbox.descriptor();
  const state = stateOf(announced, true, Date.now(), presence);
  let isServing = state === "beating";
  if (state === "starting" || state === "silent") {
    for (const since = Date.now(); ageMs(since, Date.now()) <= FIRST_TICK_MS; );
    api.processEvents();
    // That tick may have served a long call, so its beat counts however old it is by now.
    const latest = mailbox.descriptor();
    isServing = latest?.route === "mailbox" && latest.beat_ms !== announced?.beat_ms;
  }
  if (drain && isServing) drain.isInCharge = false;
  return isServing;
}

/**
 * Takes the doorbell's step in the presence table, unless that is to serve.
 * @param {Config} config @param {Mailbox} mailbox @param {Descriptor | null} announced @param {Drain | null} drain
 */
function leavesTheMailbox({ presence }, mailbox, announced, drain) {
  const now = Date.now();
  const state = stateOf(announced, Boolean(announced) || mailbox.hasDescriptorFile(), now, presence);
  /** @param {Notes} notes */
  const addNotes = (notes) => announced && mailbox.announce({ ...announced, notes: { ...announced.notes, ...notes } });
  if (drain && announced?.route === "mailbox") drain.isInCharge = false;
  switch (presence.steps[state].doorbell) {
    case "serve":
      return false;
    case "leave":
      return true;
    case "leave_once":
      return Boolean(addNotes({ waited_for: true }));
    case "doubt":
      // The thread is free, so a resident script that lives overwrites this with its next tick.
      addNotes({ doubted_ms: now });
      return true;
    case "replace":
      if (drain?.isInCharge) return false;
      // It may have been a resident script's. If so that beats again; if not, this falls silent.
      mailbox.announce({ launch: null, route: "mailbox", scenes: [], beat_ms: now, notes: {} });
      return true;
  }
}

/** @param {Drain} drain @param {boolean} foundGlobals */
function drainOnce(drain, foundGlobals) {
  drain.notes.keeps_globals = foundGlobals;
  drain.notes.draining = !foundGlobals;
  drain.survivesTheTurn = foundGlobals;
  drain.isInCharge = true;
  drain.announce();
  try {
    drain.run(DOORBELL_BUDGET_MS);
    leaveChoreToTimer(drain);
  } finally {
    drain.notes.draining = false;
    if (!foundGlobals) drain.announce();
  }
}

/**
 * A render runs posts in the middle of a request. With no globals, only the descriptor shows that,
 * and a crash leaves the same mark; but after a crash the scene is almost always another.
 * @param {Descriptor | null} announced @param {Drain} drain
 */
function isInsideAnotherDoorbell(announced, drain) {
  return (
    announced?.notes.draining === true &&
    ageMs(announced.beat_ms, Date.now()) < LONGEST_DRAIN_MS &&
    announced.scenes[0]?.scene_id === drain.identity.current().scene_id
  );
}
