// Vector clocks; annotate/workspace/clocks.py says why.

/** @typedef {Record<string, number>} Clock */

/** This page load's name in every clock. */
export const TAB = Array.from(crypto.getRandomValues(new Uint32Array(2)), (n) => n.toString(36)).join("");

/** @param {Clock} clock @param {Clock} other */
export const includes = (clock, other) => Object.entries(other).every(([tab, edits]) => (clock[tab] ?? 0) >= edits);

let edits = 0;

/** The clock of a new edit in this tab, made on top of all those given. @param {...Clock} clocks */
export function after(...clocks) {
  /** @type {Clock} */ const merged = {};
  for (const [tab, count] of clocks.flatMap(Object.entries)) merged[tab] = Math.max(count, merged[tab] ?? 0);
  return { ...merged, [TAB]: ++edits };
}
