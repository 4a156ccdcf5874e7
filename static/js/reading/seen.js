// Which steps have been on screen for long enough to notice, not merely flung past.
const DWELL_MS = 250;

/** Sends "change". */
export class Seen extends EventTarget {
  /** @param {import("./steps.js").Steps} steps @param {number[]} before */
  constructor(steps, before) {
    super();
    this.positions = new Set([...before, steps.current]);
    /** @type {number[]} */ let earlier = [];
    setInterval(() => {
      const now = document.hidden || document.querySelector("dialog[open]") ? [] : steps.onScreen();
      for (const position of now) if (earlier.includes(position)) this.#add(position);
      earlier = now;
    }, DWELL_MS);
    steps.addEventListener("move", () => this.#add(steps.current));
  }

  /** @param {number} position */
  #add(position) {
    if (this.positions.has(position)) return;
    this.positions.add(position);
    this.dispatchEvent(new CustomEvent("change", { detail: position }));
  }
}
