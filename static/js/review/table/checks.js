// Asks the server, while a person types, whether an item's tables can be read and add up.

import { post } from "../server.js";

const PAUSE_MS = 60;

export class Checks {
  isStale = false;
  request = null;

  constructor(element, tables) {
    Object.assign(this, { element, tables });
  }

  /** Something has changed that the tables' sums may depend on. */
  ask() {
    if (!this.tables.length) return;
    this.isStale = true;
    for (const table of this.tables) table.isChecked = false;
    this.timer ??= setTimeout(() => this.finish(), PAUSE_MS);
  }

  /** Resolves once the latest typing is checked, or the server has failed to answer. */
  finish() {
    clearTimeout(this.timer);
    this.timer = null;
    return (this.request ??= this.send().finally(() => (this.request = null)));
  }

  async send() {
    do {
      this.isStale = false;
      const sent = this.tables.map((table) => table.filled);
      const values = new FormData(this.element.querySelector("form"));
      const reply = await post(`/items/${this.element.dataset.item}/tables`, values, { mustArrive: false });
      this.tables.forEach((table, index) => {
        if (reply.tables) table.showCheck(reply.tables[table.name], sent[index], !this.isStale);
        else table.showNoCheck(reply);
      });
    } while (this.isStale);
  }
}
