// Texts that need the person's attention: two versions of one step, or words that missed the submission.
import { byId, element } from "../reading/dom.js";
import { BLANK } from "./drafts.js";
import { categoryName } from "./form.js";

/** @typedef {import("./drafts.js").Content} Content */

/** @param {string} title @param {Content} content @param {...Node} more */
function versionCard(title, content, ...more) {
  const optional = [
    content.is_decisive && "decisive",
    content.confidence && `confidence ${content.confidence}`,
    content.severity && `severity ${content.severity}`,
    content.steps_for && `for: ${content.steps_for}`,
    content.steps_against && `against: ${content.steps_against}`,
  ];
  const facts = [content.is_marked ? categoryName(content.category_id) : "Unmarked", ...optional].filter(Boolean);
  return element(
    "div",
    { className: "version" },
    element("h3", {}, title),
    element("p", { className: "muted" }, facts.join(" · ")),
    ...[content.reason, content.ideal_action].filter(Boolean).map((text) => element("p", { className: "typed" }, text)),
    ...more,
  );
}

/** @param {Content[]} contents @returns {Content} the first one, with the words of all */
function combined(contents) {
  const result = { ...contents[0] };
  const joints = { reason: "\n\n", ideal_action: "\n\n", steps_for: ", ", steps_against: ", " };
  for (const name of Object.keys(BLANK)) {
    const values = [...new Set(contents.map((content) => content[name]))].filter(Boolean);
    result[name] = name in joints ? values.join(joints[name]) : (values[0] ?? result[name]);
  }
  return result;
}

/**
 * In the pane and not in a dialog, which would take the keys from someone who is still typing.
 * @param {import("./drafts.js").Drafts} drafts @param {() => void} done
 */
export function showConflicts(drafts, done) {
  let shown = "[]";
  const show = () => {
    const conflicts = [...drafts.rivals].map(([step, rivals]) => ({
      step,
      contents: [drafts.content(step), ...rivals.map((rival) => rival.content)],
    }));
    if (JSON.stringify(conflicts) === shown) return;
    shown = JSON.stringify(conflicts);
    byId("conflicts").replaceChildren(
      ...conflicts.map(({ step, contents }) => {
        /** @param {string} label @param {Content} content */
        const button = (label, content) =>
          element("button", { className: "small", onclick: () => (drafts.choose(step, content), done()) }, label);
        return element(
          "div",
          { className: "conflict" },
          element("p", {}, `Step ${step} was changed in two places. Which version stays?`),
          ...contents.map((content, n) =>
            versionCard(n ? "From elsewhere" : "From here", content, button(n ? "Keep the other" : "Keep this one", content)),
          ),
          button("Keep both texts", combined(contents)),
        );
      }),
    );
  };
  drafts.addEventListener("change", show);
  show();
}

/** @param {import("./drafts.js").Drafts} drafts @param {(step: number) => Content} submitted */
export function showUnsubmitted(drafts, submitted) {
  const show = () => {
    const late = drafts.marked().filter(({ step, content }) =>
      ["category_id", "reason", "ideal_action"].some((name) => content[name] !== submitted(step)[name]),
    );
    byId("unsubmitted").hidden = !late.length;
    byId("unsubmitted-texts").replaceChildren(...late.map(({ step, content }) => versionCard(`Step ${step}`, content)));
  };
  drafts.addEventListener("change", show);
  show();
}
