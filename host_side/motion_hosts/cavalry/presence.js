// Reads from the descriptor who serves the mailbox. motion_cavalry/presence.py has the table of
// what to do in each state, and hands it to these scripts; docs/cavalry-presence.md shows it.

/** @import { Descriptor, PresenceRules, PresenceState } from "./messages.js" */

/**
 * A stamp in the future, after the clock was set back, counts as old too.
 * @param {number} stampMs @param {number} nowMs
 */
export function ageMs(stampMs, nowMs) {
  return Math.abs(nowMs - stampMs);
}

/**
 * `announced` is null if the descriptor's file is missing or damaged; `hasFile` tells which.
 * @param {Descriptor | null} announced @param {boolean} hasFile @param {number} nowMs @param {PresenceRules} rules
 * @returns {PresenceState}
 */
export function stateOf(announced, hasFile, nowMs, rules) {
  if (!announced) return hasFile ? "unreadable" : "unannounced";
  const { route, launch, notes } = announced;
  const beatAgeMs = ageMs(announced.beat_ms, nowMs);
  if (route === "mailbox") {
    if (beatAgeMs < rules.silenceMs) return "beating";
    if (notes.doubted_ms === undefined) return "silent";
    return ageMs(notes.doubted_ms, nowMs) < rules.doubtMs ? "doubted" : "gone";
  }
  if (notes.resident_starting && !notes.waited_for && beatAgeMs < rules.startMs) return "starting";
  return launch ? "doorbell" : "vacant";
}
