// What a Stallion post runs: one drain of the mailbox, unless the resident script does that.
//
// Stallion's global scope should last from one post to the next, which lets a doorbell tell a
// restart by finding it empty. That is unconfirmed, so the descriptor records whether it has
// been seen to last; until then, a doorbell with no memory carries on the announced launch.

import { Drain } from "./drain.js";
import { Mailbox } from "./mailbox.js";

const DOORBELL_BUDGET_MS = 500;
const RESIDENT_START_MS = 500;
const LONGEST_UNSEEN_DRAIN_MS = 600000;

export function main(config) {
  const remembered = (globalThis.motionBrokerDoorbells ??= {});
  const key = `${config.home}|${config.host}`;
  if (remembered[key]?.busy) return;
  const mailbox = new Mailbox(config);
  try {
    answerDoorbell(config, mailbox, remembered, key);
  } finally {
    api.deleteFilePath(`${mailbox.folder}/bell`);
  }
}

function answerDoorbell(config, mailbox, remembered, key) {
  const announced = mailbox.descriptor();
  const hasMemory = key in remembered;
  remembered[key] ??= null;
  if (!announced && !remembered[key]?.isInCharge && api.filePathExists(mailbox.descriptorPath)) {
    // Unreadable, and maybe a resident's. If so it beats again; if not, this one falls silent.
    mailbox.announce({ launch: null, route: "mailbox", scenes: [], beat_ms: Date.now(), notes: {} });
    return;
  }
  if (announced?.route === "mailbox") {
    if (remembered[key]) remembered[key].isInCharge = false;
    // The thread is free, so a resident that lives will overwrite this with its next tick.
    if (Math.abs(Date.now() - announced.beat_ms) > config.silenceMs) {
      announced.notes.doubted_ms ??= Date.now();
      mailbox.announce(announced);
    }
    return;
  }
  if (announced?.notes.resident_starting && !announced.notes.waited_for) {
    announced.notes.waited_for = true;
    const firstTickIsDue = Math.abs(Date.now() - announced.beat_ms) < RESIDENT_START_MS;
    if (firstTickIsDue && mailbox.announce(announced)) return;
  }
  if (!hasMemory && announced?.notes.keeps_globals) {
    // A restart. With no descriptor, the broker tries the resident script afresh.
    api.deleteFilePath(mailbox.descriptorPath);
    return;
  }
  const drain = (remembered[key] ??= new Drain(config, "stallion", announced?.launch ? announced : null));
  if (announced?.launch === null && announced.notes.epoch) drain.identity.epoch = announced.notes.epoch;
  if (!hasMemory && isInsideAnotherDoorbell(announced, drain)) {
    delete remembered[key];
    return;
  }
  drain.notes.keeps_globals = drain.survivesTheTurn = hasMemory;
  drain.isInCharge = true;
  drain.notes.draining = !hasMemory;
  drain.announce();
  try {
    drain.run(DOORBELL_BUDGET_MS);
  } finally {
    drain.notes.draining = false;
    if (!hasMemory) drain.announce();
  }
}

// A render runs posts in the middle of a request. With no memory, only the descriptor shows that,
// and a crash leaves the same mark; but after a crash the scene is almost always another.
function isInsideAnotherDoorbell(announced, drain) {
  return (
    announced?.notes.draining === true &&
    Math.abs(Date.now() - announced.beat_ms) < LONGEST_UNSEEN_DRAIN_MS &&
    announced.scenes[0]?.scene_id === drain.identity.current().scene_id
  );
}
