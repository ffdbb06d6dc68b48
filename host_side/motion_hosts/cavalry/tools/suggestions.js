// Says what may have been meant by a name that is not there.

import { Refusal } from "./failures.js";
import { quoted } from "./text.js";

const COMPARED_CHARACTERS = 64;

/** @param {string} text */
function letterPairs(text) {
  const plain = ` ${text.slice(0, COMPARED_CHARACTERS).toLowerCase()} `;
  return new Set(Array.from({ length: plain.length - 1 }, (_, i) => plain.slice(i, i + 2)));
}

/**
 * Up to `count` candidates that look like `name`, the likeliest first.
 * @param {string} name @param {Iterable<string>} candidates @param {number} count @param {number} least
 */
export function nearest(name, candidates, count = 3, least = 0.3) {
  const wanted = letterPairs(name);
  /** @param {string} text */
  const likeness = (text) => {
    const pairs = letterPairs(text);
    return (2 * [...pairs].filter((pair) => wanted.has(pair)).length) / (pairs.size + wanted.size);
  };
  /**
   * "radius" should find "generator.radius".
   * @param {string} text
   */
  const score = (text) =>
    Math.max(likeness(text), text.includes(".") ? 0.95 * likeness(text.slice(text.lastIndexOf(".") + 1)) : 0);
  return [...new Set(candidates)]
    .map((candidate) => ({ candidate, score: score(candidate) }))
    .filter(({ score }) => score >= least)
    .sort((a, b) => b.score - a.score)
    .slice(0, count)
    .map(({ candidate }) => candidate);
}

/** @param {string[]} names */
export function didYouMean(names) {
  return names.length ? ` Did you mean ${names.map(quoted).join(" or ")}?` : "";
}

/**
 * The refusal for a name that is not among `known`.
 * @param {string} code @param {string} problem @param {string} name @param {string[]} known @param {string} advice
 */
export function unknownName(code, problem, name, known, advice = "") {
  const candidates = nearest(name, known);
  const message = `${problem}: ${quoted(name)}.${didYouMean(candidates)} ${advice}`;
  return new Refusal(code, message.trimEnd(), { candidates });
}
