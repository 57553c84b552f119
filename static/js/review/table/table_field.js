// A field that holds a table: what Enter does in it, and what its checks show.

import { noteShown } from "../double_press.js";
import { Field } from "../field.js";
import { placeFrom } from "../geometry.js";
import { causeOf } from "../server.js";
import { Editing } from "./editing.js";
import { Grid } from "./grid.js";
import { isBlank, placeOf, rowsFrom } from "./rows.js";

const MOST_STOPS = 12; // cells at which Enter stops before it accepts a table

export class TableField extends Field {
  seen = new Set(); // the cells that have had the focus, as "row column"

  constructor(element, fields) {
    super(element, fields);
    const { columns, read, check, mostRows } = JSON.parse(element.querySelector("script").textContent);
    this.columns = columns;
    this.readRows = read.map((row) => ({ ...row, places: row.places.map(placeFrom) }));
    this.sent = element.querySelector("[type=hidden]");
    this.summary = element.querySelector(".table-summary");
    this.grid = new Grid(element.querySelector("tbody"), this.input, columns, () => this.moved());
    this.editing = new Editing(this, mostRows);
    this.grid.setRows(this.rowsFor(JSON.parse(this.sent.value || "[]")));
    this.shownCells = new Map(this.grid.rows.map((row) => [row, [...row.cells]]));
    this.startedEmpty = !this.filled.length;
    this.asShown = this.sent.value = this.text;
    this.showOffers();
    this.showCheck(check, this.filled, true);
    element.classList.toggle("is-placed", this.readRows.some(placeOf));
    this.summary.onfocus = this.summary.onclick = () => this.focus();
    this.input.onfocus = () => fields.active === this || fields.open(this);
    if ("correcting" in fields.element.dataset) this.grid.draw();
  }

  /** Rows to edit, from a table's value. */
  rowsFor(value) {
    const texts = value.map((row) => this.columns.map(({ name }) => row[name] ?? ""));
    return rowsFrom(texts, this.readRows);
  }

  get filled() {
    return this.grid.rows.filter((row) => !isBlank(row));
  }

  /** Its rows; or with none, "-" if the person has said so. */
  get typed() {
    const named = ({ cells }) => Object.fromEntries(this.columns.map(({ name }, at) => [name, cells[at].trim() || null]));
    const rows = this.filled.map(named);
    const saysNone = this.mustBeTyped && this.grid.rows.some(({ cells }) => cells.join("").trim());
    return rows.length ? rows : saysNone ? "-" : "";
  }

  set typed(value) {
    this.editing.replace(Array.isArray(value) ? value : [], value !== "");
    this.markEdited();
  }

  get text() {
    const { typed } = this;
    return Array.isArray(typed) ? JSON.stringify(typed) : typed;
  }

  get isEdited() {
    return this.sent.value !== this.asShown;
  }

  /** Whether saving records it as this person's answer. */
  get isAnswer() {
    return this.isEdited || this.element.matches(".waiting");
  }

  describe(typed) {
    return `${this.title}: ${rowCount(Array.isArray(typed) ? typed.length : 0)}`;
  }

  markEdited() {
    this.sent.value = this.text;
    this.showOffers();
    super.markEdited();
  }

  /** Rows that are already in the table need no offer. */
  showOffers() {
    for (const button of this.element.querySelectorAll("[data-value]")) {
      button.hidden = button.dataset.value === this.sent.value;
    }
    this.offers.forEach((button, at) => (button.querySelector("kbd").textContent = `Alt ${at + 1}`));
  }

  get place() {
    return this.grid.row.places[this.grid.column] ?? placeOf(this.grid.row);
  }

  marks(isActive) {
    if (!isActive) {
      const places = this.isWaiting ? this.grid.rows.map(placeOf).filter(Boolean) : [];
      return places.map((place) => ({ ...place, kind: "waiting" }));
    }
    const row = placeOf(this.grid.row);
    return row ? [{ ...row, kind: "row" }, { ...this.place, kind: "active" }] : [];
  }

  /** The cells to check, as `[row, column]`: refused ones, rows that do not add up, then the least sure. */
  get stops() {
    const { rows, findings } = this.grid;
    const found = findings.map(({ row, column, kind }) => {
      const doubts = row.doubts.map((doubt, at) => (this.columns[at].type === "text" ? 0 : doubt));
      const most = Math.max(...doubts);
      return [rows.indexOf(row), kind === "wrong" && most ? doubts.indexOf(most) : column];
    });
    const doubtful = rows
      .flatMap(({ doubts }, row) => doubts.map((doubt, column) => [row, column, doubt]))
      .filter(([, , doubt]) => doubt)
      .sort((a, b) => b[2] - a[2]);
    const all = [...found, ...doubtful].filter(([row]) => row >= 0);
    return [...new Map(all.map(([row, column]) => [`${row} ${column}`, [row, column]])).values()];
  }

  focus() {
    const first = !this.seen.size && this.stops[0];
    this.grid.goTo(...(first || this.grid.at));
  }

  moved() {
    this.seen.add(this.grid.at.join(" "));
    this.fields.open(this);
  }

  nextDoubt() {
    const { stops } = this;
    const now = stops.findIndex((stop) => String(stop) === String(this.grid.at));
    if (stops.length) this.grid.goTo(...stops[(now + 1) % stops.length]);
  }

  /** Where Enter goes before it accepts a table that is not known to add up. */
  get nextStop() {
    if (this.isChecked && this.verdict.state === "agrees") return null;
    return this.stops.slice(0, MOST_STOPS).find((stop) => !this.seen.has(stop.join(" ")));
  }

  /** In a table that is typed from nothing, Enter goes on through the cells until a row is left empty. */
  get isKeying() {
    const { row, isInLastRow } = this.grid;
    return this.startedEmpty && this.editing.isTypingRows && isInLastRow && !row.read && !isBlank(row);
  }

  get enterTitle() {
    return this.isKeying ? "Next cell" : this.isChecked && this.nextStop ? "Next cell to check" : null;
  }

  /** Enter was pressed. Returns whether that confirms the table. */
  pressEnter() {
    if (this.isKeying && this.grid.step(1)) return false;
    if (this.mustBeTyped && !this.sent.value) {
      this.complain("Type or paste the rows, or “-” if there are none on this document.");
      return false;
    }
    const stop = this.nextStop;
    if (stop) this.grid.goTo(...stop);
    return !stop && !this.objects();
  }

  /** Show what speaks against accepting it, if anything. A sum that differs does so only once. */
  objects() {
    if (!this.isChecked) return false;
    const refused = this.grid.findings.findIndex(({ kind }) => kind === "refused");
    const mismatch = this.verdict.state === "differs" && this.verdict.summary + this.rowsToCheck;
    if (refused >= 0) {
      this.complain("A cell cannot be saved as it is.");
      this.grid.goTo(...this.stops[refused]);
    } else if (mismatch && mismatch !== this.warnedOf) {
      this.warnedOf = mismatch;
      this.complain("This does not add up. If it is printed so, press Enter again.");
      noteShown();
      this.focus();
    } else return false;
    return true;
  }

  /** `rows` are those that were sent, since some may have been added or removed meanwhile. */
  showCheck(verdict, rows, isLatest) {
    Object.assign(this, { verdict, isChecked: isLatest });
    this.grid.showCheck(
      verdict.findings.map((finding) => ({ ...finding, row: rows[finding.row] })),
      new Map(verdict.running.map((balance, at) => [rows[at], balance])),
    );
    this.showSum(verdict.state, `${verdict.summary} ${this.rowsToCheck}`.trim());
    if (this.warnedOf && verdict.state === "agrees") this.complain(""); // another field may have mended it
    if (this.fields.active !== this) return;
    this.fields.nameEnter();
    this.element.scrollIntoView({ block: "nearest" });
    this.grid.reveal();
  }

  get rowsToCheck() {
    const { rows, findings } = this.grid;
    const numbers = [...new Set(findings.map(({ row }) => rows.indexOf(row) + 1))].filter(Boolean);
    const more = numbers.length > 5 ? ` and ${numbers.length - 5} more` : "";
    return numbers.length ? `Check row${numbers.length > 1 ? "s" : ""} ${numbers.slice(0, 5).join(", ")}${more}.` : "";
  }

  showNoCheck(failure) {
    this.showSum("", this.filled.length ? `Not checked. ${causeOf(failure)}` : "");
    this.grid.showCheck([], new Map());
  }

  showSum(state, sentence) {
    const { length } = this.filled;
    const { empty } = this.summary.dataset;
    const verdict = { agrees: ", adding up", differs: ", not adding up", refused: ", with a cell to correct" }[state];
    this.element.dataset.state = state;
    this.element.querySelector(".table-sum").textContent = sentence;
    this.summary.textContent = length ? rowCount(length) + (verdict ?? "") : this.isEdited ? "No rows" : empty;
    this.summary.classList.toggle("none", !length);
  }

  fill(text, place) {
    this.editing.fill(text, place);
  }

  restore() {
    const { row, column } = this.grid;
    const text = (this.shownCells.get(row) ?? row.read?.cells)?.[column] ?? "";
    if (text !== row.cells[column]) this.fill(text, row.read?.places[column]);
  }

  take(button) {
    this.editing.replace(JSON.parse(button.dataset.value));
    this.seen.clear();
    this.edited();
    this.focus();
  }

  /** Emptying a table does not also confirm it, so that a slip costs one Ctrl Z. */
  absent() {
    const hadRows = this.filled.length;
    this.editing.replace([], true);
    this.edited();
    this.focus();
    if (hadRows) this.editing.say("Every row is removed. Enter confirms that, and Ctrl Z puts them back.");
    else this.fields.confirm();
  }
}

const rowCount = (count) => `${count || "no"} row${count === 1 ? "" : "s"}`;
