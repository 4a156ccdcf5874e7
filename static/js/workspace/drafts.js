// The drafts as this tab knows them. It never drops a version that another does not include.
import { after, includes } from "./clocks.js";

export const BLANK = Object.freeze({
  is_marked: false,
  category_id: /** @type {number | null} */ (null),
  reason: "",
  ideal_action: "",
  is_decisive: false,
  confidence: "",
  severity: "",
  steps_for: "",
  steps_against: "",
});

/** @typedef {{ -readonly [K in keyof typeof BLANK]: any }} Content */
/** @typedef {{ step: number, content: Content, clock: import("./clocks.js").Clock }} Version */

/** @param {Content} a @param {Content} b */
export const same = (a, b) => Object.keys(BLANK).every((name) => a[name] === b[name]);

/** Sends "change" with the step, and "edit" when there is something new to save. */
export class Drafts extends EventTarget {
  /** @type {Map<number, Version>} */ current = new Map();
  /** @type {Map<number, Version[]>} versions that conflict with the current one */ rivals = new Map();
  /** @type {Set<number>} */ unsent = new Set();

  /** @param {import("./outbox.js").Outbox} outbox @param {Version[]} stored */
  constructor(outbox, stored) {
    super();
    this.outbox = outbox;
    for (const version of outbox.all()) this.#merge(version, false);
    for (const version of stored) this.receive(version);
  }

  /** @param {number} step @returns {Content} */
  content = (step) => this.current.get(step)?.content ?? BLANK;

  marked = () => [...this.current.values()].filter((draft) => draft.content.is_marked).sort((a, b) => a.step - b.step);

  /** The edits to send. One in conflict waits for the person's choice. */
  pending = () => [...this.current.values()].filter(({ step }) => this.unsent.has(step) && !this.rivals.has(step));

  /** @param {number} step @param {Partial<Content>} changes */
  edit(step, changes) {
    this.#write(step, { ...this.content(step), ...changes }, []);
  }

  /** End a conflict with this content. @param {number} step @param {Content} content */
  choose(step, content) {
    const rivals = this.rivals.get(step) ?? [];
    this.rivals.delete(step);
    this.#write(step, content, rivals);
  }

  /** Take in what the server has stored. @param {Version} version */
  receive(version) {
    this.outbox.prune(version);
    this.#merge(version, true);
    this.#changed(version.step);
  }

  /** @param {number} step @param {Content} content @param {Version[]} replaced */
  #write(step, content, replaced) {
    const clock = after(this.current.get(step)?.clock ?? {}, ...replaced.map((version) => version.clock));
    this.current.set(step, { step, content, clock });
    this.unsent.add(step);
    this.outbox.put({ step, content, clock }); // before anything else: the tab may close now
    this.#changed(step);
    this.dispatchEvent(new Event("edit"));
  }

  /** @param {Version} version @param {boolean} isStored */
  #merge(version, isStored) {
    const { step, clock } = version;
    const mine = this.current.get(step);
    const rivals = (this.rivals.get(step) ?? []).filter((rival) => !includes(clock, rival.clock));
    const isOld = [mine, ...rivals].some((known) => known && includes(known.clock, clock));
    if (!mine || includes(clock, mine.clock)) {
      this.current.set(step, version);
      this.unsent[isStored ? "delete" : "add"](step);
    } else if (!isOld && same(mine.content, version.content)) {
      this.#write(step, mine.content, [version]);
    } else if (!isOld) {
      rivals.push(version);
    }
    if (rivals.length) this.rivals.set(step, rivals);
    else this.rivals.delete(step);
  }

  /** @param {number} step */
  #changed(step) {
    this.dispatchEvent(new CustomEvent("change", { detail: step }));
  }
}
