// Draws a table's cells and moves between them. One text area goes from cell to cell, and the
// others are plain text, which keeps a long table quick.

import { isBusy } from "../server.js";
import { isBlank, rowOf } from "./rows.js";

const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

export class Grid {
  rows = [];
  at = [0, 0]; // row and column
  lines = new Map(); // each row's <tr>, once drawn
  findings = []; // `{row, column, kind, sentence}`
  running = new Map(); // a statement's running balance after each row
  edited = null; // the row and column that hold the text area
  isTyping = false; // whether that cell has been typed in since the focus came to it

  /** `moved` is called when another cell has the focus. */
  constructor(body, input, columns, moved) {
    Object.assign(this, { body, input, columns, moved });
    this.hasRunning = Boolean(body.parentElement.querySelector("th.running"));
    input.addEventListener("keydown", (event) => this.pressKey(event));
    body.onmousedown = (event) => {
      if (event.target === input || event.button) return;
      event.preventDefault();
      const cell = event.target.closest("td, th");
      const row = this.rows.findIndex((each) => this.lines.get(each) === cell?.parentElement);
      if (row >= 0) this.goTo(row, Math.max(0, cell.cellIndex - 1));
    };
  }

  get row() {
    return this.rows[this.at[0]];
  }

  get column() {
    return this.at[1];
  }

  get isInLastRow() {
    return this.at[0] === this.rows.length - 1;
  }

  blankRow() {
    return rowOf(this.columns.map(() => ""));
  }

  cellOf(row, column) {
    return this.lines.get(row)?.cells[column + 1];
  }

  /** A table always has a row to type in. It is drawn when it is first needed. */
  setRows(rows) {
    this.rows = rows.length ? rows : [this.blankRow()];
    this.at = [Math.min(this.at[0], this.rows.length - 1), this.column];
    if (this.lines.size) this.draw();
  }

  draw() {
    this.lines = new Map(this.rows.map((row, index) => [row, this.lineFor(row, index)]));
    this.body.replaceChildren(...this.lines.values());
    this.edited = null;
    this.showCheck(this.findings, this.running);
  }

  lineFor(row, index) {
    const line = make("tr");
    line.append(
      make("th", { scope: "row", textContent: index + 1 }),
      ...this.columns.map(({ type }) => make("td", { className: type })),
    );
    if (this.hasRunning) line.append(make("td", { className: "running" }));
    row.cells.forEach((_, column) => this.drawCell(line.cells[column + 1], row, column));
    return line;
  }

  drawCell(cell, row, column) {
    cell.textContent = row.cells[column];
    cell.classList.toggle("doubt", row.doubts[column] > 0);
    cell.classList.toggle("changed", row.cells[column] !== (row.read?.cells[column] ?? ""));
  }

  showCheck(findings, running) {
    Object.assign(this, { findings, running });
    this.drawFindings();
    for (const [row, { lastChild: cell }] of this.hasRunning ? this.lines : []) {
      const balance = running.get(row) ?? "";
      if (cell.textContent !== balance) cell.textContent = balance;
    }
  }

  /** Mark the cells that a check objects to, each with its sentence under its row. */
  drawFindings() {
    for (const note of this.body.querySelectorAll(".finding")) note.remove();
    for (const cell of this.body.querySelectorAll("[data-finding]")) delete cell.dataset.finding;
    for (const { row, column, kind, sentence } of this.findings.toReversed()) {
      const cell = this.cellOf(row, column);
      // Half a date is no mistake yet.
      if (!cell || (kind === "refused" && this.isTyping && cell.contains(this.input))) continue;
      cell.dataset.finding = kind;
      const note = make("tr", { className: `finding ${kind}` });
      note.append(make("td"), make("td", { colSpan: this.columns.length + this.hasRunning, textContent: sentence }));
      cell.parentElement.after(note);
    }
  }

  goTo(row = this.at[0], column = this.column) {
    const within = (index, { length }) => Math.max(0, Math.min(index, length - 1));
    if (!this.lines.size) this.draw();
    const { input, edited: left, isTyping } = this;
    this.at = [within(row, this.rows), within(column, this.columns)];
    this.edited = [this.row, this.column];
    this.isTyping = false;
    const { title, type } = this.columns[this.column];
    const cell = this.cellOf(...this.edited);
    if (cell !== input.parentElement) {
      cell.replaceChildren(input);
      if (left) this.drawCell(this.cellOf(...left), ...left);
    }
    Object.assign(input, { value: this.row.cells[this.column], ariaLabel: `${title}, row ${this.at[0] + 1}` });
    input.dataset.type = type;
    if (isTyping) this.drawFindings();
    this.moved();
    input.focus({ preventScroll: true });
    input.select();
    this.reveal();
  }

  reveal() {
    const line = this.lines.get(this.row);
    for (const each of [line?.nextElementSibling, line && this.input]) each?.scrollIntoView({ block: "nearest" });
  }

  /** Go to the next or the previous cell. Returns false at either end of the table. */
  step(by) {
    const width = this.columns.length;
    const next = this.at[0] * width + this.column + by;
    const isKeyed = !this.row.read && !isBlank(this.row);
    if (next === this.rows.length * width && isKeyed) this.setRows([...this.rows, this.blankRow()]);
    if (next < 0 || next >= this.rows.length * width) return false;
    this.goTo(Math.floor(next / width), next % width);
    return true;
  }

  pressKey(event) {
    if (event.altKey || event.isComposing) return;
    const target = event.key === "Tab" ? null : this.targetOf(event);
    if (!target && event.key !== "Tab") return;
    event.stopPropagation();
    if (isBusy()) return event.preventDefault();
    if (target) this.goTo(...target);
    if (target || this.step(event.shiftKey ? -1 : 1)) event.preventDefault();
    if (event.key === "F2") this.input.selectionStart = this.input.value.length;
  }

  /** The row and column that a key leads to, or nothing if the key is for the text. */
  targetOf({ key, ctrlKey, metaKey, shiftKey, repeat }) {
    const [row, column] = this.at;
    if (shiftKey) return null;
    if (ctrlKey || metaKey) {
      const [first, last] = [[0, column], [Infinity, column]];
      return { Home: [0, 0], End: [Infinity, Infinity], ArrowUp: first, ArrowDown: last }[key];
    }
    // Sideways keys move a caret until it is at the edge. A held key stops there.
    const { selectionStart: start, selectionEnd: end, value } = this.input;
    const leaves = (edge) => end - start === value.length || (start === edge && end === edge && !repeat);
    return {
      ArrowUp: [row - 1, column],
      ArrowDown: [row + 1, column],
      ArrowLeft: column > 0 && leaves(0) && [row, column - 1],
      ArrowRight: column < this.columns.length - 1 && leaves(value.length) && [row, column + 1],
      F2: [row, column],
    }[key];
  }
}
