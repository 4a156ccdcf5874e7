// The submit summary, and submitting what it shows.
import { byId, counted, element, setText } from "../reading/dom.js";
import { lacking, markRow } from "./marks.js";
import { isTooLong } from "./sync.js";

export class Summary {
  /** @type {HTMLDialogElement} */ #dialog = byId("summary");
  #busy = false;
  #listed = "";

  /** @param {import("./drafts.js").Drafts} drafts @param {import("./sync.js").Sync} sync @param {() => number[]} unseen @param {() => void} edit puts the cursor in the current step's first gap */
  constructor(drafts, sync, unseen, edit) {
    this.drafts = drafts;
    this.sync = sync;
    this.unseen = unseen;
    byId("confirm-submit").addEventListener("click", () => this.#submit());
    byId("confirm-empty").addEventListener("change", () => this.#fail(""));
    // After the page's own handler of step links has moved there.
    byId("summary-marks").addEventListener("click", () => setTimeout(() => this.#dialog.open || edit()));
    drafts.addEventListener("change", () => this.#dialog.open && this.#show());
  }

  /** Ctrl+Enter opens it, and a second one confirms. */
  advance() {
    if (this.#dialog.open) return void this.#submit();
    this.#fail("");
    this.#show();
    this.#dialog.showModal();
    const gap = byId("summary-marks").querySelector(".lacks")?.parentElement;
    (gap ?? byId(this.drafts.marked().length ? "confirm-submit" : "confirm-empty")).focus();
    this.sync.flush(true).catch(() => {}); // marks from another tab appear before the person confirms
  }

  #marks = () => JSON.stringify(this.drafts.marked().map(({ step, content }) => [step, Object.entries(content).sort()]));

  #show() {
    const marks = this.drafts.marked();
    if (this.#marks() !== this.#listed) byId("summary-marks").replaceChildren(...marks.map(markRow));
    this.#listed = this.#marks();
    byId("summary-empty").hidden = marks.length > 0;
    const unseen = this.unseen();
    const notice = byId("summary-unseen");
    notice.hidden = !unseen.length;
    setText(notice.firstElementChild, `${counted(unseen.length, "step")} ${unseen.length === 1 ? "was" : "were"} never on screen.`);
    notice.lastElementChild.setAttribute("href", `#step-${unseen[0] ?? 0}`);
  }

  /** @returns {[string, number?] | undefined} */
  #obstacle() {
    const marks = this.drafts.marked();
    const [conflict] = this.drafts.rivals.keys();
    const incomplete = marks.find((mark) => lacking(mark.content).length);
    const long = this.drafts.pending().find(isTooLong);
    if (conflict !== undefined) return [`Step ${conflict} has two versions. Choose one first.`, conflict];
    if (incomplete) return [`Step ${incomplete.step} is incomplete.`, incomplete.step];
    if (long) return [`A text in step ${long.step} is too long.`, long.step];
    if (!marks.length && !byId("confirm-empty").checked) return ["You have marked no step. Confirm that above, or keep working."];
  }

  async #submit() {
    if (this.#busy) return;
    if (this.#obstacle()) return this.#fail(...(this.#obstacle() ?? [""]));
    const confirmed = this.#marks();
    this.#busy = true;
    setText(byId("confirm-submit"), "Submitting…");
    try {
      await this.sync.flush(true);
      if (!this.#dialog.open) return;
      if (this.#obstacle()) return this.#fail(...(this.#obstacle() ?? [""]));
      if (this.#marks() !== confirmed) return this.#fail("Your marks were changed in another tab. Look at the list again, then confirm.");
      const shown = [...this.drafts.current.values()].map(({ step, clock }) => ({ step, clock }));
      const answer = await this.sync.post("submit", { shown, confirm_empty: byId("confirm-empty").checked });
      location.assign(answer.next);
    } catch (/** @type {any} */ error) {
      if (error.kind === "changed") this.sync.flush(true).catch(() => {});
      const unsent = ["offline", "logged_out"].includes(error.kind) ? " Your work is kept; submit again when it shows as saved." : "";
      this.#fail(error.message + unsent, error.step ?? undefined);
    } finally {
      this.#busy = false;
      setText(byId("confirm-submit"), "Confirm and submit");
    }
  }

  /** @param {string} message @param {number} [step] */
  #fail(message, step) {
    const link = step === undefined ? [] : [" ", element("a", { href: `#step-${step}` }, "Go to it")];
    byId("summary-error").replaceChildren(message, ...link);
    byId("summary-error").hidden = !message;
  }
}
