// Small comforts for ordinary pages. Each of them works without this script.
import { byId } from "../reading/dom.js";

document.addEventListener("click", (/** @type {any} */ { target }) => {
  if (target.dataset.copy) {
    byId(target.dataset.copy).select();
    // The clipboard needs a secure address; elsewhere the text is at least selected.
    navigator.clipboard?.writeText(byId(target.dataset.copy).value).then(() => (target.textContent = "Copied"), () => {});
  }
  if (target.dataset.ticks) {
    for (const box of target.form.querySelectorAll(`[name="${target.dataset.ticks}"]`)) box.checked = target.checked;
  }
});

// A form with long text asks before it is left unsent.
const unsent = new Set();
document.addEventListener("input", (/** @type {any} */ { target }) => target.form?.matches("[data-guard]") && unsent.add(target.form));
document.addEventListener("submit", ({ target }) => unsent.delete(target));
addEventListener("beforeunload", (event) => unsent.size && event.preventDefault());
