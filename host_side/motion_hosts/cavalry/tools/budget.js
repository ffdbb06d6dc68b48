// Shares out the characters that the broker allows a result.

/** @typedef {ReturnType<typeof budgetOf>} Budget */

/** @param {number} resultLimit */
export function budgetOf(resultLimit) {
  /** @param {number} count */
  const elevenths = (count) => Math.floor((resultLimit * count) / 11);
  return {
    result: resultLimit,
    // One layer's attributes or keys, and the longest text among them.
    page: elevenths(10),
    text: elevenths(8),
    // One layer among others in a page of the scene.
    layer: Math.floor(resultLimit / 2),
    // What a script logs, what it throws, and the warnings about it.
    console: elevenths(3),
    thrown: elevenths(2),
    warnings: elevenths(2),
    // The layers that an edit lists.
    created: elevenths(6),
    deleted: elevenths(1),
  };
}
