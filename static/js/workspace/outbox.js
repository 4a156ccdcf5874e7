// Edits that the server has not confirmed, kept in the browser under the account that typed them.
import * as storage from "../reading/storage.js";
import { TAB, includes } from "./clocks.js";

/** @typedef {import("./drafts.js").Version} Version */

export class Outbox {
  works = true;

  /** @param {string} scope names the account and the item */
  constructor(scope) {
    this.prefix = `${scope}:unsent:`;
  }

  /** Each tab writes its own keys, so that none overwrites another's. @param {Version} version */
  put(version) {
    this.works = storage.write(`${this.prefix}${version.step}:${TAB}`, version);
  }

  /** @returns {Version[]} */
  all() {
    return storage.keys(this.prefix).map(storage.read).filter((version) => version?.content && version.clock);
  }

  /** Forget what the server's version includes, whichever tab typed it. @param {Version} stored */
  prune(stored) {
    for (const key of storage.keys(`${this.prefix}${stored.step}:`)) {
      if (includes(stored.clock, storage.read(key)?.clock ?? {})) storage.write(key, null);
    }
  }
}
