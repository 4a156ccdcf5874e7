// A person's own marks, wherever the page shows them: the list, the outline and the steps' headers.
import { byId, counted, element, setText } from "../reading/dom.js";
import { categoryName } from "./form.js";

/** @typedef {import("./drafts.js").Version} Version */

/** @param {import("./drafts.js").Content} content @returns {string[]} */
export const lacking = (content) =>
  [
    content.category_id === null && "a category",
    !content.reason.trim() && "a reason",
    !content.ideal_action.trim() && "an ideal action",
  ].filter((part) => typeof part === "string");

/** @param {Version} mark */
export function markRow({ step, content }) {
  const missing = lacking(content);
  const title = `${step} · ${categoryName(content.category_id)}${content.is_decisive ? " · decisive" : ""}`;
  const detail = missing.length
    ? element("small", { className: "lacks" }, `Needs ${missing.join(", ").replace(/, (?!.*,)/, " and ")}`)
    : element("small", {}, content.reason.slice(0, 200));
  return element("li", {}, element("a", { href: `#step-${step}` }, title, detail));
}

/** @param {import("../reading/steps.js").Steps} steps @param {import("../reading/outline.js").Outline} outline @param {() => Version[]} marked */
export function marksDisplay(steps, outline, marked) {
  /** @type {Map<number, string>} */ let flags = new Map();
  let listed = "";

  return () => {
    const marks = marked();
    const before = flags;
    flags = new Map(marks.map(({ step, content }) => [step, categoryName(content.category_id)]));
    for (const step of new Set([...before.keys(), ...flags.keys()])) {
      if (before.get(step) === flags.get(step)) continue;
      steps.flag(step, flags.get(step));
      outline.flag(step, "marked", flags.has(step));
    }
    // Replacing the rows for nothing would swallow a click that falls on a save's answer.
    const rows = marks.map(markRow);
    const text = rows.map((row) => row.textContent).join("\n");
    if (text !== listed) byId("marks").replaceChildren(...rows);
    listed = text;
    byId("no-marks").hidden = marks.length > 0;
    if (byId("open-summary")) setText(byId("open-summary"), marks.length ? `Submit ${counted(marks.length, "mark")}` : "Submit");
  };
}
