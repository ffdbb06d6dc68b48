// What the simulator did not draw. The real app leaves nothing out.

/**
 * Starts afresh, and gives a function that gives the result's field for all that was left out since.
 * @returns {() => {not_simulated?: string[]}}
 */
export function watchLeftOut() {
  globalThis.__leftOut__?.();
  return () => {
    const names = globalThis.__leftOut__?.() ?? [];
    return names.length > 0 ? { not_simulated: names } : {};
  };
}
