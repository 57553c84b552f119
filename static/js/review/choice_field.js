// A field whose value is one code from a list, found by typing a part of its code or its name.

import { isBusy } from "./server.js";
import { ValueField } from "./value_field.js";

const MOST_SHOWN = 8;
const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase().trim();

/** The choices that have every typed word, the closest first. Digits must begin a code or a word. */
function search(choices, typed) {
  const whole = plain(typed);
  const words = whole.split(/\s+/);
  const rank = ({ code, name }) => {
    const [ownCode, ownName] = [plain(code), plain(name)];
    const text = ` ${ownCode} ${ownName}`;
    if (ownCode === whole) return 0;
    if (ownName === whole || ownCode.replace(/^0+/, "") === whole) return 1;
    if (ownCode.startsWith(whole)) return 2;
    if (ownName.startsWith(whole)) return 3;
    if (words.every((word) => text.includes(` ${word}`))) return 4;
    return words.every((word) => text.includes(/^\d/.test(word) ? ` ${word}` : word)) ? 5 : null;
  };
  const ranked = choices.map((choice) => [rank(choice), choice]).filter(([place]) => place !== null);
  return ranked.sort(([a], [b]) => a - b).map(([, choice]) => choice);
}

export class ChoiceField extends ValueField {
  constructor(element, fields) {
    super(element, fields);
    const offered = JSON.parse(element.querySelector("script").textContent);
    this.choices = offered.map(([code, name]) => ({ code, name }));
    this.list = element.querySelector(".choice-list");
    this.isList = "list" in this.list.dataset;
    this.found = [];
    this.input.addEventListener("input", () => this.offer());
    this.input.addEventListener("keydown", (event) => this.step(event));
    this.input.addEventListener("blur", () => this.show([]));
    this.list.onmousedown = (event) => {
      event.preventDefault(); // the focus stays in the field
      const choice = this.found[[...this.list.children].indexOf(event.target.closest("li"))];
      if (choice && !isBusy()) this.fill(choice.code, null);
    };
    for (const button of this.offers) button.append(` ${this.nameOf(button.dataset.value)}`);
    this.showName();
  }

  nameOf(text) {
    return this.choices.find(({ code }) => code === text.trim())?.name ?? "";
  }

  showName() {
    this.element.querySelector(".choice-name").textContent = this.nameOf(this.input.value);
  }

  markEdited() {
    super.markEdited();
    this.show([]);
    this.showName();
  }

  offer() {
    const text = this.input.value.trim();
    const found = text && text !== "-" ? search(this.choices, text) : [];
    // With no list, what was typed stands, unless it differs from an earlier answer only in case.
    const isTaken = this.isList || plain(found[0]?.code ?? "") === plain(text);
    this.show(found.slice(0, MOST_SHOWN), isTaken ? 0 : -1);
  }

  show(found, chosen = -1) {
    Object.assign(this, { found, chosen });
    const options = found.map(({ code, name }, at) => {
      const option = Object.assign(document.createElement("li"), { id: `${this.list.id}-${at}`, role: "option" });
      option.ariaSelected = String(at === chosen);
      option.append(Object.assign(document.createElement("b"), { textContent: code }), ` ${name}`);
      return option;
    });
    this.list.replaceChildren(...options);
    this.list.hidden = !found.length;
    this.input.ariaExpanded = String(found.length > 0);
    this.input.setAttribute("aria-activedescendant", options[chosen]?.id ?? "");
    if (found.length) this.list.scrollIntoView({ block: "nearest" });
  }

  /** While choices are shown, the arrows move among them, and Tab takes the marked one. */
  step(event) {
    if (!this.found.length || event.altKey || event.isComposing || isBusy()) return;
    if (event.key === "Tab") return this.takeChosen();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    event.stopPropagation();
    const count = this.found.length;
    this.show(this.found, (Math.max(this.chosen, step < 0 ? 0 : -1) + step + count) % count);
  }

  /** The vendor was changed to one that usually has this code. A person's own choice stands. */
  follow(code) {
    const isOwn = this.element.matches(".confirmed") || (this.isEdited && this.input.value !== this.followed);
    if (isOwn || !code || isBusy()) return;
    this.element.querySelector(".vendor-changed")?.remove();
    if (code === this.input.value) return;
    this.input.value = this.followed = code;
    this.element.classList.add("waiting");
    this.edited();
    this.element.querySelector(".stored").textContent = "As usual for the vendor that you chose.";
    if (this.input === document.activeElement) this.input.select();
  }

  takeChosen() {
    const choice = this.found[this.chosen];
    if (choice) this.fill(choice.code, null);
  }

  pressEnter() {
    this.takeChosen();
    const text = this.input.value.trim();
    const isKnown = ["", "-"].includes(text) || !this.isEdited || this.choices.some(({ code }) => code === text);
    if (!text && this.mustBeTyped) this.complain("Type a code or a name, or “-” if none applies.");
    else if (this.isList && !isKnown) this.complain(`“${text}” is not on this field's list.`);
    else {
      // The server asks for this after a change of vendor, even if the value stays.
      if (this.element.matches(".refused")) this.element.querySelector("[name=kept]").value = this.name;
      return true;
    }
    return false;
  }
}
