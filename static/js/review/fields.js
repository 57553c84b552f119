// A document's fields: Enter walks through those that wait, and saves after the last.

import { ChoiceField } from "./choice_field.js";
import { whileBusy } from "./server.js";
import { Checks } from "./table/checks.js";
import { TableField } from "./table/table_field.js";
import { ValueField } from "./value_field.js";

const BY_TYPE = { table: TableField, choice: ChoiceField };

export class Fields {
  constructor(element, viewer, { save, changed }) {
    Object.assign(this, { element, viewer, save, changed });
    this.loupe = Object.assign(document.createElement("canvas"), { className: "loupe" });
    this.all = [...element.querySelectorAll(".field")].map(
      (each) => new (BY_TYPE[each.dataset.type] ?? ValueField)(each, this),
    );
    this.tables = this.all.filter((field) => field instanceof TableField);
    this.checks = new Checks(element, this.tables);
    viewer.onChange = () => this.magnify();
    viewer.onPick((text, place, adding) => {
      this.active?.fill(adding ? `${this.active.input.value} ${text}`.trim() : text, place);
      this.active?.check?.();
    });
  }

  /** Every field, starting after the active one. */
  get inTurn() {
    const next = this.all.indexOf(this.active) + 1;
    return [...this.all.slice(next), ...this.all.slice(0, next)];
  }

  /** The fields that still need Enter. */
  get pending() {
    return this.inTurn.filter((field) => field.isPending);
  }

  /** The active field, if it is a table. */
  get table() {
    return this.tables.find((table) => table === this.active);
  }

  get typed() {
    return Object.fromEntries(this.all.filter((field) => field.isEdited).map(({ name, typed }) => [name, typed]));
  }

  named(found) {
    return this.all.filter(({ name }) => Object.hasOwn(found, name));
  }

  start(typed) {
    for (const field of this.named(typed)) field.typed = typed[field.name];
    const edited = this.all.find((field) => field.isEdited);
    if (edited) this.checks.ask();
    // A finished item opens with no field chosen, so that a stray key cannot change it.
    const first = this.pending[0] ?? edited;
    if (first) first.focus();
    else this.markPlaces();
  }

  describe(name, typed) {
    return this.all.find((field) => field.name === name)?.describe(typed) ?? name;
  }

  /** Give the keys back to the field that looks active, with its caret where it was. */
  resume() {
    const input = this.active?.input;
    if (!input || input === document.activeElement) return;
    const { selectionStart, selectionEnd } = input;
    input.focus({ preventScroll: true });
    input.setSelectionRange(selectionStart, selectionEnd);
  }

  focus() {
    this.active?.focus();
  }

  open(field) {
    if (field !== this.active) this.active?.element.classList.remove("active");
    this.active = field;
    field.element.classList.add("active");
    this.nameEnter();
    // A table keeps the cut-out's room, so that its rows do not jump from cell to cell.
    if (field.place || this.table) field.element.querySelector(".definition").after(this.loupe);
    else this.loupe.remove();
    this.markPlaces();
    this.magnify();
    field.element.scrollIntoView({ block: "nearest" });
  }

  /** Say on the button what Enter will do. */
  nameEnter() {
    const isLast = this.pending.every((other) => other === this.active);
    const confirming = "correcting" in this.element.dataset ? "Save the correction" : isLast ? "Confirm and save" : "Confirm";
    this.element.querySelector("#confirm span").textContent = this.table?.enterTitle ?? confirming;
  }

  markPlaces() {
    this.fitText();
    this.viewer.mark(this.all.flatMap((field) => field.marks(field === this.active)));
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
    const place = this.active?.place;
    if (place?.page === this.viewer.page) this.viewer.enlarge(this.loupe, place);
    this.loupe.classList.toggle("blank", !place);
  }

  edited(field) {
    if (["amount", "table"].includes(field.element.dataset.type)) this.checks.ask();
    this.fitText();
    this.nameEnter();
    this.changed();
  }

  pick(number) {
    this.active?.offers[number - 1]?.click();
  }

  cycle(step) {
    this.active?.cycle?.(step);
  }

  restore() {
    this.active?.restore();
  }

  absent() {
    this.active?.absent();
  }

  nextTable() {
    this.inTurn.find((field) => this.tables.includes(field))?.focus();
  }

  confirm() {
    const field = this.active;
    if (!field?.pressEnter()) return;
    field.complain("");
    field.element.classList.add("confirmed");
    const [next] = this.pending;
    if (!next) return this.finish();
    if (field.isEdited) field.check?.();
    next.focus();
  }

  /** Enter can be quicker than a table's check, so the tables that are answers get a last look. */
  async finish() {
    const answers = this.tables.filter((table) => table.isAnswer);
    if (answers.some((table) => !table.isChecked)) await whileBusy(this.checks.finish());
    if (!answers.some((table) => table.objects())) this.save();
  }

  /** Show the server's objections beside their fields. Returns whether there were any. */
  refused({ problems = {}, ibans = {} }) {
    for (const field of this.named(problems)) field.complain(problems[field.name]);
    for (const field of this.named(ibans)) {
      field.element.querySelector(".iban").innerHTML = ibans[field.name];
      field.complain("This vendor's IBAN has changed. Check it, then tick the box.");
    }
    const [first] = this.named({ ...problems, ...ibans });
    first?.focus();
    if (first && this.table) this.checks.ask(); // which marks the cells
    return Boolean(first);
  }

  checkIban() {
    const own = this.active?.element.querySelector("[name=iban_checked]");
    (own ?? this.all.map((field) => field.uncheckedIban).find(Boolean))?.click();
  }
}
