// Folded text comes inside <noscript>, which the parser skips, so that a long trace opens sooner.
// It becomes part of the page as soon as the browser is idle, or at once when it is wanted.

const BATCH = 10;

/** @param {ParentNode} root */
export function unpack(root, most = Infinity) {
  const packed = [...root.querySelectorAll("details > noscript")];
  for (const node of packed.slice(0, most)) node.outerHTML = node.textContent ?? ""; // escaped by the renderer
  return packed.length > most;
}

/** @param {HTMLElement} pane */
export function unpackWhenIdle(pane) {
  const later = window.requestIdleCallback ?? ((/** @type {() => void} */ work) => setTimeout(work, 30));
  const next = () => unpack(pane, BATCH) && later(next);
  setTimeout(() => later(next), 200);
  pane.addEventListener("toggle", (event) => unpack(/** @type {Element} */ (event.target)), true);
}
