// A document's fields: Enter walks through those that wait, and saves after the last.

import { placeFrom } from "./geometry.js";
import { post } from "./server.js";

const inputOf = (row) => row.querySelector(".value");
const isEdited = (row) => inputOf(row).value.trim() !== inputOf(row).defaultValue;
const mustBeTyped = (row) => "mustType" in row.dataset;
const emptyText = (row) => (mustBeTyped(row) ? "-" : "");
const uncheckedIban = (row) => row.querySelector("[name=iban_checked]:not(:checked)");

export class Fields {
  places = new Map();

  constructor(element, viewer, { save, changed }) {
    Object.assign(this, { element, viewer, save, changed });
    this.rows = [...element.querySelectorAll(".field")];
    this.loupe = Object.assign(document.createElement("canvas"), { className: "loupe" });
    for (const row of this.rows) {
      this.places.set(row, placeFrom(row.dataset.place));
      inputOf(row).onfocus = ({ target }) => {
        target.select(); // so that typing replaces; a click then places the caret as usual
        this.open(row);
      };
      inputOf(row).oninput = () => this.edited(row);
      row.addEventListener("change", ({ target }) => {
        if (target.type === "checkbox") this.complain(row, "");
      });
      for (const button of row.querySelectorAll("[data-value]")) {
        button.onclick = () => this.take(button);
      }
    }
    viewer.onChange = () => this.magnify();
    viewer.onPick((text, place, adding) => {
      if (!this.active) return;
      this.fill(adding ? `${inputOf(this.active).value} ${text}`.trim() : text, place);
      this.check(this.active);
    });
  }

  /** The rows that still need Enter, starting after the active one. */
  get pending() {
    const next = this.rows.indexOf(this.active) + 1;
    const rows = [...this.rows.slice(next), ...this.rows.slice(0, next)];
    return rows.filter((row) => row.matches(".waiting:not(.confirmed), .refused"));
  }

  get typed() {
    const edited = this.rows.filter(isEdited);
    return Object.fromEntries(edited.map((row) => [row.dataset.field, inputOf(row).value]));
  }

  start(typed) {
    for (const row of this.rows.filter((each) => Object.hasOwn(typed, each.dataset.field))) {
      inputOf(row).value = typed[row.dataset.field] ?? emptyText(row);
      this.markEdited(row);
    }
    // A finished item opens with no field chosen, so that a stray key cannot change it.
    const first = this.pending[0] ?? this.rows.find(isEdited);
    if (first) this.focus(first);
    else this.markPlaces();
  }

  describe(name, text) {
    const label = this.rows.find((row) => row.dataset.field === name)?.querySelector("label");
    return `${label?.textContent ?? name}: “${text}”`;
  }

  /** Give the keys back to the field that looks active, with its caret where it was. */
  resume() {
    const input = this.active && inputOf(this.active);
    if (!input || input === document.activeElement) return;
    const { selectionStart, selectionEnd } = input;
    input.focus({ preventScroll: true });
    input.setSelectionRange(selectionStart, selectionEnd);
  }

  focus(row = this.active) {
    if (!row) return;
    const input = inputOf(row);
    const opensItself = document.activeElement !== input && document.hasFocus();
    input.focus({ preventScroll: true });
    input.select();
    if (!opensItself) this.open(row);
  }

  open(row) {
    this.active?.classList.remove("active");
    this.active = row;
    row.classList.add("active");
    const isLast = this.pending.every((other) => other === row);
    this.element.querySelector("#confirm span").textContent =
      "correcting" in this.element.dataset ? "Save the correction" : isLast ? "Confirm and save" : "Confirm";
    if (this.places.get(row)) inputOf(row).before(this.loupe);
    else this.loupe.remove();
    this.markPlaces();
    this.magnify();
    row.scrollIntoView({ block: "nearest" });
  }

  /** The buttons for the active field's other likely values. */
  get offers() {
    return [...(this.active?.querySelectorAll("[data-value]") ?? [])];
  }

  markPlaces() {
    const kindOf = (row) =>
      row === this.active ? "active" : row.matches(".waiting:not(.confirmed)") ? "waiting" : "settled";
    const placed = [...this.places].filter(([, place]) => place);
    const others = this.offers.map((each) => placeFrom(each.dataset.place));
    this.fitText();
    this.viewer.mark([
      ...others.filter(Boolean).map((where) => ({ ...where, kind: "other" })),
      ...placed.map(([each, where]) => ({ ...where, kind: kindOf(each) })),
    ]);
  }

  /** For browsers that cannot size a text area to its content by themselves. */
  fitText() {
    if (CSS.supports("field-sizing", "content")) return;
    for (const area of this.element.querySelectorAll("textarea")) {
      area.style.height = "auto";
      area.style.height = `${area.scrollHeight + 2}px`;
    }
  }

  magnify() {
    const place = this.places.get(this.active);
    if (place?.page === this.viewer.page) this.viewer.enlarge(this.loupe, place);
  }

  markEdited(row) {
    row.classList.remove("confirmed");
    row.classList.toggle("edited", isEdited(row));
    row.querySelector(".stored").textContent = "";
  }

  edited(row) {
    this.markEdited(row);
    this.complain(row, "");
    this.fitText();
    this.changed();
  }

  fill(text, place) {
    inputOf(this.active).value = text;
    this.places.set(this.active, place);
    this.edited(this.active);
    this.focus();
  }

  take(button) {
    if (!button) return;
    this.open(button.closest(".field"));
    this.fill(button.dataset.value, placeFrom(button.dataset.place));
  }

  pick(number) {
    this.take(this.offers[number - 1]);
  }

  /** Step through the other likely values, and round to the first. Typed text is never replaced. */
  cycle(step) {
    const options = [null, ...this.offers];
    const { value } = inputOf(this.active);
    const now = Math.max(0, options.findIndex((option) => option?.dataset.value === value));
    if (!now && isEdited(this.active) && value.trim()) return;
    const next = options.at((now + step) % options.length);
    if (next) this.take(next);
    else if (now) this.restore();
  }

  restore() {
    if (this.active) this.fill(inputOf(this.active).defaultValue, placeFrom(this.active.dataset.place));
  }

  absent() {
    if (!this.active) return;
    this.fill(emptyText(this.active), null);
    this.confirm();
  }

  confirm() {
    const row = this.active;
    if (!row) return;
    const text = inputOf(row).value.trim();
    if (!text && mustBeTyped(row)) {
      return this.complain(row, "Type the value, or “-” if it is not on this document.");
    }
    if (uncheckedIban(row)?.value === text) {
      return this.complain(row, "Enter does not confirm a changed IBAN. Check it, then tick the box.");
    }
    this.complain(row, "");
    row.classList.add("confirmed");
    const [next] = this.pending;
    if (!next) return this.save();
    if (isEdited(row)) this.check(row);
    this.focus(next);
  }

  /** Ask how a value would be stored, without holding up the next field. */
  async check(row) {
    const { name, value } = inputOf(row);
    const reply = await post(`/items/${this.element.dataset.item}/check`, { [name]: value });
    if (inputOf(row).value !== value) return;
    const stored = reply.values?.[row.dataset.field];
    if (stored && stored !== value.trim()) row.querySelector(".stored").textContent = `Means ${stored}`;
    if (reply.problems) this.complain(row, reply.problems[row.dataset.field]);
  }

  complain(row, sentence) {
    row.querySelector(".field-problem").textContent = sentence;
    row.classList.toggle("refused", Boolean(sentence));
    inputOf(row).setAttribute("aria-invalid", Boolean(sentence));
  }

  /** Show the server's objections beside their fields. Returns whether there were any. */
  refused({ problems = {}, ibans = {} }) {
    const named = (found) => this.rows.filter((row) => Object.hasOwn(found, row.dataset.field));
    for (const row of named(problems)) this.complain(row, problems[row.dataset.field]);
    for (const row of named(ibans)) {
      row.querySelector(".iban").innerHTML = ibans[row.dataset.field];
      this.complain(row, "This vendor's IBAN has changed. Check it, then tick the box.");
    }
    const [first] = named({ ...problems, ...ibans });
    if (first) this.focus(first);
    return Boolean(first);
  }

  checkIban() {
    (this.active?.querySelector("[name=iban_checked]") ?? this.rows.map(uncheckedIban).find(Boolean))?.click();
  }
}
