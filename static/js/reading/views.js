// Other views of a step, fetched on demand: its raw text and its inputs.
import { element } from "./dom.js";
import { unpack } from "./folds.js";
import { request } from "./http.js";

// Whole lines where it can, and never half a surrogate pair.
const CHUNK = /[^]{1,20000}(?:\n|$)|[^]{1,20000}/gu;

export class Views {
  /** @param {import("./steps.js").Steps} steps @param {string} url */
  constructor(steps, url) {
    this.steps = steps;
    this.url = url;
    steps.pane.addEventListener("click", (event) => {
      const button = /** @type {Element} */ (event.target).closest("[data-view]");
      if (button instanceof HTMLElement) this.toggle(button.dataset.view ?? "", steps.positionOf(button) ?? 0);
    });
  }

  /** @param {string} name "raw" or "inputs" @param {number} position */
  async toggle(name, position) {
    const step = this.steps.all[position];
    const button = step.querySelector(`[data-view="${name}"]`);
    if (!button || getComputedStyle(button).display === "none") return;
    const body = /** @type {HTMLElement} */ (step.querySelector(".step-body"));
    const open = step.querySelector(`.step-view[data-name="${name}"]`);
    button.ariaPressed = String(!open);
    if (open) {
      open.remove();
      if (name === "raw") body.hidden = false;
      this.steps.revealIfHidden();
      return;
    }
    const view = element("div", { className: name === "raw" ? "step-view" : "step-view inputs" });
    view.dataset.name = name;
    view.append(element("p", { className: "caption" }, "Loading…"));
    if (name === "raw") body.before(view);
    else step.firstElementChild?.after(view);
    try {
      const answer = await request(`${this.url}steps/${position}/${name}/`);
      if (name === "raw") {
        view.replaceChildren(rawText(answer.text));
        if (view.isConnected) body.hidden = true;
      } else {
        view.innerHTML = answer.html; // escaped by the same renderer as the steps
      }
    } catch (error) {
      view.replaceChildren(element("p", { className: "note error", role: "alert" }, /** @type {Error} */ (error).message));
    }
  }

  /** Open all that is folded in a step, or fold it again. @param {number} position */
  unfold(position) {
    unpack(this.steps.all[position]);
    const folds = [...this.steps.all[position].querySelectorAll("details")];
    const open = folds.some((fold) => !fold.open);
    for (const fold of folds) fold.open = open;
    this.steps.revealIfHidden();
  }
}

/** @param {string} text */
function rawText(text) {
  const parts = text.match(CHUNK) ?? [""];
  const className = parts.length > 1 ? "chunk" : "";
  return element("div", { className: "raw" }, ...parts.map((part) => element("div", { className }, part)));
}
