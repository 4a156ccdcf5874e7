// Which steps have been on screen for long enough to notice, not merely flung past.
const DWELL_MS = 400;

/** Sends "change". */
export class Seen extends EventTarget {
  /** @param {import("./steps.js").Steps} steps @param {number[]} before */
  constructor(steps, before) {
    super();
    this.positions = new Set([...before, steps.current]);
    const timers = new Map();
    const observer = new IntersectionObserver(
      (entries) => {
        for (const { target, isIntersecting } of entries) {
          clearTimeout(timers.get(target));
          if (isIntersecting) timers.set(target, setTimeout(() => this.#add(steps.positionOf(target) ?? 0), DWELL_MS));
        }
      },
      { root: steps.pane, rootMargin: "-24px 0px -40px" },
    );
    steps.all.forEach((step, position) => this.positions.has(position) || observer.observe(step));
    steps.addEventListener("move", () => this.#add(steps.current));
  }

  /** @param {number} position */
  #add(position) {
    if (this.positions.has(position)) return;
    this.positions.add(position);
    this.dispatchEvent(new CustomEvent("change", { detail: position }));
  }
}
