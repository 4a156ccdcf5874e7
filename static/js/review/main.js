import { byId } from "../reading/dom.js";
import { bindKeys } from "../reading/keys.js";
import { readingPanes } from "../reading/panes.js";

const root = byId("review");
const { steps, outline, actions, markActions } = readingPanes(root, root.dataset.place, 0);
/** @type {Map<number, HTMLElement>} */
const sections = new Map([...root.querySelectorAll("[data-step]")].map((section) => [Number(section.dataset.step), section]));

steps.all.forEach((step, position) => outline.flag(position, "seen", true));
for (const [position, section] of sections) {
  steps.flag(position, section.dataset.flag);
  outline.flag(position, "marked", true);
}
const follow = () => sections.get(steps.current)?.scrollIntoView({ block: "start" });
steps.addEventListener("move", follow);
follow();
bindKeys({
  ...actions,
  ...markActions(() => [...sections.keys()]),
});
root.dataset.ready = "";
