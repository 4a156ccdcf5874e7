// The steps pane: which step is current, and moving between steps.
import { byId, element } from "./dom.js";
import * as storage from "./storage.js";

const MARGIN = 10;
const STEADY_FRAMES = 4;
const MAX_FRAMES = 30;

/** Sends "move" when the current step changes. */
export class Steps extends EventTarget {
  /** @type {HTMLElement} */ pane = byId("steps");
  all = /** @type {HTMLElement[]} */ ([...this.pane.querySelectorAll(".step")]);
  current = 0;
  /** @type {object | null} set while a jump settles */ #hold = null;

  /** @param {string} placeKey where the browser remembers the reader's place @param {number} start */
  constructor(placeKey, start) {
    super();
    const place = storage.read(placeKey);
    const linked = this.#linked(location.hash);
    if (linked === null && place && this.all[place.top] && this.all[place.current]) {
      this.select(place.current, false);
      if (place.top || place.offset) this.#scrollTo(place.top, place.offset);
    } else {
      this.select(linked ?? start, false);
      if (this.current) this.#scrollTo(this.current, MARGIN);
    }
    this.focus();

    addEventListener("pagehide", () => {
      const top = this.#firstOnScreen();
      storage.write(placeKey, { current: this.current, top, offset: top || this.pane.scrollTop ? this.#box(top).top : 0 });
    });
    for (const type of ["wheel", "touchstart", "pointerdown"]) this.pane.addEventListener(type, () => (this.#hold = null), { passive: true });
    let settling = 0;
    this.pane.addEventListener("scroll", () => {
      clearTimeout(settling);
      settling = setTimeout(() => this.followScroll(), 150);
    });
    addEventListener("popstate", (event) => this.#jump(this.#linked(location.hash) ?? event.state?.step ?? null));
    document.addEventListener("click", (event) => this.#clicked(event));
  }

  /** @param {Node | null} node @returns {number | null} the step that holds it */
  positionOf(node) {
    const step = (node instanceof Element ? node : node?.parentElement)?.closest(".step");
    return step ? Number(step.id.slice("step-".length)) : null;
  }

  /** @param {number} position */
  agent = (position) => this.all[position].querySelector("header b")?.textContent ?? "";

  /** @param {number} position @param {string | undefined} label none takes the flag away */
  flag(position, label) {
    const step = this.all[position];
    step.classList.toggle("marked", label !== undefined);
    step.querySelector(".flag")?.remove();
    if (label) step.querySelector(".notes")?.after(element("span", { className: "flag" }, `⚑ ${label}`));
  }

  /** @param {number} position @param {boolean} scroll */
  select(position, scroll = true) {
    this.all[this.current].classList.remove("current");
    this.current = Math.max(0, Math.min(position, this.all.length - 1));
    this.all[this.current].classList.add("current");
    // A link to another step must not win over the remembered place at the next reload.
    if ((this.#linked(location.hash) ?? this.current) !== this.current) {
      history.replaceState({ step: this.current }, "", location.pathname + location.search);
    }
    if (scroll) this.reveal();
    this.dispatchEvent(new Event("move"));
  }

  /** After scrolling away from the current step, moving starts from what is on screen. */
  move(/** @type {number} */ by) {
    this.select(this.#hold || this.#isOnScreen(this.current) ? this.current + by : this.#firstOnScreen());
    this.focus();
  }

  /** Scroll as little as shows the current step whole, or its start if it is too tall. */
  reveal() {
    // Twice, because a step has only an estimated height until it has been near the screen.
    for (let pass = 0; pass < 2; pass++) {
      this.all[this.current].lastElementChild?.getBoundingClientRect();
      const { top, bottom } = this.#box(this.current);
      const below = bottom - this.pane.clientHeight + Math.min(90, this.pane.clientHeight / 8);
      if (top < MARGIN || top > this.pane.clientHeight * 1.5) this.#scrollTo(this.current, MARGIN);
      else if (below > 0) this.pane.scrollTop += Math.min(below, top - MARGIN);
    }
  }

  /** The current step is always one on screen, except for someone who scrolls away while writing about it. */
  followScroll() {
    if (this.#hold) return;
    if (document.activeElement?.closest("form, dialog") || !this.pane.clientHeight || this.#isOnScreen(this.current)) return;
    const hadFocus = this.pane.contains(document.activeElement);
    const shown = this.onScreen();
    this.select(shown.find((position) => this.#box(position).top >= 0) ?? this.#firstOnScreen(), false);
    if (hadFocus) this.focus();
  }

  revealIfHidden() {
    if (!this.#isOnScreen(this.current)) this.reveal();
  }

  focus() {
    this.all[this.current].focus({ preventScroll: true });
  }

  /** @param {MouseEvent} event */
  #clicked(event) {
    const target = /** @type {Element} */ (event.target);
    const link = target.closest("a");
    const linked = this.#linked(link?.getAttribute("href") ?? "");
    if (linked === null) {
      const position = this.positionOf(target);
      if (position !== null && position !== this.current) this.select(position, false);
    } else if (!(event.ctrlKey || event.metaKey || event.shiftKey)) {
      event.preventDefault();
      link?.closest("dialog")?.close();
      // The back button returns from a link in the text, but clicks in the lists leave no trail.
      const leavesTrail = link?.closest(".step-body, .task");
      if (leavesTrail) history.replaceState({ step: this.positionOf(link) ?? this.current }, "", location.pathname);
      history[leavesTrail ? "pushState" : "replaceState"](null, "", `#step-${linked}`);
      this.#jump(linked);
    }
  }

  /** @param {number | null} position */
  #jump(position) {
    if (position === null) return;
    this.select(position, false);
    this.#scrollTo(this.current, MARGIN);
    this.focus();
  }

  /** @param {string} hash */
  #linked(hash) {
    const position = Number(/^#step-(\d+)$/.exec(hash)?.[1]);
    return this.all[position] ? position : null;
  }

  /** Put a step's top this far below the pane's, and hold it there while the steps around it get their true heights. */
  #scrollTo(/** @type {number} */ position, /** @type {number} */ offset) {
    this.pane.closest(".opening")?.classList.remove("opening"); // what it holds back has no true height
    const hold = { current: this.current, frames: 0, steady: 0 };
    this.#hold = hold;
    const align = () => {
      if (this.#hold !== hold) return;
      const before = this.pane.scrollTop;
      if (hold.current === this.current) this.pane.scrollTop += this.#box(position).top - offset;
      hold.steady = Math.abs(this.pane.scrollTop - before) < 1 ? hold.steady + 1 : 0;
      if (hold.steady < STEADY_FRAMES && ++hold.frames < MAX_FRAMES) requestAnimationFrame(align);
      else this.#hold = null;
    };
    align();
  }

  /** @param {number} position */
  #box(position) {
    const { top, bottom } = this.all[position].getBoundingClientRect();
    const origin = this.pane.getBoundingClientRect().top;
    return { top: top - origin, bottom: bottom - origin };
  }

  /** @param {number} position */
  #isOnScreen(position) {
    const { top, bottom } = this.#box(position);
    return bottom > 0 && top < this.pane.clientHeight;
  }

  /** Groups first: measuring a step in a distant group would make the browser lay that group out. */
  #firstOnScreen() {
    const edge = this.pane.getBoundingClientRect().top + 3 * MARGIN;
    /** @param {Element} parent */
    const firstIn = (parent) =>
      [...parent.children].find((child) => child.getBoundingClientRect().bottom > edge) ?? parent.lastElementChild ?? parent;
    return this.positionOf(firstIn(firstIn(this.pane))) ?? 0;
  }

  /** The steps of which more than an edge shows. */
  onScreen() {
    const positions = [];
    const bottom = this.pane.clientHeight - 4 * MARGIN;
    for (let n = this.#firstOnScreen(); n < this.all.length && this.#box(n).top < bottom; n++) positions.push(n);
    return positions;
  }
}
