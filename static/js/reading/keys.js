// The one key map of a trace page. Buttons with data-action run the same actions.
import { byId } from "./dom.js";
import * as storage from "./storage.js";

const SETTING = "rashomon:single-keys";
/** @type {Record<string, string>} */
const KEYS = {
  j: "next", ArrowDown: "next", k: "previous", ArrowUp: "previous", Home: "first", End: "last",
  o: "unfold", a: "unfoldAll", t: "task", r: "raw", i: "inputs", "/": "find", g: "guideline", "?": "keys",
  n: "nextMark", p: "previousMark", c: "categories", e: "edit", x: "unmark", u: "undo",
};
const REPEATING = new Set(["next", "previous"]);

/** @param {Record<string, (argument?: any) => unknown>} actions a page offers only some of them */
export function bindKeys(actions) {
  const setting = byId("single-keys");
  setting.checked = storage.read(SETTING) ?? true;
  setting.addEventListener("change", () => storage.write(SETTING, setting.checked));

  document.addEventListener("click", (event) => {
    const name = /** @type {Element} */ (event.target).closest("[data-action]")?.getAttribute("data-action");
    if (name) actions[name]?.();
  });
  document.addEventListener("keydown", (event) => {
    const [name, argument] = actionFor(event, setting.checked);
    if (!name || !actions[name]) return;
    event.preventDefault();
    if (!event.repeat || REPEATING.has(name)) actions[name](argument);
  });
}

/** @param {KeyboardEvent} event @param {boolean} singleKeys @returns {[string?, number?]} */
function actionFor(event, singleKeys) {
  const target = /** @type {Element} */ (event.target);
  // Safari ends a composition before the key that ended it arrives, and marks that key with 229.
  if (event.isComposing || event.keyCode === 229 || !event.key) return [];
  const dialog = document.querySelector("dialog[open]");
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return !dialog || dialog.id === "summary" ? ["submit"] : [];
  if (dialog) return [];
  if (event.key === "Escape") return ["escape"];
  if (target.matches("textarea:not([readonly]), select, input:not([type=radio], [type=checkbox])")) return [];
  // Left to the browser, this would undo the typing in a field that the person has left.
  if ((event.ctrlKey || event.metaKey) && /^Key[YZ]$/.test(event.code)) return ["undo"];
  if (event.ctrlKey || event.metaKey || event.altKey) return [];

  if (event.key.length > 1) {
    const hasOwnArrows = target.closest("aside, .task") && !target.matches("button, a");
    return hasOwnArrows || event.shiftKey ? [] : [KEYS[event.key]];
  }
  if (!singleKeys) return [];
  if (/^[1-9]$/.test(event.key)) return ["category", Number(event.key) - 1];
  // On a Cyrillic or Greek layout a letter key is known by its place.
  const letter = /^[^\x00-\u024f]$/.test(event.key) ? /^Key(.)$/.exec(event.code)?.[1] : event.key;
  const name = KEYS[(letter ?? "").toLowerCase()];
  const digit = /^Digit([1-9])$/.exec(event.code)?.[1];
  return name || !digit ? [name] : ["category", Number(digit) + 8];
}
