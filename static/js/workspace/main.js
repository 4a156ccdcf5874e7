import { byId, setText } from "../reading/dom.js";
import { csrfToken } from "../reading/http.js";
import { bindKeys } from "../reading/keys.js";
import { readingPanes } from "../reading/panes.js";
import { Seen } from "../reading/seen.js";
import * as storage from "../reading/storage.js";
import { TAB } from "./clocks.js";
import { BLANK, Drafts } from "./drafts.js";
import { MarkForm } from "./form.js";
import { marksDisplay } from "./marks.js";
import { Outbox } from "./outbox.js";
import { showStatus } from "./status.js";
import { Summary } from "./summary.js";
import { Sync } from "./sync.js";
import { Timer } from "./timer.js";
import { showConflicts, showUnsubmitted } from "./versions.js";

const root = byId("workspace");
const state = JSON.parse(byId("state").textContent);
const scope = `rashomon:${root.dataset.account}:${state.item}`;

const { steps, outline, actions, markActions } = readingPanes(root, `${scope}:place`, state.position);
const seen = new Seen(steps, state.seen);
const timer = new Timer();
const drafts = new Drafts(new Outbox(scope), state.drafts);
const progress = () => ({ tab: TAB, seconds: timer.seconds, seen: [...seen.positions], position: steps.current });
const sync = new Sync(root.dataset.url, root.dataset.account, drafts, progress);

// A submitted trace shows its submission, whatever has happened to the drafts since.
/** @type {import("./drafts.js").Version[] | null} */
const submitted = state.submitted;
const marked = () => submitted ?? drafts.marked();
/** @param {number} step */
const content = (step) => (submitted ? (submitted.find((mark) => mark.step === step)?.content ?? BLANK) : drafts.content(step));

const form = new MarkForm(steps, drafts, content, state.editable);
const showMarks = marksDisplay(steps, outline, marked);
drafts.addEventListener("change", showMarks);
showMarks();
showStatus(drafts, sync, state.editable);
showConflicts(drafts, () => steps.focus());
if (submitted) showUnsubmitted(drafts, content);

/** @param {number} position */
function showSeen(position) {
  outline.flag(position, "seen", true);
  setText(byId("seen-count"), `Seen ${seen.positions.size} of ${steps.all.length} steps`);
}
seen.positions.forEach(showSeen);
seen.addEventListener("change", (/** @type {any} */ event) => showSeen(event.detail));

const unseen = () => [...steps.all.keys()].filter((position) => !seen.positions.has(position));
const summary = new Summary(drafts, sync, unseen, () => form.focusFirstGap());
const editing = {
  category: (/** @type {number} */ index) => form.markWith(index),
  categories: form.focusCategories,
  edit: form.focusReason,
  unmark: () => form.unmark(),
  undo: () => form.undo(),
  submit: () => summary.advance(),
  skip: () => byId("skip").showModal(),
};
bindKeys({
  ...actions,
  ...(state.editable ? editing : {}),
  ...markActions(() => marked().map((mark) => mark.step)),
});

// Skipping leaves the page, so the drafts go first, and the reason stays here if they cannot.
if (byId("why")) byId("why").value = storage.read(`${scope}:why`) ?? "";
else storage.write(`${scope}:why`, null);
byId("why")?.addEventListener("input", () => storage.write(`${scope}:why`, byId("why").value));
byId("skip")?.addEventListener("submit", async (/** @type {any} */ event) => {
  event.preventDefault();
  try {
    await sync.flush();
    event.target.elements.csrfmiddlewaretoken.value = csrfToken();
    event.target.submit();
  } catch (/** @type {any} */ error) {
    Object.assign(byId("skip-error"), { hidden: false, textContent: error.message });
  }
});
root.dataset.ready = "";
