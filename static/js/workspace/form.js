// The mark form, which always shows the current step.
import { byId, setText } from "../reading/dom.js";

const TEXTS = ["reason", "ideal_action", "confidence", "severity", "steps_for", "steps_against"];
const OPTIONAL = ["is_decisive", "confidence", "severity", "steps_for", "steps_against"];
/** @type {HTMLInputElement[]} */
const radios = [...byId("mark").querySelectorAll("[name=category_id]")];

/** @param {number | null} id */
export const categoryName = (id) =>
  radios.find((radio) => Number(radio.value) === id)?.parentElement?.querySelector("span")?.textContent ?? "No category";

export class MarkForm {
  #fields = byId("mark").elements;
  /** @type {number[]} */ #unmarked = [];
  /** @type {Set<HTMLElement>} */ #typedIn = new Set();
  #typedAt = -1;

  /** @param {import("../reading/steps.js").Steps} steps @param {import("./drafts.js").Drafts} drafts @param {(step: number) => import("./drafts.js").Content} content @param {boolean} editable */
  constructor(steps, drafts, content, editable) {
    this.steps = steps;
    this.drafts = drafts;
    this.content = content;
    this.editable = editable;
    // The text fields come read-only, so that nothing is typed before there is a script to save it.
    for (const field of this.#fields) {
      if (field instanceof HTMLTextAreaElement) field.readOnly = !editable;
      else field.disabled = !editable;
    }
    const form = byId("mark");
    form.addEventListener("input", (/** @type {any} */ event) => this.#read(event.target));
    form.addEventListener("submit", (/** @type {Event} */ event) => event.preventDefault());
    for (const radio of radios) {
      // Arrow keys click too, but with no pointer: they must be free to go on through the list.
      radio.addEventListener("click", (event) => event.detail && this.focusReason());
      radio.addEventListener("keydown", (event) => {
        if (event.key !== "Enter" || event.ctrlKey || event.metaKey) return;
        event.preventDefault();
        this.#mark(radio);
      });
    }
    form.addEventListener("beforeinput", (/** @type {InputEvent} */ event) => {
      if (event.inputType.startsWith("history") && event.target !== document.activeElement) event.preventDefault();
    });
    steps.addEventListener("move", () => {
      if (this.#typedAt !== steps.current) this.#forgetTyping();
      this.#show();
    });
    drafts.addEventListener("change", () => this.#show());
    this.#show();
  }

  /** @param {number} index of a category in the list */
  markWith(index) {
    this.steps.followScroll();
    if (radios[index] && !("retired" in radios[index].dataset)) this.#mark(radios[index]);
  }

  focusReason = () => this.#fields.reason.focus();
  focusCategories = () => (radios.find((radio) => radio.checked) ?? radios[0])?.focus();

  focusFirstGap() {
    const { category_id, reason, ideal_action } = this.content(this.steps.current);
    if (category_id === null) this.focusCategories();
    else this.#fields[reason.trim() && !ideal_action.trim() ? "ideal_action" : "reason"].focus();
  }

  unmark() {
    if (!this.content(this.steps.current).is_marked) return;
    this.#unmarked.push(this.steps.current);
    this.drafts.edit(this.steps.current, { is_marked: false });
    this.steps.focus();
  }

  undo() {
    const step = this.#undoable();
    if (step === undefined) return;
    this.steps.select(step);
    this.steps.focus();
    this.#edit({});
  }

  /** The last step that was unmarked here, or else the current one if it has words left from before. */
  #undoable() {
    const { is_marked, reason, ideal_action } = this.content(this.steps.current);
    if (!is_marked && (reason || ideal_action)) return this.steps.current;
    return this.#unmarked.findLast((step) => !this.content(step).is_marked);
  }

  /** @param {HTMLInputElement} radio */
  #mark(radio) {
    this.#edit({ category_id: Number(radio.value) });
    this.steps.revealIfHidden();
    this.focusReason();
  }

  /** Leaving the page empties a field's undo history, which must not reach into another step. */
  #forgetTyping() {
    for (const field of this.#typedIn) field.parentElement?.append(field);
    this.#typedIn.clear();
  }

  /** @param {HTMLInputElement} field */
  #read(field) {
    if (field.type === "text" || field.type === "textarea") this.#typedIn.add(field);
    this.#typedAt = this.steps.current;
    const value = { radio: Number(field.value), checkbox: field.checked }[field.type] ?? field.value;
    this.#edit({ [field.name]: value });
  }

  /** Any edit marks the step. @param {Partial<import("./drafts.js").Content>} changes */
  #edit(changes) {
    const step = this.steps.current;
    this.drafts.edit(step, { ...changes, is_marked: true });
    if (!this.drafts.content(step).is_decisive) return;
    for (const other of this.drafts.current.values()) {
      if (other.step !== step && other.content.is_decisive) this.drafts.edit(other.step, { is_decisive: false });
    }
  }

  #show() {
    const step = this.steps.current;
    const content = this.content(step);
    setText(byId("mark-title"), `Step ${step} · ${this.steps.agent(step)}`);
    for (const radio of radios) radio.checked = content.is_marked && Number(radio.value) === content.category_id;
    // Writing an equal value would move the cursor and break off a composition.
    for (const name of TEXTS) if (this.#fields[name].value !== content[name]) this.#fields[name].value = content[name];
    this.#fields.is_decisive.checked = content.is_decisive;
    const given = OPTIONAL.filter((name) => content[name]).length;
    setText(byId("optional-count"), given ? `(${given} given)` : "");

    byId("unmark").hidden = !(this.editable && content.is_marked);
    const undoable = this.editable ? this.#undoable() : undefined;
    byId("undo").hidden = undoable !== step;
    setText(byId("undo-text"), undoable === step ? "Unmarked. The words are kept." : "");
  }
}
