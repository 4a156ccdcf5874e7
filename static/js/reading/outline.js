import { byId } from "./dom.js";

export class Outline {
  /** @type {HTMLElement[]} */ #rows = [...byId("outline-rows").querySelectorAll("li")];
  /** @type {HTMLSelectElement} */ #filter = byId("filter");
  /** @type {Set<number> | null} */ #found = null;
  /** @type {HTMLAnchorElement | null} */ #link = null;

  /** @param {import("./steps.js").Steps} steps */
  constructor(steps) {
    this.steps = steps;
    this.#filter.addEventListener("change", () => this.#apply());
    steps.addEventListener("move", () => this.#follow());
    this.#follow();
  }

  /** @param {number} position @param {"seen" | "marked"} name @param {boolean} on */
  flag(position, name, on) {
    this.#rows[position].classList.toggle(name, on);
    // Rows that become seen stay listed, or the list would run away under the pointer.
    if (name === "marked" && this.#filter.value === "marked") this.#apply();
  }

  /** @param {Set<number> | null} positions the steps that match a search, if there is one */
  showFound(positions) {
    this.#found = positions;
    this.#apply();
  }

  #apply() {
    const choice = this.#filter.value;
    /** @param {HTMLElement} row */
    const passes = (row) => {
      if (choice === "marked") return row.classList.contains("marked");
      if (choice === "unseen") return !row.classList.contains("seen");
      if (choice === "error") return "error" in row.dataset;
      return !choice || row.dataset.agent === choice;
    };
    this.#rows.forEach((row, position) => (row.hidden = !(passes(row) && (this.#found?.has(position) ?? true))));
    byId("outline-rows").classList.toggle("filtered", Boolean(choice || this.#found));
    byId("outline-empty").hidden = this.#rows.some((row) => !row.hidden);
  }

  /** Only the current row is a tab stop, so that Tab does not have to cross every step. */
  #follow() {
    const hadLink = Boolean(this.#link);
    if (this.#link) Object.assign(this.#link, { ariaCurrent: null, tabIndex: -1 });
    const row = this.#rows[this.steps.current];
    this.#link = Object.assign(/** @type {HTMLAnchorElement} */ (row.firstElementChild), { ariaCurrent: "step", tabIndex: 0 });
    if (this.steps.current || hadLink) requestAnimationFrame(() => row.scrollIntoView({ block: "nearest" }));
  }
}
