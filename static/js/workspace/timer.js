// Active time: the seconds in which this tab was in front and its reader not idle.
const IDLE_MS = 90000; // long enough to read a screen of text without touching anything
const TICK_MS = 1000;

export class Timer {
  #total = 0;

  constructor() {
    let [lastInput, lastTick] = [performance.now(), performance.now()];
    for (const type of ["keydown", "pointerdown", "pointermove", "wheel", "input"]) {
      addEventListener(type, () => (lastInput = performance.now()), { capture: true, passive: true });
    }
    setInterval(() => {
      const now = performance.now();
      // A long gap between ticks is a sleeping computer.
      if (!document.hidden && document.hasFocus() && now - lastInput < IDLE_MS) this.#total += Math.min(now - lastTick, 2 * TICK_MS);
      lastTick = now;
    }, TICK_MS);
  }

  get seconds() {
    return Math.round(this.#total / 1000);
  }
}
