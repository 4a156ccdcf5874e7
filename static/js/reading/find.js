// Find in trace. It searches the page's own text nodes, so folded text is covered.
import { byId, setText } from "./dom.js";
import { unpack } from "./folds.js";

const MAX_MATCHES = 5000;
const DELAY_MS = 120;
// What JSON and Markdown lose when they are rendered, so that text copied from the raw view is found too.
const SYNTAX = '[\\s_"`*:{}]+';

/** @typedef {{ text: string, nodes: Text[], starts: number[] }} Index */

export class Find {
  /** @type {HTMLInputElement} */ input = byId("find");
  /** @type {Index[] | null} */ #indexes = null;
  /** @type {{ position: number, range: StaticRange }[]} */ #matches = [];
  #at = -1;
  #query = "";

  /** @param {import("./steps.js").Steps} steps @param {import("./outline.js").Outline} outline @param {import("./views.js").Views} views */
  constructor(steps, outline, views) {
    this.steps = steps;
    this.outline = outline;
    this.views = views;
    let timer = 0;
    this.input.addEventListener("input", () => {
      clearTimeout(timer);
      timer = setTimeout(() => this.#search(), DELAY_MS);
    });
    this.input.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && !event.isComposing && !event.ctrlKey && !event.metaKey) this.#go(event.shiftKey ? -1 : 1);
    });
    byId("find-next").addEventListener("click", () => this.#go(1));
    byId("find-previous").addEventListener("click", () => this.#go(-1));
  }

  #search() {
    const query = this.input.value.trim();
    if (query === this.#query) return;
    [this.#query, this.#matches, this.#at] = [query, [], -1];
    const positions = new Set();
    if (query) {
      const words = query.split(new RegExp(SYNTAX)).filter(Boolean);
      const literal = (words.length ? words : [query]).map((word) => word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"));
      const pattern = new RegExp(literal.join(SYNTAX), "giu");
      unpack(this.steps.pane);
      this.#indexes ??= this.steps.all.map(indexOf);
      this.#indexes.forEach((index, position) => {
        for (const match of index.text.matchAll(pattern)) {
          positions.add(position);
          if (this.#matches.length >= MAX_MATCHES) break;
          this.#matches.push({ position, range: rangeIn(index, match.index, match.index + match[0].length) });
        }
      });
    }
    highlight("found", this.#matches);
    this.outline.showFound(query ? positions : null);
    this.#show();
  }

  /** @param {number} by */
  #go(by) {
    this.#search();
    const count = this.#matches.length;
    if (!count) return;
    const next = Math.max(0, this.#matches.findIndex((match) => match.position >= this.steps.current));
    this.#at = (this.#at < 0 ? next + Math.min(by, 0) + count : this.#at + by + count) % count;
    const { position, range } = this.#matches[this.#at];
    const step = this.steps.all[position];
    if (step.querySelector(".step-body[hidden]")) this.views.toggle("raw", position);
    for (let node = range.startContainer.parentElement; node && node !== step; node = node.parentElement) {
      if (node instanceof HTMLDetailsElement) node.open = true;
    }
    this.steps.select(position, false);
    const centre = () => {
      const live = new Range();
      live.setStart(range.startContainer, range.startOffset);
      live.setEnd(range.endContainer, range.endOffset);
      const { top, height } = this.steps.pane.getBoundingClientRect();
      this.steps.pane.scrollTop += live.getBoundingClientRect().top - top - height / 3;
    };
    centre();
    requestAnimationFrame(() => requestAnimationFrame(centre)); // once the steps around it have their true heights
    this.#show();
  }

  #show() {
    const count = `${this.#matches.length}${this.#matches.length >= MAX_MATCHES ? "+" : ""}`;
    byId("find-results").hidden = !this.#query;
    byId("find-key").hidden = Boolean(this.#query);
    setText(byId("find-count"), this.#at < 0 ? `${count} found` : `${this.#at + 1} of ${count}`);
    highlight("found-current", this.#at < 0 ? [] : [this.#matches[this.#at]]);
  }
}

/** @param {string} name @param {{ range: StaticRange }[]} matches */
function highlight(name, matches) {
  if (CSS.highlights) CSS.highlights.set(name, new Highlight(...matches.map((match) => match.range)));
}

/** @param {HTMLElement} step @returns {Index} */
function indexOf(step) {
  /** @type {Index} */ const index = { text: "", nodes: [], starts: [] };
  const walker = document.createTreeWalker(/** @type {Node} */ (step.querySelector(".step-body")));
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node instanceof Text && !node.parentElement?.closest("summary, .repeat > a")) {
      index.nodes.push(node);
      index.starts.push(index.text.length);
      index.text += node.data;
    } else if (/^D[TD]$/.test(node.nodeName)) {
      index.text += " ";
    }
  }
  return index;
}

/** @param {Index} index @param {number} start @param {number} end */
function rangeIn({ nodes, starts }, start, end) {
  const first = Math.max(0, starts.findLastIndex((offset) => offset <= start));
  const last = Math.max(first, starts.findLastIndex((offset) => offset < end));
  /** @param {number} n @param {number} offset */
  const within = (n, offset) => Math.max(0, Math.min(offset - starts[n], nodes[n].length));
  return new StaticRange({
    startContainer: nodes[first],
    startOffset: within(first, start),
    endContainer: nodes[last],
    endOffset: within(last, end),
  });
}
